package policy

import (
	"slices"
	"sort"
)

// rival is a cluster that is sure to be selected beside another one. Its weight is at least low, and what it falls
// short of start counts towards MaxTotalDrop.
type rival struct{ low, start int64 }

// mostSeatsTakenSingly is the largest amount for which the rivals' seats are looked at one by one.
const mostSeatsTakenSingly = 256

func (b *boundsPass) looksCloselyAt(p *rangeParty) bool {
	return b.estimates.Closely != nil && b.estimates.Closely[p.slot]
}

// rivalsOf lists the clusters that are always selected, but for one. The result is valid until the next call.
func (b *boundsPass) rivalsOf(parties []rangeParty, p *rangeParty) []rival {
	b.rivals = b.rivals[:0]
	for i := range parties {
		if other := &parties[i]; other != p && other.selected == always {
			b.rivals = append(b.rivals, rival{other.lowWeight, other.lowWeight + int64(other.start-other.low)})
		}
	}
	return b.rivals
}

// unnamedRivalsOf is rivalsOf for a spread constraint, which selects some clusters beside p, though nothing says which.
// It returns nil unless estimates alone decide the ranks.
func (b *boundsPass) unnamedRivalsOf(p *rangeParty) []rival {
	if !b.spread.active || len(b.Targets) > 0 || !haveOneClass(b.all) {
		return nil
	}
	b.rivals = b.rivals[:0]
	if b.spread.region != nil {
		own := b.fleet.regions[b.fleet.Clusters[p.cluster].region]
		for _, r := range b.regionFloors {
			if r.name != own && len(b.rivals) < b.spread.region.MinGroups-1 {
				b.rivals = append(b.rivals, rival{r.low, r.low})
			}
		}
		return b.rivals
	}
	b.subset = append(b.subset[:0], b.all...)
	others := slices.DeleteFunc(b.subset, func(c rangeCandidate) bool { return c.slot == p.slot })
	for n := 1; n < b.maxSelected; n++ {
		kept := b.keptByNth(others, n)
		b.rivals = append(b.rivals, rival{kept, kept})
	}
	return b.rivals
}

// keptByNth returns an estimate that the nth roomiest of some clusters of one class is sure to have.
func (b *boundsPass) keptByNth(list []rangeCandidate, n int) int64 {
	return max(amountOfKey(b.nthRank(list, n, lowEstimate)), b.estimateKeptBy(list, n))
}

// oneRivalTakesAll reports whether, under Aggregated, some cluster ahead of p always covers the amount alone.
func (b *boundsPass) oneRivalTakesAll(p *rangeParty, amount int32) bool {
	return slices.ContainsFunc(b.unnamedRivalsOf(p), func(r rival) bool {
		return r.low > p.highWeight && r.low >= int64(amount)
	})
}

// mostSeatsAgainstRivals lowers a party's most seats by what the others are sure to weigh together.
func (b *boundsPass) mostSeatsAgainstRivals(parties []rangeParty, p *rangeParty, amount int32) int32 {
	rivals := b.rivalsOf(parties, p)
	var low, start int64
	for _, r := range rivals {
		low += r.low
		start += r.start
	}
	least := max(low, start-b.estimates.MaxTotalDrop)
	proportion := float64(p.highWeight) / float64(p.highWeight+least)
	most := int32(min(float64(p.seats.Max), b.mostSeatsAtProportion(proportion, amount, len(rivals)+1)))
	if !b.looksCloselyAt(p) || !b.fleet.usesWebster() || amount > mostSeatsTakenSingly {
		return most
	}
	most = b.mostSeatsAgainst(rivals, p.highWeight, most, amount)
	if len(rivals) < b.maxSelected-1 {
		most = b.mostSeatsAgainst(b.unnamedRivalsOf(p), p.highWeight, most, amount)
	}
	return most
}

// mostSeatsAgainst returns the most seats, up to limit, that a weight can win.
func (b *boundsPass) mostSeatsAgainst(rivals []rival, weight int64, limit, amount int32) int32 {
	return int32(sort.Search(int(limit), func(seats int) bool {
		return b.fewestSeatsAhead(rivals, weight, int64(seats), int64(amount)) >= int64(amount)-int64(seats)
	}))
}

// fewestSeatsAhead returns how many seats the rivals are sure to win before a party with so many seats wins its next.
// MaxTotalDrop is spent on taking away the seats that cost least.
func (b *boundsPass) fewestSeatsAhead(rivals []rival, weight, seats, amount int64) (ahead int64) {
	// leastWeight is what a rival with so many seats must weigh to come first. Fewer seats win a tie.
	leastWeight := func(rivalSeats int64) int64 {
		return (weight*(2*rivalSeats+1)-oneIf(rivalSeats < seats))/(2*seats+1) + 1
	}
	costs := b.seatCosts[:0]
	for _, r := range rivals {
		var won int64
		for won < amount && leastWeight(won) <= r.start {
			won++
		}
		ahead += won
		for from := r.start; won > 0 && leastWeight(won-1) > r.low; won-- {
			to := leastWeight(won-1) - 1
			costs = append(costs, from-to)
			from = to
		}
	}
	b.seatCosts = costs
	return ahead - int64(b.affordable(costs))
}

// affordable returns how many of some drops in estimates can happen together. It reorders them.
func (b *boundsPass) affordable(drops []int64) int {
	slices.Sort(drops)
	left := b.estimates.MaxTotalDrop
	for i, drop := range drops {
		if drop > left {
			return i
		}
		left -= drop
	}
	return len(drops)
}
