package policy

import (
	"math"
	"slices"
	"sync"
)

// certainty says in which of the views something happens: in none, perhaps in some, or in all.
type certainty uint8

const (
	never certainty = iota
	maybe
	always
)

// rangeCandidate is a candidate whose estimate is a range.
type rangeCandidate struct {
	candidate
	low, high, start int32
	selected         certainty
	// affectsShares is true if this cluster's estimate can affect any cluster's share.
	affectsShares bool
}

// boundsPass is the counterpart of schedulePass that works on ranges of estimates.
type boundsPass struct {
	*SchedulingUnit
	estimates EstimateRanges
	tie       Tie
	// tied is true once the tie-break may have mattered.
	tied bool

	// all has the candidates of the group being tried, in slot order.
	all []rangeCandidate
	// shares has the replicas by slot, given that the group succeeds. sharesVary is true if they depend on estimates.
	shares     []ReplicaRange
	sharesVary bool
	// maxSelected is the most clusters that selection takes.
	maxSelected int
	// minSelectedAvailable is the least that they have available together, or 0 where that is not known.
	minSelectedAvailable int64
	// regionFloors has the regions that can be chosen, lowest floor first. It is empty where that is not known.
	regionFloors []regionFloor

	// The rest is reused buffers, without which large fleets spend half their time collecting garbage.
	subset                          []rangeCandidate
	rangeParties                    []rangeParty
	lowParties, highParties         []party
	keys                            []uint64
	lowQueue, highQueue             weightQueue
	lowRanking, highRanking         []candidate
	lowCompetitors, highCompetitors competitors
	rivals                          []rival
	seatCosts                       []int64
}

var boundsPasses = sync.Pool{New: func() any { return &boundsPass{} }}

// Bound returns what the unit can give for any view in the ranges, under any of the tie-breaks.
func (u *SchedulingUnit) Bound(estimates EstimateRanges, ties []Tie) Bounds {
	slots := len(u.FeasibleClusters)
	b := boundsPasses.Get().(*boundsPass)
	defer boundsPasses.Put(b)
	b.SchedulingUnit = u
	b.estimates = estimates
	b.tied = false
	b.shares = slices.Grow(b.shares[:0], slots)[:slots]

	bounds := NoBounds(slots)
	sensitive := make([]bool, slots)
	for _, tie := range ties {
		b.tie = tie
		b.coverAttempts(&bounds, sensitive)
		if !b.tied || !u.BreaksTies() {
			break // another tie-break would give the same
		}
	}
	if u.EvictionOrderMatters() {
		return u.boundEvictionOrders(bounds, estimates)
	}
	bounds.SensitiveTo = make([]int32, 0, slots)
	for slot := range sensitive {
		if sensitive[slot] && estimates.Low[slot] != estimates.High[slot] {
			bounds.SensitiveTo = append(bounds.SensitiveTo, int32(slot))
		}
	}
	return bounds
}

// coverAttempts follows the scheduler through every group that it can come to. It widens bounds by what each can give,
// and marks the slots whose estimates can affect that.
func (b *boundsPass) coverAttempts(bounds *Bounds, sensitive []bool) {
	var firstFailure Status
	for i, group := range b.attempts {
		b.startAttempt(group)
		fails, status := b.attempt(group.hasOverflow)
		for k := range b.all {
			c := &b.all[k]
			changesShares := fails == never && b.sharesVary && c.affectsShares
			if fails == maybe || changesShares {
				sensitive[c.slot] = true
			}
		}
		if fails != always {
			bounds.Statuses.Add(Scheduled)
			for slot, replicas := range b.shares {
				bounds.Ranges[slot].cover(replicas)
			}
		}
		if fails == never {
			return
		}
		if i == 0 {
			firstFailure = status
		}
	}
	bounds.Cover(b.FeasibleClusters, b.Refused(firstFailure, ""))
}

// startAttempt resets the pass to a group's candidates, all of them selected.
func (b *boundsPass) startAttempt(group affinityGroup) {
	all := b.all[:0]
	for c := range b.candidates(group) {
		all = append(all, rangeCandidate{
			candidate: c,
			low:       b.estimates.Low[c.slot],
			high:      b.estimates.High[c.slot],
			start:     b.estimates.Start[c.slot],
			selected:  always,
		})
	}
	b.all = all
	clear(b.shares)
	b.sharesVary = false
	b.maxSelected = len(all)
	b.minSelectedAvailable = 0
	b.regionFloors = b.regionFloors[:0]
}

// attempt bounds the shares of the group being tried. It returns whether the group fails, and with what status.
func (b *boundsPass) attempt(hasOverflow bool) (certainty, Status) {
	if len(b.all) == 0 {
		return always, NoClusterFit
	}
	selectionFails, ensuresRoom := b.boundSelection(b.all)
	if selectionFails == always {
		return always, SchedulerError
	}
	b.boundShares(b.all, hasOverflow)
	if ensuresRoom || !b.Strategy.ByCapacity() {
		return selectionFails, SchedulerError
	}
	return b.lacksRoom(b.all), Unschedulable
}

// lacksRoom says whether the selected clusters fall short of the replicas.
func (b *boundsPass) lacksRoom(list []rangeCandidate) certainty {
	least, most := b.availableRange(list)
	least = max(least, b.minSelectedAvailable)
	switch {
	case most < int64(b.Replicas):
		return always
	case least < int64(b.Replicas):
		return maybe
	case most > math.MaxInt32:
		return maybe // Karmada's total may wrap round
	}
	return never
}

// availableRange bounds the total available in the selected clusters.
func (b *boundsPass) availableRange(list []rangeCandidate) (least, most int64) {
	var start int64
	for i := range list {
		c := &list[i]
		if c.selected == always {
			least += int64(c.low) + int64(c.held)
			start += int64(c.start) + int64(c.held)
		}
		if c.selected != never {
			most += int64(c.high) + int64(c.held)
		}
	}
	return max(least, start-b.estimates.MaxTotalDrop), most
}
