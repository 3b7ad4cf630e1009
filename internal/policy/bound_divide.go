package policy

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// boundShares mirrors assignReplicas. It bounds each cluster's share, given that the attempt succeeds.
func (b *boundsPass) boundShares(list []rangeCandidate, hasOverflow bool) {
	selectionVaries := slices.ContainsFunc(list, func(c rangeCandidate) bool { return c.selected == maybe })
	divides := b.dividesReplicas(b.fleet)
	// With empty copies, the selection shows even where it changes no share.
	b.sharesVary = selectionVaries && (!divides || b.fleet.Karmada.EmptyWorkloadPropagation)
	if !selectionVaries {
		for i := range list {
			list[i].affectsShares = false
		}
	}
	if !divides {
		return
	}
	switch {
	case !hasOverflow:
		b.boundDivision(list, exactly(b.Replicas))
	case selectionVaries:
		b.boundLoosely(list, b.Replicas)
	default:
		b.boundTiers(list)
	}
}

// boundTiers passes each overflow tier the range of what the earlier ones leave.
func (b *boundsPass) boundTiers(list []rangeCandidate) {
	left := exactly(b.Replicas)
	for _, tier := range splitByTier(list, func(c rangeCandidate) int32 { return c.tier }) {
		least, most := b.availableRange(tier)
		amount := ReplicaRange{
			Min: int32(min(int64(left.Min), least)),
			Max: int32(min(int64(left.Max), most)),
		}
		b.boundDivision(tier, amount)
		left.Min = int32(max(0, int64(left.Min)-most))
		left.Max = int32(max(0, int64(left.Max)-least))

		// The tier is a copy, so what was learnt of it goes back to the list.
		for _, c := range tier {
			affectsAmount := amount.varies() && c.selected != never
			findSlot(list, c.slot).affectsShares = c.affectsShares || affectsAmount
		}
		b.sharesVary = b.sharesVary || amount.varies()
	}
}

// boundLoosely is the bound of last resort: no more than the total, or than fits.
func (b *boundsPass) boundLoosely(list []rangeCandidate, total int32) {
	b.sharesVary = true
	for i := range list {
		c := &list[i]
		if c.selected == never {
			continue
		}
		c.affectsShares = true
		switch {
		case b.Strategy.ByCapacity():
			mostAvailable := int64(c.high) + int64(c.held)
			b.shares[c.slot] = ReplicaRange{0, int32(min(int64(total), mostAvailable))}
		case b.Strategy == manifest.Duplicated && c.selected == always:
			b.shares[c.slot] = exactly(total)
		default:
			b.shares[c.slot] = ReplicaRange{0, total}
		}
	}
	if b.Strategy.ByCapacity() && !b.fleet.Karmada.Has(karmadaconfig.ShrinkingDropsUnselected) {
		for _, target := range b.Targets {
			b.shares[b.Slot(target.Cluster)].cover(ReplicaRange{0, min(total, target.Replicas)})
		}
	}
}

// boundDivision mirrors divide, for a total that lies in a range.
func (b *boundsPass) boundDivision(list []rangeCandidate, total ReplicaRange) {
	if !b.canBoundTightly(list, total) {
		b.boundLoosely(list, total.Max)
		return
	}
	var held int64
	for i := range list {
		if list[i].selected == always {
			held += int64(list[i].held)
		}
	}
	// Webster never takes a replica away as the total grows, so each end of the range bounds one side.
	b.boundDivisionOf(list, total.Max, held)
	if !total.varies() {
		return
	}
	atMax := slices.Clone(b.shares)
	for i := range list {
		b.shares[list[i].slot] = ReplicaRange{}
	}
	b.boundDivisionOf(list, total.Min, held)
	for i := range list {
		slot := list[i].slot
		b.shares[slot].Max = atMax[slot].Max
	}
}

// canBoundTightly is false where the reasoning of boundDivision does not hold.
func (b *boundsPass) canBoundTightly(list []rangeCandidate, total ReplicaRange) bool {
	byCapacity := b.Strategy.ByCapacity()
	for i := range list {
		// Whether such a cluster is selected changes the mode, or the static weights.
		if c := &list[i]; c.selected == maybe && (c.held > 0 || !byCapacity) {
			return false
		}
	}
	if byCapacity && total.Max > seatCeiling {
		return false
	}
	// Aggregated can take a replica away as the total grows, since more clusters share it differently.
	return b.Strategy != manifest.Aggregated || !total.varies()
}

// boundDivisionOf bounds the division of one total, of which the selected clusters hold some already.
func (b *boundsPass) boundDivisionOf(list []rangeCandidate, total int32, held int64) {
	mode, amount := b.divisionMode(total, held)
	readsEstimates := (mode == Grow || mode == Afresh) && amount != 0
	if !readsEstimates {
		b.divideExactly(list, total)
		return
	}
	parties := b.newRangeParties(list, mode)
	if b.Strategy == manifest.Aggregated {
		b.boundAggregated(parties, amount, b.leastTopWeight(list))
	} else {
		b.boundWeighted(parties, amount, b.leastTotalWeight(list, mode, held))
	}
	for i := range parties {
		p := &parties[i]
		// No share exceeds its weight, since the weights cover the amount.
		most := int32(min(int64(p.seats.Max), p.highWeight))
		b.shares[p.slot] = ReplicaRange{p.kept + min(p.seats.Min, most), p.kept + most}
		b.sharesVary = b.sharesVary || p.seats.varies()
	}
}

