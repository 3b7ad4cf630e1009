package podfit

import (
	"cmp"
	"context"
	"time"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// PendingPods is how many of each workload's pods have no node in one cluster. Workloads with none are absent.
type PendingPods map[*resolve.Workload]int64

func (p PendingPods) add(w *resolve.Workload, count int64) {
	if w != nil && count > 0 {
		p[w] += count
	}
}

// MayLeaveAnyPending reports whether a Placer can find a pod without a node in a cluster, in some run.
func (r *Result) MayLeaveAnyPending(c *resolve.Cluster) bool {
	for _, fit := range r.ordinals[c.ID] {
		if fit.most > 0 {
			return true
		}
	}
	return r.AtRisk(c)
}

// Placer places one run's load on one cluster, in chosen orders. It is not safe for concurrent use.
type Placer struct {
	fleet   *resolve.Fleet
	cluster *resolve.Cluster
	// sampler is nil if every pod is sure to fit, or if preemption or scale-up decides.
	sampler *model.Sampler
	// always has the pods that preemption, scale-up and volumes leave pending. Those are followed in input order only.
	always PendingPods
}

// NewPlacer returns a placer of the load of any run.
func (r *Result) NewPlacer(c *resolve.Cluster, load resolve.Load) *Placer {
	s := r.solver
	p := &Placer{fleet: s.fleet, cluster: c, always: PendingPods{}}
	if r.MayLeavePending(c, load) {
		// If that takes too many steps to follow, the pods count as pending that find no room at first.
		if run := r.relieveLoad(c, load); run == nil {
			p.sampler = s.model.NewPlacementSampler(c, load)
		} else {
			for _, pods := range run.pending {
				p.always.add(pods.workload, pods.count)
			}
		}
	}
	for w, fit := range r.ordinals[c.ID] {
		if fit.most > 0 {
			stuck, _ := s.placeOrdinals(c, load, w, false)
			p.always.add(w, stuck-p.always[w])
		}
	}
	return p
}

// relieveLoad follows preemption and scale-up. It returns nil if the cluster has neither, or if that takes too long.
func (r *Result) relieveLoad(c *resolve.Cluster, load resolve.Load) *preemptionRun {
	if r.relieved[c.ID] == nil {
		return nil
	}
	steps := r.solver.limits.PreemptionSteps
	return r.solver.preempt(r.solver.placeByOwner(c, load, false), nil, &steps)
}

// Work returns what its calls of Place have cost so far, in the unit of a budget's meter.
func (p *Placer) Work() int {
	if p.sampler == nil {
		return 0
	}
	return p.sampler.Work()
}

// OrderMatters reports whether Place can depend on the order.
func (p *Placer) OrderMatters() bool { return p.sampler != nil }

// Place places the pods that were waiting already, and then each workload's new ones, by when they arrive.
func (p *Placer) Place(arrivalOf func(*resolve.Workload) time.Duration) PendingPods {
	if p.sampler == nil {
		return p.always
	}
	arrival := func(pod resolve.PodID) time.Duration {
		if !pod.IsNew() {
			return -1
		}
		return arrivalOf(p.fleet.Owner(pod))
	}
	run := p.sampler.NewRun()
	run.SettleInOrder(p.cluster.ID, func(a, b resolve.PodID) int { return cmp.Compare(arrival(a), arrival(b)) })
	pending := PendingPods{}
	for _, pods := range run.Pending(p.cluster.ID) {
		pending.add(p.fleet.Owner(pods.Pod), pods.Count)
	}
	for w, count := range p.always {
		pending.add(w, count-pending[w])
	}
	return pending
}

// WithExpected returns the result with another run as the expected one.
func (r *Result) WithExpected(ctx context.Context, expected Expected) *Result {
	return r.estimates.Complete(ctx, expected)
}
