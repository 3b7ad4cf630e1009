package predict

import (
	"math"
	"slices"
	"sort"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Shortfall returns how many more of a workload's replicas Karmada would have to see room for, in the cluster that has
// the most, to accept it in the expected run. It is 0 if Karmada accepts it, or refuses it for another reason.
func (p *Prediction) Shortfall(w *resolve.Workload) int64 {
	if w.Unit == nil || len(w.FeasibleClusters) == 0 || p.Expected(w).Status == policy.Scheduled {
		return 0
	}
	summaries := p.ExpectedSummaries(w)
	estimates := make([]int32, len(w.FeasibleClusters))
	for slot, id := range w.FeasibleClusters {
		estimates[slot] = p.Fleet.Estimate(w, p.Fleet.Clusters[id], summaries[id], nil)
	}
	most := slices.Max(estimates)
	roomiest := slices.Index(estimates, most)
	view := p.ExpectedView(w, estimates)
	replicas := int(w.Spec.Replicas)
	more := sort.Search(replicas+1, func(more int) bool {
		view.Estimates[roomiest] = int32(min(int(most)+more, math.MaxInt32))
		return w.Unit.Schedule(view, w.Ties[0]).Status == policy.Scheduled
	})
	if more > replicas {
		return 0
	}
	return int64(more)
}

// Autoscaled returns the workloads whose counts one of Karmada's autoscalers sets.
func (p *Prediction) Autoscaled() map[manifest.Key]bool {
	targets := map[manifest.Key]bool{}
	for _, object := range p.Fleet.State.Set.Objects {
		switch autoscaler := object.(type) {
		case *manifest.Autoscaler:
			targets[autoscaler.Target()] = true
		case *manifest.CronAutoscaler:
			targets[autoscaler.Target()] = true
		}
	}
	return targets
}
