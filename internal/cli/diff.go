package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

func newDiff(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff -f PATH --base PATH|git:REF",
		Short: "Show the replicas that a change removes, moves and adds",
		Example: "  karmadapn diff -f manifests/ --state state/ --base git:origin/main -o markdown\n" +
			"  karmadapn diff -f manifests/ --state state/ --base-karmada-version v1.15",
		Args: noArguments,
	}
	base := addBaseline(cmd, addInput(cmd, s))
	out := addOutput(cmd, s, report.Diff, format[*result.Diff]{"markdown", report.Markdown}, format[*result.Diff]{"html", report.DiffPage})
	exitCode := cmd.Flags().Bool("exit-code", false, "exit 1 if anything differs, as git diff does")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		d, err := runDiff(cmd.Context(), base)
		if err != nil {
			return err
		}
		if err := out.write(d); err != nil || !*exitCode || len(d.Workloads)+len(d.AtNextRescheduling) == 0 {
			return err
		}
		return exitStatus(exitFailed)
	}
	return cmd
}

func runDiff(ctx context.Context, b *baseline) (*result.Diff, error) {
	if !b.given() {
		return nil, errors.New("diff needs something to compare with: give --base PATH or --base git:REF")
	}
	sides, err := b.sides(ctx)
	if err != nil {
		return nil, err
	}
	c, err := b.evaluate(ctx, sides)
	if err != nil {
		return nil, err
	}
	d, err := c.Diff(ctx)
	if err != nil {
		return nil, err
	}
	d.Findings = b.advisories(c.Head, c.Base)
	return d, ctx.Err()
}
