package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/change"
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/result"
)

// addBase adds the flags that say what a change starts from.
func addBase(cmd *cobra.Command, base *load.Base) {
	cmd.Flags().StringArrayVar(&base.Paths, "base", nil, "the manifests before the change: "+
		"a `PATH` (repeatable), or git:REF for the same paths where HEAD branched from REF")
	cmd.Flags().StringVar(&base.KarmadaVersion, "base-karmada-version", "",
		"the Karmada release before the change, to rehearse an upgrade")
}

// loadChange checks the flags, and reads both sides of a change. The result's Files must be closed.
func loadChange(ctx context.Context, o load.Options, base load.Base) (*load.Comparison, error) {
	if err := validateInput(o); err != nil {
		return nil, err
	}
	return load.Compare(ctx, o, base)
}

// review is what a change does, and how much of it is understood.
type review struct {
	change   *change.Change
	touched  coverage.Touched
	coverage *result.Coverage
	// advisories has the findings that hold whatever the run, and that the change brings.
	advisories []result.Finding
}

// review applies the base and then the change. rules may be nil.
func (in *input) review(ctx context.Context, c *load.Comparison, rules *check.RuleSet) (*review, error) {
	in.progress.doing("applying the base, then the change")
	evaluated, err := change.Evaluate(ctx, c.Sides)
	if err != nil {
		return nil, err
	}
	in.answersAbout(evaluated.Head.Prepared)
	r := &review{change: evaluated, touched: c.Coverage.Touched(evaluated.Base, evaluated.Head)}
	r.coverage, r.advisories = c.Coverage.Account(ctx, coverage.Outcome{
		Base:         evaluated.Base,
		Head:         evaluated.Head,
		Touched:      r.touched,
		Advisories:   lint.NewAdvisories(evaluated.Head, evaluated.Base, r.touched.Has),
		LiveReplicas: in.flags.LiveReplicas.Matches,
		Rules:        rules,
	})
	return r, nil
}

// diff returns what the change moves, without findings.
func (r *review) diff(ctx context.Context) (*result.Diff, error) {
	d, err := r.change.Diff(ctx)
	if err != nil {
		return nil, err
	}
	d.Coverage = r.coverage
	d.Incomplete = slices.ContainsFunc(r.advisories, finding.IsDoubt)
	return d, ctx.Err()
}
