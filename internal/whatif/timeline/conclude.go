package timeline

import (
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// endsInSeveralWays reports whether a round can leave a workload with several bindings, or several counts of pods.
func endsInSeveralWays(p *predict.Prediction, w *resolve.Workload) bool {
	return p.Causes(w) != nil || p.MayBePending(w)
}

// fromCarriedBinding returns the rescheduling of a workload that was the same in every branch before the round.
func (m *moment) fromCarriedBinding(w *resolve.Workload) *rescheduling {
	fleet := m.prepared.Fleet
	b := bindingRange{single: true, total: anyTotal, group: w.Spec.Group, fresh: w.Spec.Fresh}
	b.shares = sharesOf(w.Current.Targets)
	b.tighten()
	for i, target := range w.Current.Targets {
		b.shares[i].minRunning = m.prediction.RunningAtStart(w, target.Cluster)
	}
	if w.Binding != nil {
		b.applied = w.Binding.Applied
	}
	was := &mergedWorkload{bindings: []bindingRange{b}, carried: b}
	r := &rescheduling{moment: m, was: was, carried: was.bindings}
	r.successors = successors{fleet: fleet, w: w}
	for _, target := range w.Evictions {
		r.noteEviction(target.Cluster, target.Replicas)
	}
	for _, cluster := range w.Spec.Evicted {
		r.noteEviction(cluster, 0)
	}
	return r
}

// conclude adds the round's own outcomes, and returns the workload as the round leaves it. It widens usage to match.
func (r *rescheduling) conclude(usage *usageBounds) *mergedWorkload {
	p, w := r.prediction, r.w
	for _, b := range r.carried {
		r.addPredicted(b)
	}
	for _, target := range w.Spec.Leaving {
		r.noteEviction(target.Cluster, target.Replicas)
	}
	now := &mergedWorkload{
		bindings: distinct(r.ranges, r.fleet.Config.Budget.MergedBindings),
		carried:  r.expectedBinding(),
		bounded:  r.bounded,
		replicas: w.Spec.Replicas,
		causes:   sortedUnion(r.was.causes, p.Causes(w)),
	}
	if len(now.bindings) == 1 && now.bindings[0].single {
		now.bounded = false
		now.causes = nil
	}
	usage.allowDifferences(w, r.was, now.bindings, now.carried.shares)
	r.carryTasks(now, usage)
	return now
}

// addPredicted adds what the round makes of the carried branch's binding.
func (r *rescheduling) addPredicted(b bindingRange) {
	p, w := r.prediction, r.w
	r.mayStop = r.mayStopPods
	r.maxPending = func(cluster policy.ClusterID, waiting, added int64) int64 {
		predicted := p.MaxPending(w, cluster)
		if r.lostNodes[cluster] { // in other branches, other pods were on those nodes
			predicted = max(predicted, r.maxPendingPods(cluster, 0, added))
		}
		return max(predicted, waiting+min(added, predicted))
	}
	left := b.without(func(s shareRange) bool { return !w.IsIn(s.cluster) })
	left.fresh = w.Spec.Fresh
	switch possible := p.Possible(w); {
	case w.Unit == nil:
		r.addUnchanged(left, p.Expected(w).Status)
	case possible.Exact():
		r.addOutcomes(&left, w.FeasibleClusters, possible.Outcomes)
	default:
		r.addBounds(&left, w.FeasibleClusters, possible.Bounds, w.Unit.EvictionOrderMatters())
	}
}

// expectedBinding returns the binding that the expected run leaves. It says nothing of pods.
func (r *rescheduling) expectedBinding() bindingRange {
	expected := r.prediction.Expected(r.w)
	b := bindingRange{status: expected.Status, fresh: r.w.Spec.Fresh}
	if r.w.Binding != nil {
		b.applied = r.w.Binding.Applied
	}
	if r.w.Unit != nil {
		b = r.afterScheduling(&b, expected.Status)
	}
	b.single, b.group, b.total = true, expected.Group, anyTotal
	b.shares = sharesOf(expected.Targets)
	b.tighten()
	return b
}
