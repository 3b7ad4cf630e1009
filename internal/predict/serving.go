package predict

import (
	"math"

	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Outage returns how many of a workload's pods are left, given the pods that run in each of its feasible clusters.
// It must not change those.
type Outage func(pods []int64) (left int64)

// OutageOf is the outage of some clusters. down is by cluster.
func OutageOf(w *resolve.Workload, down []bool) Outage {
	return func(pods []int64) (left int64) {
		for slot, cluster := range w.FeasibleClusters {
			if !down[cluster] {
				left += pods[slot]
			}
		}
		return left
	}
}

// running is a workload's pods that run in a cluster, for a share and with so many pending.
func running(w *resolve.Workload, cluster policy.ClusterID, share int32, isTarget bool, pending int64) int64 {
	if w.Works.For(cluster).Idle {
		return 0
	}
	return max(0, w.Effective(cluster, share, isTarget)-pending)
}

// leastRunning is running for a bound on the pending pods, which may be that of a larger share. Only new pods and those
// that already wait can be pending.
func (p *Prediction) leastRunning(
	w *resolve.Workload, cluster policy.ClusterID, share int32, isTarget bool, maxPending int64,
) int64 {
	least := running(w, cluster, share, isTarget, maxPending)
	if maxPending == 0 || w.Existing == nil || p.MayStop(w, cluster) {
		return least
	}
	return max(least, min(p.RunningAtStart(w, cluster), running(w, cluster, share, isTarget, 0)))
}

// RunningAtStart counts the pods that a workload runs in a cluster before anything is scheduled.
func (p *Prediction) RunningAtStart(w *resolve.Workload, cluster policy.ClusterID) int64 {
	existing := w.Existing[cluster]
	if existing == nil {
		return 0
	}
	waiting := p.Fleet.Clusters[cluster].Start.Load.Pending
	return max(0, existing.Pods-waiting.Of(w.OldPod())-waiting.Of(w.NewPod()))
}

// MayStop reports whether some of a workload's running pods in a cluster can be stopped, other than by a smaller share:
// by a rollout, or by preemption.
func (p *Prediction) MayStop(w *resolve.Workload, cluster policy.ClusterID) bool {
	return p.pods.MayStop(w, p.Fleet.Clusters[cluster])
}

// ExpectedRunning returns the pods that the expected run leaves running in each of a workload's feasible clusters.
func (p *Prediction) ExpectedRunning(w *resolve.Workload) []int64 {
	pods := make([]int64, len(w.FeasibleClusters))
	for _, t := range p.Expected(w).Targets {
		slot, _ := w.Slot(t.Cluster)
		pods[slot] = running(w, t.Cluster, t.Replicas, true, p.Pending(w, t.Cluster))
	}
	return pods
}

// Running returns the fewest pods that an outcome can leave running in each of a workload's feasible clusters.
// If not all outcomes are known, only the pending pods of the expected run are sure, and only those are left out.
func (p *Prediction) Running(w *resolve.Workload, o *policy.Outcome) []int64 {
	exact := p.Possible(w).Exact()
	if !exact && o.Same(p.Expected(w)) {
		return p.ExpectedRunning(w)
	}
	pods := make([]int64, len(w.FeasibleClusters))
	for _, t := range o.Targets {
		slot, _ := w.Slot(t.Cluster)
		share, _ := o.Range(t.Cluster)
		var pending int64
		if exact {
			pending = p.pods.MaxPending(w, slot)
		}
		pods[slot] = p.leastRunning(w, t.Cluster, share, share > 0 || o.Remainder == nil, pending)
	}
	return pods
}

// LeastLeft bounds from below, over every run, a workload's pods that an outage leaves.
func (p *Prediction) LeastLeft(w *resolve.Workload, outage Outage) int64 {
	possible := p.Possible(w)
	if possible.Exact() {
		least := int64(math.MaxInt64)
		for _, pods := range p.runningRangeOf(w).byOutcome {
			least = min(least, outage(pods))
		}
		return least
	}
	// Either each cluster has its least, or the total is whole less the most that can be lost.
	r := p.runningRangeOf(w)
	if possible.Statuses.AnyRefused() || !w.Works.FollowShares() || w.Works.Usual().Idle {
		return outage(r.fewest)
	}
	return max(outage(r.fewest), r.beyondMost+outage(r.most))
}

// runningRange has, by slot, the pods that run at a workload's least and greatest shares.
type runningRange struct {
	fewest, most []int64
	// beyondMost is its replicas less the sum of its greatest shares.
	beyondMost int64
	// byOutcome has Running for each outcome, and is all that is set if those are known.
	byOutcome [][]int64
}

// runningRangeOf remembers its answer, since a sweep asks for it with every failure.
func (p *Prediction) runningRangeOf(w *resolve.Workload) *runningRange {
	if known, found := p.runningRanges.Load(w); found {
		return known.(*runningRange)
	}
	if possible := p.Possible(w); possible.Exact() {
		r := &runningRange{}
		for _, o := range possible.Outcomes {
			r.byOutcome = append(r.byOutcome, p.Running(w, o))
		}
		p.runningRanges.Store(w, r)
		return r
	}
	slots := len(w.FeasibleClusters)
	r := &runningRange{fewest: make([]int64, slots), most: make([]int64, slots), beyondMost: int64(w.Spec.Replicas)}
	for slot, shares := range p.Possible(w).Ranges {
		cluster, pending := w.FeasibleClusters[slot], p.pods.MaxPending(w, slot)
		r.fewest[slot] = p.leastRunning(w, cluster, shares.Min, shares.Min > 0, pending)
		r.most[slot] = running(w, cluster, shares.Max, shares.Max > 0, pending)
		r.beyondMost -= int64(shares.Max)
	}
	p.runningRanges.Store(w, r)
	return r
}

// Serving bounds from below a workload's pods that run outside some clusters.
func (p *Prediction) Serving(w *resolve.Workload, down []bool) int64 {
	return p.LeastLeft(w, OutageOf(w, down))
}

// ExpectedServing counts a workload's pods that run outside some clusters in the expected run.
func (p *Prediction) ExpectedServing(w *resolve.Workload, down []bool) (pods int64) {
	for _, t := range p.Expected(w).Targets {
		if !down[t.Cluster] {
			pods += running(w, t.Cluster, t.Replicas, true, p.Pending(w, t.Cluster))
		}
	}
	return pods
}

// FailsOver reports whether an outage can evict anything.
func (p *Prediction) FailsOver() bool { return control.FailsOver(p.Options.Karmada, p.Fleet.State) }
