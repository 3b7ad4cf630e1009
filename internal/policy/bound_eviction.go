package policy

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// boundEvictionOrders widens the bounds of leaving all clusters at once to cover every order of evictions.
func (u *SchedulingUnit) boundEvictionOrders(atOnce Bounds, estimates EstimateRanges) Bounds {
	bounds := u.Widest()
	if !u.OutcomesIncomplete() {
		isConstant := func(slot int32) bool { return estimates.Low[slot] == estimates.High[slot] }
		bounds.SensitiveTo = slices.DeleteFunc(bounds.SensitiveTo, isConstant)
	}
	shortfall := int64(u.Replicas) - totalReplicas(u.Targets)
	if !u.growsInEveryOrder(shortfall) {
		bounds.Statuses = u.StatusesFromAnyBinding(estimates)
		return bounds
	}

	// No scheduling shares out more than the whole shortfall, or among fewer clusters, so none fails unless that does.
	neverFails := !atOnce.Statuses.AnyRefused()
	bounds.Statuses = atOnce.Statuses
	if len(u.attempts[0].matches) > 0 {
		// The last scheduling has the same candidates, and may have less to share out.
		bounds.Statuses.Add(Scheduled)
	}
	for c := range u.candidates(u.attempts[0]) {
		maxGain := shortfall
		if neverFails && u.Strategy == manifest.DynamicWeights {
			gainAtOnce := int64(atOnce.Ranges[c.slot].Max - c.held)
			maxGain = min(maxGain, u.mostSchedulings()*gainAtOnce)
		}
		bounds.Ranges[c.slot] = ReplicaRange{c.held, c.held + int32(maxGain)}
	}
	return bounds
}

// growsInEveryOrder reports whether each scheduling between the evictions only adds to what the targets hold.
func (u *SchedulingUnit) growsInEveryOrder(shortfall int64) bool {
	for _, target := range u.Targets {
		if u.attempts[0].find(target.Cluster) == nil {
			return false
		}
	}
	for _, target := range u.Leaving {
		if u.groups[0].find(target.Cluster) == nil {
			return false
		}
	}
	return u.OnlyGrows() && !u.Fresh && shortfall >= totalReplicas(u.Leaving)
}

// StatusesFromAnyBinding bounds the status whatever the binding holds in the unit's targets, and wherever else earlier
// schedulings have put its replicas.
func (u *SchedulingUnit) StatusesFromAnyBinding(estimates EstimateRanges) Statuses {
	statuses := u.Widest().Statuses
	if len(u.groups) > 1 || u.groups[0].hasOverflow {
		return statuses
	}
	spec := u.Spec
	spec.Targets = nil
	spec.Leaving = nil
	spec.QueuedBeforeEviction = false
	unbound := u.Filter(spec)
	if len(unbound.FeasibleClusters) == 0 {
		return statuses
	}

	statuses = 0
	statuses.Add(Scheduled)
	// With room for all the replicas everywhere, only too few clusters or regions can fail.
	roomy := View{Estimates: slices.Repeat([]int32{u.Replicas}, len(unbound.FeasibleClusters))}
	if status := unbound.Schedule(roomy, FirstName).Status; status != Scheduled {
		statuses.Add(status)
	}
	if u.ReadsCapacity() && u.mayLackRoomSomewhere(estimates) {
		statuses.Add(Unschedulable)
		if u.spread.active {
			statuses.Add(SchedulerError)
		}
	}
	return statuses
}

// mayLackRoomSomewhere reports whether some candidate may be unable to take all the replicas, or the total may wrap.
func (u *SchedulingUnit) mayLackRoomSomewhere(estimates EstimateRanges) bool {
	most := int64(u.Replicas)
	for c := range u.candidates(u.attempts[0]) {
		if estimates.Low[c.slot] < u.Replicas {
			return true
		}
		most += int64(estimates.High[c.slot])
	}
	return most > math.MaxInt32
}
