package timeline

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// followRange follows bindings that are too many to take one by one.
func (r *rescheduling) followRange(b bindingRange) {
	r.bounded = true
	isQueued := r.isEdited() && b.total.Min != r.w.Spec.Replicas && b.total.Min == b.total.Max ||
		b.fresh || r.isRetried(&b) && r.retries
	if !isQueued {
		r.keep(b)
	}
	evictions := r.evictions(&b)
	switch {
	case !r.w.Placement.OnlyGrows() || r.readsMoreThanEstimates() || r.hasEmptyTargets():
		r.scheduleAnywhere(b)
	case b.fresh && evictions == 0:
		r.divideAfresh(b)
	case b.fresh || b.total.Max > r.w.Spec.Replicas && evictions > 0:
		r.scheduleAnywhere(b)
	default:
		r.growOrShrink(b, evictions)
	}
}

// widestUnit returns a unit with every cluster that any of some bindings can be scheduled to, and no replicas in them.
func (r *rescheduling) widestUnit(left *bindingRange, replicas int32) *policy.SchedulingUnit {
	spec := r.w.Spec
	spec.Targets, spec.Evicted, spec.Leaving = nil, nil, nil
	spec.Group, spec.Fresh, spec.QueuedBeforeEviction = "", false, false
	spec.Replicas = replicas
	spec.Targets = make([]policy.Target, 0, len(left.shares))
	for _, share := range left.shares {
		spec.Targets = append(spec.Targets, policy.Target{Cluster: share.cluster})
	}
	return r.w.Placement.Filter(spec)
}

// estimatesForAll is estimatesFor a widestUnit. A cluster that the filters pass for only some of the bindings, because
// of a taint or an eviction task, may have no room at all.
func (r *rescheduling) estimatesForAll(left *bindingRange, unit *policy.SchedulingUnit) policy.EstimateRanges {
	estimates := r.estimatesFor(unit)
	if r.room == nil {
		return estimates
	}
	open := r.widestUnit(&bindingRange{}, unit.Replicas).FeasibleClusters
	for slot, cluster := range unit.FeasibleClusters {
		share, _ := left.in(cluster)
		_, isOpen := slices.BinarySearch(open, cluster)
		if share.Min == 0 && (!isOpen || slices.Contains(r.openTasks, cluster)) {
			estimates.Low[slot] = 0
			estimates.Start[slot] = 0
		}
	}
	return estimates
}

// isCandidate returns a test for the shares that the filters pass, in a unit with one affinity group.
func (r *rescheduling) isCandidate(unit *policy.SchedulingUnit) func(shareRange) bool {
	passing := slices.Concat(slices.Collect(unit.FilteredGroups())...)
	return func(s shareRange) bool {
		_, passes := slices.BinarySearch(passing, s.cluster)
		return passes
	}
}

// growOrShrink is for a policy that keeps what the candidates hold. It shares out what is missing, or takes away what
// is too much. No binding gains more anywhere than the one that misses most.
func (r *rescheduling) growOrShrink(b bindingRange, evictions int32) {
	replicas := r.w.Spec.Replicas
	left := b.without(r.evicts(&b))
	unit := r.widestUnit(&left, replicas)
	isCandidate := r.isCandidate(unit)
	kept := left.without(func(s shareRange) bool { return !isCandidate(s) })
	surplus := max(0, kept.total.Max-replicas)
	if surplus > 0 && len(kept.shares) < len(left.shares) {
		r.scheduleAnywhere(b) // older releases shrink the clusters that the filters reject too
		return
	}
	shortfall := max(0, replicas-kept.total.Min)
	if len(kept.shares) < len(left.shares) {
		unit = r.widestUnit(&kept, replicas)
	}
	unit.Replicas = max(1, shortfall)
	// A refused binding is queued before its evictions too.
	schedulings := evictions
	if evictions > 0 && (r.isRetried(&b) || r.isEdited() || slices.ContainsFunc(b.shares, r.isDeleting)) {
		schedulings++
	}

	gains := r.boundGains(&kept, unit, shortfall, max(1, schedulings))
	for slot, cluster := range unit.FeasibleClusters {
		held, _ := kept.in(cluster)
		most := min(replicas, held.Max+gains.Ranges[slot].Max)
		gains.Ranges[slot] = policy.ReplicaRange{Min: max(0, min(replicas, held.Min-surplus)), Max: most}
	}
	r.addGrown(&left, unit.FeasibleClusters, gains, schedulings > 1, shortfall)
	if schedulings > 1 && gains.Statuses.AnyRefused() && len(kept.shares) < len(left.shares) {
		r.addUnchanged(left, policy.Unschedulable) // a refusal at every turn keeps the clusters that the filters reject
	}
}

