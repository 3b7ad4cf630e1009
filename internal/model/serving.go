package model

import (
	"math"
	"slices"
)

// Serving bounds from below the pods of w that run outside some clusters.
func (a *Analysis) Serving(w *Workload, down []bool) (least int64) {
	p := &a.Prospects[w.Index]
	running := func(slot int, share int32, isTarget bool) int64 {
		if down[w.Reach[slot]] || !isTarget || w.Delivery(w.Reach[slot]).Idle {
			return 0
		}
		return max(0, w.Effective(w.Reach[slot], share, true)-a.MaxPending(w, slot))
	}
	if p.Exact {
		least = math.MaxInt64
		for _, o := range p.Outcomes {
			var pods int64
			for _, t := range o.Targets {
				slot, _ := slices.BinarySearch(w.Reach, t.Cluster)
				share, _ := o.Range(t.Cluster)
				pods += running(slot, share, share > 0 || o.Draw == nil)
			}
			least = min(least, pods)
		}
		return least
	}
	// Either each cluster has its least, or the total is whole less the most that can be lost.
	whole := int64(w.Spec.Replicas)
	for slot, span := range p.Spans {
		least, whole = least+running(slot, span.Min, span.Min > 0), whole-int64(span.Max)+running(slot, span.Max, span.Max > 0)
	}
	if p.Statuses.AnyRefused() || w.deliveries != nil || w.delivery.Fixed != nil || w.delivery.Idle {
		return least
	}
	return max(least, whole)
}

// ExpectedServing counts the pods of w that run outside some clusters in the expected run.
func (a *Analysis) ExpectedServing(w *Workload, down []bool) (pods int64) {
	for _, t := range a.Expected(w).Targets {
		if !down[t.Cluster] && !w.Delivery(t.Cluster).Idle {
			pods += max(0, w.Effective(t.Cluster, t.Replicas, true)-a.Pending(w, t.Cluster))
		}
	}
	return pods
}
