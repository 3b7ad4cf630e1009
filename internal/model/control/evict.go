package control

import (
	"fmt"
	"slices"
	"time"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	workv1 "github.com/karmada-io/api/work/v1alpha2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
)

// maxTolerationSeconds is 68 years. It keeps a longer toleration from overflowing a time.Duration.
const maxTolerationSeconds = 1 << 31

// bindingTarget is a binding and one cluster in which it has, or had, replicas.
type bindingTarget struct {
	binding manifest.Key
	cluster string
}

// targetsWhere lists the targets of all bindings that pass a test.
func (v view) targetsWhere(chosen func(Copy) bool) []bindingTarget {
	var targets []bindingTarget
	for key, binding := range v.bindings.all(v) {
		workload := binding.Template()
		for _, target := range binding.Spec.Clusters {
			if chosen(Copy{workload, target.Name}) {
				targets = append(targets, bindingTarget{key, target.Name})
			}
		}
	}
	return targets
}

// taintManager evicts workloads from clusters with NoExecute taints.
func taintManager(p *places) controller[taintEviction] {
	return controller[taintEviction]{
		name:     "Evict",
		guard:    "a NoExecute taint is not tolerated, or no longer",
		arcs:     edits(p.bindings, p.queue, p.evictions).reading(p.clusters, p.pending, p.policies, p.clock),
		subjects: taintEvictions,
		due:      func(v view, e taintEviction) (time.Time, bool) { return taintEvictionDue(v, e.bindingTarget) },
		act:      evictForTaint,
	}
}

func taintedTargets(v view) []bindingTarget {
	tainted := map[string]bool{}
	for _, cluster := range v.clusters.all(v) {
		if cluster.Evicts() {
			tainted[cluster.Name] = true
		}
	}
	if len(tainted) == 0 {
		return nil
	}
	return v.targetsWhere(func(where Copy) bool { return tainted[where.Cluster] })
}

func taintEvictionDue(v view, target bindingTarget) (time.Time, bool) {
	binding, _ := v.bindings.get(v, target.binding)
	if binding.Applied == nil {
		return time.Time{}, false
	}
	cluster := v.cluster(target.cluster)
	at, evicts := Tolerance(cluster, binding.Applied, v.Start)
	// An edited policy that arrives in time and tolerates the taint saves the workload.
	if p := v.policyOf(binding); evicts && p != nil && claim.Edited(p) && !isLazy(p) {
		_, evicts = Tolerance(cluster, &p.Spec.Placement, v.Start)
	}
	return at, evicts
}

func evictForTaint(m *mode, e taintEviction) {
	binding, _ := m.bindings.get(m.view, e.binding)
	task := workv1.GracefulEvictionTask{
		FromCluster:       e.cluster,
		PurgeMode:         m.Karmada.TaintPurgeMode(),
		CreationTimestamp: m.timestamp(),
	}
	if behavior := m.failoverOf(binding).Cluster; behavior != nil {
		task.PurgeMode = behavior.PurgeMode
	}
	if e.Latest.After(m.now()) {
		task.CreationTimestamp.Time = e.Latest
		e.Others = m.runningElsewhere(binding)
		m.evictions.put(m, Copy{binding.Template(), e.cluster}, e.QueuedEviction)
	}
	m.evict(e.binding, task)
}

// Tolerance returns when a cluster's NoExecute taints evict a binding, if they ever do.
// A taint without a time dates from start.
func Tolerance(cluster *manifest.Cluster, placement *manifest.Placement, start time.Time) (time.Time, bool) {
	var earliest time.Time
	evicts := false
	for _, taint := range cluster.Spec.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute {
			continue
		}
		until, ends := toleratedUntil(taint, placement.ClusterTolerations, start)
		if ends && (!evicts || until.Before(earliest)) {
			earliest = until
			evicts = true
		}
	}
	return earliest, evicts
}

// toleratedUntil goes by the first toleration that matches a taint. It returns false if that has no end.
func toleratedUntil(taint corev1.Taint, tolerations []corev1.Toleration, start time.Time) (time.Time, bool) {
	for _, toleration := range tolerations {
		if !toleration.ToleratesTaint(klog.Logger{}, &taint, false) {
			continue
		}
		if toleration.TolerationSeconds == nil {
			return time.Time{}, false
		}
		added := start
		if taint.TimeAdded != nil {
			added = taint.TimeAdded.Time
		}
		seconds := min(*toleration.TolerationSeconds, maxTolerationSeconds)
		return added.Add(time.Duration(seconds) * time.Second), true
	}
	return start, true
}

// evict moves a target of a binding into an eviction task. Its pods run on until the task is purged.
func (m *mode) evict(key manifest.Key, task workv1.GracefulEvictionTask) {
	binding := m.editableBinding(key)
	i := binding.targetIndex(task.FromCluster)
	task.Replicas = new(binding.Spec.Clusters[i].Replicas)
	binding.Spec.Clusters = slices.Delete(binding.Spec.Clusters, i, i+1)
	binding.Spec.GracefulEvictionTasks = append(slices.Clip(binding.Spec.GracefulEvictionTasks), task)
	binding.progress.NewEvictions++
	m.updateBinding(binding)

	event := Event{About: binding.Template()}
	why := "for its NoExecute taint"
	if task.Reason == workv1.EvictionReasonApplicationFailure {
		event.UnhealthyIn = task.FromCluster
		why = "for being unhealthy"
	}
	event.Text = fmt.Sprintf("%s is evicted from %s %s", binding.Spec.Resource.Name, task.FromCluster, why)
	m.events = append(m.events, event)
}

// policyOf returns the policy that has claimed a binding, or nil.
func (v view) policyOf(binding bindingToken) *manifest.Policy {
	object, _ := v.policies.get(v, claim.ClaimedBy(binding.Annotations))
	p, _ := object.(*manifest.Policy)
	return p
}

func isLazy(p *manifest.Policy) bool { return p.Spec.ActivationPreference == policyv1.LazyActivation }

// failoverOf goes by the policy if that is in the input and takes effect at once, and otherwise by what Karmada copied
// into the binding.
func (v view) failoverOf(binding bindingToken) policyv1.FailoverBehavior {
	behavior := binding.Spec.Failover
	if p := v.policyOf(binding); p != nil && !isLazy(p) {
		behavior = p.Spec.Failover
	}
	return ptr.Deref(behavior, policyv1.FailoverBehavior{})
}
