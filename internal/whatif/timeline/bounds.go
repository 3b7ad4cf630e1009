package timeline

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// workloadBounds holds for one workload in all of some branches. Its slices are shared, so they never change.
type workloadBounds struct {
	// clusters names the slots, in order. It has names because a ClusterID changes when a cluster joins.
	// There is one more slot, the last, which holds for each cluster that is not named.
	clusters []string
	binding  policy.Bounds
	// maxPending is by slot.
	maxPending []int64

	expectedStatus policy.Status
	minServing     int64
	// causes says why there is more than one outcome.
	causes []predict.Cause

	// exact is true if every outcome is known. Only then are they listed, and counted if they are too many for that.
	exact        bool
	outcomes     []result.Outcome
	outcomeCount int64
}

// boundsOf returns the bounds of a workload over all the runs of a round.
func (r Round) boundsOf(w *resolve.Workload) workloadBounds {
	p := r.Prediction
	expected := p.Expected(w)
	possible := p.Possible(w)

	b := workloadBounds{expectedStatus: expected.Status, causes: p.Causes(w), exact: possible.Exact()}
	b.binding.Statuses = possible.Statuses
	b.binding.Statuses.Add(expected.Status)
	_, b.minServing = r.serving(w)
	if b.exact {
		listed := p.Result(w)
		b.outcomes = listed.Outcomes
		b.outcomeCount = listed.OutcomeCount
	}

	shareSlot := p.ScattersWidely(w)
	var elsewhere policy.ReplicaRange
	var pendingElsewhere int64
	for slot, cluster := range w.FeasibleClusters {
		replicas := possible.Ranges[slot]
		_, isTarget := expected.Share(cluster)
		switch {
		case !isTarget && replicas.Max == 0: // it is never there
		case !isTarget && shareSlot && !w.IsIn(cluster):
			elsewhere.Max = max(elsewhere.Max, replicas.Max)
			pendingElsewhere = max(pendingElsewhere, p.MaxPending(w, cluster))
		default:
			b.clusters = append(b.clusters, p.Fleet.Clusters[cluster].Name)
			b.addSlot(replicas, p.MaxPending(w, cluster))
		}
	}
	b.addSlot(elsewhere, pendingElsewhere)
	return b
}

func (b *workloadBounds) addSlot(replicas policy.ReplicaRange, maxPending int64) {
	b.binding.Ranges = append(b.binding.Ranges, replicas)
	b.maxPending = append(b.maxPending, maxPending)
}

// elsewhere returns the slot of the clusters that are not named.
func (b *workloadBounds) elsewhere() int { return len(b.clusters) }

func (b *workloadBounds) slotOf(cluster string) int {
	if slot, named := slices.BinarySearch(b.clusters, cluster); named {
		return slot
	}
	return b.elsewhere()
}

func (b *workloadBounds) statusVaries() bool { return len(b.binding.Statuses.List()) > 1 }

func (b *workloadBounds) replicasVary() bool {
	named := b.binding.Ranges[:b.elsewhere()]
	return slices.ContainsFunc(named, func(r policy.ReplicaRange) bool { return r.Min != r.Max })
}

// withSlots returns the same bounds in new slices, with a slot for each of some clusters. They must include b's own.
func (b *workloadBounds) withSlots(clusters []string) workloadBounds {
	aligned := *b
	aligned.clusters = clusters
	aligned.binding.Ranges = make([]policy.ReplicaRange, 0, len(clusters)+1)
	aligned.maxPending = make([]int64, 0, len(clusters)+1)
	for _, cluster := range clusters {
		slot := b.slotOf(cluster)
		aligned.addSlot(b.binding.Ranges[slot], b.maxPending[slot])
	}
	aligned.addSlot(b.binding.Ranges[b.elsewhere()], b.maxPending[b.elsewhere()])
	return aligned
}

// join returns bounds that hold in the branches of both. The expected run is that of a.
func join(a, b workloadBounds) workloadBounds {
	clusters := sortedUnion(a.clusters, b.clusters)
	joined := a.withSlots(clusters)
	other := b.withSlots(clusters)

	joined.binding.Include(other.binding)
	for slot, pending := range other.maxPending {
		joined.maxPending[slot] = max(joined.maxPending[slot], pending)
	}
	joined.minServing = min(a.minServing, b.minServing)

	joined.causes = sortedUnion(a.causes, b.causes)
	if joined.causes == nil && joined.replicasVary() {
		joined.causes = []predict.Cause{predict.EarlierSteps}
	}

	if a.exact && b.exact {
		joined.outcomes = outcomeUnion(a.outcomes, b.outcomes)
		joined.outcomeCount = max(a.outcomeCount, b.outcomeCount)
	} else {
		joined.forgetOutcomes()
	}
	return joined
}

func (b *workloadBounds) forgetOutcomes() {
	b.exact = false
	b.outcomes = nil
	b.outcomeCount = 0
}

func sortedUnion[T cmp.Ordered](a, b []T) []T {
	union := slices.Concat(a, b)
	slices.Sort(union)
	return slices.Compact(union)
}

// outcomeUnion returns the outcomes of a, and then those that only b has.
func outcomeUnion(a, b []result.Outcome) []result.Outcome {
	union := slices.Clip(a)
	for _, outcome := range b {
		same := func(known result.Outcome) bool {
			return known.Status == outcome.Status && slices.Equal(known.Clusters, outcome.Clusters)
		}
		if !slices.ContainsFunc(union, same) {
			union = append(union, outcome)
		}
	}
	return union
}
