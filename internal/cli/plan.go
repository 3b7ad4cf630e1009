package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/plan"
	"github.com/karmadapn/karmadapn/internal/report"
	"github.com/karmadapn/karmadapn/internal/result"
)

// planCommand is the flags of plan.
type planCommand struct {
	// judge reads and judges the change as check does.
	judge   *checkCommand
	options plan.ScriptOptions
	write   *bool
	out     *output[*result.Plan]
	// found is nil until the waves have been found, and stays so for a change that touches no object.
	found *plan.Plan
}

func newPlan(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan -f PATH",
		Short: "Split a change into the fewest waves in which check passes",
		Long: "plan exits as check does for the change applied in those waves. It never touches a cluster:\n" +
			"-o script prints the kubectl commands, and -o patch sets Argo CD's sync waves.",
		Example: "  karmadapn plan -f manifests/ --state state/\n" +
			"  karmadapn plan -f manifests/ --state state/ --base git:origin/main -o script > apply.sh",
		Args: noArguments,
	}
	c := &planCommand{judge: &checkCommand{cmd: cmd, in: addInput(cmd, s)}}
	c.judge.planned = c.find
	addBase(cmd, &c.judge.base)
	c.judge.judging = addJudging(cmd)
	f := cmd.Flags()
	f.DurationVar(&c.options.Refresh, "refresh-period", 10*time.Second,
		"time between two refreshes of a cluster's summary")
	f.BoolVar(&c.options.ShowSecrets, "show-secrets", false, "put the values of Secrets into the script")
	c.write = addWrite(cmd)
	c.out = addOutput(cmd, s, report.Plan,
		format[*result.Plan]{"script", c.writeScript},
		format[*result.Plan]{"patch", c.writePatch})
	cmd.RunE = withContext(c.run)
	return cmd
}

func (c *planCommand) run(ctx context.Context) error {
	verdict, err := c.verdict(ctx)
	if err != nil {
		return err
	}
	r := result.PlanOf(verdict)
	if c.found != nil {
		r = c.found.Result(c.options.Refresh)
	}
	isForApplying := c.out.chosen == "script" || c.out.chosen == "patch"
	if verdict.Verdict != result.Passed && (isForApplying || *c.write) {
		c.out.notice("the check does not pass, so there is nothing to apply. %s", report.PlanSummary(r)[0])
		if isForApplying {
			return statusOf(verdict.Verdict)
		}
	}
	if *c.write && verdict.Verdict == result.Passed {
		if err := c.writeFiles(r); err != nil {
			return err
		}
	}
	if err := c.out.write(r); err != nil {
		return err
	}
	return statusOf(verdict.Verdict)
}

func (c *planCommand) verdict(ctx context.Context) (*result.Check, error) {
	if c.options.Refresh <= 0 {
		return nil, errors.New("--refresh-period must be more than 0")
	}
	if *c.write && c.out.chosen == "patch" {
		return nil, errors.New("give either --write or -o patch")
	}
	o, err := c.judge.judging.checkOptions(c.judge.in)
	if err != nil {
		return nil, err
	}
	judge := c.judge.judgeAll
	if c.judge.base.Given() {
		judge = c.judge.judgeAgain
	}
	verdict, err := judge(ctx, o)
	if err != nil {
		return nil, err
	}
	verdict.SettingsFile = c.judge.in.settings
	verdict.RulesFile = c.judge.judging.rules
	return verdict, nil
}

func (c *planCommand) find(ctx context.Context, whole *plan.Change, o check.Options) (*result.Check, error) {
	c.out.progress.doing("trying orders")
	var err error
	c.found, err = plan.Find(ctx, whole, o)
	if err != nil {
		return nil, err
	}
	return c.found.Check, nil
}

func (c *planCommand) writeScript(out io.Writer, _ *result.Plan) error {
	if c.found == nil {
		return report.Script(out, &result.Script{})
	}
	script, err := c.found.Script(c.options)
	if err != nil {
		return err
	}
	return report.Script(out, script)
}

// patch returns the edits that set the sync waves. Only all of them together are safe.
func (c *planCommand) patch() (result.Patch, error) {
	if c.found == nil {
		return result.Patch{}, nil
	}
	annotations, err := c.found.Annotations()
	if err != nil {
		return result.Patch{}, err
	}
	p := patch.Annotate(annotations)
	if p.NotInFiles != nil {
		return p, fmt.Errorf("no file can be patched for %s; set %s where they come from, or use -o script",
			result.Enumerate(p.NotInFiles, "objects"), plan.SyncWaveAnnotation)
	}
	return p, nil
}

func (c *planCommand) writePatch(out io.Writer, r *result.Plan) error {
	p, err := c.patch()
	if err != nil {
		return err
	}
	if p.NotInDiff != nil || p.Diff != "" && !c.options.ShowSecrets && c.found.ShowsSecrets(p.Diff) {
		return errors.New("a patch would show a Secret, or git could not apply it; --write edits the files themselves")
	}
	if dir := patch.ApplyIn(p); dir != "" {
		c.out.notice("run git apply in %s; here it would skip files of this patch", dir)
	}
	c.noticeDelay(r)
	_, err = io.WriteString(out, p.Diff)
	return err
}

func (c *planCommand) writeFiles(r *result.Plan) error {
	p, err := c.patch()
	if err != nil {
		return err
	}
	if err := patch.Write(p, givenPaths(c.judge.in)); err != nil {
		return err
	}
	for _, f := range p.Files {
		c.out.notice("wrote %s", f.Name)
	}
	c.noticeDelay(r)
	return nil
}

func (c *planCommand) noticeDelay(r *result.Plan) {
	if len(r.Waves) > 1 {
		c.out.notice("these waves need %s on argocd-application-controller; its default is 2", report.WaveDelay(r))
	}
}
