package directed

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/karmadapn/karmadapn/internal/resolve"
)

// choicesInRun is about how often a run looks at all waiting workloads, to choose the next ones.
const choicesInRun = 12

// scheduleGreedily schedules first the workloads that lose least by not waiting for the other clusters to look fuller.
func (f *firing) scheduleGreedily() {
	var waiting []*resolve.Workload
	for _, w := range f.movers {
		switch {
		case w == f.plan.Last || OnlyFreesRoom(w):
		case f.table.Sensitive(w):
			waiting = append(waiting, w)
		default:
			f.schedule(w)
		}
	}
	atOnce := len(waiting)/choicesInRun + 1
	regrets := make([]float64, len(f.fleet.Workloads))
	for len(waiting) > 0 {
		f.refresh(f.isStale)
		for _, w := range waiting {
			regrets[w.Index] = f.regret(w)
		}
		slices.SortStableFunc(waiting, func(a, b *resolve.Workload) int {
			return cmp.Compare(regrets[a.Index], regrets[b.Index])
		})
		next := min(atOnce, len(waiting))
		for _, w := range waiting[:next] {
			f.schedule(w)
		}
		waiting = waiting[next:]
	}
}

// regret is how many of the replicas that a workload would now put elsewhere could still go to the crowded clusters,
// as a part of those.
func (f *firing) regret(w *resolve.Workload) float64 {
	var most int64
	for slot, cluster := range w.FeasibleClusters {
		if slices.Contains(f.plan.Crowded, cluster) {
			most += int64(f.table.Of(w).Ranges[slot].Max)
		}
	}
	if most == 0 {
		return -1
	}
	all := int64(w.Spec.Replicas)
	now := f.crowding(f.mostCrowding(f.run.Outcomes(w)))
	return float64(min(most, all)-now) / float64(max(1, all-now))
}

// OnlyFreesRoom reports whether a workload's first outcome removes pods, and adds none that a summary would notice.
func OnlyFreesRoom(w *resolve.Workload) bool {
	if w.Existing == nil {
		return false
	}
	changes := w.PodChanges(w.InitialOutcomes[0])
	adds := func(c resolve.PodChange) bool { return c.AsCounted().Add > 0 }
	return len(changes) > 0 && !slices.ContainsFunc(changes, adds)
}

// Varied returns a plan that differs a little: some workloads come at other times, or a cluster refreshes sooner.
func (p Plan) Varied(random *rand.Rand) Plan {
	if p.Last != nil && random.IntN(3) == 0 {
		p.StaleFor = slices.Clone(p.StaleFor)
		if p.StaleFor == nil {
			p.StaleFor = slices.Repeat([]float64{1}, len(p.Crowded))
		}
		p.StaleFor[random.IntN(len(p.StaleFor))] = random.Float64()
		return p
	}
	p.Order = slices.Clone(p.Order)
	for moves := 1 + random.IntN(len(p.Order)/8+1); moves > 0 && len(p.Order) > 1; moves-- {
		from := random.IntN(len(p.Order))
		w := p.Order[from]
		p.Order = slices.Delete(p.Order, from, from+1)
		p.Order = slices.Insert(p.Order, random.IntN(len(p.Order)+1), w)
	}
	return p
}
