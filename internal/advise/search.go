package advise

import (
	"context"
	"maps"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// search looks for edits. The same input and seed give the same result on any number of cores.
type search struct {
	options Options
	limits  budget.Budget
	// prediction is that of the input which the candidates edit.
	prediction *predict.Prediction
	// checked is its whole check, with the findings.
	checked  *result.Check
	findings []result.Finding
	policies []*editablePolicy
	// policiesByObject has the positions of the policies that may cause a finding about an object.
	policiesByObject map[string][]int
	// builds counts the objects that are built from each text.
	builds map[manifest.Source]int
	// originalTargets is what moves are counted from.
	originalTargets map[manifest.Key][]policy.Target

	// editable has the positions of the policies that this search may edit.
	editable []int

	// intents and known are what the input has, and every edit is held to.
	intents map[manifest.Key]intent
	known   map[findingKey]bool
	// ignored has the findings that come only of leaving out a part of the input.
	ignored map[findingKey]bool

	// budget is the most candidates to try.
	budget int
	// searchWork is what the searches of runs have taken, for the candidates of this search and of those made from it.
	searchWork *int
	unedited   *candidate
	// tried is by the key of a choice. It includes the choice of no edit, which the budget does not count.
	tried map[string]*candidate
	// front has the candidates that no other dominates. They all do equal harm.
	front []*candidate
}

// The values of result.Search.Method.
const (
	methodNone       = "none"
	methodExhaustive = "exhaustive"
	methodLocal      = "local"
)

// newSearch starts from a prediction and its check.
func newSearch(p *predict.Prediction, checked *result.Check, o Options) *search {
	findings := checked.Findings
	s := &search{
		options:         o,
		limits:          p.Options.Budget,
		prediction:      p,
		checked:         checked,
		findings:        findings,
		builds:          countBuilds(p),
		originalTargets: currentTargets(p),
		known:           map[findingKey]bool{},
		searchWork:      new(int),
	}
	s.policies = editablePolicies(p, o, s.builds)
	s.policiesByObject = policiesByObject(p, s.policies)
	for i := range s.policies {
		s.editable = append(s.editable, i)
	}
	for _, f := range findings {
		if f.Severity != result.Note || s.isFailure(f) {
			s.known[keyOf(f)] = true
		}
	}
	s.intents = intentsOf(p, s.policies)
	s.start(findings)
	return s
}

func countBuilds(p *predict.Prediction) map[manifest.Source]int {
	builds := map[manifest.Source]int{}
	for _, o := range p.Input.Set.Objects {
		if !o.Head().Stored {
			builds[o.Head().Source]++
		}
	}
	return builds
}

// start makes the choice of no edit the only one that has been tried.
func (s *search) start(findings []result.Finding) {
	s.unedited = &candidate{choice: choice{}}
	s.measure(s.unedited, s.prediction, findings)
	s.tried = map[string]*candidate{s.unedited.choice.key(): s.unedited}
	s.front = []*candidate{s.unedited}
}

// policiesByObject links each policy to itself, to its workloads, and to the clusters that those go to.
func policiesByObject(p *predict.Prediction, policies []*editablePolicy) map[string][]int {
	byObject := map[string][]int{}
	for i, e := range policies {
		byObject[e.policy.String()] = []int{i}
		for _, w := range e.workloads {
			byObject[w.String()] = []int{i}
			for _, t := range p.Expected(w).Targets {
				cluster := p.Fleet.Clusters[t.Cluster].String()
				byObject[cluster] = append(byObject[cluster], i)
			}
		}
	}
	return byObject
}

func (s *search) variant(policyIndex, variantIndex int) *variant {
	return s.policies[policyIndex].variants()[variantIndex]
}

// best returns one of the candidates that do the least harm.
func (s *search) best() *candidate { return s.front[0] }

// passes reports whether some candidate has no failure that an edit could remove.
func (s *search) passes() bool { return s.best().failures == 0 }

func (s *search) optimises() bool { return len(s.options.Objectives) > 0 }

// goalReached reports whether no further candidate could be better, but for its cost.
func (s *search) goalReached() bool { return s.passes() && !s.optimises() }

func (s *search) mustStop(ctx context.Context) bool {
	return len(s.tried) > s.budget || ctx.Err() != nil
}

// run searches with all the work that is allowed.
func (s *search) run(ctx context.Context) result.Search { return s.runWith(ctx, 1) }

// runWith searches with one of so many parts of the work. Where the failures touch a small part of the input, half of
// that goes to a search of the part, whose best candidate is the first that is tried on the whole.
func (s *search) runWith(ctx context.Context, parts int) result.Search {
	s.budget = s.affordable(s.prediction, parts)
	report := result.Search{Method: methodNone, Budget: s.budget, Seed: s.options.Seed}
	if s.goalReached() || !s.passes() && fleetTooSmall(s.prediction) {
		return report
	}
	var part *search
	if !s.passes() && s.options.Budget != 1 {
		part = s.searchOfPart(ctx, 2*parts)
	}
	if part != nil {
		report.Method = part.explore(ctx)
		report.Tried = len(part.tried) - 1
		if s.options.Budget > 0 {
			s.budget -= report.Tried
		} else {
			s.budget = s.affordable(s.prediction, 2*parts)
			report.Budget = s.budget + part.budget
		}
		guess := s.extended(part)
		s.keepWhatHelps(ctx, s.unedited, guess)
		if !maps.Equal(s.best().choice, part.best().choice) {
			report.Method = methodLocal
		}
	}
	switch {
	case s.goalReached():
	case s.isTooLarge():
		report.Method = methodLocal
	default:
		report.Method = s.explore(ctx)
	}
	report.Tried += len(s.tried) - 1
	return report
}

// explore tries candidates, and returns its method. That is exhaustive if nothing better was left untried.
func (s *search) explore(ctx context.Context) string {
	if s.optimises() && s.budgetCoversAllChoices() {
		if s.tryEveryChoice(ctx) {
			return methodExhaustive
		}
		return methodLocal
	}
	if !s.passes() {
		if s.trySuspects(ctx) {
			return methodExhaustive
		}
		s.fixEachPolicy(ctx)
	}
	if s.optimises() {
		s.tryEachKind(ctx)
	}
	s.tryRandomSteps(ctx)
	s.dropNeedlessEdits(ctx)
	return methodLocal
}

func (s *search) budgetCoversAllChoices() bool {
	count := 1
	for _, e := range s.policies {
		count *= len(e.variants())
		if count > s.budget {
			return false
		}
	}
	return count <= s.budget
}

// tryEveryChoice reports whether it got through the choices for all policies.
func (s *search) tryEveryChoice(ctx context.Context) bool {
	never := func() bool { return false }
	return s.cheapestFirst(ctx, s.editable, s.budget, never)
}

// trySuspects spends up to a third of the budget on the policies that may cause the failures, if those are few.
// It reports whether that leaves nothing to search for.
func (s *search) trySuspects(ctx context.Context) bool {
	suspects := s.best().suspects()
	if len(suspects) > s.limits.AdviceSuspects {
		return false
	}
	finished := s.cheapestFirst(ctx, suspects, s.budget/3, s.passes)
	if !finished || s.optimises() {
		return false
	}
	return s.passes() || len(suspects) == len(s.editable)
}

// cheapestFirst tries the choices for some policies, all of one cost at a time, until done says to stop.
// It returns false if it would have had to try more than allowed.
func (s *search) cheapestFirst(ctx context.Context, policies []int, allowed int, done func() bool) bool {
	highestCost := 0
	for _, i := range policies {
		variants := s.policies[i].variants()
		highestCost += variants[len(variants)-1].cost
	}
	for cost := 1; cost <= highestCost && !done(); cost++ {
		choices := s.appendChoices(nil, choice{}, policies, cost)
		allowed -= len(choices)
		if allowed < 0 || s.mustStop(ctx) {
			return false
		}
		s.try(ctx, choices...)
	}
	return true
}

// appendChoices appends each way to extend a choice with variants of some policies that add up to a cost.
// It stops branching once it has found more than the budget could try.
func (s *search) appendChoices(found []choice, chosen choice, policies []int, cost int) []choice {
	if len(policies) == 0 || len(found) > s.budget {
		if cost == 0 {
			found = append(found, chosen)
		}
		return found
	}
	first, rest := policies[0], policies[1:]
	for i, v := range s.policies[first].variants() {
		leavesCostForRest := v.cost < cost && len(rest) > 0
		if v.cost == cost || leavesCostForRest {
			found = s.appendChoices(found, chosen.with(first, i), rest, cost-v.cost)
		}
	}
	return found
}
