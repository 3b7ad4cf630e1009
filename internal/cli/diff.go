package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

// diffCommand is the flags of diff.
type diffCommand struct {
	in       *input
	base     load.Base
	out      *output[*result.Diff]
	exitCode bool
}

func newDiff(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff -f PATH --base PATH|git:REF",
		Short: "Show the replicas that a change removes, moves and adds",
		Example: "  karmadapn diff -f manifests/ --state state/ --base git:origin/main -o markdown\n" +
			"  karmadapn diff -f manifests/ --state state/ --base-karmada-version v1.15",
		Args: noArguments,
	}
	c := &diffCommand{in: addInput(cmd, s)}
	addBase(cmd, &c.base)
	c.out = addOutput(cmd, s, report.Diff,
		format[*result.Diff]{"markdown", report.Markdown},
		format[*result.Diff]{"html", report.DiffPage})
	cmd.Flags().BoolVar(&c.exitCode, "exit-code", false,
		"exit 1 if a placement differs, as git diff does, and 3 if that is not known")
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *diffCommand) run(ctx context.Context) error {
	d, err := c.diff(ctx)
	if err != nil {
		return err
	}
	if err := c.out.write(d); err != nil {
		return err
	}
	switch {
	case c.exitCode && len(d.Workloads)+len(d.AtNextRescheduling) > 0:
		return exitStatus(exitFailed)
	case c.exitCode && d.Incomplete:
		return exitStatus(exitUndecided)
	}
	return nil
}

func (c *diffCommand) diff(ctx context.Context) (*result.Diff, error) {
	if !c.base.Given() {
		return nil, errors.New("diff needs something to compare with: give --base PATH or --base git:REF")
	}
	compared, err := loadChange(ctx, c.in.options(), c.base)
	if err != nil {
		return nil, err
	}
	defer compared.Files.Close()
	r, err := c.in.review(ctx, compared, nil)
	if err != nil {
		return nil, err
	}
	d, err := r.diff(ctx)
	if err != nil {
		return nil, err
	}
	d.Findings = slices.Concat(r.advisories, lint.AboutState(r.change.Head, c.in.maxStateAge))
	return d, nil
}
