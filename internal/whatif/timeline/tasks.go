package timeline

import (
	"maps"
	"slices"
	"time"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// uncertainTask is an eviction task that only some branches may have, or that ends at different times in them.
type uncertainTask struct {
	cluster policy.ClusterID
	// replicas is the most in the evicted copy.
	replicas int32
	// endsBy is the zero time if it may never end.
	endsBy time.Time
	// counted is true once the cluster's usage allows that the copy is there or not.
	counted bool
}

func (was *mergedWorkload) taskIn(cluster policy.ClusterID) uncertainTask {
	return was.tasks[slices.IndexFunc(was.tasks, func(t uncertainTask) bool { return t.cluster == cluster })]
}

// mayLast reports whether some branch may still have the task.
func (t uncertainTask) mayLast(w *resolve.Workload, now time.Time) bool {
	return t.endsBy.IsZero() || t.endsBy.After(now) || slices.Contains(w.Spec.Evicted, t.cluster)
}

// carryTasks gives a workload the earlier tasks that may last, and those of this round's evictions.
func (r *rescheduling) carryTasks(now *mergedWorkload, usage *usageBounds) {
	for _, task := range r.was.tasks {
		_, isRenewed := r.evicted[task.cluster]
		if !isRenewed && task.mayLast(r.w, r.page.Now()) {
			now.tasks = append(now.tasks, task)
		}
	}
	if r.page.Now().Before(r.was.movedBy) {
		now.unmoved, now.movedBy = r.was.unmoved, r.was.movedBy
	}
	if r.evicted != nil {
		r.addNewTasks(now, usage)
	}

	if now.tasks == nil || r.page.NoPurges || !now.anyBinding(r.mayDelayPurge) {
		return
	}
	for i, task := range now.tasks {
		if !task.counted {
			work := r.w.Works.For(task.cluster)
			pods := work.Sent(task.replicas)
			usage.allowPods(r.w, task.cluster, pods, pods)
			now.tasks[i].counted = true
		}
	}
}

func (r *rescheduling) addNewTasks(now *mergedWorkload, usage *usageBounds) {
	karmada := r.fleet.Config.Karmada
	queueEnds := r.page.Now().Add(r.page.EvictionQueueLasts())
	// In another branch, each workload may have one more eviction in the queue.
	endsBy := queueEnds.Add(karmada.EvictionDelay(len(r.fleet.Workloads)) + karmada.GracePeriod())
	movedBy := queueEnds
	if r.purgesDirectly() {
		// The new targets get nothing until the old copy is gone.
		movedBy = endsBy
		usage.allowAnyDelivery(r.w, now.bindings)
	}
	if r.hasOwnGracePeriod() {
		endsBy = time.Time{}
	}
	for _, cluster := range slices.Sorted(maps.Keys(r.evicted)) {
		task := uncertainTask{cluster: cluster, replicas: r.evicted[cluster], endsBy: endsBy}
		if slices.ContainsFunc(r.was.tasks, func(t uncertainTask) bool { return t.cluster == cluster }) {
			earlier := r.was.taskIn(cluster)
			task.counted = earlier.counted && earlier.replicas >= task.replicas
		}
		now.tasks = append(now.tasks, task)
	}

	if !movedBy.After(r.page.Now()) {
		return
	}
	if now.unmoved == nil {
		now.unmoved = r.was.bindings
	}
	isEvicted := func(s shareRange) bool { _, evicted := r.evicted[s.cluster]; return evicted }
	now.unmoved = slices.Clone(now.unmoved)
	for i, b := range now.unmoved {
		now.unmoved[i] = b.without(isEvicted)
	}
	now.movedBy = movedBy
}

func (r *rescheduling) purgesDirectly() bool {
	mode := r.fleet.Config.Karmada.TaintPurgeMode()
	if failover := r.w.Failover(); failover != nil && failover.Cluster != nil {
		mode = failover.Cluster.PurgeMode
	}
	return mode == policyv1.PurgeModeDirectly
}

// hasOwnGracePeriod reports whether a task of the workload can outlast the graceful eviction timeout.
func (r *rescheduling) hasOwnGracePeriod() bool {
	if r.w.ApplicationFailover() != nil {
		return true
	}
	if r.w.Binding == nil {
		return false
	}
	for _, task := range r.w.Binding.Spec.GracefulEvictionTasks {
		if task.GracePeriodSeconds != nil || task.SuppressDeletion != nil {
			return true
		}
	}
	return false
}

// mayDelayPurge reports whether some bindings may not be healthy, so that their evicted copies stay until the timeout.
func (r *rescheduling) mayDelayPurge(b *bindingRange) bool {
	return b.status != policy.Scheduled || slices.ContainsFunc(b.shares, func(s shareRange) bool {
		c := r.fleet.Clusters[s.cluster]
		isBroken := r.page.Unhealthy(control.Copy{Key: r.w.Key, Cluster: c.Name})
		return s.maxPending > 0 || !c.Ready() || isBroken || r.w.Works.For(c.ID).Withheld != ""
	})
}

// nextDue returns when something next happens to a workload in a dropped branch, or the zero time.
func (r *rescheduling) nextDue(now *mergedWorkload) (due time.Time) {
	for _, cluster := range r.openTasks {
		if endsBy := r.was.taskIn(cluster).endsBy; endsBy.After(r.page.Now()) {
			due = earliest(due, endsBy)
		}
	}
	for _, b := range now.bindings {
		for _, share := range b.shares {
			if at, evicts := r.evictionTime(share.cluster, b.applied); evicts && at.After(r.page.Now()) {
				due = earliest(due, at)
			}
		}
	}
	return earliest(due, now.movedBy)
}
