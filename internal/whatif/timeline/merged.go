package timeline

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/state"
)

// mergedBounds lets one branch stand for others, which were too many to carry.
//
// The branches differ in some workloads' bindings, and so in how full the clusters are. A workload that is the same in
// all of them is predicted over that uncertainty of use, and stays exact unless the uncertainty matters to it. The
// bindings of the others are followed through each round by a [rescheduling].
//
// Branches share a mergedBounds, so it never changes. nil means that none was dropped.
type mergedBounds struct {
	// workloads has those that differ between the branches, in their bindings or in their pending pods.
	workloads map[manifest.Key]*mergedWorkload
	// clusters has the name of each ClusterID in them.
	clusters []string
	// usage is by cluster name. It only grows.
	usage map[string]usageUncertainty
	// readyNodes counts them by cluster.
	readyNodes map[string]int

	// coarse is true if the last round assumed nothing about room, so that a retry can add nothing to its bounds.
	coarse bool
	// needsRound is true if some branch has a round now for a reason that the carried one lacks. due is the next time
	// at which one has, or the zero time.
	needsRound bool
	due        time.Time
}

// mergedWorkload covers one workload in all the branches.
type mergedWorkload struct {
	// bindings covers every branch, and carried is the binding in the one that is carried.
	bindings []bindingRange
	carried  bindingRange
	// bounded is true if bindings may have one that no branch has.
	bounded  bool
	replicas int32
	causes   []predict.Cause
	// tasks has the eviction tasks that some branches may have while others do not.
	tasks []uncertainTask
	// unmoved is what the bindings had outside the clusters that evict them. Until movedBy only that is sure to run.
	unmoved []bindingRange
	movedBy time.Time
}

// markMovable has the next round resolve the workloads that differ for every cluster that they may use.
func (merged *mergedBounds) markMovable(s *state.State) {
	if merged == nil {
		return
	}
	for _, binding := range manifest.All[*manifest.Binding](s.Set) {
		if merged.workloads[binding.Template()] != nil {
			progress := s.Progress[binding.Key]
			progress.MayMove = true
			s.Progress[binding.Key] = progress
		}
	}
}

// predict predicts a round so that it holds in every branch, and follows the workloads that differ through it.
//
// What those can do depends on the room that they meet, and that on what they can do. So it starts with nothing known
// about room, and each prediction narrows what the next has to allow for.
func (merged *mergedBounds) predict(ctx context.Context, m *moment) (*predict.Prediction, []*rescheduling, error) {
	if merged == nil {
		p, err := m.prepared.Predict(ctx, nil)
		return p, nil, err
	}
	m.lostNodes = merged.clustersWithFewerNodes(m.prepared)
	merged = merged.renumbered(m.prepared.Fleet)
	limits := m.prepared.Options.Budget
	pairs := 0
	for _, w := range m.prepared.Fleet.Workloads {
		if was := merged.workloads[w.Key]; was != nil {
			pairs += len(was.bindings) * len(w.FeasibleClusters)
		}
	}
	m.coarse = pairs > limits.MergedPairs
	followed := merged.rescheduleAll(m)
	for refinements := 0; ; refinements++ {
		usage := merged.usageDuring(m.prepared, followed)
		p, err := m.prepared.Predict(ctx, usage.byCluster)
		if err != nil || m.coarse {
			return p, followed, err
		}
		m.prediction, m.room = p, p.Room(ctx)
		followed = merged.rescheduleAll(m)
		isLast := pairs > limits.RefinedPairs || refinements == limits.Refinements
		if isLast || merged.usageDuring(m.prepared, followed).equal(usage) {
			return p, followed, ctx.Err()
		}
	}
}

// rescheduleAll returns a list by workload, with nil for those that are the same in every branch.
func (merged *mergedBounds) rescheduleAll(m *moment) []*rescheduling {
	followed := make([]*rescheduling, len(m.prepared.Fleet.Workloads))
	for i, w := range m.prepared.Fleet.Workloads {
		if was := merged.workloads[w.Key]; was != nil {
			followed[i] = m.reschedule(w, was)
		}
	}
	return followed
}

func readyNodes(prepared *predict.Prepared) map[string]int {
	isUnreachable := func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeUnreachable }
	counts := map[string]int{}
	for _, node := range manifest.All[*manifest.Node](prepared.Fleet.State.Set) {
		if !slices.ContainsFunc(node.Taints, isUnreachable) {
			counts[node.Member]++
		}
	}
	return counts
}

func (merged *mergedBounds) clustersWithFewerNodes(prepared *predict.Prepared) map[policy.ClusterID]bool {
	fewer := map[policy.ClusterID]bool{}
	now := readyNodes(prepared)
	for _, c := range prepared.Fleet.Clusters {
		if now[c.Name] < merged.readyNodes[c.Name] {
			fewer[c.ID] = true
		}
	}
	return fewer
}

// afterRound returns the bounds of all the branches that a round leaves, if only its expected ending is carried.
// followed is what predict returned.
func (merged *mergedBounds) afterRound(m *moment, followed []*rescheduling) *mergedBounds {
	p := m.prediction
	next := &mergedBounds{workloads: map[manifest.Key]*mergedWorkload{}, readyNodes: readyNodes(p.Prepared)}
	next.clusters = clusterNames(p.Fleet)
	next.coarse = m.coarse && m.retries
	usage := merged.usageIn(p.Prepared)
	hasNewTasks := false
	for i, w := range p.Fleet.Workloads {
		var r *rescheduling
		if followed != nil {
			r = followed[i]
		}
		if r == nil && !endsInSeveralWays(p, w) {
			continue
		}
		if r == nil {
			r = m.fromCarriedBinding(w)
		}
		now := r.conclude(usage)
		if now.isCertain() {
			continue
		}
		next.workloads[w.Key] = now
		next.due = earliest(next.due, r.nextDue(now))
		hasNewTasks = hasNewTasks || r.evicted != nil
		next.needsRound = next.needsRound || !r.acts && now.anyBinding(r.mayBeMovedForHealth)
	}
	// A purge that only some branches have is a round, and so a retry, that only they have.
	if hasNewTasks && !m.page.NoPurges && (next.mayRetry() || p.MayRefuse()) {
		next.needsRound = true
	}
	next.usage = usage.byName()
	return next
}

func (now *mergedWorkload) anyBinding(test func(*bindingRange) bool) bool {
	return slices.ContainsFunc(now.bindings, func(b bindingRange) bool { return test(&b) })
}

// isCertain reports whether a workload is the same in every branch again.
func (now *mergedWorkload) isCertain() bool {
	differs := func(b *bindingRange) bool { return b.mayHavePendingPods() || !b.sameBindings(&now.carried) }
	return now.tasks == nil && now.unmoved == nil && !now.anyBinding(differs)
}

// mayRetry reports whether some branch has a refusal that Karmada retries by itself.
func (merged *mergedBounds) mayRetry() bool {
	if merged == nil || merged.coarse {
		return false
	}
	for _, w := range merged.workloads {
		if w.anyBinding(isRetriedRefusal) {
			return true
		}
	}
	return false
}

// nextRound returns when a dropped branch next has a round that the carried one may lack, or the zero time.
func (merged *mergedBounds) nextRound() time.Time {
	if merged == nil {
		return time.Time{}
	}
	return merged.due
}

// earliest takes the zero time to mean never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
