package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/karmadapn/karmadapn/internal/advise"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/rebalance"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

// rebalanceCommand is the flags of rebalance.
type rebalanceCommand struct {
	flags   *pflag.FlagSet
	in      *input
	plan    *planning
	level   string
	member  string
	history []string
	allowed []string
	rules   string
	write   *bool
	out     *output[*result.Migration]
}

func newRebalance(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rebalance --state PATH",
		Short: "Plan moves of replicas that even out the load",
		Example: "  karmadapn rebalance --state state/ -f manifests/ --max-moves 20 --threshold 0.01\n" +
			"  karmadapn rebalance --history snapshots/* --tau 0.001 -o manifests\n" +
			"  karmadapn rebalance --state state/ --level node --cluster member1",
	}
	f := cmd.Flags()
	c := &rebalanceCommand{flags: f, in: addInput(cmd, s)}
	c.plan = addPlanning(cmd)
	f.StringVar(&c.level, "level", "cluster", "what to balance: cluster, or node")
	f.StringVar(&c.member, "cluster", "", "with --level node, the `NAME` of the member")
	complete(cmd, "cluster", c.in.completeNames(clusterNames))
	f.StringSliceVar(&c.history, "history", nil,
		"four or more snapshots, oldest first, or a `DIR` of them; plan when L's rise accelerates")
	f.StringSliceVar(&c.allowed, "allow", nil, "what else moves may do, by `NAME`: "+advise.AllowFewerClusters)
	f.StringVar(&c.rules, "rules", "", "`FILE` with your own rules, which no move may break")
	c.write = addWrite(cmd)
	patchOf := func(m *result.Migration) result.Patch { return m.Patch }
	c.out = addOutput(cmd, s, report.Migration, patchFormats(patchOf)...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) }
	return cmd
}

func (c *rebalanceCommand) run(ctx context.Context, args []string) error {
	snapshots, err := c.snapshots(args)
	if err != nil {
		return err
	}
	if err := c.validate(); err != nil {
		return err
	}
	allowed, err := someOf("allow", c.allowed, advise.AllowFewerClusters)
	if err != nil {
		return err
	}
	planner := c.plannerOptions()
	planner.MayNarrow = len(allowed) > 0
	planner.Rules, err = c.in.readRules(c.rules)
	if err != nil {
		return err
	}
	o := c.in.optionsForRules(c.rules, planner.Rules)
	o.AllowNoWorkloads = true
	if snapshots != nil {
		history, err := load.ReadHistory(ctx, o, snapshots, planner)
		if err != nil {
			return err
		}
		planner.History = history.Samples
		if o.State == nil && !o.HasLive() {
			o.State = []string{history.Newest}
		}
	}
	loaded, p, err := c.in.loadAndPredict(ctx, o)
	if err != nil {
		return err
	}
	c.in.progress.doing("planning moves")
	planner.Reader = loaded.Reader
	migration, err := rebalance.Plan(ctx, p, planner)
	if err != nil {
		return err
	}
	migration.Findings = c.in.advisories(p)
	return writeWithPatch(c.in, c.out, migration, migration.Patch, *c.write)
}

// snapshots lists the paths of --history. A shell's wildcard gives all but the first as arguments.
func (c *rebalanceCommand) snapshots(args []string) ([]string, error) {
	if c.history == nil {
		return nil, noArguments(nil, args)
	}
	return load.HistoryPaths(slices.Concat(c.history, args))
}

func (c *rebalanceCommand) validate() error {
	if err := oneOf("level", c.level, levels...); err != nil {
		return err
	}
	switch {
	case c.in.typed["cluster"] && c.level != "node":
		return errors.New("--cluster needs --level node")
	case c.in.typed["tau"] && c.history == nil:
		return errors.New("--tau needs --history")
	}
	return c.plan.validate()
}

func (c *rebalanceCommand) plannerOptions() rebalance.Options {
	var o rebalance.Options
	o.Nodes = c.level == "node"
	o.Member = c.member
	o.Weights = c.plan.weights.Weights
	o.MaxMoves = c.plan.maxMoves
	o.Tau = c.plan.tau
	// With a history, the default threshold of 0 would always call for a plan.
	if c.history == nil || c.flags.Changed("threshold") {
		o.Threshold = &c.plan.threshold
	}
	return o
}
