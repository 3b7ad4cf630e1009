package policy

import "slices"

// Karmada evicts a binding from one cluster at a time, and its scheduler may act between two evictions. A cluster that
// is yet to be left is then still a target, and can take replicas that it hands on later.

// EvictionOrderMatters reports whether the order of the binding's evictions can matter.
func (u *SchedulingUnit) EvictionOrderMatters() bool {
	return u.mostSchedulings() > 1 && u.ReadsCapacity()
}

// mostSchedulings is how often the scheduler can act: after each eviction, and perhaps once before them all.
func (u *SchedulingUnit) mostSchedulings() int64 {
	return int64(len(u.Leaving)) + oneIf(u.QueuedBeforeEviction)
}

// OutcomesIncomplete reports whether Outcomes gives only some of them. Orders multiply quickly (four evictions have
// 75), and before Webster's method each scheduling could add a random remainder too.
func (u *SchedulingUnit) OutcomesIncomplete() bool {
	if !u.EvictionOrderMatters() {
		return false
	}
	return u.mostSchedulings() > int64(u.fleet.Budget.OrderedEvictions) || !u.fleet.usesWebster()
}

// PairsPerScheduling is what scheduling a workload costs besides its clusters, counted in clusters.
const PairsPerScheduling = 4

// Work returns what it costs to list the outcomes of one view, in pairs of a workload and a cluster.
func (u *SchedulingUnit) Work() int {
	once := PairsPerScheduling + len(u.FeasibleClusters)
	if !u.EvictionOrderMatters() || u.OutcomesIncomplete() {
		return once
	}
	// Each subset of the evictions can come first, and the clusters are filtered again for each.
	subsets := 1 << len(u.Leaving)
	return once * subsets * subsets
}

// BeforeEvictions returns the binding as it was before it left any of the clusters.
func (s *Spec) BeforeEvictions() Spec {
	before := *s
	before.Targets = slices.Concat(s.Targets, s.Leaving)
	before.Evicted = slices.DeleteFunc(slices.Clone(s.Evicted), s.isLeaving)
	before.Leaving = nil
	before.QueuedBeforeEviction = false
	return before
}

func (s *Spec) isLeaving(cluster ClusterID) bool {
	return slices.ContainsFunc(s.Leaving, func(target Target) bool { return target.Cluster == cluster })
}

// appendEvictionOrders adds the outcome of each order of evictions and schedulings, unless outcomes has it already.
func (u *SchedulingUnit) appendEvictionOrders(outcomes []*Outcome, view View, tie Tie) []*Outcome {
	search := evictionSearch{unit: u, view: view, tie: tie, outcomes: outcomes}
	search.explore(u.BeforeEvictions(), u.Leaving, u.QueuedBeforeEviction)
	return search.outcomes
}

// evictionSearch collects the outcomes of all orders of evictions, under one view and tie-break.
type evictionSearch struct {
	unit     *SchedulingUnit
	view     View
	tie      Tie
	outcomes []*Outcome
}

// explore tries each subset of the pending evictions as those that come before the next scheduling.
// The subset can be empty only if the binding is queued already.
func (s *evictionSearch) explore(binding Spec, pending []Target, queued bool) {
	firstSubset := 1
	if queued {
		firstSubset = 0
	}
	for subset := firstSubset; subset < 1<<len(pending); subset++ {
		next, stillPending := evictSubset(binding, pending, subset)
		unit := s.unit.Filter(next)
		outcome := unit.Schedule(s.unit.viewOf(s.view, unit.FeasibleClusters), s.tie)
		if len(stillPending) > 0 {
			next.Targets = outcome.Targets
			next.Group = outcome.Group
			next.Fresh = next.Fresh && outcome.Status != Scheduled
			s.explore(next, stillPending, false)
		} else if !slices.ContainsFunc(s.outcomes, outcome.Same) {
			s.outcomes = append(s.outcomes, outcome)
		}
	}
}

// evictSubset returns the binding after the pending evictions whose bit is set in subset, and the other evictions.
func evictSubset(binding Spec, pending []Target, subset int) (Spec, []Target) {
	binding.Targets = slices.Clone(binding.Targets)
	binding.Evicted = slices.Clone(binding.Evicted)
	var others []Target
	for i, eviction := range pending {
		if subset&(1<<i) == 0 {
			others = append(others, eviction)
			continue
		}
		isEvicted := func(target Target) bool { return target.Cluster == eviction.Cluster }
		binding.Targets = slices.DeleteFunc(binding.Targets, isEvicted)
		binding.Evicted = append(binding.Evicted, eviction.Cluster)
	}
	return binding, others
}

// viewOf returns the part of the unit's view that covers some of its feasible clusters.
func (u *SchedulingUnit) viewOf(view View, clusters []ClusterID) View {
	part := View{Quotas: view.Quotas}
	for _, cluster := range clusters {
		slot := u.Slot(cluster)
		part.Estimates = append(part.Estimates, view.Estimates[slot])
		if view.Barred != nil {
			part.Barred = append(part.Barred, view.Barred[slot])
		}
	}
	return part
}
