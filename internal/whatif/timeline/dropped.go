package timeline

import (
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// mostElsewhere is how many clusters that the expected run does not use are named. More get one bound between them.
const mostElsewhere = 8

// dropped returns a workload in the branches that a round stands for, or nil if the round itself tells all of it.
func (r Round) dropped(w *resolve.Workload) *mergedWorkload {
	if r.mergedBefore == nil || r.mergedBefore.workloads[w.Key] == nil {
		return nil
	}
	return r.mergedAfter.workloads[w.Key]
}

// droppedBounds returns the bounds of a workload in the branches that a round stands for.
func (r Round) droppedBounds(w *resolve.Workload, merged *mergedWorkload) workloadBounds {
	b := workloadBounds{expectedStatus: merged.carried.status, causes: merged.causes, exact: !merged.bounded}
	fleet := r.Prediction.Fleet
	shares := merged.bindings[0].shares
	b.minServing = r.leastServing(w, &merged.bindings[0])
	for i := range merged.bindings {
		binding := &merged.bindings[i]
		b.binding.Statuses.Add(binding.status)
		if i > 0 {
			shares = coverShares(shares, binding.shares)
			b.minServing = min(b.minServing, r.leastServing(w, binding))
		}
		b.exact = b.exact && binding.single
		if b.exact {
			b.outcomes = outcomeUnion(b.outcomes, []result.Outcome{binding.outcome(fleet)})
		}
	}
	for i := range merged.unmoved {
		b.minServing = min(b.minServing, r.leastServing(w, &merged.unmoved[i]))
	}
	if !b.exact {
		b.forgetOutcomes()
	}
	b.addShares(fleet, shares, &merged.carried)
	if b.causes == nil && (b.replicasVary() || b.statusVaries()) {
		b.causes = []predict.Cause{predict.EarlierSteps}
	}
	return b
}

// addShares gives a slot to each share, or one to all those that the carried binding lacks if they are many.
func (b *workloadBounds) addShares(fleet *resolve.Fleet, shares []shareRange, carried *bindingRange) {
	scatters := !b.exact && len(shares)-len(carried.shares) > mostElsewhere
	var elsewhere shareRange
	for _, share := range shares {
		_, isTarget := carried.in(share.cluster)
		switch {
		case !isTarget && share.Max == 0:
		case !isTarget && scatters:
			elsewhere.Max = max(elsewhere.Max, share.Max)
			elsewhere.maxPending = max(elsewhere.maxPending, share.maxPending)
		default:
			b.clusters = append(b.clusters, fleet.Clusters[share.cluster].Name)
			b.addSlot(share.ReplicaRange, share.maxPending)
		}
	}
	b.addSlot(elsewhere.ReplicaRange, elsewhere.maxPending)
}

// outcome returns a single binding as a result has it.
func (b *bindingRange) outcome(fleet *resolve.Fleet) result.Outcome {
	outcome := result.Outcome{Status: b.status.String(), Clusters: result.Shares{}}
	for _, share := range b.shares {
		if share.Max > 0 {
			name := fleet.Clusters[share.cluster].Name
			outcome.Clusters = append(outcome.Clusters, result.Share{Cluster: name, Replicas: share.Max})
		}
	}
	return outcome
}

// leastServing bounds the replicas that serve under some bindings. Either each cluster has its least, or the total is
// whole less the most that can be down or pending.
func (r Round) leastServing(w *resolve.Workload, b *bindingRange) int64 {
	var byCluster int64
	byTotal := int64(b.total.Min)
	for _, share := range b.shares {
		if share.minRunning == 0 && byTotal <= 0 {
			continue // whether it is down makes no difference
		}
		work := w.Works.For(share.cluster)
		isDown := work.Idle || r.isDown(w, share.cluster)
		if !isDown {
			byCluster += share.minRunning
		}
		if isDown || !work.FollowsShare() || work.Withheld != "" {
			byTotal -= int64(share.Max)
		} else {
			byTotal -= share.maxPending
		}
	}
	return max(byCluster, byTotal)
}

// servingAmong counts those of a workload's running pods, by cluster, that serve.
func (r Round) servingAmong(w *resolve.Workload, running map[string]int64) int64 {
	var serving int64
	for name, pods := range running {
		cluster, known := r.Prediction.Fleet.Scheduler.Find(name)
		if known && !r.isDown(w, cluster) && !w.Works.For(cluster).Idle {
			serving += pods
		}
	}
	return serving
}
