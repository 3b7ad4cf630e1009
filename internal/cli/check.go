package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/plan"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif"
)

var errNoManifests = errors.New("there are no manifests on either side of the change; check the -f paths")

// checkCommand is the flags of check.
type checkCommand struct {
	cmd     *cobra.Command
	in      *input
	base    load.Base
	judging *judging
	out     *output[*result.Check]
	waves   *bool
	// planned, if set, judges the runs in place of the flags. It is for plan.
	planned func(context.Context, *plan.Change, check.Options) (*result.Check, error)
}

func newCheck(s *session) *checkCommand {
	cmd := &cobra.Command{
		Use:   "check -f PATH",
		Short: "Judge every way in which applying the manifests can end",
		Long: "check exits 0 if the whole change was understood and no run breaks a rule, 1 if some run does,\n" +
			"2 on bad input, and 3 if something could not be read, modelled or decided.",
		Example: "  karmadapn check -f manifests/ --state state/\n" +
			"  karmadapn check -f manifests/ --state state/ --base git:origin/main --rules rules.yaml -o github",
		Args: noArguments,
	}
	c := &checkCommand{cmd: cmd, in: addInput(cmd, s)}
	addBase(cmd, &c.base)
	c.judging = addJudging(cmd)
	c.judging.addRisks(cmd)
	c.waves = addWaves(cmd)
	c.out = addCheckOutput(cmd, c.in)
	cmd.RunE = withContext(c.run)
	return c
}

// addCheckOutput offers the formats in which a verdict can be written.
func addCheckOutput(cmd *cobra.Command, in *input) *output[*result.Check] {
	return addOutput(cmd, in.session, report.Check,
		sarifFormat(in),
		format[*result.Check]{"junit", report.JUnit},
		format[*result.Check]{"github", report.GitHub},
		format[*result.Check]{"markdown", report.CheckMarkdown},
		format[*result.Check]{"html", report.CheckPage})
}

func (c *checkCommand) run(ctx context.Context) error {
	verdict, err := c.judge(ctx)
	if err != nil {
		return reportInvalid(ctx, c.out, err)
	}
	verdict.SettingsFile = c.in.settings
	verdict.RulesFile = c.judging.rules
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.out.write(verdict); err != nil {
		return err
	}
	return statusOf(verdict.Verdict)
}

// reportInvalid writes a result even for bad input, since a CI step that uploads the result needs one.
func reportInvalid(ctx context.Context, out *output[*result.Check], cause error) error {
	if out.isText() || ctx.Err() != nil {
		return cause
	}
	if err := out.write(invalid(cause)); err != nil {
		return err
	}
	return cause
}

func invalid(err error) *result.Check {
	problems, ok := errors.AsType[manifest.Problems](err)
	if !ok {
		problems = manifest.Problems{{Cause: err.Error()}}
	}
	return check.Invalid(finding.FromProblems(problems))
}

func (c *checkCommand) judge(ctx context.Context) (*result.Check, error) {
	o, err := c.judging.checkOptions(c.in)
	if err != nil {
		return nil, err
	}
	c.in.keepStdin() // the change may be read again, under the settings that it edits
	judge := c.judgeAll
	if c.base.Given() {
		judge = c.judgeAgainstBase
	}
	verdict, err := judge(ctx, o)
	if err != nil {
		return nil, err
	}
	return verdict, c.revealHiddenByBase(ctx, check.Judge{Check: verdict, Options: o})
}

// judgeAgainstBase reads both sides of a change, and judges it by its own settings and by the base's.
func (c *checkCommand) judgeAgainstBase(ctx context.Context, o check.Options) (*result.Check, error) {
	compared, err := loadChange(ctx, c.in.optionsForRules(c.judging.rules, o.Rules), c.base)
	if err != nil {
		return nil, err
	}
	defer compared.Files.Close()
	verdict, err := c.judgeChange(ctx, compared, o)
	if err != nil {
		return nil, err
	}
	return verdict, c.revealHidden(ctx, compared.Files, check.Judge{Check: verdict, Options: o})
}

// judgeAll judges everything that is to be applied.
func (c *checkCommand) judgeAll(ctx context.Context, o check.Options) (*result.Check, error) {
	options := c.in.optionsForRules(c.judging.rules, o.Rules)
	options.ListAll = true
	loaded, p, err := c.in.loadAndPredict(ctx, options)
	if err != nil {
		return nil, err
	}
	c.in.progress.doing("looking for violations")
	var account *result.Coverage
	advisories := parallel.Start(func() (findings []result.Finding) {
		outcome := coverage.Outcome{Head: p, Advisories: lint.Advisories(p), Rules: o.Rules}
		account, findings = coverage.Compare(loaded.Sides).Account(ctx, outcome)
		return findings
	})
	scaled, err := whatif.Autoscaled(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	o.Advisories = func() []result.Finding { return slices.Concat(advisories(), scaled) }
	verdict, err := c.judgeRuns(ctx, plan.Applying(p, loaded.Stored, loaded.Applied), o)
	if err != nil {
		return nil, err
	}
	advisories() // it sets the account
	verdict.Coverage = account
	return verdict, nil
}

// judgeChange judges what differs from the base.
func (c *checkCommand) judgeChange(
	ctx context.Context, compared *load.Comparison, o check.Options,
) (*result.Check, error) {
	if compared.Untouched() {
		return judgeFiles(ctx, compared, o)
	}
	r, err := c.in.review(ctx, compared, o.Rules)
	if err != nil {
		return nil, err
	}
	base, head := r.change.Base, r.change.Head
	isEmpty := base.Fleet.HasNothingToPredict() && head.Fleet.HasNothingToPredict()
	if isEmpty && !slices.ContainsFunc(r.advisories, finding.IsDoubt) {
		return nil, resolve.ErrNoWorkloads
	}
	c.in.progress.doing("looking for violations")
	scaled, err := whatif.Autoscaled(ctx, head, base)
	if err != nil {
		return nil, err
	}
	o.Base = base
	o.Touched = r.touched.Has
	o.Advisories = func() []result.Finding { return append(r.advisories, scaled...) }
	verdict, err := c.judgeRuns(ctx, plan.FromBase(r.change), o)
	if err != nil {
		return nil, err
	}
	verdict.Assumptions = r.change.WithAssumptions(verdict.Assumptions)
	verdict.Coverage = r.coverage
	verdict.Diff = func() (*result.Diff, error) { return r.diff(ctx) }
	compared.Coverage.PointAtEdits(verdict.Findings)
	return verdict, nil
}

// judgeFiles is for a change to no object that was read, which needs no prediction.
func judgeFiles(ctx context.Context, compared *load.Comparison, o check.Options) (*result.Check, error) {
	account, findings := compared.Coverage.Account(ctx, coverage.Outcome{Rules: o.Rules})
	if head := compared.Sides.Head; len(head.Objects)+len(head.Notices)+len(findings) == 0 {
		return nil, errNoManifests
	}
	var assumptions []string
	if findings == nil {
		assumptions = []string{"The change touches no manifest"}
	}
	verdict := check.Conclude(findings, 0, assumptions, o)
	verdict.Coverage = account
	return verdict, nil
}
