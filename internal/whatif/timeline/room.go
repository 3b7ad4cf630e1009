package timeline

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// unknownEstimate is the highest estimate of a cluster about which nothing is known.
const unknownEstimate = 1<<31 - 1

// estimatesFor bounds what the scheduler can see of the clusters of a unit.
func (r *rescheduling) estimatesFor(unit *policy.SchedulingUnit) policy.EstimateRanges {
	slots := len(unit.FeasibleClusters)
	estimates := policy.EstimateRanges{
		Low:   make([]int32, slots),
		High:  slices.Repeat([]int32{unknownEstimate}, slots),
		Start: make([]int32, slots),
	}
	if r.room == nil || !unit.ReadsCapacity() {
		return estimates
	}
	if r.knownEstimates == nil {
		r.knownEstimates = new(r.room.Estimates(r.w))
	}
	estimates.MaxTotalDrop = r.knownEstimates.MaxTotalDrop
	for slot, cluster := range unit.FeasibleClusters {
		if known, feasible := r.w.Slot(cluster); feasible {
			estimates.Low[slot] = r.knownEstimates.Low[known]
			estimates.High[slot] = r.knownEstimates.High[known]
			estimates.Start[slot] = r.knownEstimates.Start[known]
		}
	}
	return estimates
}

func (r *rescheduling) mayStopPods(cluster policy.ClusterID) bool {
	if r.lostNodes[cluster] || r.w.Edited() && replacesPods(r.w) {
		return true
	}
	return r.prediction != nil && r.prediction.MayStop(r.w, cluster)
}

// replacesPods reports whether an edit of a workload may replace its pods. Only pods that exist show that it does not.
func replacesPods(w *resolve.Workload) bool {
	for _, existing := range w.Existing {
		if existing.Rolled || existing.Replaced {
			return true
		}
	}
	return len(w.Existing) == 0
}

func (r *rescheduling) maxPendingPods(cluster policy.ClusterID, waiting, added int64) int64 {
	_, isResolved := r.w.Slot(cluster)
	if added == 0 || r.room == nil || !isResolved {
		return waiting + added
	}
	if r.prediction.MayStop(r.w, cluster) && r.prediction.MaxPending(r.w, cluster) > 0 {
		return waiting + added
	}
	return waiting + r.room.MaxPending(r.w, r.fleet.Clusters[cluster], added)
}
