package explain

import (
	"fmt"
	"slices"
	"time"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	workv1 "github.com/karmada-io/api/work/v1alpha2"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// reported returns what the workload's binding says, or nil if it says nothing.
func (x explainer) reported() *result.Reported {
	b := x.workload.Binding
	if b == nil {
		return nil
	}
	reported := &result.Reported{Conditions: conditions(b), Clusters: x.clusterReports(b)}
	stored, _ := x.evictions()
	for _, task := range stored {
		reported.Evictions = append(reported.Evictions, x.evictionOf(task))
	}
	if reported.Conditions == nil && reported.Clusters == nil && reported.Evictions == nil {
		return nil
	}
	return reported
}

// evictions splits the binding's eviction tasks into those that Karmada has written, and those that it is predicted to.
func (x explainer) evictions() (stored, predicted []workv1.GracefulEvictionTask) {
	if x.workload.Binding == nil {
		return nil, nil
	}
	tasks := x.workload.Binding.Spec.GracefulEvictionTasks
	count := len(tasks) - x.workload.Progress.NewEvictions
	return tasks[:count], tasks[count:]
}

// plainReasons are those whose message the scheduler makes of counts and names. Others may pass on any error.
var plainReasons = []string{workv1.BindingReasonNoClusterFit, workv1.BindingReasonUnschedulable}

func conditions(b *manifest.Binding) (all []result.Condition) {
	for _, c := range b.Status.Conditions {
		condition := result.Condition{
			Type: c.Type, Status: string(c.Status), Reason: c.Reason, Since: c.LastTransitionTime.UTC(),
		}
		if slices.Contains(plainReasons, c.Reason) {
			condition.Message = c.Message
		}
		all = append(all, condition)
	}
	return all
}

func (x explainer) clusterReports(b *manifest.Binding) (all []result.ClusterReport) {
	ready := readyCounts(b)
	for i := range b.Status.Reports {
		r := &b.Status.Reports[i]
		cluster := x.prediction.Fleet.Cluster(r.Cluster)
		report := result.ClusterReport{
			Name:    r.Cluster,
			Applied: !r.NotApplied(),
			Health:  string(r.Health),
			Ready:   ready[r.Cluster],
			Stale:   cluster != nil && !cluster.View.Missing && !cluster.Ready(),
		}
		if r.NotApplied() {
			report.Cause = b.WhyNotApplied(r)
		}
		all = append(all, report)
	}
	return all
}

// readyCounts returns "ready/replicas" by cluster, for the kinds whose status has those fields.
func readyCounts(b *manifest.Binding) map[string]string {
	counts := map[string]string{}
	for _, item := range manifest.Items(manifest.ValueAt(b.Content(), "status", "aggregatedStatus")) {
		replicas, counted := manifest.ValueAt(item, "status", "replicas").(float64)
		ready, hasReady := manifest.ValueAt(item, "status", "readyReplicas").(float64)
		// Kubernetes leaves out a count of 0, which a healthy copy cannot have.
		if counted && (hasReady || item["health"] == string(workv1.ResourceUnhealthy)) {
			counts[fmt.Sprint(item["clusterName"])] = fmt.Sprintf("%.0f/%.0f", ready, replicas)
		}
	}
	return counts
}

func (x explainer) evictionOf(task workv1.GracefulEvictionTask) result.Eviction {
	eviction := result.Eviction{
		Cluster:  task.FromCluster,
		Replicas: ptr.Deref(task.Replicas, 0),
		Reason:   task.Reason,
		Ends:     x.endOf(task),
	}
	if task.CreationTimestamp != nil {
		eviction.Since = task.CreationTimestamp.UTC()
	}
	return eviction
}

// endOf follows assessSingleTask in Karmada's graceful eviction controller.
func (x explainer) endOf(task workv1.GracefulEvictionTask) string {
	switch {
	case ptr.Deref(task.SuppressDeletion, false):
		return "the copy stays until suppressDeletion is set to false in the binding"
	case task.PurgeMode == policyv1.PurgeModeDirectly || task.PurgeMode == "Immediately":
		return "the copy is deleted at once, if the cluster can be reached"
	case task.SuppressDeletion != nil:
		return "the copy is about to be deleted"
	}
	limit := x.prediction.Options.Karmada.GracePeriod()
	if task.GracePeriodSeconds != nil {
		limit = time.Duration(*task.GracePeriodSeconds) * time.Second
	}
	return fmt.Sprintf("the copy stays until every target is Healthy, and for %s at most", limit)
}