// boundGains bounds what each cluster can gain of at most shortfall replicas, in so many schedulings.
func (r *rescheduling) boundGains(
	kept *bindingRange, unit *policy.SchedulingUnit, shortfall, schedulings int32,
) policy.Bounds {
	gains := policy.Bounds{Ranges: slices.Repeat([]policy.ReplicaRange{{Max: shortfall}}, len(unit.FeasibleClusters))}
	gains.Statuses.Add(policy.Scheduled)
	if kept.total.Min == 0 && !r.hasOpenCluster() {
		gains.Statuses.Add(policy.NoClusterFit)
	}
	if shortfall == 0 || len(unit.FeasibleClusters) == 0 {
		return gains
	}
	if r.room == nil {
		gains.Statuses.Add(policy.Unschedulable)
		return gains
	}
	estimates := r.estimatesForAll(kept, unit)
	atOnce := unit.Bound(estimates, r.w.Ties)
	gains.Statuses |= atOnce.Statuses
	for slot := range gains.Ranges {
		most := estimates.High[slot] // Karmada refuses to share out more than the estimates add up to
		if !atOnce.Statuses.AnyRefused() && unit.Strategy == manifest.DynamicWeights {
			most = atOnce.Ranges[slot].Max
		}
		gains.Ranges[slot].Max = int32(min(int64(shortfall), int64(most)*int64(schedulings)))
	}
	return gains
}

// hasOpenCluster reports whether the filters pass some cluster whatever the binding has.
func (r *rescheduling) hasOpenCluster() bool {
	return len(r.widestUnit(&bindingRange{}, r.w.Spec.Replicas).FeasibleClusters) > len(r.openTasks)
}

// divideAfresh is for a rebalance, which weighs each cluster by its estimate and what it holds.
func (r *rescheduling) divideAfresh(b bindingRange) {
	unit := r.widestUnit(&b, r.w.Spec.Replicas)
	estimates := r.estimatesForAll(&b, unit)
	for slot, cluster := range unit.FeasibleClusters {
		held, _ := b.in(cluster)
		estimates.Low[slot] = policy.ClampEstimate(int64(estimates.Low[slot]) + int64(held.Min))
		estimates.Start[slot] = policy.ClampEstimate(int64(estimates.Start[slot]) + int64(held.Min))
		estimates.High[slot] = policy.ClampEstimate(int64(estimates.High[slot]) + int64(held.Max))
	}
	bounds := unit.Bound(estimates, r.w.Ties)
	if !r.hasOpenCluster() {
		bounds.Statuses.Add(policy.NoClusterFit)
	}
	r.addBounds(&b, unit.FeasibleClusters, bounds, false)
}

// scheduleAnywhere allows that any cluster which the filters can pass gets any share.
func (r *rescheduling) scheduleAnywhere(b bindingRange) {
	left := b.without(r.evictsForSure(&b))
	unit := r.widestUnit(&left, r.w.Spec.Replicas)
	bounds := unit.Widest()
	for slot, cluster := range unit.FeasibleClusters {
		held, _ := left.in(cluster)
		bounds.Ranges[slot].Max = max(bounds.Ranges[slot].Max, held.Max)
	}
	if r.openTasks == nil && !r.readsMoreThanEstimates() {
		bounds.Statuses = unit.StatusesFromAnyBinding(r.estimatesForAll(&left, unit))
	}
	if r.isHeld() {
		r.addUnchanged(left, r.w.InitialOutcomes[0].Status)
	}
	r.addBounds(&left, unit.FeasibleClusters, r.withQuota(bounds), r.evictions(&b) > 0 && unit.ReadsCapacity())
}

// moveAnywhere allows that any copy is evicted for its health, or loses replicas to the descheduler, again and again.
func (r *rescheduling) moveAnywhere(b bindingRange) {
	r.acts = true
	r.evictions(&b)
	unit := r.widestUnit(&b, r.w.Spec.Replicas)
	bounds := r.withQuota(unit.Widest())
	most := max(r.w.Spec.Replicas, b.total.Max)
	if r.w.Placement.Strategy == manifest.Duplicated {
		most = r.w.Spec.Replicas
	}
	for slot, cluster := range unit.FeasibleClusters {
		held, _ := b.in(cluster)
		bounds.Ranges[slot].Max = max(most, held.Max)
		if r.w.ApplicationFailover() != nil {
			r.noteEviction(cluster, bounds.Ranges[slot].Max)
		}
	}
	// All its pods may be new.
	b.shares = slices.Clone(b.shares)
	b.single = false
	for i := range b.shares {
		b.shares[i].Min = 0
		b.shares[i].minRunning = 0
	}
	r.addBounds(&b, unit.FeasibleClusters, bounds, true)
}
