package advise

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
)

// fixEachPolicy has every suspect policy try its next variant, all in one prediction, and keep a variant that
// lessens its failures. So many policies cost no more predictions than one. It leaves a third of the budget, if that is
// enough for a batch of random steps.
func (s *search) fixEachPolicy(ctx context.Context) {
	kept := s.best()
	limit := s.budget
	if limit/3 > s.limits.AdviceBatch {
		limit -= limit / 3
	}
	for next := 1; !s.passes() && len(s.tried) < limit && ctx.Err() == nil; next++ {
		trial := maps.Clone(kept.choice)
		anyUntried := false
		for i := range kept.failuresByPolicy {
			if next < len(s.policies[i].variants()) {
				trial[i] = next
				anyUntried = true
			}
		}
		if !anyUntried {
			return
		}
		kept = s.keepWhatHelps(ctx, kept, trial)
	}
}

// keepWhatHelps tries a choice, and then only those of its variants that lessen the failures of their policies.
// It returns that second candidate, or the one from before if the second breaks some intent.
func (s *search) keepWhatHelps(ctx context.Context, before *candidate, trial choice) *candidate {
	tried := s.try(ctx, trial)
	if len(tried) == 0 || !tried[0].predicted {
		return before
	}
	if tried[0].breaches == 0 && tried[0].failures == 0 {
		return tried[0]
	}
	improved := maps.Clone(before.choice)
	for i, position := range tried[0].choice {
		if tried[0].failuresByPolicy[i] < before.failuresByPolicy[i] {
			improved[i] = position
		}
	}
	confirmed := s.try(ctx, improved)
	if len(confirmed) == 0 || confirmed[0].breaches > 0 {
		return before
	}
	return confirmed[0]
}

// tryEachKind tries one kind of tweak at a time on every policy that is not edited yet. Some objectives, such as
// fewest-clusters, gain nothing until many policies change together.
func (s *search) tryEachKind(ctx context.Context) {
	base := s.best().choice
	choices := map[tweakKind]choice{}
	for i, e := range s.policies {
		if base[i] != asWritten {
			continue
		}
		for position, v := range e.variants() {
			if len(v.tweaks) != 1 || v.tweaks[0].kind == specificToPolicy || v.drastic() {
				continue
			}
			kind := v.tweaks[0].kind
			if choices[kind] == nil {
				choices[kind] = maps.Clone(base)
			}
			choices[kind][i] = position
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(choices)) {
		s.try(ctx, choices[kind])
	}
}

// randomStream is the second half of the generator's seed. Any value would do, but each gives other advice.
const randomStream = 9

// tryRandomSteps tries random neighbours of the front. It leaves a tenth of the budget for dropNeedlessEdits.
func (s *search) tryRandomSteps(ctx context.Context) {
	if len(s.editable) == 0 {
		return
	}
	random := rand.New(rand.NewPCG(s.options.Seed, randomStream))
	limit := s.budget * 9 / 10
	for idle := 0; idle < s.limits.AdviceIdleBatches; idle++ {
		known := len(s.tried)
		if known+s.limits.AdviceBatch >= limit || s.goalReached() || ctx.Err() != nil {
			return
		}
		choices := make([]choice, s.limits.AdviceBatch)
		for i := range choices {
			choices[i] = s.randomNeighbour(random)
		}
		s.try(ctx, choices...)
		if len(s.tried) > known {
			idle = 0
		}
	}
}

// randomNeighbour takes a candidate of the front, and gives one or two policies another variant.
func (s *search) randomNeighbour(random *rand.Rand) choice {
	from := s.front[random.IntN(len(s.front))]
	suspects := from.suspects()
	neighbour := from.choice
	for range 1 + random.IntN(2) {
		i := s.editable[random.IntN(len(s.editable))]
		if len(suspects) > 0 && random.IntN(3) > 0 { // two times in three
			i = suspects[random.IntN(len(suspects))]
		}
		// Variants are in order of cost, so the lesser of two draws favours small edits.
		count := len(s.policies[i].variants())
		neighbour = neighbour.with(i, min(random.IntN(count), random.IntN(count)))
	}
	return neighbour
}

// dropNeedlessEdits takes back each edit that a candidate of the front does as well without.
func (s *search) dropNeedlessEdits(ctx context.Context) {
	for _, c := range slices.Clone(s.front) {
		for _, i := range c.choice.policies() {
			if s.mustStop(ctx) {
				return
			}
			smaller := s.try(ctx, c.choice.with(i, asWritten))
			if len(smaller) > 0 && dominates(smaller[0], c) {
				c = smaller[0]
			}
		}
	}
}