// isOneTier reports whether list is one overflow tier of several, to which totals over the selection do not apply.
func (b *boundsPass) isOneTier(list []rangeCandidate) bool { return len(list) < len(b.all) }

// leastTotalWeight returns the smallest sum that the selected clusters' weights can have.
func (b *boundsPass) leastTotalWeight(list []rangeCandidate, mode Mode, held int64) int64 {
	least, _ := b.availableRange(list)
	if !b.isOneTier(list) {
		least = max(least, b.minSelectedAvailable)
	}
	if mode == Grow {
		least -= held
	}
	return least
}

// divideExactly runs the division itself, in the modes that read no estimate.
func (b *boundsPass) divideExactly(list []rangeCandidate, total int32) {
	var selected []candidate
	for i := range list {
		if list[i].selected == always {
			selected = append(selected, list[i].candidate)
		}
	}
	if selected == nil {
		return
	}
	pass := schedulePass{SchedulingUnit: b.SchedulingUnit, tie: b.tie}
	targets, _ := pass.divide(selected, total) // these modes cannot fail
	b.tied = b.tied || pass.tied
	slices.SortFunc(targets, byCluster)
	outcome := Outcome{Targets: targets, Remainder: pass.remainder}
	for slot, cluster := range b.FeasibleClusters {
		if low, high := outcome.Range(cluster); high > 0 {
			b.shares[slot] = ReplicaRange{low, high}
		}
	}
}

// rangeParty is a party with a range of weights, and the range of seats that follows.
type rangeParty struct {
	*rangeCandidate
	lowWeight, highWeight int64
	kept                  int32
	seats                 ReplicaRange
}

func (p *rangeParty) atLow() party  { return party{cluster: p.cluster, weight: p.lowWeight} }
func (p *rangeParty) atHigh() party { return party{cluster: p.cluster, weight: p.highWeight} }

// newRangeParties returns the clusters that can be selected, weighted for Grow or Afresh.
func (b *boundsPass) newRangeParties(list []rangeCandidate, mode Mode) []rangeParty {
	parties := b.rangeParties[:0]
	for i := range list {
		c := &list[i]
		if c.selected == never {
			continue
		}
		p := rangeParty{rangeCandidate: c, lowWeight: int64(c.low), highWeight: int64(c.high)}
		if mode == Afresh {
			p.lowWeight += int64(c.held)
			p.highWeight += int64(c.held)
		} else {
			p.kept = c.held
		}
		parties = append(parties, p)
	}
	b.rangeParties = parties
	return parties
}

// boundWeighted tests each cluster high with the others low, and the reverse. That is enough because a share never
// falls as its own weight rises or another's falls.
func (b *boundsPass) boundWeighted(parties []rangeParty, amount int32, leastTotalWeight int64) {
	lows, highs := b.lowParties[:0], b.highParties[:0]
	for i := range parties {
		p := &parties[i]
		highs = append(highs, p.atHigh())
		if p.selected == always {
			lows = append(lows, p.atLow())
		}
	}
	b.lowParties, b.highParties = lows, highs
	b.lowCompetitors.reset(b, lows, amount)
	b.highCompetitors.reset(b, highs, amount)

	for i := range parties {
		p := &parties[i]
		p.seats.Max = b.lowCompetitors.mostSeats(p.atHigh())
		if p.seats.Max > 0 && leastTotalWeight > p.highWeight {
			proportion := float64(p.highWeight) / float64(leastTotalWeight)
			limit := b.mostSeatsAtProportion(proportion, amount, min(len(parties), b.maxSelected))
			p.seats.Max = int32(min(float64(p.seats.Max), limit))
		}
		if b.estimates.Closely != nil && p.seats.Max > 0 {
			p.seats.Max = b.mostSeatsAgainstRivals(parties, p, amount)
		}
		if p.selected == always {
			p.seats.Min = b.highCompetitors.fewestSeats(p.atLow())
		}
		// Under Webster the others split what is left as if a cluster with a fixed share were absent.
		if p.seats.varies() || !b.fleet.usesWebster() {
			p.affectsShares = true
		}
	}
}

// mostSeatsAtProportion limits the seats of one of so many parties that has a proportion of the total weight.
func (b *boundsPass) mostSeatsAtProportion(proportion float64, amount int32, parties int) float64 {
	// floatMargin keeps an error of floating point from rounding a limit down.
	const floatMargin = 0.001
	if b.fleet.usesWebster() {
		// Rounding moves each share by at most half a seat from its proportion.
		return math.Floor(proportion*(float64(amount)+float64(parties)/2) + (0.5 + floatMargin))
	}
	return math.Floor(proportion*float64(amount) + (1 + floatMargin))
}
