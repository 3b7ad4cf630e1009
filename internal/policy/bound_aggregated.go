package policy

import (
	"cmp"
	"slices"
	"sort"
)

// maxInsertionSort is the longest list that Go's sort leaves stable. In a longer one, any element can decide the order
// of equal ones.
const maxInsertionSort = 12

// leastTopWeight returns a weight that the heaviest selected cluster is sure to have.
func (b *boundsPass) leastTopWeight(list []rangeCandidate) int64 {
	if !b.spread.active {
		return b.estimateKeptBy(list, 1)
	}
	if b.isOneTier(list) || len(b.Targets) > 0 {
		return 0
	}
	return b.minSelectedAvailable / int64(b.maxSelected)
}

// boundAggregated mirrors fewestSufficient, which gives replicas to a prefix of the clusters. A cluster is outside the
// prefix if those always ahead of it cover the amount, and inside if those that may be ahead of it cannot.
func (b *boundsPass) boundAggregated(parties []rangeParty, amount int32, leastTopWeight int64) {
	// Ties fall to name order only if the list reaches the sort already in order.
	selectsByRegion := b.spread.active && b.spread.region != nil
	order := aggregatedOrder{tiesByName: len(b.Targets) == 0 && !selectsByRegion}
	b.fillQueues(parties, order)
	possible := b.boundAggregatedAbove(parties, order, amount, leastTopWeight)
	b.boundAggregatedBelow(parties, order, amount, possible)

	if !order.tiesByName && len(parties) > maxInsertionSort && len(possible) > 1 {
		for i := range parties {
			parties[i].affectsShares = true
		}
	}
}

// fillQueues orders the parties that are sure to have weight at their worst, and all parties at their best.
func (b *boundsPass) fillQueues(parties []rangeParty, order aggregatedOrder) {
	lows, highs := b.lowQueue[:0], b.highQueue[:0]
	for i := range parties {
		if p := &parties[i]; p.alwaysHasWeight() {
			lows = append(lows, queuedParty{key: order.worstKey(p), party: p.atLow()})
		}
	}
	// Only the parties in lows can have a minimum, and only that needs highs.
	if len(lows) > 0 {
		for i := range parties {
			p := &parties[i]
			highs = append(highs, queuedParty{key: order.bestKey(p), party: p.atHigh()})
		}
	}
	lows.sort()
	highs.sort()
	b.lowQueue, b.highQueue = lows, highs
}

func (p *rangeParty) alwaysHasWeight() bool { return p.selected == always && p.lowWeight > 0 }

// boundAggregatedAbove sets the most seats of the parties that can be in the prefix, and returns them at their best.
func (b *boundsPass) boundAggregatedAbove(
	parties []rangeParty, order aggregatedOrder, amount int32, leastTopWeight int64,
) []party {
	oneClusterSuffices := leastTopWeight >= int64(amount)
	possible := b.highParties[:0]
	for i := range parties {
		p := &parties[i]
		if oneClusterSuffices && p.kept == 0 && p.highWeight < leastTopWeight {
			continue
		}
		if b.looksCloselyAt(p) && b.oneRivalTakesAll(p, amount) {
			continue
		}
		ahead, weightAhead := b.lowQueue.ahead(order.bestKey(p))
		if weightAhead >= int64(amount) {
			continue
		}
		b.lowParties = ahead.appendParties(b.lowParties[:0])
		b.lowCompetitors.reset(b, b.lowParties, amount)
		p.seats.Max = b.lowCompetitors.mostSeats(p.atHigh())
		p.affectsShares = true
		possible = append(possible, p.atHigh())
	}
	b.highParties = possible
	return possible
}

// boundAggregatedBelow sets the fewest seats of the parties that are always in the prefix.
func (b *boundsPass) boundAggregatedBelow(parties []rangeParty, order aggregatedOrder, amount int32, possible []party) {
	competitorsReady := false
	for i := range parties {
		p := &parties[i]
		if !p.alwaysHasWeight() {
			continue
		}
		// An equal key may be ahead too. The total includes the party itself, at its best.
		_, weightAhead := b.highQueue.ahead(order.worstKey(p) - 1)
		if weightAhead-p.highWeight >= int64(amount) {
			continue
		}
		if !competitorsReady {
			b.highCompetitors.reset(b, possible, amount)
			competitorsReady = true
		}
		p.seats.Min = b.highCompetitors.fewestSeats(p.atLow())
	}
}

// aggregatedOrder gives sort keys for the order of fewestSufficient: clusters that keep replicas, then by weight.
type aggregatedOrder struct {
	// tiesByName is false if equal weights can come in any order.
	tiesByName bool
}

func (o aggregatedOrder) worstKey(p *rangeParty) uint64 { return o.key(p, p.lowWeight, 0) }
func (o aggregatedOrder) bestKey(p *rangeParty) uint64  { return o.key(p, p.highWeight, maxTieBreak) }

func (o aggregatedOrder) key(p *rangeParty, weight int64, tieBreak int32) uint64 {
	if o.tiesByName {
		tieBreak = nameTieBreak(p.cluster)
	}
	return sortKey(uint64(oneIf(p.kept > 0)), weight, tieBreak)
}

// weightQueue is parties by descending key, with the running total of their weights.
type weightQueue []queuedParty

type queuedParty struct {
	key          uint64
	party        party
	runningTotal int64
}

func (q weightQueue) sort() {
	slices.SortFunc(q, func(a, b queuedParty) int { return cmp.Compare(b.key, a.key) })
	var total int64
	for i := range q {
		total += q[i].party.weight
		q[i].runningTotal = total
	}
}

// ahead returns the parties with a higher key, and their total weight.
func (q weightQueue) ahead(key uint64) (weightQueue, int64) {
	count := sort.Search(len(q), func(i int) bool { return q[i].key <= key })
	if count == 0 {
		return nil, 0
	}
	return q[:count], q[count-1].runningTotal
}

func (q weightQueue) appendParties(parties []party) []party {
	for _, entry := range q {
		parties = append(parties, entry.party)
	}
	return parties
}
