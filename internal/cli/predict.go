package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/plan"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif"
)

// predictCommand is the flags of predict.
type predictCommand struct {
	in    *input
	out   *output[*result.Prediction]
	odds  *oddsFlags
	waves *bool
}

func newPredict(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict -f PATH",
		Short: "Show where every replica can go, and whether it will run",
		Example: "  karmadapn predict -f manifests/ --state clusters.yaml\n" +
			"  helm template shop ./chart | karmadapn predict -f - --state state/ -o json",
		Args: noArguments,
	}
	c := &predictCommand{in: addInput(cmd, s), waves: addWaves(cmd)}
	c.odds = addOdds(cmd)
	c.out = addOutput(cmd, s, report.Prediction, format[*result.Prediction]{"html", report.PredictionPage})
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *predictCommand) run(ctx context.Context) error {
	request, err := c.odds.request()
	if err != nil {
		return err
	}
	loaded, p, err := c.in.loadAndPredict(ctx, c.in.options())
	if err != nil {
		return err
	}
	if *c.waves { // sampled runs apply everything at once
		request = nil
	}
	sampled, err := p.OddsFor(ctx, request)
	if err != nil {
		return err
	}
	prediction := p.Report(ctx)
	p.AddOdds(ctx, prediction, sampled)
	scaled, err := whatif.Autoscaled(ctx, p, nil)
	if err != nil {
		return err
	}
	prediction.Findings = append(c.in.advisories(p), scaled...)
	if *c.waves {
		prediction, err = plan.Predict(ctx, plan.Applying(p, loaded.Stored, loaded.Applied), prediction)
		if err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.out.write(prediction)
}
