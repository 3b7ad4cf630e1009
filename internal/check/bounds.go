package check

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// JudgesAcrossWorkloads reports whether the verdict on one workload can depend on where the others are.
func (s *RuleSet) JudgesAcrossWorkloads(p *predict.Prediction) bool {
	asksToSurvive := func(r *userRule) bool { return r.Survives != nil }
	return s.HasCeilings() || p.FailsOver() && slices.ContainsFunc(s.Rules, asksToSurvive)
}

// HoldsWithin reports whether a workload keeps every rule whatever it has within some bounds, which may be wider than
// the prediction's own.
func (s *RuleSet) HoldsWithin(p *predict.Prediction, w *resolve.Workload, within *result.Workload) bool {
	bounds, known := boundsOf(p, w, within)
	if !known {
		return false
	}
	mayWait := func(c result.ClusterPlacement) bool { return c.MaxPending > 0 }
	mayBePending := within.ElsewhereMaxPending > 0 || slices.ContainsFunc(within.Clusters, mayWait)
	notReady := clusterFilter(func(cluster policy.ClusterID) bool { return !p.Fleet.Clusters[cluster].Ready() })
	tooFar := clusterFilter(func(cluster policy.ClusterID) bool { return p.Fleet.TooFar(w, cluster) })
	mayBreak := map[finding.Rule]bool{
		finding.Unschedulable:     bounds.Statuses.AnyRefused(),
		finding.RemovedEverywhere: slices.Contains(bounds.Statuses.List(), policy.NoClusterFit),
		finding.Pending:           mayBePending,
		finding.UnreadyCluster:    notReady.worst(w, &bounds).exceeds(nil),
		finding.Latency:           w.MaxLatency > 0 && tooFar.worst(w, &bounds).exceeds(nil),
	}
	for _, r := range s.Rules {
		if r.judgesWorkloads() && r.applies(w) {
			// What survives is worked out from the prediction, and not from the bounds.
			mayBreak[r.id()] = r.Survives != nil || r.invariant(p, w).worst(&bounds).exceeds(nil)
		}
	}
	for rule, may := range mayBreak {
		if may && !s.ignores(rule, w.String()) {
			return false
		}
	}
	return true
}

// boundsOf returns a result's bounds by slot, or false if they allow a cluster that is not feasible.
func boundsOf(p *predict.Prediction, w *resolve.Workload, r *result.Workload) (policy.Bounds, bool) {
	elsewhere := policy.ReplicaRange{Max: r.ElsewhereMax}
	bounds := policy.Bounds{Ranges: slices.Repeat([]policy.ReplicaRange{elsewhere}, len(w.FeasibleClusters))}
	for status := policy.Scheduled; status <= policy.Suspended; status++ {
		if status.String() == r.Status || slices.Contains(r.Statuses, status.String()) {
			bounds.Statuses.Add(status)
		}
	}
	for _, c := range r.Clusters {
		cluster, _ := p.Fleet.Scheduler.Find(c.Name)
		slot, feasible := w.Slot(cluster)
		if !feasible {
			return bounds, false
		}
		bounds.Ranges[slot] = policy.ReplicaRange{Min: c.Min, Max: c.Max}
	}
	// Only a workload that the scheduler leaves alone is resolved for every cluster that it may use.
	return bounds, r.ElsewhereMax == 0 || w.Unit == nil
}
