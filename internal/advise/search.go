package advise

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// search looks for edits. The same input and seed give the same result on any number of cores.
type search struct {
	Options
	start    *model.Analysis
	subjects []*subject
	// blamed gives the subjects that a finding about an object may be due to.
	blamed map[string][]int
	places map[manifest.Key][]policy.Target
	tried  map[string]*candidate
	// front has the candidates that no other covers. They all do equal harm.
	front []*candidate
}

// batch is how many candidates are tried side by side.
const batch = 8

func newSearch(ctx context.Context, a *model.Analysis, o Options) *search {
	s := &search{Options: o, start: a, subjects: subjectsOf(a, o.Check.Rules), blamed: map[string][]int{}, places: startingPlaces(a), tried: map[string]*candidate{}}
	for i, subject := range s.subjects {
		s.blamed[subject.policy.String()] = []int{i}
		for _, w := range subject.workloads {
			s.blamed[w.String()] = []int{i}
			for _, t := range a.Expected(w).Targets {
				s.blamed[a.Sites[t.Cluster].String()] = append(s.blamed[a.Sites[t.Cluster].String()], i)
			}
		}
	}
	unedited := &candidate{choice: choice{}}
	s.judge(ctx, unedited, a)
	s.tried[fmt.Sprint(unedited.choice)], s.front = unedited, []*candidate{unedited}
	return s
}

func (s *search) mended() bool { return s.front[0].faults == 0 }

func (s *search) spent(ctx context.Context) bool { return len(s.tried) > s.Budget || ctx.Err() != nil }

// run searches, and reports whether nothing better was left untried.
func (s *search) run(ctx context.Context) (exhaustive bool) {
	all := make([]int, len(s.subjects))
	for i := range all {
		all[i] = i
	}
	suspects, optimises := slices.Sorted(maps.Keys(s.front[0].blame)), len(s.Objectives) > 0
	if optimises && s.countChoices(all) <= s.Budget {
		return s.smallestFirst(ctx, all, s.Budget, false)
	}
	if !s.mended() {
		if len(suspects) <= 3 && s.smallestFirst(ctx, suspects, s.Budget/3, true) && !optimises && (s.mended() || len(suspects) == len(all)) {
			return true
		}
		s.mendEach(ctx)
	}
	if optimises {
		s.tryThemes(ctx)
	}
	s.wander(ctx)
	s.prune(ctx)
	return false
}

func (s *search) countChoices(subjects []int) int {
	count := 1
	for i := 0; i < len(subjects) && count <= s.Budget; i++ {
		count *= len(s.subjects[subjects[i]].options())
	}
	return count
}

// smallestFirst tries the choices for some subjects in order of cost. It reports whether
// it got through them, or with untilMended through all that are no larger than one that mends.
func (s *search) smallestFirst(ctx context.Context, subjects []int, budget int, untilMended bool) bool {
	most := 0
	for _, i := range subjects {
		options := s.subjects[i].options()
		most += options[len(options)-1].cost
	}
	for cost := 1; cost <= most && (!untilMended || !s.mended()); cost++ {
		choices := s.costing(cost, subjects, choice{}, nil)
		if budget -= len(choices); budget < 0 || s.spent(ctx) {
			return false
		}
		s.try(ctx, choices...)
	}
	return true
}

func (s *search) costing(cost int, subjects []int, chosen choice, found []choice) []choice {
	if len(subjects) == 0 || len(found) > s.Budget {
		if cost == 0 {
			found = append(found, chosen)
		}
		return found
	}
	for i, o := range s.subjects[subjects[0]].options() {
		if o.cost == cost || o.cost < cost && len(subjects) > 1 {
			found = s.costing(cost-o.cost, subjects[1:], chosen.with(subjects[0], i), found)
		}
	}
	return found
}

// mendEach has every subject that is still to blame try its next option, all in one run, and keep one that clears it.
func (s *search) mendEach(ctx context.Context) {
	kept, blame := s.front[0].choice, s.front[0].blame
	for next := 1; len(blame) > 0 && !s.mended() && len(s.tried) < s.Budget*2/3 && ctx.Err() == nil; next++ {
		trial, untried := maps.Clone(kept), false
		for i := range blame {
			if next < len(s.subjects[i].options()) {
				trial[i], untried = next, true
			}
		}
		if !untried {
			return
		}
		result := s.try(ctx, trial)[0]
		better := maps.Clone(kept)
		for i, faults := range blame {
			if result.choice[i] == next && result.blame != nil && result.blame[i] < faults {
				better[i] = next
			}
		}
		if now := s.try(ctx, better); len(now) > 0 && now[0].blame != nil {
			kept, blame = better, now[0].blame
		}
	}
}

// tryThemes tries the same kind of edit on every policy that is not edited yet.
func (s *search) tryThemes(ctx context.Context) {
	themes, base := map[string]choice{}, s.front[0].choice
	for i, subject := range s.subjects {
		for position, o := range subject.options() {
			if len(o.tweaks) != 1 || o.tweaks[0].theme == "" || o.drastic() || base[i] != 0 {
				continue
			}
			if themes[o.tweaks[0].theme] == nil {
				themes[o.tweaks[0].theme] = maps.Clone(base)
			}
			themes[o.tweaks[0].theme][i] = position
		}
	}
	for _, theme := range slices.Sorted(maps.Keys(themes)) {
		s.try(ctx, themes[theme])
	}
}

// wander changes one or two options of the best candidates at random, until they are mended and there is nothing to optimise.
func (s *search) wander(ctx context.Context) {
	random := rand.New(rand.NewPCG(s.Seed, 9))
	for idle := 0; len(s.subjects) > 0 && idle < 20 && len(s.tried)+batch < s.Budget*9/10 && ctx.Err() == nil && (!s.mended() || len(s.Objectives) > 0); idle++ {
		choices, known := make([]choice, batch), len(s.tried)
		for k := range choices {
			from := s.front[random.IntN(len(s.front))]
			choices[k] = from.choice
			for range 1 + random.IntN(2) {
				i := random.IntN(len(s.subjects))
				if suspects := slices.Sorted(maps.Keys(from.blame)); len(suspects) > 0 && random.IntN(3) > 0 {
					i = suspects[random.IntN(len(suspects))]
				}
				options := len(s.subjects[i].options())
				choices[k] = choices[k].with(i, min(random.IntN(options), random.IntN(options))) // small edits more often
			}
		}
		if s.try(ctx, choices...); len(s.tried) > known {
			idle = 0
		}
	}
}

// prune takes back each edit that a candidate does as well without.
func (s *search) prune(ctx context.Context) {
	for _, c := range slices.Clone(s.front) {
		for _, i := range slices.Sorted(maps.Keys(c.choice)) {
			if s.spent(ctx) {
				return
			}
			if smaller := s.try(ctx, c.with(i, 0)); len(smaller) > 0 && covers(smaller[0], c) {
				c = smaller[0]
			}
		}
	}
}
