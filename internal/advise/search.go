package advise

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
)

// search looks for edits. The same input and seed give the same result on any number of cores.
type search struct {
	options Options
	limits  budget.Budget
	// prediction is that of the input which the candidates edit.
	prediction *predict.Prediction
	policies   []*editablePolicy
	// policiesByObject has the positions of the policies that may cause a finding about an object.
	policiesByObject map[string][]int
	// originalTargets is what moves are counted from.
	originalTargets map[manifest.Key][]policy.Target

	// intents and failing are what the input has, and every edit is held to.
	intents map[manifest.Key]intent
	failing map[failureKey]bool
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

func newSearch(ctx context.Context, p *predict.Prediction, o Options, limits budget.Budget) *search {
	s := &search{
		options:         o,
		limits:          limits,
		prediction:      p,
		policies:        editablePolicies(p, o, limits),
		originalTargets: currentTargets(p),
	}
	s.policiesByObject = policiesByObject(p, s.policies)

	unedited := &candidate{choice: choice{}}
	s.measure(ctx, unedited, p)
	s.intents = intentsOf(p, s.policies)
	s.failing = map[failureKey]bool{}
	for _, key := range unedited.failing {
		s.failing[key] = true
	}
	s.tried = map[string]*candidate{unedited.choice.key(): unedited}
	s.front = []*candidate{unedited}
	return s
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
	return len(s.tried) > s.options.Budget || ctx.Err() != nil
}

// run searches, and returns its method. That is exhaustive if nothing better was left untried.
func (s *search) run(ctx context.Context) string {
	if s.goalReached() {
		return methodNone
	}
	if !s.passes() && fleetTooSmall(s.prediction) {
		return methodNone
	}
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
		if count > s.options.Budget {
			return false
		}
	}
	return count <= s.options.Budget
}

// tryEveryChoice reports whether it got through the choices for all policies.
func (s *search) tryEveryChoice(ctx context.Context) bool {
	all := make([]int, len(s.policies))
	for i := range all {
		all[i] = i
	}
	never := func() bool { return false }
	return s.cheapestFirst(ctx, all, s.options.Budget, never)
}

// trySuspects spends up to a third of the budget on the policies that may cause the failures, if those are few.
// It reports whether that leaves nothing to search for.
func (s *search) trySuspects(ctx context.Context) bool {
	suspects := s.best().suspects()
	if len(suspects) > s.limits.AdviceSuspects {
		return false
	}
	finished := s.cheapestFirst(ctx, suspects, s.options.Budget/3, s.passes)
	if !finished || s.optimises() {
		return false
	}
	return s.passes() || len(suspects) == len(s.policies)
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
	if len(policies) == 0 || len(found) > s.options.Budget {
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
