package policy

import (
	"cmp"
	"slices"
	"sort"
)

// leadingWeight returns a weight that the heaviest selected cluster is sure to have.
func (b *bounder) leadingWeight(list []ranged) int64 {
	if b.spread.active {
		if len(list) < len(b.list) {
			return 0
		}
		return b.pickedRoom / int64(b.picked) * bit(len(b.Targets) == 0)
	}
	return b.level(list, 1)
}

// aggregated first bounds which clusters are in the prefix that gets replicas.
// One is out if those surely ahead of it cover the amount, and in if those
// possibly ahead of it cannot.
func (b *bounder) aggregated(contenders []contender, amount int32, leading int64) {
	// Ties fall to name order only if the list reaches the sort already in order.
	inOrder := len(b.Targets) == 0 && (b.spread.region == nil || !b.spread.active)
	key := func(c *contender, weight int64, tieBreak int32) uint64 {
		if inOrder {
			tieBreak = lastName - c.cluster
		}
		return sortKey(uint64(bit(c.kept > 0)), weight, tieBreak)
	}
	lows, highs := b.queues[0][:0], b.queues[1][:0]
	for i := range contenders {
		c := &contenders[i]
		if c.sure && c.low > 0 {
			lows = append(lows, queued{key: key(c, c.low, 0), party: party{cluster: c.cluster, weight: c.low}})
		}
	}
	lows.order()
	possible := b.highs[:0]
	for i := range contenders {
		c := &contenders[i]
		outweighed := c.kept == 0 && c.high < leading && leading >= int64(amount)
		if ahead, room := lows.ahead(key(c, c.high, lastName)); room < int64(amount) && !outweighed {
			b.lows = ahead.appendParties(b.lows[:0])
			c.matters, c.seats.Max = true, b.newRivals(0, b.lows, amount).most(c.cluster, c.high)
			possible = append(possible, party{cluster: c.cluster, weight: c.high})
		}
		if len(lows) > 0 {
			highs = append(highs, queued{key: key(c, c.high, lastName), party: party{cluster: c.cluster, weight: c.high}})
		}
	}
	highs.order()
	b.queues, b.highs = [2]queue{lows, highs}, possible
	var strong *rivals
	for i := range contenders {
		c := &contenders[i]
		if _, room := highs.ahead(key(c, c.low, 0) - 1); c.sure && c.low > 0 && room-c.high < int64(amount) {
			if strong == nil {
				strong = b.newRivals(1, possible, amount)
			}
			c.seats.Min = strong.fewest(c.cluster, c.low)
		}
		// Beyond 12 elements Go's sort lets any of them decide the order of equals.
		c.matters = c.matters || !inOrder && len(contenders) > 12 && len(possible) > 1
	}
}

// queue is parties by descending key, with the running total of their weights.
type queue []queued

type queued struct {
	key   uint64
	party party
	total int64
}

func (q queue) order() {
	slices.SortFunc(q, func(a, b queued) int { return cmp.Compare(b.key, a.key) })
	var total int64
	for i := range q {
		total += q[i].party.weight
		q[i].total = total
	}
}

func (q queue) ahead(key uint64) (queue, int64) {
	count := sort.Search(len(q), func(i int) bool { return q[i].key <= key })
	if count == 0 {
		return nil, 0
	}
	return q[:count], q[count-1].total
}

func (q queue) appendParties(parties []party) []party {
	for _, entry := range q {
		parties = append(parties, entry.party)
	}
	return parties
}
