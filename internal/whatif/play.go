package whatif

import (
	"context"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// Play runs a scenario from what a model predicts. An expect step judges by its own rules, or else by those in o.
func Play(
	ctx context.Context, prepared *predict.Prepared, s *scenario.Scenario, o check.Options,
) (*result.ScenarioResult, error) {
	t, err := newTimeline(prepared, s)
	if err != nil {
		return nil, err
	}
	if err := t.Advance(ctx, nil, 0); err != nil {
		return nil, err
	}
	played := &result.ScenarioResult{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   assumptions(t),
		Verdict:       result.Passed,
	}
	workloads := t.Statuses()
	troubles := unexplainedTroubles(prepared.Input.Set, t.ExpectedRound().Prediction, s.Steps)
	for i, step := range s.Steps {
		followsApply := i > 0 && s.Steps[i-1].Apply != ""
		report, err := playAndJudge(ctx, t, step, workloads, followsApply, o)
		if err != nil {
			return nil, err
		}
		if step.Expect != nil {
			played.Verdict = worse(played.Verdict, report.Verdict)
		}
		if i == 0 {
			report.Findings = append(report.Findings, troubles...)
		}
		deleted := deletedSince(workloads, report.Workloads)
		workloads = report.Workloads
		report.Workloads = slices.Concat(workloads, deleted)
		played.Steps = append(played.Steps, report)
	}
	if t.Bounded() {
		played.Assumptions = append(played.Assumptions, "There were too many states to carry one by one, "+
			"so the workloads that depend on their differences have bounds")
	}
	return played, ctx.Err()
}

// newTimeline resolves a scenario, and returns the timeline that it starts from, before anything is scheduled.
func newTimeline(prepared *predict.Prepared, s *scenario.Scenario) (*timeline.Timeline, error) {
	if err := s.Resolve(prepared.Input.Set); err != nil {
		return nil, err
	}
	start := control.StartOf(prepared.Input.Set)
	controllers := control.Options{Karmada: prepared.Options.Karmada, Start: start, Descheduler: s.Descheduler}
	if s.Start != nil {
		controllers.Start = s.Start.UTC()
	}
	return timeline.New(prepared, controllers), nil
}

// playAndJudge runs one step, and gives an expect step its verdict. Right after an apply step it judges the round that
// applied the change, since a later round can no longer tell what has changed.
func playAndJudge(
	ctx context.Context, t *timeline.Timeline, step *scenario.Step, earlier []result.WorkloadStatus,
	followsApply bool, o check.Options,
) (result.Step, error) {
	if step.Expect != nil && followsApply {
		findings, verdict := expect(ctx, t, step, o)
		report, err := playStep(ctx, t, step, earlier)
		report.Findings = findings
		report.Verdict = verdict
		return report, err
	}
	report, err := playStep(ctx, t, step, earlier)
	if step.Expect != nil && err == nil {
		report.Findings, report.Verdict = expect(ctx, t, step, o)
	}
	return report, err
}

// playStep runs one step, and reports on it. earlier is the workloads as the last step left them.
func playStep(
	ctx context.Context, t *timeline.Timeline, step *scenario.Step, earlier []result.WorkloadStatus,
) (result.Step, error) {
	before := t.ExpectedRound().Prediction
	history := t.ExpectedPage().History
	if err := t.Advance(ctx, step.Transition(), step.Duration()); err != nil {
		return result.Step{}, err
	}
	after := t.ExpectedRound().Prediction

	report := result.Step{
		Step:      step.String(),
		Workloads: t.Statuses(),
		Clusters:  after.ClusterUse(),
		Trace:     describeEvents(t.ExpectedPage().History.Since(history), t.Start(), step.String()),
		Findings: slices.Concat(
			volumesLeftBehind(before, after, step),
			partialFailures(before, step),
			failoverFindings(t, step),
			livelock(t, step),
			whyNothingMoves(t, step),
			hinderedAutoscalers(t),
			lint.Advisories(after),
		),
	}
	markChanges(report.Workloads, earlier)
	setUseBefore(report.Clusters, before.ClusterUse())
	return report, nil
}

// assumptions returns those of a timeline that has had only its first round.
func assumptions(t *timeline.Timeline) []string {
	// A timeline does retry.
	list := t.ExpectedRound().Prediction.Assumptions().Without(predict.FirstAttemptOnly).Texts()
	return append(list,
		"Time starts at "+t.Start().Format(time.RFC3339)+" and passes only in wait steps. "+
			"A failure is noticed, and a failed node's pods are replaced, at once",
		"Between steps pods settle on the nodes of the expected run, "+
			"and the summary of every cluster that is up refreshes")
}
