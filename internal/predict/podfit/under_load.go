package podfit

import (
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// PendingPods is how many of each workload's pods have no node in one cluster. Workloads with none are absent.
type PendingPods map[*resolve.Workload]int64

// MayLeaveAnyPending reports whether PendingUnder can find a pod without a node in a cluster, in some run.
func (r *Result) MayLeaveAnyPending(c *resolve.Cluster) bool {
	for _, fit := range r.ordinals[c.ID] {
		if fit.most > 0 {
			return true
		}
	}
	return r.AtRisk(c)
}

// PendingUnder places any run's load as the expected run's is placed, with preemption, scale-up and volumes.
func (r *Result) PendingUnder(c *resolve.Cluster, load resolve.Load) PendingPods {
	pending := PendingPods{}
	if r.MayLeavePending(c, load) {
		pending = r.pendingIfAlikeUnder(c, load)
	}
	for w, fit := range r.ordinals[c.ID] {
		if fit.most == 0 {
			continue
		}
		if stuck, _ := r.solver.placeOrdinals(c, load, w, false); stuck > pending[w] {
			pending[w] = stuck
		}
	}
	return pending
}

// pendingIfAlikeUnder is PendingUnder if no claims set any of the pods apart.
func (r *Result) pendingIfAlikeUnder(c *resolve.Cluster, load resolve.Load) PendingPods {
	s, pending := r.solver, PendingPods{}
	if r.relieved[c.ID] != nil {
		steps := s.limits.PreemptionSteps
		// If that takes too many steps, the pods count as pending that find no room at first.
		if run := s.preempt(s.placeByOwner(c, load, false), nil, &steps); run != nil {
			for _, pods := range run.pending {
				pending.add(pods.workload, pods.count)
			}
			return pending
		}
	}
	run := s.model.PlacementInOrder(c, load).NewRun()
	run.Settle(c.ID)
	for _, pods := range run.Pending(c.ID) {
		pending.add(s.fleet.Owner(pods.Pod), pods.Count)
	}
	return pending
}

func (p PendingPods) add(w *resolve.Workload, count int64) {
	if w != nil && count > 0 {
		p[w] += count
	}
}
