package whatif

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	workv1 "github.com/karmada-io/api/work/v1alpha2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/plane"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// Karmada's defaults.
const (
	gracePeriod       = 10 * time.Minute
	unhealthyFor      = 5 * time.Minute
	unschedulableFor  = 5 * time.Minute
	deschedulerPeriod = 2 * time.Minute
)

// specsOf reads the objects of one of Karmada's kinds that are only templates to the reader, oldest first.
func specsOf[T any](set *manifest.Set, kind string) (found []*T) {
	templates := slices.DeleteFunc(manifest.All[*manifest.Template](set), func(t *manifest.Template) bool { return t.Kind != kind || !strings.HasSuffix(t.Group, ".karmada.io") })
	slices.SortStableFunc(templates, func(a, b *manifest.Template) int { return a.Created.Compare(b.Created) })
	for _, t := range templates {
		// An API server would have refused one that does not decode.
		if typed := new(T); manifest.CheckQuantities(t.JSON) == nil && json.Unmarshal(t.JSON, typed) == nil {
			any(typed).(metav1.Object).SetNamespace(t.Namespace)
			found = append(found, typed)
		}
	}
	return found
}

// applyTaintPolicies reports whether a ClusterTaintPolicy has changed a cluster.
func (s *simulation) applyTaintPolicies(w *world) (changed bool) {
	if !s.Plane.On(plane.Failover) {
		return false
	}
	for _, p := range specsOf[policyv1.ClusterTaintPolicy](w.set, "ClusterTaintPolicy") {
		fleet := policy.NewFleet(s.Plane, manifest.All[*manifest.Cluster](w.set), nil, nil)
		targets := fleet.Names(fleet.Match(p.Spec.TargetClusters))
		taintsOf := func(c *manifest.Cluster) []corev1.Taint {
			taints := c.Spec.Taints
			for i, conditions := range [][]policyv1.MatchCondition{p.Spec.AddOnConditions, p.Spec.RemoveOnConditions} {
				for k := 0; holds(c, conditions) && k < len(p.Spec.Taints); k++ {
					t := p.Spec.Taints[k]
					taints = withTaint(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect, TimeAdded: &metav1.Time{Time: w.now}}, i == 0)
				}
			}
			return taints
		}
		changed = edit(w, func(c *manifest.Cluster) bool {
			return slices.Contains(targets, c.Name) && len(taintsOf(c)) != len(c.Spec.Taints)
		},
			func(c *manifest.Cluster) { c.Spec.Taints = taintsOf(c) }) || changed
	}
	return changed
}

func holds(c *manifest.Cluster, conditions []policyv1.MatchCondition) bool {
	return len(conditions) > 0 && !slices.ContainsFunc(conditions, func(m policyv1.MatchCondition) bool {
		actual := meta.FindStatusCondition(c.Status.Conditions, m.ConditionType)
		return actual == nil || slices.Contains(m.StatusValues, actual.Status) != (m.Operator == policyv1.MatchConditionOpIn)
	})
}

// tolerance returns when a cluster's NoExecute taints evict a binding, if they ever do.
func (s *simulation) tolerance(c *manifest.Cluster, b *manifest.Binding) (until time.Time, evicts bool) {
	for _, taint := range c.Spec.Taints {
		if taint.Effect != corev1.TaintEffectNoExecute || b.Applied == nil {
			continue
		}
		ends, tolerations := cmp.Or(taint.TimeAdded, &metav1.Time{Time: s.start}).Time, b.Applied.ClusterTolerations
		if i := slices.IndexFunc(tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, false) }); i < 0 {
			ends = s.start
		} else if tolerations[i].TolerationSeconds == nil {
			continue
		} else {
			ends = ends.Add(time.Duration(min(*tolerations[i].TolerationSeconds, 1<<31)) * time.Second)
		}
		if !evicts || ends.Before(until) {
			until, evicts = ends, true
		}
	}
	return until, evicts
}

