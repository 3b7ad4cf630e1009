package timeline

import (
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// This file says whether the controllers and the scheduler act on the bindings of the dropped branches.

// evictionTime returns when a cluster's taints evict a binding with some placement, if they ever do.
func (m *moment) evictionTime(cluster policy.ClusterID, placement *manifest.Placement) (time.Time, bool) {
	c := m.prepared.Fleet.Clusters[cluster]
	if placement == nil || !c.Object.Evicts() || m.prepared.Options.Karmada.EvictionLacks() != "" {
		return time.Time{}, false
	}
	return control.Tolerance(c.Object, placement, m.page.Start)
}

func (m *moment) evictsNow(cluster policy.ClusterID, placement *manifest.Placement) bool {
	at, evicts := m.evictionTime(cluster, placement)
	return evicts && !at.After(m.page.Now())
}

// evicts returns a test for the shares of some bindings that are evicted now.
func (r *rescheduling) evicts(b *bindingRange) func(shareRange) bool {
	return func(s shareRange) bool { return r.evictsNow(s.cluster, b.applied) }
}

// evictsForSure is evicts without the shares that an edit of the policy may save.
func (r *rescheduling) evictsForSure(b *bindingRange) func(shareRange) bool {
	return func(s shareRange) bool {
		return r.evictsNow(s.cluster, b.applied) && r.evictsNow(s.cluster, r.w.Placement.Placement)
	}
}

func (r *rescheduling) isEvictionInDoubt(b *bindingRange) bool {
	if b.applied == r.w.Placement.Placement {
		return false
	}
	evicts, forSure := r.evicts(b), r.evictsForSure(b)
	return slices.ContainsFunc(b.shares, func(s shareRange) bool { return evicts(s) && !forSure(s) })
}

// evictions notes the clusters that evict some bindings now, and returns how many those are.
func (r *rescheduling) evictions(b *bindingRange) (count int32) {
	evicts := r.evicts(b)
	for _, share := range b.shares {
		if evicts(share) {
			r.noteEviction(share.cluster, share.Max)
			count++
		}
	}
	return count
}

func (r *rescheduling) noteEviction(cluster policy.ClusterID, replicas int32) {
	if r.evicted == nil {
		r.evicted = map[policy.ClusterID]int32{}
	}
	r.evicted[cluster] = max(r.evicted[cluster], replicas)
}

// findOpenTasks looks for the uncertain eviction tasks that matter, because the filters would pass their clusters.
func (r *rescheduling) findOpenTasks() {
	if r.w.Placement == nil {
		return
	}
	var candidates []policy.ClusterID
	for _, task := range r.was.tasks {
		if !r.evictsNow(task.cluster, r.w.Placement.Placement) {
			candidates = append(candidates, task.cluster)
		}
	}
	if candidates == nil {
		return
	}
	spec := r.w.Spec
	spec.Targets, spec.Evicted, spec.Leaving, spec.Group = nil, nil, nil, ""
	passing := r.w.Placement.Filter(spec).FeasibleClusters
	for _, cluster := range candidates {
		if !slices.Contains(passing, cluster) {
			continue
		}
		r.requeued = true
		if r.was.taskIn(cluster).mayLast(r.w, r.page.Now()) {
			r.openTasks = append(r.openTasks, cluster)
		}
	}
}

// requeueIsCertain reports whether every branch has been scheduled since its last eviction task ended, with a result
// that scheduling once more would not change.
func (r *rescheduling) requeueIsCertain() bool {
	return r.requeued && r.openTasks == nil && r.w.Placement.CopiesEverywhere()
}

// isCarried reports whether a range is just the binding that the round itself starts from.
func (r *rescheduling) isCarried(b *bindingRange) bool {
	return b.single && !r.requeued && b.sameBindings(&r.was.carried)
}

// isEdited reports whether a step has changed the workload, which queues its binding.
func (r *rescheduling) isEdited() bool { return r.w.Edited() || r.w.Spec.Replicas != r.was.replicas }

// isHeld reports whether it is unclear if the scheduler acts on a binding that it would otherwise act on.
func (r *rescheduling) isHeld() bool {
	status := r.w.InitialOutcomes[0].Status
	return r.w.Hold != "" || r.w.Unit == nil && status != policy.Scheduled && status != policy.NoClusterFit
}

// isRetried reports whether the scheduler has yet to act on some bindings successfully, and goes on trying.
func (r *rescheduling) isRetried(b *bindingRange) bool {
	return b.status.Retried() || !samePlacement(b.applied, r.w.Placement.Placement)
}

// mayBeQueued reports whether the scheduler can have a reason to act on any of some bindings.
func (r *rescheduling) mayBeQueued(b *bindingRange) bool {
	w := r.w
	if r.evictions(b) > 0 || r.isEdited() || r.isRetried(b) || w.Spec.Fresh || b.fresh {
		return true
	}
	if b.status != policy.Scheduled || w.Placement.Strategy == manifest.Duplicated || w.Spec.Replicas == 0 {
		return r.prepared.Options.Restarted || r.requeued || r.isHeld() || b.status == policy.Suspended
	}
	return r.isHeld() || slices.ContainsFunc(b.shares, r.isDeleting)
}

func (r *rescheduling) isDeleting(s shareRange) bool {
	return r.fleet.Clusters[s.cluster].Object.Deleting
}

// freshOptions says whether some bindings are to be scheduled afresh. If the carried branch still waits for an earlier
// rebalance, it does not show whether there has been another.
func (r *rescheduling) freshOptions(b *bindingRange) []bool {
	switch {
	case b.fresh || !r.w.Spec.Fresh:
		return []bool{b.fresh}
	case r.was.carried.fresh:
		r.bounded = true
		return []bool{false, true}
	}
	return []bool{true}
}

// mayBeMovedForHealth reports whether application failover or the descheduler can act on some bindings.
func (r *rescheduling) mayBeMovedForHealth(b *bindingRange) bool {
	return r.moment.mayBeMovedForHealth(r.w, b)
}

func (m *moment) mayBeMovedForHealth(w *resolve.Workload, b *bindingRange) bool {
	if m.page.NoPurges || w.Placement == nil {
		return false
	}
	if w.ApplicationFailover() == nil {
		return m.page.Descheduler && w.Placement.Strategy.ByCapacity() && b.mayHavePendingPods()
	}
	return b.mayHavePendingPods() || slices.ContainsFunc(b.shares, func(s shareRange) bool {
		return m.page.Unhealthy(control.Copy{Key: w.Key, Cluster: m.prepared.Fleet.Clusters[s.cluster].Name})
	})
}
