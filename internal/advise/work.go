package advise

import (
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/predict"
)

// The work of judging a candidate beyond that of a plain prediction, in the unit of a budget's meter.
const (
	// workPerPair is for each pair of workloads whose outcomes vary, up to as many as the bounds spend time on.
	workPerPair = 30
	mostPairs   = 800
	// predictionsPerFailover is about what it takes to follow the failures that a rule asks about.
	predictionsPerFailover = 20
)

// workOfCandidate guesses what it takes to judge an edit of a prediction's input.
func workOfCandidate(p *predict.Prediction, rules *check.RuleSet) int {
	varying := 0
	for _, w := range p.Fleet.Workloads {
		if possible := p.Possible(w); w.ReadsCapacity() && (!possible.Exact() || len(possible.Outcomes) > 1) {
			varying++
		}
	}
	work := p.Prepared.PlainWork() + workPerPair*min(varying*(varying-1), mostPairs)
	if rules.HasSurvives() && p.Options.Karmada.EvictionLacks() == "" {
		work *= predictionsPerFailover
	}
	return work
}

// affordable returns how many candidates to try on a prediction's input, with one of so many parts of the search's work.
func (s *search) affordable(p *predict.Prediction, parts int) int {
	if s.options.Budget > 0 {
		return max(1, s.options.Budget/parts)
	}
	count := s.allowedWork() / parts / workOfCandidate(p, s.options.Check.Rules)
	return max(s.limits.MinAdviceCandidates, min(count, s.limits.MaxAdviceCandidates/parts))
}

func (s *search) allowedWork() int {
	return s.limits.AdviceWork + s.limits.AdviceWorkPerObject*len(s.prediction.Input.Set.Objects)
}

// isTooLarge reports whether so many policies have failures, in so large an input, that the few predictions of the whole
// which the work allows could not find an edit for each. They can still confirm what a search of a part has found.
func (s *search) isTooLarge() bool {
	if s.options.Budget > 0 || s.optimises() || !s.hasManySuspects() {
		return false
	}
	return workOfCandidate(s.prediction, s.options.Check.Rules)*s.limits.MinAdviceCandidates > s.allowedWork()
}

func (s *search) hasManySuspects() bool {
	return len(s.unedited.failuresByPolicy) > s.limits.AdviceSample*smallPart
}

// markingsForCandidate returns the limit of the next candidates' searches. Once those have cost a lot, the rest are
// judged mostly by bounds, which are as safe and pass fewer.
func (s *search) markingsForCandidate() int {
	left := (s.limits.AdviceSearchWork - *s.searchWork) / budget.WorkPerMarking
	share := min(s.limits.AdviceMarkings, left/s.limits.AdviceBatch)
	return max(s.limits.MinAdviceMarkings, share)
}
