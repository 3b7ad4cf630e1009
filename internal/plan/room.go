package plan

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// hasRoom proves that a wave is accepted and leaves no pod pending, by an argument that bounds cannot make: those take
// every cluster to be at its fullest, though the clusters cannot all be so at once. Karmada sends these workloads where
// it sees the most room. So the wave is safe if each cluster that it can pick has room for the whole wave.
//
// It covers new Aggregated and dynamically weighted workloads, on clusters that are counted by their totals.
func (r round) hasRoom() bool {
	p := r.prediction
	karmada := p.Options.Karmada
	if r.from.mayHoldMore || karmada.HasEstimators() || karmada.On(karmadaconfig.OvercommitProtection) {
		return false
	}
	workloads := slices.DeleteFunc(activeIn(p), func(w *resolve.Workload) bool { return !hasPods(w) })
	demand := p.Fleet.Space.Zero()
	for _, w := range workloads {
		if !followsTotals(p, w) {
			return false
		}
		demand.Add(w.Spec.Demand.Request, int64(w.Spec.Replicas))
	}
	uncertainty := r.from.use.uncertainty(p.Fleet)
	for _, w := range workloads {
		room := roomFor{p: p, w: w, demand: demand, uncertainty: uncertainty}
		if !slices.ContainsFunc([]int{resources.CPU, resources.Memory, resources.Pods}, room.isEnough) {
			return false
		}
	}
	return len(workloads) > 0
}

// followsTotals reports whether a workload is new, and nothing but the clusters' free totals decides where its pods go
// and whether they run.
func followsTotals(p *predict.Prediction, w *resolve.Workload) bool {
	pod := w.Works.Usual().Class
	if !isNewAndDivided(w) || w.Groups != nil || w.Needs != nil || pod.Nodes != nil || pod.Rules != nil {
		return false
	}
	placement, strategy := w.Placement.Placement, w.Placement.Strategy
	byRoom := strategy == manifest.Aggregated ||
		strategy == manifest.DynamicWeights && p.Options.Karmada.Has(karmadaconfig.WebsterRounding)
	if !byRoom || len(placement.SpreadConstraints)+len(placement.ClusterAffinities) > 0 {
		return false
	}
	if !slices.Equal(pod.Request, w.Spec.Demand.Request) || !slices.Equal(pod.Counted, pod.Request) {
		return false
	}
	return !slices.ContainsFunc(w.FeasibleClusters, func(id policy.ClusterID) bool {
		c := p.Fleet.Clusters[id]
		isPlainPool := c.Member.Pool && c.View.Models == nil && c.Admission.Quotas == nil
		return !isPlainPool || len(c.Start.Load.Pending) > 0 || !c.Ready() || !c.Measures(pod)
	})
}

// isNewAndDivided is true of a workload that adds its replicas as pods, however Karmada divides them.
func isNewAndDivided(w *resolve.Workload) bool {
	isDivided := w.Unit != nil && w.Placement.Strategy != manifest.Duplicated && !w.CopiedWhole()
	isNew := w.Binding == nil && len(w.Existing) == 0
	usual := w.Works.Usual()
	addsPods := w.Works.FollowShares() && usual.Class != nil && !usual.Idle
	return isDivided && isNew && addsPods && len(w.FeasibleClusters) > 0
}

// roomFor is the room that one workload of a wave is sure to see.
type roomFor struct {
	p *predict.Prediction
	w *resolve.Workload
	// demand is what the whole wave requests. uncertainty is by cluster, or nil.
	demand      resources.Vector
	uncertainty []*predict.UsageUncertainty
}

// isEnough makes the argument for one scarce resource, and takes the others at their worst in each cluster.
// It takes the summaries to show nothing of the wave. What they do show takes less from the room than from
// what is still to come.
func (room roomFor) isEnough(scarce int) bool {
	size := room.w.Spec.Demand.Request[scarce]
	if size <= 0 {
		return false
	}
	replicas, clusters := int64(room.w.Spec.Replicas), int64(len(room.w.FeasibleClusters))
	limit := room.limitByOthers(scarce)
	// Each cluster's estimate is rounded down, and so loses less than one replica.
	estimates := room.pooled(scarce)/size - clusters
	// Webster's method gives no replica to a cluster with less than this part of all the estimates.
	least := min(limit, estimates) / (2*replicas + clusters)
	switch {
	case room.demand[scarce] == size*replicas && room.demand[resources.Pods] == replicas:
		return min(limit, estimates) >= replicas // it is alone, and no share is above its estimate
	case room.w.Placement.Strategy == manifest.Aggregated:
		least = min(limit, estimates/clusters)
	}
	return least > 0 && resources.Product(least, size) >= room.demand[scarce]
}

// pooled is the least that the workload's clusters have free together. They can hold more than in the branch's own
// state only if other clusters hold less.
func (room roomFor) pooled(resource int) int64 {
	var free, moreHere, fewerElsewhere int64
	for _, c := range room.p.Fleet.Clusters {
		more, fewer := room.uncertain(c.ID, resource)
		if _, feasible := room.w.Slot(c.ID); feasible {
			free = resources.Sum(free, c.View.Summary.Free[resource])
			moreHere = resources.Sum(moreHere, more)
		} else {
			fewerElsewhere = resources.Sum(fewerElsewhere, fewer)
		}
	}
	return free - min(moreHere, fewerElsewhere)
}

// limitByOthers is how many replicas the other resources allow in any cluster at any time. It is not positive if one
// of them can run out.
func (room roomFor) limitByOthers(scarce int) int64 {
	limit := int64(math.MaxInt32 - 1)
	for _, id := range room.w.FeasibleClusters {
		for resource, free := range room.p.Fleet.Clusters[id].View.Summary.Free {
			if resource == scarce || room.demand[resource] == 0 {
				continue
			}
			more, _ := room.uncertain(id, resource)
			left := free - resources.Sum(more, room.demand[resource])
			if size := room.w.Spec.Demand.Request[resource]; size > 0 || left < 0 {
				limit = min(limit, left/max(1, size))
			}
		}
	}
	return limit
}

func (room roomFor) uncertain(cluster policy.ClusterID, resource int) (more, fewer int64) {
	if room.uncertainty == nil || room.uncertainty[cluster] == nil {
		return 0, 0
	}
	return room.uncertainty[cluster].More[resource], room.uncertainty[cluster].Fewer[resource]
}

// withoutDisproved drops what the bounds leave open about the workloads of a wave that has room.
func (r round) withoutDisproved(findings []result.Finding) []result.Finding {
	active := map[string]bool{}
	for _, w := range activeIn(r.prediction) {
		active[w.String()] = hasPods(w)
	}
	return slices.DeleteFunc(findings, func(f result.Finding) bool {
		rule := finding.Rule(f.Rule)
		isOpen := f.Undecided && (rule == finding.Pending || rule == finding.Unschedulable)
		return active[f.Object] && (isOpen || rule == finding.Retry)
	})
}
