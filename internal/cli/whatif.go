package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif"
	"github.com/karmadapn/karmadapn/internal/whatif/outage"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
)

const maxShards = 10_000

// whatifCommand is the flags of whatif. Its result is a *result.ScenarioResult or a *result.Sweep.
type whatifCommand struct {
	in       *input
	judging  *judging
	out      *output[any]
	odds     *oddsFlags
	scenario string
	sweep    outage.Options
	shard    string
}

func newWhatif(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "whatif --scenario FILE | --fail-each KIND",
		Short: "Follow the fleet through failures, scaling and time",
		Example: "  karmadapn whatif --state state/ --scenario outage.yaml\n" +
			"  karmadapn whatif --state state/ --fail-each region",
		Args: noArguments,
	}
	c := &whatifCommand{in: addInput(cmd, s)}
	c.judging = addJudging(cmd)
	c.odds = addOdds(cmd)
	c.out = addOutput(cmd, s, whatifText, format[any]{"html", whatifPage})
	f := cmd.Flags()
	f.StringVar(&c.scenario, "scenario", "", "`FILE` with the steps to run")
	f.StringVar(&c.sweep.Domain, "fail-each", "",
		"try the failure of each `KIND`: "+strings.Join(resolve.DomainKinds, ", "))
	f.IntVar(&c.sweep.Count, "fail-count", 1, "how many fail together")
	f.StringVar(&c.shard, "shard", "1/1", "try only part `I/N` of the failures, with I from 1")
	cmd.MarkFlagsOneRequired("scenario", "fail-each")
	cmd.MarkFlagsMutuallyExclusive("scenario", "fail-each")
	cmd.RunE = withContext(c.run)
	return cmd
}

func whatifText(out io.Writer, r any, style report.Style) error {
	if played, isScenario := r.(*result.ScenarioResult); isScenario {
		return report.Story(out, played, style)
	}
	return report.Sweep(out, r.(*result.Sweep), style)
}

func whatifPage(out io.Writer, r any) error {
	if played, isScenario := r.(*result.ScenarioResult); isScenario {
		return report.StoryPage(out, played)
	}
	return report.SweepPage(out, r.(*result.Sweep))
}

func (c *whatifCommand) run(ctx context.Context) error {
	request, err := c.odds.request()
	if err != nil {
		return err
	}
	if c.scenario != "" {
		return c.runScenario(ctx, request)
	}
	return c.runSweep(ctx, request)
}

func (c *whatifCommand) runScenario(ctx context.Context, request *predict.OddsRequest) error {
	o, err := c.judging.checkOptions(c.in)
	if err != nil {
		return err
	}
	loaded, err := c.in.loadInput(ctx, c.in.optionsForRules(c.judging.rules, o.Rules))
	if err != nil {
		return err
	}
	steps, err := scenario.Read(ctx, c.scenario, loaded.Reader)
	if err != nil {
		return err
	}
	c.in.progress.doing("running the scenario")
	played, err := whatif.Play(ctx, loaded.Prepared, steps, o)
	if err != nil {
		return err
	}
	if err := whatif.AddOdds(ctx, played, loaded.Prepared, steps, request); err != nil {
		return err
	}
	if err := c.out.write(played); err != nil {
		return err
	}
	return statusOf(played.Verdict)
}

func (c *whatifCommand) runSweep(ctx context.Context, request *predict.OddsRequest) error {
	o, err := c.sweepOptions()
	if err != nil {
		return err
	}
	_, p, err := c.in.loadAndPredict(ctx, c.in.options())
	if err != nil {
		return err
	}
	c.in.progress.doing("trying each failure")
	sweep, err := whatif.Sweep(ctx, p, o)
	if err != nil {
		return err
	}
	if err := outage.AddOdds(ctx, sweep, p, o.Domain, request); err != nil {
		return err
	}
	sweep.Kind = o.Domain
	sweep.Findings = append(sweep.Findings, lint.AboutState(p, c.in.maxStateAge)...)
	return c.out.write(sweep)
}

func (c *whatifCommand) sweepOptions() (outage.Options, error) {
	o := c.sweep
	_, err := fmt.Sscanf(c.shard, "%d/%d\n", &o.Shard, &o.Shards)
	if err != nil || o.Shard < 1 || o.Shard > o.Shards || o.Shards > maxShards {
		return o, fmt.Errorf("--shard %q: write I/N, with I from 1 to N, and N at most %d", c.shard, maxShards)
	}
	if err := oneOf("fail-each", o.Domain, resolve.DomainKinds...); err != nil {
		return o, err
	}
	if o.Count < 1 {
		return o, fmt.Errorf("--fail-count must be at least 1, not %d", o.Count)
	}
	return o, nil
}
