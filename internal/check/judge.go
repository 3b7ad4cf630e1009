package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/predict/witness"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// judge turns rules into questions about runs, and the answers into findings.
type judge struct {
	prediction *predict.Prediction
	rules      *RuleSet
	// base has the violations from before the change. Only more than those counts.
	base baseline

	// questions are asked all at once, so that one search of the runs serves them all.
	questions []*witness.Query
	// answers has a counterexample for each question that got one.
	answers map[*witness.Query]*witness.Counterexample
	// reports each add a finding, if there is one, once the questions have been asked.
	reports []report
	// odds samples the runs once, and returns nil if odds are off.
	odds func() *odds.Odds

	// traces counts the findings that have one. mostTraces is 0 for no limit.
	traces, mostTraces int

	findings []result.Finding
	// victims has the findings that are about pods lost to preemption.
	victims []victim
}

// report adds the finding, if there is one, that comes of the answers to some questions.
type report struct {
	add func()
	// sampled has the questions by which sampled runs are counted for it. It is nil if they cannot tell its risk.
	sampled []*witness.Query
}

const undecidedPrefix = "undecided: "

// add reports a finding. The result is valid until the next one is added.
func (j *judge) add(rule finding.Rule, object string, at manifest.Source, message string) *result.Finding {
	j.findings = append(j.findings, finding.New(rule, object, at, message))
	return &j.findings[len(j.findings)-1]
}

// addUndecided reports what could be neither shown nor ruled out.
func (j *judge) addUndecided(rule finding.Rule, object string, at manifest.Source, format string, args ...any) {
	f := j.add(rule, object, at, undecidedPrefix+fmt.Sprintf(format, args...))
	f.Undecided = true
	if format == tooManyRuns {
		f.Group = result.TooManyRuns
	}
}

// trace returns the steps of a counterexample, or nil once enough findings have theirs.
func (j *judge) trace(run *witness.Counterexample) []string {
	if j.mostTraces > 0 && j.traces >= j.mostTraces {
		return nil
	}
	j.traces++
	return run.Trace(j.prediction)
}

// tooManyRuns is the message for a risk that the bounds allow and the search did not find.
const tooManyRuns = "there are too many runs to rule out %s, and none was found that shows it"

// ask queues some questions, and what to do with their answers. The finding holds in a run if any question does.
func (j *judge) ask(add func(), questions ...*witness.Query) {
	j.questions = append(j.questions, questions...)
	j.reports = append(j.reports, report{add: add, sampled: questions})
}

// askWithoutOdds is ask for a finding that can hold in a sampled run in which no question does.
func (j *judge) askWithoutOdds(add func(), questions ...*witness.Query) {
	j.questions = append(j.questions, questions...)
	j.reports = append(j.reports, report{add: add})
}

// judgeRuns looks for runs that break a rule.
func (j *judge) judgeRuns(ctx context.Context, quick bool) {
	for _, w := range j.prediction.Fleet.Workloads {
		for _, inv := range invariantsOf(j.prediction, w, j.rules) {
			if !j.rules.ignores(inv.rule, w.String()) {
				j.askInvariant(w, inv)
			}
		}
		if !j.rules.ignores(finding.Pending, w.String()) {
			j.askPending(w)
		}
	}
	j.askCeilings()
	j.answers = witness.Find(ctx, j.prediction, j.questions, !quick)
	for _, r := range j.reports {
		before := len(j.findings)
		r.add()
		if len(j.findings) > before && j.canSample(r.sampled) {
			j.addRisk(&j.findings[before], r.sampled)
		}
	}
	j.mergeVictims()
}

func (j *judge) askInvariant(w *resolve.Workload, inv invariant) {
	p := j.prediction
	old := j.base.violations[invariantKey(inv, w)]
	outcomesKnown := p.Listable(w)
	if !outcomesKnown && !inv.worst(&p.Possible(w).Bounds).exceeds(old) {
		return // the bounds alone prove it
	}
	q := &witness.Query{
		Workload: w,
		Binding:  func(o *policy.Outcome) bool { return inv.violation(o).exceeds(old) },
		Refusal:  inv.rule == finding.Unschedulable,
	}
	add := func() {
		switch {
		case j.answers[q] != nil:
			j.reportCounterexample(q, inv)
		case !outcomesKnown:
			j.addUndecided(inv.rule, w.String(), w.Header.Source, tooManyRuns, inv.risk)
		case old.size(falseExpression) > 0:
			j.compareFalseExpression(w, inv)
		}
	}
	// An outcome alone does not tell if an expression that was false has got worse, or which pods serve.
	needsPods := j.rules.asksToSurvive(inv.rule) && p.MayBePending(w)
	if needsPods || old.size(falseExpression) > 0 {
		j.askWithoutOdds(add, q)
	} else {
		j.ask(add, q)
	}
}

func (j *judge) reportCounterexample(q *witness.Query, inv invariant) {
	message := inv.describe(j.answers[q].Outcome) + j.answers[q].Condition(j.prediction)
	if !j.holdsInEveryRun(q) {
		message = "in some runs " + message
	}
	f := j.add(inv.rule, q.Workload.String(), q.Workload.Header.Source, message)
	f.Trace = j.trace(j.answers[q])
}

func (j *judge) holdsInEveryRun(q *witness.Query) bool {
	possible := j.prediction.Possible(q.Workload)
	if !possible.Exact() {
		return false
	}
	for _, o := range possible.Outcomes {
		if o.Remainder != nil || !q.Binding(o) {
			return false
		}
	}
	return true
}

// compareFalseExpression handles a CEL expression that is false on both sides of a change. Nothing says which side is
// worse, so only an unchanged placement is known to be no worse.
func (j *judge) compareFalseExpression(w *resolve.Workload, inv invariant) {
	p := j.prediction
	before := j.base.placements[w.Key]
	for _, o := range p.Possible(w).Outcomes {
		isFalse := inv.violation(o).size(falseExpression) > 0
		if isFalse && !slices.Equal(p.Shares(o.Targets), before) {
			j.addUndecided(inv.rule, w.String(), w.Header.Source,
				"%s. The base broke this rule too, with another placement, and an expression cannot say which is worse",
				inv.describe(o))
			return
		}
	}
}
