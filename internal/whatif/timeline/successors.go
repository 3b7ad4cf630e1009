package timeline

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// successors collects what one workload's bindings can be after a round.
type successors struct {
	fleet *resolve.Fleet
	w     *resolve.Workload
	// mayStop reports whether its running pods in a cluster can be stopped, other than by a smaller share.
	mayStop func(policy.ClusterID) bool
	// maxPending bounds its pending pods in a cluster, if so many waited before and so many are new.
	maxPending func(cluster policy.ClusterID, waiting, added int64) int64

	ranges []bindingRange
	// bounded is true once the ranges may have a binding that no branch has.
	bounded bool
}

// add takes in a range that follows from another, and works out its pods. It takes over the shares of next.
// No binding has gained more than maxGain replicas in one cluster.
func (s *successors) add(before *bindingRange, next bindingRange, maxGain int32) {
	if !next.tighten() {
		return
	}
	for i, share := range next.shares {
		cluster := share.cluster
		work := s.w.Works.For(cluster)
		fewest := s.w.Effective(cluster, share.Min, next.alwaysTargets(share))
		most := s.w.Effective(cluster, share.Max, true)
		if work.Idle {
			fewest, most = 0, 0
		}

		old, wasTarget := before.in(share.cluster)
		running := old.minRunning
		added := max(0, most-work.Replicas(old.Min, wasTarget && before.alwaysTargets(old)))
		if work.FollowsShare() {
			added = min(added, int64(maxGain))
		}
		if s.mayStop(cluster) {
			running, added = 0, most
		}
		// A smaller share takes the pending pods away first.
		pending := min(s.maxPending(cluster, old.maxPending, added), max(0, most-running))
		next.shares[i].maxPending = pending
		next.shares[i].minRunning = max(fewest-pending, min(fewest, running))
	}
	s.ranges = append(s.ranges, next)
}

// anyGain is the maxGain of bindings of which only the ranges are known.
const anyGain = 1<<31 - 1

// addUnchanged takes in bindings that keep their shares, and now have a status.
func (s *successors) addUnchanged(b bindingRange, status policy.Status) {
	next := b
	next.status = status
	next.shares = slices.Clone(b.shares)
	s.add(&b, next, 0)
}

// afterScheduling returns the bindings without their shares, as scheduling with some result leaves them.
func (s *successors) afterScheduling(before *bindingRange, status policy.Status) bindingRange {
	next := bindingRange{status: status, total: anyTotal, group: before.group, applied: before.applied}
	next.fresh = before.fresh && status != policy.Scheduled
	if s.w.Placement == nil {
		return next
	}
	if status == policy.Scheduled || status == policy.NoClusterFit {
		next.applied = s.w.Placement.Placement
	}
	if status == policy.Scheduled {
		next.total.Min = s.w.Spec.Replicas
	}
	switch {
	case s.w.Placement.Strategy == manifest.Duplicated:
	case status == policy.Scheduled:
		next.total.Max = s.w.Spec.Replicas
	default:
		next.total.Max = max(s.w.Spec.Replicas, before.total.Max)
	}
	return next
}

// addOutcomes takes in all the results of scheduling some bindings, for a workload that has those feasible clusters.
func (s *successors) addOutcomes(before *bindingRange, feasible []policy.ClusterID, outcomes []*policy.Outcome) {
	for _, outcome := range outcomes {
		if outcome.Count() > int64(s.fleet.Config.Budget.MergedBindings) {
			bounds := policy.NoBounds(len(feasible))
			bounds.Cover(feasible, outcome)
			s.addBounds(before, feasible, bounds, false)
			continue
		}
		for o := range outcome.Drawn() {
			next := s.afterScheduling(before, o.Status)
			next.single = true
			next.group = o.Group
			next.shares = sharesOf(o.Targets)
			next.total = anyTotal
			s.add(before, next, anyGain)
		}
	}
}

func sharesOf(targets []policy.Target) []shareRange {
	shares := make([]shareRange, len(targets))
	for i, t := range targets {
		replicas := policy.ReplicaRange{Min: t.Replicas, Max: t.Replicas}
		shares[i] = shareRange{cluster: t.Cluster, ReplicaRange: replicas}
	}
	return shares
}

// addBounds takes in bounds on the result of scheduling some bindings, by the slots of some feasible clusters.
// A refusal leaves a binding as it was, unless the scheduler can act on it several times.
func (s *successors) addBounds(before *bindingRange, feasible []policy.ClusterID, b policy.Bounds, severalTimes bool) {
	s.addGrown(before, feasible, b, severalTimes, anyGain)
}

// addGrown is addBounds for bindings that gain at most maxGain replicas.
func (s *successors) addGrown(
	before *bindingRange, feasible []policy.ClusterID, b policy.Bounds, severalTimes bool, maxGain int32,
) {
	s.bounded = true
	for _, status := range b.Statuses.List() {
		if status.Retried() && !severalTimes {
			s.addUnchanged(*before, status)
			continue
		}
		next := s.afterScheduling(before, status)
		if status == policy.NoClusterFit {
			next.single = len(s.w.Placement.Placement.ClusterAffinities) < 2
			s.add(before, next, 0)
			continue
		}
		next.shares = make([]shareRange, 0, len(feasible))
		for slot, cluster := range feasible {
			if b.Ranges[slot].Max > 0 || s.hasEmptyTargets() {
				share := shareRange{cluster: cluster, ReplicaRange: b.Ranges[slot]}
				next.shares = append(next.shares, share)
			}
		}
		s.add(before, next, maxGain)
	}
}

// hasEmptyTargets reports whether a cluster can be a target and have no replicas.
func (s *successors) hasEmptyTargets() bool {
	return s.w.Spec.Replicas == 0 || s.fleet.Config.Karmada.EmptyWorkloadPropagation
}
