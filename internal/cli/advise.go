package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/advise"
	"github.com/karmadapn/karmadapn/internal/capacity"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

// adviseCommand is the flags of advise.
type adviseCommand struct {
	in      *input
	judging *judging
	options advise.Options
	pick    int
	write   *bool
	out     *output[*result.Advice]
}

func newAdvise(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "advise -f PATH",
		Short: "Search for edits of the policies that make check pass, or place better",
		Long:  "advise exits 1 if no edit that it tried makes the check pass.",
		Example: "  karmadapn advise -f manifests/ --state state/\n" +
			"  karmadapn advise -f manifests/ --state state/ --objective survival,fewest-moves --pick 2 --write",
		Args: noArguments,
	}
	c := &adviseCommand{in: addInput(cmd, s)}
	c.judging = addJudging(cmd)
	f := cmd.Flags()
	f.StringSliceVar(&c.options.Objectives, "objective", nil,
		"what to optimise, one `NAME` or several: "+strings.Join(advise.Objectives, ", "))
	f.Var((*selectorsFlag)(&c.options.Allowed.Clusters), "allow-clusters",
		"let edits add the clusters that this name or label `SELECTOR` picks; repeatable")
	f.StringSliceVar(&c.options.Allowed.Permissions, "allow", nil,
		"what else edits may do, one `NAME` or several: "+strings.Join(advise.Permissions, ", "))
	f.IntVar(&c.options.Budget, "budget", 0,
		"most candidates to try (default: up to 4000, by the size of the input)")
	f.Uint64Var(&c.options.Seed, "seed", 1, "seed of the local search")
	f.IntVar(&c.pick, "pick", 1, "the recommendation that --write, -o patch and -o manifests take")
	c.write = addWrite(cmd)
	c.out = addOutput(cmd, s, report.Advice, patchFormats(c.pickedPatch)...)
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *adviseCommand) run(ctx context.Context) error {
	o, err := c.adviseOptions()
	if err != nil {
		return err
	}
	loaded, p, err := c.in.loadAndPredict(ctx, c.in.optionsForRules(c.judging.rules, o.Check.Rules))
	if err != nil {
		return err
	}
	c.in.progress.doing("trying edits")
	o.Reader = loaded.Reader
	advice, err := advise.Advise(ctx, p, o)
	if err != nil {
		return err
	}
	if c.pick > max(1, len(advice.Recommendations)) {
		return fmt.Errorf("--pick %d: there are only %d recommendations", c.pick, len(advice.Recommendations))
	}
	if advice.Mended {
		return writeWithPatch(c.in, c.out, advice, c.pickedPatch(advice), *c.write)
	}
	for i, shortage := range advice.Missing {
		advice.Missing[i].Add = capacity.InNodes(p.Fleet, shortage, c.in.nodeShapes)
	}
	if err := c.out.write(advice); err != nil {
		return err
	}
	return exitStatus(exitFailed)
}

// adviseOptions checks the flags and reads the rules.
func (c *adviseCommand) adviseOptions() (advise.Options, error) {
	o := c.options
	var err error
	o.Allowed.Permissions, err = someOf("allow", o.Allowed.Permissions, advise.Permissions...)
	if err != nil {
		return o, err
	}
	o.Objectives, err = someOf("objective", o.Objectives, advise.Objectives...)
	switch {
	case err != nil:
		return o, err
	case slices.Contains(o.Objectives, "latency") && c.in.flags.LatencyFile == "":
		return o, errors.New("--objective latency needs --latency FILE")
	case o.Budget < 0 || c.pick < 1:
		return o, errors.New("--budget and --pick must be at least 1")
	}
	o.Check, err = c.judging.checkOptions(c.in)
	return o, err
}

// pickedPatch is empty if there is nothing to recommend.
func (c *adviseCommand) pickedPatch(advice *result.Advice) result.Patch {
	if c.pick > len(advice.Recommendations) {
		return result.Patch{}
	}
	return advice.Recommendations[c.pick-1].Patch
}
