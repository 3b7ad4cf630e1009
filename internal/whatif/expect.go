package whatif

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// expect judges every branch, as check would. It reports each rule once for an object.
func expect(
	ctx context.Context, t *timeline.Timeline, step *scenario.Step, o check.Options,
) ([]result.Finding, result.Verdict) {
	own := step.Expect
	if len(own.Rules) > 0 || len(own.Severities) > 0 || len(own.Ignore) > 0 {
		o.Rules = own
	}
	var findings []result.Finding
	verdict := result.Passed
	for _, round := range t.Rounds() {
		judged := check.Run(ctx, round.Prediction, o)
		verdict = worse(verdict, judged.Verdict)
		for _, f := range judged.Findings {
			same := func(known result.Finding) bool { return known.Rule == f.Rule && known.Object == f.Object }
			if slices.ContainsFunc(findings, same) {
				continue
			}
			if f.Trace != nil || f.Rule == string(finding.Pending) {
				f.Trace = append(describeHistory(round.Page, f.Object, t.Start()), f.Trace...)
			}
			findings = append(findings, f)
		}
	}
	unjudged := unfinishedQueue(t, step)
	if message := unjudgedStates(t, o.Rules); message != "" {
		unjudged = append(unjudged, finding.New(finding.NotModelled, "expect", step.Source(), message))
	}
	if unjudged != nil {
		judged := check.Conclude(unjudged, 0, nil, o)
		findings = append(findings, judged.Findings...)
		verdict = worse(verdict, judged.Verdict)
	}
	return findings, verdict
}

// unjudgedStates says what may break a rule in the states that were not carried, or returns "" if nothing can.
func unjudgedStates(t *timeline.Timeline, rules *check.RuleSet) string {
	if !t.Bounded() {
		return ""
	}
	const tooMany = "the earlier steps can leave more states than were carried"
	if rules.JudgesAcrossWorkloads(t.ExpectedRound().Prediction) {
		return tooMany + ", and only those were judged"
	}
	var unproven []string
	for _, round := range t.Rounds() {
		for w, status := range round.Differing() {
			if !rules.HoldsWithin(round.Prediction, w, &status.Workload) && !slices.Contains(unproven, w.String()) {
				unproven = append(unproven, w.String())
			}
		}
	}
	if unproven == nil {
		return ""
	}
	return tooMany + ", and the rules are not proven in all of them for " + result.Enumerate(unproven, "workloads") +
		". The table of the last step that changed them has their ranges"
}

// worse ranks a failed check below an undecided one, and that below one that passed.
func worse(a, b result.Verdict) result.Verdict {
	if a == result.Failed || b == result.Passed {
		return a
	}
	return b
}