// evict does the work of the taint manager, of application failover and of the descheduler.
func (s *simulation) evict(w *world) {
	index, evicting := w.set.ByKey(), s.Plane.EvictionLacks() == ""
	claims := policy.NewClaims(s.Plane, manifest.All[*manifest.Policy](w.set))
	for _, b := range manifest.All[*manifest.Binding](w.set) {
		failover := cmp.Or(b.Spec.Failover, &policyv1.FailoverBehavior{})
		if p := claims.Policy(policy.ClaimedBy(b.Annotations)); p != nil {
			failover = cmp.Or(p.Spec.Failover, &policyv1.FailoverBehavior{})
		}
		for _, t := range b.Spec.Clusters {
			here := copyIn{b.Template(), t.Name}
			if c, known := index[manifest.Key{Group: manifest.ClusterGroup, Kind: "Cluster", Name: t.Name}].(*manifest.Cluster); known && evicting {
				if until, evicts := s.tolerance(c, b); evicts && w.due(until) {
					w.evictFrom(b.Key, t, cmp.Or(failover.Cluster, &policyv1.ClusterFailoverBehavior{}).PurgeMode, nil)
					continue
				}
			}
			if since, sick := w.unhealthy[here]; sick && failover.Application != nil {
				a := failover.Application
				if w.due(since.Add(time.Duration(ptr.Deref(a.DecisionConditions.TolerationSeconds, int32(unhealthyFor.Seconds()))) * time.Second)) {
					w.evictFrom(b.Key, t, a.PurgeMode, a.GracePeriodSeconds)
					continue
				}
			}
			s.deschedule(w, b, t)
		}
	}
}

func (w *world) evictFrom(binding manifest.Key, t workv1.TargetCluster, purge policyv1.PurgeMode, grace *int32) {
	w.editBinding(binding, func(b *manifest.Binding) {
		b.Spec.Clusters = slices.DeleteFunc(b.Spec.Clusters, func(other workv1.TargetCluster) bool { return other.Name == t.Name })
		b.Spec.GracefulEvictionTasks = append(slices.Clip(b.Spec.GracefulEvictionTasks), workv1.GracefulEvictionTask{
			FromCluster: t.Name, Replicas: &t.Replicas, PurgeMode: purge, GracePeriodSeconds: grace, CreationTimestamp: &metav1.Time{Time: w.now},
		})
	})
}

func (w *world) editBinding(key manifest.Key, change func(*manifest.Binding)) {
	edit(w, func(b *manifest.Binding) bool { return b.Key == key }, func(b *manifest.Binding) {
		b.Spec.Clusters, b.Settled, w.stirred = slices.Clone(b.Spec.Clusters), false, true
		change(b)
	})
}

// deschedule takes a Deployment's long-pending replicas out of its binding, for the scheduler to place again.
func (s *simulation) deschedule(w *world, b *manifest.Binding, t workv1.TargetCluster) {
	here := copyIn{b.Template(), t.Name}
	stuck, waits := w.waiting[here]
	if !waits || !s.descheduler || !s.Plane.SchedulerEstimator || here.Kind != "Deployment" || b.Applied == nil || !b.Applied.Strategy().ByCapacity() {
		return
	}
	if w.due(s.start.Add((stuck.since.Add(unschedulableFor).Sub(s.start) + deschedulerPeriod - 1).Truncate(deschedulerPeriod))) {
		delete(w.waiting, here)
		w.editBinding(b.Key, func(b *manifest.Binding) {
			i := slices.IndexFunc(b.Spec.Clusters, func(other workv1.TargetCluster) bool { return other.Name == t.Name })
			b.Spec.Clusters[i].Replicas = int32(max(0, int64(t.Replicas)-stuck.pods))
		})
	}
}

// purges reports whether the copy that an eviction left behind goes now: at
// once, when the new targets are healthy, or after the grace period.
func (w *world) purges(rest model.Rest, outcome *policy.Outcome, workload *model.Workload, task model.Eviction) bool {
	if task.PurgeMode == "Never" {
		return false
	}
	healthy := outcome.Status == policy.Scheduled && !slices.ContainsFunc(outcome.Targets, func(t policy.Target) bool {
		_, sick := w.unhealthy[copyIn{workload.Key, rest.Sites[t.Cluster].Name}]
		return sick || !rest.Sites[t.Cluster].Ready() || rest.Waiting(workload, t.Cluster) > 0
	})
	grace := time.Duration(ptr.Deref(task.GracePeriodSeconds, int32(gracePeriod.Seconds()))) * time.Second
	return healthy || task.PurgeMode == policyv1.PurgeModeDirectly || task.PurgeMode == "Immediately" || w.due(cmp.Or(task.CreationTimestamp, &metav1.Time{}).Add(grace))
}
