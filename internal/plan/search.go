package plan

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// search looks for waves that pass the check.
type search struct {
	*Change
	options check.Options
	// tolerated has the findings that no order changes, and that therefore rule out none.
	tolerated map[findingKey]bool
	// inChange has all objects of the change, and first those that are in the first wave whatever happens.
	inChange, first Wave
	start           *stage
	// predictions is how many have been made, and workLeft what further ones may take.
	predictions, workLeft int
	// cutShort is true once one was refused.
	cutShort bool
}

// trial is a wave that passes in every branch.
type trial struct {
	units  []*unit
	wave   Wave
	rounds []round
	next   func() *stage
}

// fewest returns the fewest waves that it can find, or nil. proven is true if there are no fewer, or none at all.
func (s *search) fewest(ctx context.Context, units []*unit) (best []Wave, proven bool) {
	units = slices.Clone(units)
	slices.SortStableFunc(units, orders[0])
	if whole := s.try(ctx, s.start, units); whole != nil {
		return []Wave{whole.wave}, true
	}
	limit := func() int {
		if best == nil {
			return len(units) + 1 // the first wave may have deletions only
		}
		return len(best) - 1
	}
	for _, compare := range orders {
		lineUp := slices.SortedStableFunc(slices.Values(units), compare)
		for _, f := range fillings {
			if found := s.greedily(ctx, lineUp, f, limit()); found != nil {
				best = found
			}
		}
	}
	for limit() > 1 {
		found := s.within(ctx, s.start, units, limit())
		if found == nil {
			return best, !s.cutShort
		}
		best = found
	}
	return best, true
}

// try returns nil unless some units pass as the next wave.
func (s *search) try(ctx context.Context, after *stage, units []*unit) *trial {
	t := &trial{units: units, wave: s.waveOf(after, units)}
	for _, from := range after.branches {
		if s.isOutOfWork() || ctx.Err() != nil {
			s.cutShort = true
			return nil
		}
		r, passes := s.tryBranch(ctx, after, from, t.wave)
		if !passes {
			return nil
		}
		t.rounds = append(t.rounds, r)
	}
	t.next = sync.OnceValue(func() *stage { return s.nextStage(ctx, after, t.wave, t.rounds) })
	return t
}

// tryBranch predicts and checks a wave in one branch, and takes the work off what is left.
func (s *search) tryBranch(ctx context.Context, after *stage, from *branch, wave Wave) (r round, passes bool) {
	ctx, meter := budget.Metered(ctx)
	r, err := s.predict(ctx, after, from, wave)
	passes = err == nil && !slices.ContainsFunc(s.judge(ctx, after, wave, r, s.options), s.rulesOut)
	s.predictions++
	s.workLeft -= meter.Spent()
	return r, passes
}

func (s *search) isOutOfWork() bool {
	limits := s.AtOnce.Options.Budget.Waves()
	if s.predictions < limits.MinPlanPredictions {
		return s.workLeft < -limits.MostExtraPlanWork
	}
	return s.workLeft <= 0
}

func (s *search) rulesOut(f result.Finding) bool {
	// With --undecided warn an undecided finding would not block, and yet it proves nothing.
	blocks := f.Blocks || f.Undecided && isAboutRuns(f, s.options.Rules) && s.options.AllowUndecided
	return blocks && !s.tolerated[keyOf(f)]
}

func (s *search) waveOf(after *stage, units []*unit) Wave {
	wave := maps.Clone(s.first)
	for _, u := range units {
		for _, key := range slices.Concat(u.own, u.needs) {
			wave[key] = true
		}
	}
	maps.DeleteFunc(wave, func(key manifest.Key, _ bool) bool { return !s.inChange[key] || after.done[key] })
	return wave
}

// within tries every way to put some units into at most so many waves.
func (s *search) within(ctx context.Context, after *stage, left []*unit, waves int) []Wave {
	if last := s.try(ctx, after, left); last != nil {
		return []Wave{last.wave}
	}
	if waves == 1 {
		return nil
	}
	finish := func(t *trial) []Wave {
		rest := s.within(ctx, t.next(), without(left, t.units), waves-1)
		if rest == nil {
			return nil
		}
		return append([]Wave{t.wave}, rest...)
	}
	for t := range s.partsOf(ctx, after, left) {
		if found := finish(t); found != nil {
			return found
		}
	}
	return nil
}

// partsOf lists the proper subsets of some units that pass as the next wave, larger ones before their own subsets.
// Adding a unit that frees nothing cannot mend a wave, so those of a set that fails are skipped.
func (s *search) partsOf(ctx context.Context, after *stage, left []*unit) iter.Seq[*trial] {
	var extend func(chosen []*unit, from int, yield func(*trial) bool) (more bool)
	extend = func(chosen []*unit, from int, yield func(*trial) bool) bool {
		for i := from; i < len(left) && len(chosen)+1 < len(left) && !s.cutShort; i++ {
			if i > from && left[i].isTwinOf(left[i-1]) {
				continue
			}
			larger := append(slices.Clip(chosen), left[i])
			t := s.try(ctx, after, larger)
			mayMend := slices.ContainsFunc(left[i+1:], func(u *unit) bool { return u.frees })
			if (t != nil || mayMend) && !extend(larger, i+1, yield) {
				return false
			}
			if t != nil && !yield(t) {
				return false
			}
		}
		return true
	}
	return func(yield func(*trial) bool) {
		if !extend(nil, 0, yield) {
			return
		}
		if t := s.withoutUnits(ctx, after); t != nil {
			yield(t)
		}
	}
}

// withoutUnits tries a first wave that has no unit, as one that only deletes workloads.
func (s *search) withoutUnits(ctx context.Context, after *stage) *trial {
	if after.number > 0 || len(s.first) == 0 {
		return nil
	}
	return s.try(ctx, after, nil)
}

func without(units, taken []*unit) []*unit {
	return slices.DeleteFunc(slices.Clone(units), sets.New(taken...).Has)
}
