package policy

import (
	"cmp"
	"slices"
)

// Shortage is what holds of every view in which a unit is refused for lack of room.
type Shortage struct {
	// Slots has clusters whose estimates are each below the replicas, and together at most Total.
	Slots []int32
	Total int64
}

// Shortage is known for a unit that has no targets yet, and that divides its replicas by capacity among one group of
// clusters. It does not cover estimates whose sum wraps round, nor a refusal that no estimates could prevent.
func (u *SchedulingUnit) Shortage() (s Shortage, known bool) {
	if !u.dividesAfresh() {
		return s, false
	}
	candidates := slices.Collect(u.candidates(u.attempts[0]))
	lacking := int64(u.Replicas) - 1
	switch {
	case !u.spread.active:
		return Shortage{slotsOf(candidates), lacking}, true
	case u.spread.region != nil:
		return u.shortageOfRegions(candidates)
	}
	// The roomiest are selected, so all have no more on average than those.
	count := min(len(candidates), u.spread.cluster.MaxGroups)
	if count == 0 {
		return s, false
	}
	return Shortage{slotsOf(candidates), lacking * int64(len(candidates)) / int64(count)}, true
}

// dividesAfresh reports whether estimates alone rank a unit's clusters and weigh their shares.
func (u *SchedulingUnit) dividesAfresh() bool {
	isNew := len(u.Targets) == 0 && len(u.Leaving) == 0
	hasOneGroup := len(u.attempts) == 1 && !u.attempts[0].hasOverflow
	isImplemented := !u.spread.active || u.spread.cluster != nil
	return isNew && hasOneGroup && isImplemented && u.Strategy.ByCapacity() && u.Replicas > 0 && u.Demand.Set == nil
}

// shortageOfRegions relies on Karmada choosing the best minGroups regions. A region scores its room up to its share of
// the replicas, and a tie goes to the one with more clusters and then to the first name.
func (u *SchedulingUnit) shortageOfRegions(candidates []candidate) (s Shortage, known bool) {
	regions, count := u.fleet.groupByRegion(candidates), u.spread.region.MinGroups
	if count == 0 || count > len(regions) || u.spread.cluster.MinGroups > count {
		return s, false
	}
	slices.SortStableFunc(regions, func(a, b *region) int { return cmp.Compare(len(b.clusters), len(a.clusters)) })
	var first []candidate
	for _, r := range regions[:count] {
		first = append(first, r.clusters...)
	}
	lacking := int64(u.Replicas) - 1
	selected := max(count, u.spread.cluster.MaxGroups)
	if len(first) <= selected {
		// Every cluster of the chosen regions is selected. So one of those lacks its share, and no region that is left
		// out has more than that one.
		return Shortage{slotsOf(candidates), lacking + int64(len(regions)-count)*(lacking/int64(count))}, true
	}
	// One of the regions that win ties is left out only if it lacks its share, and for one that has more. So they have
	// no more than the chosen ones. There, a cluster that is not selected has no more than the best of its region, nor
	// than any of the extra ones.
	unselected, extra := int64(len(first)-selected), int64(selected-count)
	return Shortage{slotsOf(first), lacking + unselected*(lacking/(extra+1))}, true
}

func slotsOf(candidates []candidate) (slots []int32) {
	for _, c := range candidates {
		slots = append(slots, c.slot)
	}
	slices.Sort(slots)
	return slots
}
