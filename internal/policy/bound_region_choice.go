package policy

import (
	"cmp"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// choosesBestRegions reports whether Karmada's search comes down to taking the best minGroups regions, by scores that
// never fall as estimates rise.
func (b *boundsPass) choosesBestRegions(list []rangeCandidate) bool {
	minRegions := b.spread.region.MinGroups
	return len(b.Targets) == 0 && haveOneClass(list) && minRegions > 0 && b.spread.cluster.MinGroups <= minRegions
}

// outranks reports whether a region is chosen before another, where choosesBestRegions holds.
func (r *region) outranks(other *region) bool {
	return cmp.Or(
		cmp.Compare(r.score, other.score),
		cmp.Compare(len(r.clusters), len(other.clusters)),
		cmp.Compare(other.name, r.name)) > 0
}

func startEstimate(c *rangeCandidate) int32 { return c.start }

// regionsThatCanBeChosen leaves out of atLow each region that enough others outrank, however MaxTotalDrop is spent.
func (b *boundsPass) regionsThatCanBeChosen(list []rangeCandidate, atLow, atHigh []*region) (possible []*region) {
	if b.estimates.Closely == nil || !b.choosesBestRegions(list) {
		return atLow
	}
	atStart := b.scoreRegions(rankAtEnd(nil, list, startEstimate))
	for i, best := range atHigh {
		ahead, drops := 0, b.seatCosts[:0]
		for k, other := range atStart {
			if k == i || !other.outranks(best) {
				continue
			}
			ahead++
			if !atLow[k].outranks(best) {
				drops = append(drops, b.dropToLowerScore(other))
			}
		}
		b.seatCosts = drops
		if ahead-b.affordable(drops) < b.spread.region.MinGroups {
			possible = append(possible, atLow[i])
		}
	}
	return possible
}

// shareOfRegion is the replicas that a region must have room for to get the full score.
func (u *SchedulingUnit) shareOfRegion() int64 {
	minRegions := int64(u.spread.region.MinGroups)
	return (int64(u.Replicas) + minRegions - 1) / minRegions
}

// dropToLowerScore returns how far a region's estimates must drop, at least, for its score to fall.
func (b *boundsPass) dropToLowerScore(r *region) int64 {
	if b.Strategy != manifest.Duplicated {
		return max(0, totalAvailable(r.clusters)-b.shareOfRegion()) + 1
	}
	least := int64(math.MaxInt64)
	for _, c := range r.clusters {
		if c.estimate >= b.Replicas {
			least = min(least, int64(c.estimate-b.Replicas)+1)
		}
	}
	return least
}

// regionFloor is what a region is sure to have.
type regionFloor struct {
	name     string
	clusters int
	// low and start are those of its roomiest cluster, and the totals those of all its clusters.
	low, start, totalLow, totalStart int64
	// dropToLackRoom is how far its estimates must drop until no cluster can take all replicas.
	dropToLackRoom int64
}

func (b *boundsPass) floorOf(list []rangeCandidate, r *region) regionFloor {
	floor := regionFloor{name: r.name, clusters: len(r.clusters)}
	b.subset = b.subset[:0]
	for i := range r.clusters {
		c := findSlot(list, r.clusters[i].slot)
		b.subset = append(b.subset, *c)
		floor.low = max(floor.low, int64(c.low))
		floor.start = max(floor.start, int64(c.start))
		floor.totalLow += int64(c.low)
		floor.totalStart += int64(c.start)
		floor.dropToLackRoom += max(0, int64(c.start)-int64(b.Replicas)+1)
	}
	floor.low = max(floor.low, b.estimateKeptBy(b.subset, 1))
	return floor
}

// boundRoomOfRegions raises minSelectedAvailable. The roomiest cluster of each of minGroups regions is selected,
// whichever of the possible ones those are.
func (b *boundsPass) boundRoomOfRegions(list []rangeCandidate, possible []*region) {
	count := b.spread.region.MinGroups
	if b.estimates.Closely == nil || len(b.Targets) > 0 || !haveOneClass(list) || count == 0 {
		return
	}
	for _, r := range possible {
		b.regionFloors = append(b.regionFloors, b.floorOf(list, r))
	}
	floors := b.regionFloors
	slices.SortFunc(floors, func(x, y regionFloor) int { return cmp.Compare(x.low, y.low) })
	var lows int64
	var starts, drops []int64
	for i, r := range floors {
		if i < count {
			lows += r.low
		}
		starts = append(starts, r.start)
		if r.low < int64(b.Replicas) {
			drops = append(drops, r.dropToLackRoom)
		}
	}
	slices.Sort(starts)
	least := max(lows, sumOf(starts[:count])-b.estimates.MaxTotalDrop)
	if b.affordable(drops) < count || b.selectsFullRegions(list) {
		least = max(least, int64(b.Replicas))
	}
	b.minSelectedAvailable = max(b.minSelectedAvailable, least)
}

// selectsFullRegions reports whether each chosen region has room for its share, and all its clusters are selected.
func (b *boundsPass) selectsFullRegions(list []rangeCandidate) bool {
	if !b.choosesBestRegions(list) || b.Strategy == manifest.Duplicated {
		return false
	}
	count, share := b.spread.region.MinGroups, b.shareOfRegion()
	full := 0
	var sizes, drops []int64
	for _, r := range b.regionFloors {
		sizes = append(sizes, int64(r.clusters))
		if r.totalStart < share {
			continue
		}
		full++
		if r.totalLow < share {
			drops = append(drops, r.totalStart-share+1)
		}
	}
	slices.Sort(sizes)
	mostClusters := sumOf(sizes[len(sizes)-count:])
	return full-b.affordable(drops) >= count && mostClusters <= int64(max(count, b.spread.cluster.MaxGroups))
}

func sumOf(numbers []int64) (sum int64) {
	for _, number := range numbers {
		sum += number
	}
	return sum
}
