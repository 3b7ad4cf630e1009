package model

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/parallel"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resources"
)

// How much work bounding may take, in (workload, cluster) pairs over all rounds.
const (
	wideningWork  = 150_000
	narrowingWork = 60_000
)

// bound gives every workload a prospect that holds in every run.
//
// What a workload can get depends on the range of estimates that it can meet,
// and that range on what the others can get. Any prospects that reproduce
// themselves through this loop are sound, by induction on the order of firing.
// Widening from the first outcomes finds the tightest such. Where that would
// take too long, narrowing from the widest is sound after every round.
func (a *Analysis) bound(ctx context.Context) {
	var open []*Workload
	pairs := 1
	for _, w := range a.Workloads {
		if w.Active() && (a.Timing != Burst || a.assumes()) {
			open, pairs = append(open, w), pairs+len(w.Reach)
		}
	}
	parallel.Each(ctx, len(a.Workloads), func(i int) { a.Prospects[i] = known(a.Workloads[i], a.Workloads[i].First) })
	if len(open) == 0 || ctx.Err() != nil {
		return
	}
	if a.widen(ctx, open, min(wideningWork/pairs, 64)) {
		return
	}
	for _, w := range open {
		a.Prospects[w.Index] = Prospect{Bounds: w.Job.Widest()}
	}
	for round := 0; round < min(2+narrowingWork/pairs, 16); round++ {
		// A round can only help if the ranges of estimates have narrowed.
		if changed := a.boundRound(ctx, open, false); !changed || ctx.Err() != nil {
			break
		}
		open = slices.DeleteFunc(open, func(w *Workload) bool { return a.Prospects[w.Index].Exact })
	}
}

func (a *Analysis) widen(ctx context.Context, open []*Workload, rounds int) (stable bool) {
	if rounds < 4 {
		return false
	}
	for _, w := range open {
		a.Prospects[w.Index].Exact = false
	}
	for range rounds {
		if changed := a.boundRound(ctx, open, true); changed && ctx.Err() == nil {
			continue
		}
		for _, w := range open {
			if len(a.watchOf(w)) == 0 {
				a.Prospects[w.Index] = known(w, w.First)
			}
		}
		return true
	}
	return false
}

// boundRound bounds each open workload against the pressure of all the others.
func (a *Analysis) boundRound(ctx context.Context, open []*Workload, widening bool) (changed bool) {
	pressures := a.pressures(ctx)
	next := make([]policy.Bounds, len(open))
	parallel.With(ctx, len(open), func(b *boxer, i int) {
		next[i] = open[i].Job.Bound(b.box(pressures, open[i]), open[i].Ties)
	})
	for i := 0; i < len(open) && ctx.Err() == nil; i++ {
		w, bounds, old := open[i], next[i], &a.Prospects[open[i].Index]
		if len(bounds.Watch) == 0 {
			if !widening {
				*old, changed = known(w, w.First), true
			}
			continue
		}
		if widening {
			bounds.Include(old.Bounds)
		} else {
			bounds.Within(old.Bounds)
		}
		changed = changed || !slices.Equal(bounds.Spans, old.Spans) || bounds.Statuses != old.Statuses
		*old = Prospect{Bounds: bounds}
	}
	return changed
}

// pressure is the most that workloads can do to one cluster's summary.
type pressure struct {
	// taken and freed are in any one run at most; fixed is the part of taken
	// that comes from workloads whose outcomes are known.
	taken, freed, fixed resources.Vector
	// assumed is what overcommit protection can hold besides.
	assumed resources.Vector
	// largest is at least as large as any one pod.
	largest resources.Vector
	// regrading is set where real nodes are graded.
	regrading *regrading
}

// pressures has the pressure on each cluster.
type pressures struct {
	*Analysis
	on []pressure
	// movable is the most that the workloads with unknown outcomes can take
	// in all clusters together, which is less than the sum of each cluster's most.
	movable resources.Vector
	own     []resources.Vector // each workload's part of movable
}

func (a *Analysis) pressures(ctx context.Context) *pressures {
	zero := a.Fleet.Space.Zero
	p := &pressures{Analysis: a, on: make([]pressure, len(a.Sites)), movable: zero(), own: make([]resources.Vector, len(a.Workloads))}
	for i := range p.on {
		p.on[i] = pressure{taken: zero(), freed: zero(), fixed: zero(), assumed: zero(), largest: zero()}
	}
	for _, w := range a.Workloads {
		p.add(w)
	}
	parallel.Each(ctx, len(a.Sites), func(i int) {
		if s := a.Sites[i]; s.Graded() {
			p.on[i].regrading = a.newRegrading(s, &p.on[i])
		}
	})
	return p
}

// push is one workload's part of the pressure on one cluster.
type push struct {
	change
	assumed int64
}

func (p *pressures) push(w *Workload, slot int) push {
	var result push
	prospect := &p.Prospects[w.Index]
	if p.Timing != Burst {
		least, most := p.extremes(w, slot)
		result.change, least = most.counted(), least.counted()
		result.remove, result.removed = least.remove, least.removed
	}
	if p.assumes() && w.Job != nil && (!prospect.Exact || slices.ContainsFunc(prospect.Outcomes, func(o *policy.Outcome) bool { return w.assumed(o) != nil })) {
		result.assumed = int64(prospect.Spans[slot].Max)
	}
	return result
}

func (p *pressures) add(w *Workload) {
	exact := p.Prospects[w.Index].Exact
	if !exact {
		p.own[w.Index] = p.Fleet.Space.Zero()
	}
	for slot, cluster := range w.Reach {
		push, on := p.push(w, slot), &p.on[cluster]
		if push.add > 0 {
			on.taken.Add(push.added.Counted, push.add)
			on.largest.Raise(push.added.Counted)
			if exact {
				on.fixed.Add(push.added.Counted, push.add)
			} else {
				p.own[w.Index].Add(push.added.Counted, push.add)
			}
		}
		if push.remove > 0 {
			on.freed.Add(push.removed.Counted, push.remove)
		}
		if push.assumed > 0 {
			on.assumed.Add(w.Spec.Demand.Request, push.assumed)
			on.largest.Raise(w.Spec.Demand.Request)
		}
	}
	if own := p.own[w.Index]; own != nil {
		if d := w.delivery; d.Shape != nil && d.Fixed == nil && w.deliveries == nil && w.Rules.Strategy != manifest.Duplicated {
			// However it is divided, it adds no more than its replicas.
			for r := range own {
				own[r] = min(own[r], resources.Product(d.Shape.Counted[r], int64(w.Spec.Replicas)))
			}
		}
		p.movable.Add(own, 1)
	}
}
