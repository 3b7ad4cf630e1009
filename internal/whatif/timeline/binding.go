package timeline

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// bindingRange covers some of the bindings that one workload has in the merged branches. Its shares never change.
type bindingRange struct {
	status policy.Status
	// shares has each cluster that can be a target, in order.
	shares []shareRange
	// total is the replicas in all clusters together.
	total policy.ReplicaRange
	// single is true if it is just one binding. Every share is then a target, and group is its affinity group.
	single bool
	group  string
	// fresh is true if a rebalance has been asked for, and refused so far.
	fresh bool
	// applied is the placement that the scheduler last acted on.
	applied *manifest.Placement
}

// shareRange is what some bindings have in one cluster.
type shareRange struct {
	cluster policy.ClusterID
	policy.ReplicaRange
	// minRunning and maxPending count pods.
	minRunning, maxPending int64
}

// in returns the share of a cluster, and whether that can be a target.
func (b *bindingRange) in(cluster policy.ClusterID) (shareRange, bool) {
	i, found := slices.BinarySearchFunc(b.shares, cluster, func(s shareRange, id policy.ClusterID) int {
		return cmp.Compare(s.cluster, id)
	})
	if !found {
		return shareRange{cluster: cluster}, false
	}
	return b.shares[i], true
}

// alwaysTargets reports whether one of its shares is a target of every binding.
func (b *bindingRange) alwaysTargets(s shareRange) bool { return b.single || s.Min > 0 }

func (b *bindingRange) mayHavePendingPods() bool {
	return slices.ContainsFunc(b.shares, func(s shareRange) bool { return s.maxPending > 0 })
}

// sumOf adds up the fewest and the most replicas of some shares.
func sumOf(shares []shareRange) (fewest, most int64) {
	for _, s := range shares {
		fewest += int64(s.Min)
		most += int64(s.Max)
	}
	return fewest, most
}

// anyTotal is the total of a bindingRange of which only the shares are known.
var anyTotal = policy.ReplicaRange{Max: 1<<31 - 1}

// tighten narrows the total by the shares, and each share by what the others leave of the total. It edits the shares in
// place, and returns false if no binding fits.
func (b *bindingRange) tighten() bool {
	fewest, most := sumOf(b.shares)
	if fewest > int64(b.total.Max) || most < int64(b.total.Min) {
		return false
	}
	b.total.Min = int32(max(int64(b.total.Min), fewest))
	b.total.Max = int32(min(int64(b.total.Max), most))
	for i, s := range b.shares {
		b.shares[i].Min = int32(max(int64(s.Min), int64(b.total.Min)-(most-int64(s.Max))))
		b.shares[i].Max = int32(min(int64(s.Max), int64(b.total.Max)-(fewest-int64(s.Min))))
	}
	return true
}

// without returns what is left of the bindings once some clusters have been taken out of them.
func (b bindingRange) without(gone func(shareRange) bool) bindingRange {
	fewestBefore, mostBefore := sumOf(b.shares)
	b.shares = slices.DeleteFunc(slices.Clone(b.shares), gone)
	fewest, most := sumOf(b.shares)
	b.total.Min = int32(max(fewest, int64(b.total.Min)-(mostBefore-most)))
	b.total.Max = int32(min(most, int64(b.total.Max)-(fewestBefore-fewest)))
	return b
}

// avoiding returns those of the bindings that have none of some clusters, or false if there is no such binding.
func (b bindingRange) avoiding(avoided func(shareRange) bool) (bindingRange, bool) {
	if slices.ContainsFunc(b.shares, func(s shareRange) bool { return avoided(s) && b.alwaysTargets(s) }) {
		return b, false
	}
	b.shares = slices.DeleteFunc(slices.Clone(b.shares), avoided)
	return b, b.tighten()
}

