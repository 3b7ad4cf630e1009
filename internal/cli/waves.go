package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/plan"
	"github.com/karmadapn/karmadapn/internal/result"
)

func addWaves(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("waves", false, "apply the objects in the order of their Argo CD sync waves")
}

// judgeRuns judges the runs of a change: at once, in its sync waves, or in the waves that plan finds.
func (c *checkCommand) judgeRuns(ctx context.Context, whole *plan.Change, o check.Options) (*result.Check, error) {
	switch {
	case c.planned != nil:
		return c.planned(ctx, whole, o)
	case *c.waves:
		return plan.Check(ctx, whole, o)
	}
	verdict := check.Run(ctx, whole.AtOnce, o)
	plan.PointToPlan(whole.AtOnce, verdict, o.Rules)
	return verdict, nil
}
