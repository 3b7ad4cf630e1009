package policy

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// MostTogether bounds the replicas that some clusters get together, for any view in the ranges. in is by cluster.
// It returns MaxInt32 if it has no argument.
// Their own bounds add up to more, since each supposes that the others are low and that it wins the rounding.
func (u *SchedulingUnit) MostTogether(estimates EstimateRanges, in []bool) int32 {
	isWeighted := u.dividesAfresh() && u.Strategy == manifest.DynamicWeights && u.fleet.usesWebster()
	if !isWeighted || u.Replicas > mostSeatsTakenSingly {
		return math.MaxInt32
	}
	b := boundsPasses.Get().(*boundsPass)
	defer boundsPasses.Put(b)
	b.SchedulingUnit, b.estimates = u, estimates
	b.shares = b.shares[:0]
	b.startAttempt(u.attempts[0])
	var inside, outside []rangeCandidate
	for _, c := range b.all {
		if in[c.cluster] {
			inside = append(inside, c)
		} else {
			outside = append(outside, c)
		}
	}
	slices.SortFunc(inside, func(x, y rangeCandidate) int { return cmp.Compare(y.high, x.high) })
	switch {
	case !u.spread.active || u.spread.region == nil && u.spread.cluster.MaxGroups >= len(b.all):
		var rivals []rival
		for _, c := range outside {
			rivals = append(rivals, rival{int64(c.low), int64(c.start)})
		}
		return b.mostSeatsTogether(inside, rivals)
	case u.spread.region == nil:
		return b.mostSeatsAmongBest(inside, outside, u.spread.cluster.MaxGroups)
	}
	return u.Replicas
}

// mostSeatsAmongBest is for a constraint that selects the count roomiest clusters. However many of those are inside, the
// rest are the best outside.
func (b *boundsPass) mostSeatsAmongBest(inside, outside []rangeCandidate, count int) (most int32) {
	var kept []rival
	for n := 1; n <= min(count, len(outside)); n++ {
		estimate := b.keptByNth(outside, n)
		kept = append(kept, rival{estimate, estimate})
	}
	for selected := max(1, count-len(outside)); selected <= min(count, len(inside)); selected++ {
		rivals := count - selected
		if rivals < len(kept) && kept[rivals].low > int64(inside[selected-1].high) {
			break // the last of them is always behind one more of those outside
		}
		most = max(most, b.mostSeatsTogether(inside[:selected], kept[:rivals]))
	}
	return most
}

// mostSeatsTogether returns the most seats that some clusters win against rivals. To win n they must win their nth best
// seat, which comes no earlier than it does with all of them at their highest.
func (b *boundsPass) mostSeatsTogether(clusters []rangeCandidate, rivals []rival) int32 {
	type seat struct{ weight, before int64 }
	var next, bestFirst []seat
	for _, c := range clusters {
		if c.high > 0 {
			next = append(next, seat{weight: int64(c.high)})
		}
	}
	comesFirst := func(x, y seat) bool {
		return cmp.Or(cmp.Compare(x.weight*(2*y.before+1), y.weight*(2*x.before+1)), cmp.Compare(y.before, x.before)) > 0
	}
	for len(next) > 0 && len(bestFirst) < int(b.Replicas) {
		best := 0
		for i := range next {
			if comesFirst(next[i], next[best]) {
				best = i
			}
		}
		bestFirst = append(bestFirst, next[best])
		next[best].before++
	}
	amount := int64(b.Replicas)
	return int32(sort.Search(len(bestFirst), func(won int) bool {
		return b.fewestSeatsAhead(rivals, bestFirst[won].weight, bestFirst[won].before, amount) >= amount-int64(won)
	}))
}
