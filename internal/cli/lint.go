package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

var errNothingToLint = errors.New("there are no manifests in the input; check the -f paths")

// lintCommand is the flags of lint.
type lintCommand struct {
	in      *input
	judging *judging
	out     *output[*result.Check]
}

func newLint(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint -f PATH",
		Short: "Find what is wrong in the files alone, with no cluster",
		Long: "lint needs no Clusters and no workloads. It runs those of check's rules that hold for any fleet,\n" +
			"and exits as check does: 1 on a finding, 2 on bad input, and 3 if something was not read or rendered.",
		Example: "  karmadapn lint -f .\n" +
			"  karmadapn lint -f policies/ --fail-on warning -o github",
		Args: noArguments,
	}
	c := &lintCommand{in: addInput(cmd, s), judging: addJudging(cmd)}
	c.out = addCheckOutput(cmd, c.in)
	// One settings file serves every command, and these flags bear only on a prediction.
	for _, name := range []string{"latency", "timing", "max-markings", "max-state-age", "member", "member-provides"} {
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *lintCommand) run(ctx context.Context) error {
	verdict, err := c.judge(ctx)
	if err != nil {
		return reportInvalid(ctx, c.out, err)
	}
	verdict.SettingsFile = c.in.settings
	verdict.RulesFile = c.judging.rules
	if err := c.out.write(verdict); err != nil {
		return err
	}
	if verdict.Verdict == result.Invalid {
		return c.badInput(verdict)
	}
	return statusOf(verdict.Verdict)
}

// judge goes on past bad input, so that a first run shows all that there is to mend.
func (c *lintCommand) judge(ctx context.Context) (*result.Check, error) {
	o, err := c.judging.checkOptions(c.in)
	if err != nil {
		return nil, err
	}
	options := c.in.optionsForRules(c.judging.rules, o.Rules)
	if err := validateInput(options); err != nil {
		return nil, err
	}
	files, err := load.ReadFiles(ctx, options)
	if err != nil {
		return nil, err
	}
	invalid, unrendered := lint.Unusable(files.Set, files.Refused)
	findings := slices.Concat(unrendered, lintFindings(ctx, files))
	if len(files.Set.Objects)+len(findings)+len(invalid) == 0 {
		return nil, errNothingToLint
	}

	all := files.Fleet.State.Set
	policies := len(manifest.All[*manifest.Policy](all)) + len(manifest.All[*manifest.Override](all))
	verdict := check.Conclude(findings, len(files.Fleet.Workloads), lintAssumptions(files.Fleet, o.Rules), o)
	verdict.WithoutPods = files.Fleet.CountWithoutPods()
	verdict.Linted = &result.Linted{Policies: policies}
	if invalid != nil {
		verdict.Verdict = result.Invalid
		verdict.Findings = append(invalid, verdict.Findings...)
	}
	for i, f := range verdict.Findings {
		// The reader's hints pipe into a command that needs clusters.
		verdict.Findings[i].Message = strings.ReplaceAll(f.Message, "| karmadapn predict -f -", "| karmadapn lint -f -")
	}
	return verdict, nil
}

// lintFindings returns the advisories, and a doubt for each app, chart or kustomization that is not rendered in full.
func lintFindings(ctx context.Context, files *load.Files) []result.Finding {
	_, ofRendering := coverage.Compare(coverage.Sides{Head: files.Set}).Account(ctx, coverage.Outcome{})
	for i, f := range ofRendering {
		if finding.IsDoubt(f) {
			ofRendering[i].Group = "rendered in part"
		}
	}
	// The account has the notes on rendering too, less those that its doubts repeat.
	isAboutRendering := func(f result.Finding) bool { return finding.Rule(f.Rule) == finding.Rendering }
	return append(ofRendering, slices.DeleteFunc(lint.Files(files.Fleet, files.Set), isAboutRendering)...)
}

func lintAssumptions(fleet *resolve.Fleet, rules *check.RuleSet) []string {
	unjudged := "Where replicas go is not judged"
	if len(rules.Rules) > 0 {
		unjudged = "Where replicas go, and so your own rules, are not judged"
	}
	return []string{fleet.Config.Karmada.Describe(), unjudged + "; check does that, with the state that snapshot saves"}
}

// badInput counts the problems that the report has listed, and names the ways out.
func (c *lintCommand) badInput(verdict *result.Check) error {
	if !c.out.isText() { // the report most likely goes to a file, and a job's log should show a cause
		first := verdict.Findings[0]
		at := manifest.Source{File: first.File, Line: first.Line}
		c.in.notice("%v", manifest.Problem{Source: at, Object: first.Object, Cause: first.Message})
	}
	count := 0
	for _, f := range verdict.Findings {
		if finding.Rule(f.Rule) == finding.BadInput {
			count++
		}
	}
	return fmt.Errorf("the input has %s. Mend the files, leave out what Karmada never gets with --exclude, "+
		"or give -f one environment at a time", result.Plural(count, "problem"))
}
