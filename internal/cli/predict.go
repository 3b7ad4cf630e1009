package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/explain"
	"github.com/karmadapn/karmadapn/internal/plan"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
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
	// clusters narrows the view.
	clusters []string
}

func newPredict(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict [WORKLOAD...] -f PATH",
		Short: "Show where every replica can go, and whether it will run",
		Example: "  karmadapn predict -f manifests/ --state clusters.yaml\n" +
			"  karmadapn predict shop/web --cluster member1 -f manifests/ --state state/\n" +
			"  helm template shop ./chart | karmadapn predict -f - --state state/ -o json",
	}
	c := &predictCommand{in: addInput(cmd, s), waves: addWaves(cmd)}
	c.odds = addOdds(cmd)
	c.out = addOutput(cmd, s, report.Prediction, format[*result.Prediction]{"html", report.PredictionPage})
	cmd.Flags().StringSliceVar(&c.clusters, "cluster", nil, "show only what can go to the member of this `NAME`; repeatable")
	complete(cmd, "cluster", c.in.completeNames(clusterNames))
	cmd.ValidArgsFunction = c.in.completeNames(workloadNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) }
	return cmd
}

func (c *predictCommand) run(ctx context.Context, names []string) error {
	if err := c.in.refusePaths(names); err != nil {
		return err
	}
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
	advisories := parallel.Start(func() []result.Finding { return c.in.advisories(p) })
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
	prediction.Findings = append(advisories(), scaled...)
	if *c.waves {
		prediction, err = plan.Predict(ctx, plan.Applying(p, loaded.Stored, loaded.Applied), prediction)
		if err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.narrow(prediction, p, names); err != nil {
		return err
	}
	return c.out.write(prediction)
}

// narrow keeps of a prediction what bears on some workloads and clusters. Everything has still been predicted.
func (c *predictCommand) narrow(r *result.Prediction, p *predict.Prediction, names []string) error {
	if len(names) == 0 && c.clusters == nil {
		return nil
	}
	workloads := p.Fleet.Workloads
	if len(names) > 0 {
		var err error
		if workloads, err = p.Fleet.Pick(names); err != nil {
			return err
		}
	}
	var clusters []policy.ClusterID
	for _, name := range c.clusters {
		cluster, err := explain.FindCluster(p.Prepared, name)
		if err != nil || cluster == nil {
			return cmp.Or(err, errors.New("--cluster needs a name"))
		}
		clusters = append(clusters, cluster.ID)
	}
	p.Narrow(r, workloads, clusters)
	return nil
}
