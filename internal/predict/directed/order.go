package directed

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// choicesInRun is about how often a run looks at all waiting workloads, to choose the next ones.
const choicesInRun = 12

// scheduleGreedily schedules first the workloads that lose least by not waiting for the other clusters to look fuller.
func (f *firing) scheduleGreedily() {
	var waiting []*resolve.Workload
	hoped := make([]int64, len(f.fleet.Workloads))
	for _, w := range f.movers {
		if f.run.Waits(w) && w != f.plan.Last && !OnlyFreesRoom(w) {
			waiting = append(waiting, w)
			hoped[w.Index] = f.hopedCrowding(w)
		}
	}
	atOnce := len(waiting)/choicesInRun + 1
	regrets := make([]float64, len(f.fleet.Workloads))
	for len(waiting) > 0 {
		f.refreshIfDue()
		for _, w := range waiting {
			regrets[w.Index] = f.regret(w, hoped[w.Index])
		}
		slices.SortStableFunc(waiting, func(a, b *resolve.Workload) int {
			return cmp.Compare(regrets[a.Index], regrets[b.Index])
		})
		next := min(atOnce, len(waiting))
		for _, w := range waiting[:next] {
			f.refreshIfDue()
			f.scheduleInOrder(w)
		}
		waiting = waiting[next:]
	}
}

// hopedCrowding returns the replicas that a workload gives the crowded clusters if the others fall as the plan hopes.
func (f *firing) hopedCrowding(w *resolve.Workload) int64 {
	most := f.mostCrowdingProven(w)
	if most == 0 || f.plan.Hope == 0 || w.Coupled() || !w.ReadsCapacity() {
		return most
	}
	estimates := f.fleet.InitialEstimates(nil, w, w.Unit)
	for slot, cluster := range w.FeasibleClusters {
		if !f.clusters[cluster].crowded {
			estimates[slot] = int32(float64(estimates[slot]) * (1 - f.plan.Hope))
		}
	}
	f.work += w.SchedulingWork()
	return min(most, f.crowding(f.mostCrowding(w.Unit.Outcomes(w.View(estimates, nil), w.Ties))))
}

// regret is how many of the replicas that a workload would now put elsewhere could still go to the crowded clusters,
// as a part of those.
func (f *firing) regret(w *resolve.Workload, hoped int64) float64 {
	if hoped == 0 {
		return -1
	}
	f.work += w.SchedulingWork()
	all := int64(w.Spec.Replicas)
	now := f.crowding(f.mostCrowding(f.run.Outcomes(w)))
	return float64(min(hoped, all)-now) / float64(max(1, all-now))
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

// Varied returns a plan that differs a little from a run's: a cluster refreshes sooner or later, a workload that gave
// the crowded clusters less than it might waits longer or goes first, or any few workloads come at other times.
func (p Plan) Varied(random *rand.Rand) Plan {
	cluster := policy.ClusterID(random.IntN(len(p.StaleFor)))
	mayRefresh := p.Last != nil || !slices.Contains(p.Crowded, cluster)
	count := len(p.Order)
	p.Order = slices.Clone(p.Order)
	switch {
	case mayRefresh && (count < 2 || random.IntN(4) == 0):
		choices := []float64{0, 1, random.Float64()}
		p.StaleFor = slices.Clone(p.StaleFor)
		p.StaleFor[cluster] = choices[random.IntN(len(choices))]
	case len(p.strayed) > 0 && random.IntN(2) == 0:
		from := p.strayed[random.IntN(len(p.strayed))]
		choices := []int{0, from + random.IntN(count-from), count - 1, count - 1}
		move(p.Order, from, choices[random.IntN(len(choices))])
	case count > 1:
		for range 1 + random.IntN(2+count/workloadsPerMove) {
			move(p.Order, random.IntN(count), random.IntN(count))
		}
	}
	return p
}

// workloadsPerMove is how long an order must be for one more workload to be moved at once.
const workloadsPerMove = 16

func move(order []*resolve.Workload, from, to int) {
	w := order[from]
	if from < to {
		copy(order[from:], order[from+1:to+1])
	} else {
		copy(order[to+1:], order[to:from])
	}
	order[to] = w
}
