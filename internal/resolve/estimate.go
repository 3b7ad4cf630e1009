package resolve

import (
	"context"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
)

// Estimate returns how many more replicas of a workload Karmada's scheduler is told fit in a cluster.
// nodes is what an estimator there would read, each with how many are like it. If nil, they are as at the start.
func (f *Fleet) Estimate(
	w *Workload, c *Cluster, summary policy.Summary, nodes iter.Seq2[member.NodeInfo, int64],
) int32 {
	return f.estimateFor(w, w.Unit, c, summary, nodes)
}

func (f *Fleet) estimateFor(
	w *Workload, unit *policy.SchedulingUnit, c *Cluster, summary policy.Summary,
	nodes iter.Seq2[member.NodeInfo, int64],
) int32 {
	estimate := f.Scheduler.Estimate(c.View, summary, w.Spec.Demand)
	if c.HasEstimator && f.AsksEstimator(unit, c.ID) {
		return min(estimate, f.AskEstimator(w, c, nodes))
	}
	return estimate
}

// InitialEstimates appends the estimate at the start for each feasible cluster of a unit, if it reads capacity.
func (f *Fleet) InitialEstimates(estimates []int32, w *Workload, unit *policy.SchedulingUnit) []int32 {
	if !unit.ReadsCapacity() {
		return estimates
	}
	estimates = slices.Grow(estimates, len(unit.FeasibleClusters))
	for _, id := range unit.FeasibleClusters {
		c := f.Clusters[id]
		estimates = append(estimates, f.estimateFor(w, unit, c, c.View.Summary, nil))
	}
	return estimates
}

// scheduleInitially schedules against the input as it is, either the workloads that read capacity or the others.
func (f *Fleet) scheduleInitially(ctx context.Context, readingCapacity bool) {
	parallel.With(ctx, len(f.Workloads), func(scratch *[]int32, i int) {
		w := f.Workloads[i]
		if w.Unit != nil && w.ReadsCapacity() == readingCapacity {
			*scratch = f.InitialEstimates((*scratch)[:0], w, w.Unit)
			w.InitialOutcomes = w.Unit.Outcomes(w.View(*scratch, nil), w.Ties)
		}
	})
}

// Rebalanced returns the outcomes of scheduling a workload afresh at the start, as a WorkloadRebalancer has it.
func (f *Fleet) Rebalanced(w *Workload) []*policy.Outcome {
	unit, view := f.Afresh(w)
	return unit.Outcomes(view, w.Ties)
}

// WithoutModels returns a workload's first outcome if Karmada counted by the summaries' totals.
// It returns nil if resource models play no part.
func (f *Fleet) WithoutModels(w *Workload) *policy.Outcome {
	byModels := func(id policy.ClusterID) bool { return f.Scheduler.ByModels(f.Clusters[id].View, w.Spec.Demand) }
	if !w.ReadsCapacity() || w.Groups != nil || !slices.ContainsFunc(w.FeasibleClusters, byModels) {
		return nil
	}
	estimates := make([]int32, len(w.FeasibleClusters))
	for slot, id := range w.FeasibleClusters {
		estimates[slot] = policy.ClampEstimate(f.Clusters[id].View.Summary.Free.Fits(w.Spec.Demand.Request))
	}
	return w.Unit.Schedule(policy.View{Estimates: estimates}, w.Ties[0])
}

// setEstimatorPods gives each workload the pod that an estimator is asked about.
func (f *Fleet) setEstimatorPods() {
	if !f.Config.Karmada.SchedulerEstimator {
		return
	}
	for _, w := range f.Workloads {
		pod := interpret.PodFor(w.Request.Requirements)
		if w.Request.Requirements == nil && f.hasNativeReplicas(w.Template) {
			pod = w.Template.Pods.Spec
			pod.NodeName = ""
		}
		w.estimatorPriorityClass = pod.PriorityClassName
		w.EstimatorPod = f.pods.classes.Intern(member.PodClass{
			Request: w.Spec.Demand.Request,
			Counted: w.Spec.Demand.Request,
			Nodes:   f.pods.classes.NodeRules(member.Pod{Spec: &pod}, ""),
		})
	}
}

// AskEstimator counts node by node, as karmada-scheduler-estimator does. nodes is as for Estimate.
func (f *Fleet) AskEstimator(w *Workload, c *Cluster, nodes iter.Seq2[member.NodeInfo, int64]) int32 {
	if w.Spec.Demand.Set != nil {
		return policy.ClampEstimate(resources.Unlimited)
	}
	if nodes == nil {
		nodes = OneByOne(c.Start.Nodes)
	}
	var fits int64
	eligible := c.Member.Eligible(w.EstimatorPod)
	for node, alike := range nodes {
		if eligible[node.Node] {
			fits = resources.Sum(fits, resources.Product(alike, node.Free.Fits(w.EstimatorPod.Request)))
		}
	}
	fits = min(fits, f.FitsInQuotas(w, c))
	if fits == noEstimate {
		fits = resources.Unlimited
	}
	return policy.ClampEstimate(fits)
}

// noEstimate is the answer that the scheduler takes for none. A quota that is overdrawn by one pod gives it too.
const noEstimate = -1

// FitsInQuotas returns how many replicas an estimator finds room for in a member's quotas. It is negative if one is
// overdrawn by a replica or more.
func (f *Fleet) FitsInQuotas(w *Workload, c *Cluster) int64 {
	var fits int64 = resources.Unlimited
	if !f.Config.Karmada.On(karmadaconfig.QuotaEstimate) || !w.Spec.Demand.Stated {
		return fits
	}
	for _, q := range c.Admission.Quotas {
		if q.Namespace != w.Key.Namespace || !inEstimatorScope(&q.Spec, w.estimatorPriorityClass) {
			continue
		}
		for r, request := range w.EstimatorPod.Request {
			if room, limited := roomInQuota(q, f.Space.Name(r)); limited && request > 0 {
				fits = min(fits, room/request)
			}
		}
	}
	return fits
}

// roomInQuota is what the estimator reads off a member's quota: only the requests of CPU, memory and extended
// resources. If a quota has both cpu and requests.cpu, only the second counts.
func roomInQuota(q *manifest.Quota, name corev1.ResourceName) (room int64, limited bool) {
	if name != corev1.ResourceCPU && name != corev1.ResourceMemory && !strings.Contains(string(name), "/") {
		return 0, false
	}
	for _, line := range []corev1.ResourceName{corev1.DefaultResourceRequestsPrefix + name, name} {
		if hard, stated := q.Spec.Hard[line]; stated {
			return resources.Amount(name, hard) - resources.Amount(name, q.Used[line]), true
		}
	}
	return 0, false
}

// inEstimatorScope follows the estimator, which knows no scope but the priority class, and takes one match for enough.
func inEstimatorScope(q *corev1.ResourceQuotaSpec, priorityClass string) bool {
	scopes := member.Scopes(q)
	return scopes == nil || slices.ContainsFunc(scopes, func(s corev1.ScopedResourceSelectorRequirement) bool {
		return s.ScopeName == corev1.ResourceQuotaScopePriorityClass &&
			member.InScope(s, &corev1.PodSpec{PriorityClassName: priorityClass})
	})
}

// SchedulingWork returns what it costs to schedule the workload once, in pairs of a workload and a cluster.
func (w *Workload) SchedulingWork() int {
	if w.Unit == nil {
		return policy.PairsPerScheduling + len(w.FeasibleClusters)
	}
	return w.Unit.Work()
}