// split lists the bindings one by one, or returns nil if they are more than limit. A share of zero is no target.
func (b *bindingRange) split(limit int) []bindingRange {
	var singles []bindingRange
	// The pruning by totals leaves no dead ends, so the work is in proportion to the limit.
	var extend func(chosen, rest []shareRange, total int64)
	extend = func(chosen, rest []shareRange, total int64) {
		if len(rest) == 0 {
			one := *b
			one.single = true
			one.shares = slices.Clone(chosen)
			one.total = policy.ReplicaRange{Min: int32(total), Max: int32(total)}
			singles = append(singles, one)
			return
		}
		fewestLater, mostLater := sumOf(rest[1:])
		first := max(int64(rest[0].Min), int64(b.total.Min)-total-mostLater)
		last := min(int64(rest[0].Max), int64(b.total.Max)-total-fewestLater)
		for replicas := first; replicas <= last && len(singles) <= limit; replicas++ {
			next := chosen
			if replicas > 0 {
				share := rest[0]
				share.ReplicaRange = policy.ReplicaRange{Min: int32(replicas), Max: int32(replicas)}
				next = append(next, share)
			}
			extend(next, rest[1:], total+replicas)
		}
	}
	extend(make([]shareRange, 0, len(b.shares)), b.shares, 0)
	if len(singles) > limit {
		return nil
	}
	return singles
}

// sameKind reports whether the scheduler treats the bindings of both alike, but for their shares.
func (b *bindingRange) sameKind(other *bindingRange) bool {
	return b.status == other.status && b.fresh == other.fresh && samePlacement(b.applied, other.applied)
}

func samePlacement(a, b *manifest.Placement) bool {
	return a == b || a != nil && b != nil && manifest.SamePlacement(a, b)
}

// sameBindings reports whether both cover the same bindings. What they say of pods may differ.
func (b *bindingRange) sameBindings(other *bindingRange) bool {
	sameShare := func(x, y shareRange) bool { return x.ReplicaRange == y.ReplicaRange && x.cluster == y.cluster }
	return b.single == other.single && b.total == other.total && b.group == other.group &&
		slices.EqualFunc(b.shares, other.shares, sameShare) && b.sameKind(other)
}

// cover returns a range with the bindings of both, which are of the same kind.
func (b bindingRange) cover(other *bindingRange) bindingRange {
	b.single = b.single && b.sameBindings(other)
	b.total = policy.ReplicaRange{Min: min(b.total.Min, other.total.Min), Max: max(b.total.Max, other.total.Max)}
	b.shares = coverShares(b.shares, other.shares)
	return b
}

// coverShares returns shares that hold wherever either list does.
func coverShares(a, b []shareRange) []shareRange {
	covered := make([]shareRange, 0, max(len(a), len(b)))
	for len(a) > 0 || len(b) > 0 {
		var x, y shareRange
		inA := len(a) > 0 && (len(b) == 0 || a[0].cluster <= b[0].cluster)
		inB := len(b) > 0 && (len(a) == 0 || b[0].cluster <= a[0].cluster)
		if inA {
			x, a = a[0], a[1:]
		}
		if inB {
			y, b = b[0], b[1:]
		}
		covered = append(covered, shareRange{
			cluster:      max(x.cluster, y.cluster), // one that is absent has 0
			ReplicaRange: policy.ReplicaRange{Min: min(x.Min, y.Min), Max: max(x.Max, y.Max)},
			minRunning:   min(x.minRunning, y.minRunning),
			maxPending:   max(x.maxPending, y.maxPending),
		})
	}
	return covered
}

// distinct joins the ranges that cover the same bindings. If more than limit are left, it joins all of each kind.
func distinct(ranges []bindingRange, limit int) []bindingRange {
	if joined := joinWhere(ranges, (*bindingRange).sameBindings, limit); joined != nil {
		return joined
	}
	return joinWhere(ranges, (*bindingRange).sameKind, len(ranges))
}

// joinWhere returns nil if more than limit ranges are left.
func joinWhere(ranges []bindingRange, alike func(a, b *bindingRange) bool, limit int) (joined []bindingRange) {
	for _, b := range ranges {
		i := slices.IndexFunc(joined, func(known bindingRange) bool { return alike(&known, &b) })
		switch {
		case i >= 0:
			joined[i] = joined[i].cover(&b)
		case len(joined) == limit:
			return nil
		default:
			joined = append(joined, b)
		}
	}
	return joined
}
