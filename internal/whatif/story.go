package whatif

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/result"
)

// startOf returns when a snapshot was taken, or else the latest time in the
// input, or else a fixed Monday. The real clock would make the output vary.
func startOf(set *manifest.Set) time.Time {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	later := func(t time.Time) {
		if t.After(start) {
			start = t.UTC()
		}
	}
	for _, s := range manifest.All[*manifest.Snapshot](set) {
		later(s.Spec.Taken)
	}
	for _, c := range manifest.All[*manifest.Cluster](set) {
		for _, taint := range c.Spec.Taints {
			if taint.TimeAdded != nil {
				later(taint.TimeAdded.Time)
			}
		}
	}
	return start
}

func begin(ctx context.Context, m *model.Model, start time.Time, descheduler bool, limit int) (*simulation, []round, error) {
	s := &simulation{Options: m.Options, start: start, descheduler: descheduler, worlds: []*world{newWorld(m.Set, start)}, limit: limit}
	s.OverTime = true
	rounds, err := s.advance(ctx, nil)
	return s, rounds, err
}

// Play runs a scenario from what a model predicts. An expect step judges by its own rules, or else by those in o.
func Play(ctx context.Context, m *model.Model, scenario *Scenario, o check.Options) (*result.Story, error) {
	if err := scenario.validate(m.Set); err != nil {
		return nil, err
	}
	start := startOf(m.Set)
	if scenario.Start != nil {
		start = scenario.Start.UTC()
	}
	s, rounds, err := begin(ctx, m, start, scenario.Descheduler, mostWorlds)
	if err != nil {
		return nil, err
	}
	story, before := &result.Story{SchemaVersion: result.SchemaVersion, Assumptions: s.assumptions(rounds[0]), Verdict: result.Passed}, s.survey(rounds)
	for _, st := range scenario.Steps {
		warnings := append(leftBehind(rounds[0], st), partlyFollowed(rounds[0], st)...)
		if rounds, err = s.advance(ctx, st); err != nil {
			return nil, err
		}
		told := result.Step{Step: st.String(), Workloads: s.survey(rounds)}
		compare(told.Workloads, before)
		if before, told.Findings = told.Workloads, slices.Concat(warnings, s.idle(rounds[0], st), check.Advisories(rounds[0].Analysis)); st.Expect != nil {
			told.Findings, told.Verdict = s.expect(ctx, rounds, st, o)
			story.Verdict = worse(story.Verdict, told.Verdict)
		}
		story.Steps = append(story.Steps, told)
	}
	if s.doubts != nil {
		story.Assumptions = append(story.Assumptions, "There were too many states to carry from step to step, so workloads that depend on them have bounds, and pending pods are those of the states that were kept")
	}
	return story, ctx.Err()
}

func (s *simulation) assumptions(first round) []string {
	return append(slices.DeleteFunc(first.Assumptions(), func(text string) bool { return strings.HasPrefix(text, "Only each workload's first attempt") }),
		"Time starts at "+s.start.Format(time.RFC3339)+" and passes only in wait steps. A failure is noticed, and a failed node's pods are replaced, at once",
		"Between steps pods settle on the nodes of the expected run, and every summary refreshes")
}

func worse(a, b result.Verdict) result.Verdict {
	if a == result.Failed || b == result.Passed {
		return a
	}
	return b
}

func (s *simulation) expect(ctx context.Context, rounds []round, st *step, o check.Options) (findings []result.Finding, verdict result.Verdict) {
	if verdict = result.Passed; len(st.Expect.Rules)+len(st.Expect.Severities)+len(st.Expect.Ignore) > 0 {
		o.Rules = st.Expect
	}
	for _, r := range rounds {
		judged := check.Run(ctx, r.Analysis, o)
		for _, f := range judged.Findings {
			if !slices.ContainsFunc(findings, func(known result.Finding) bool { return known.Rule == f.Rule && known.Object == f.Object }) {
				findings = append(findings, f)
			}
		}
		verdict = worse(verdict, judged.Verdict)
	}
	if s.doubts != nil {
		doubt := check.New(check.NotModelled, "expect", st.source, "the earlier steps can leave more states than were carried, and only those were judged")
		judged := check.Conclude([]result.Finding{doubt}, 0, nil, o)
		findings, verdict = append(findings, judged.Findings...), worse(verdict, judged.Verdict)
	}
	return findings, verdict
}
