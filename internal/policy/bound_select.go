package policy

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// selection sets each cluster's presence. roomChecked is true if a selection
// that succeeds always has room for the replicas.
func (b *bounder) selection(list []ranged) (fails verdict, roomChecked bool) {
	switch {
	case !b.spread.active:
		return never, false
	case b.spread.region != nil:
		return b.byRegion(list), false
	case b.spread.cluster == nil:
		return surely, false
	}
	count, refused := b.picks(len(list))
	if refused != nil {
		return surely, false
	}
	for i, p := range leaders(list, count) {
		list[i].presence, list[i].matters = p, p != never
	}
	if b.Strategy == manifest.Duplicated {
		return never, false
	}
	_, most := b.room(list)
	return b.trades(list, count), most <= math.MaxInt32
}

// leaders says of each cluster whether it can be among the best count. It
// surely is if at its worst fewer than count others can outrank it, and never
// is if at its best count others still do.
func leaders(list []ranged, count int) []presence {
	result := make([]presence, len(list))
	if count <= 0 {
		return result
	}
	if count >= len(list) {
		return slices.Repeat([]presence{surely}, len(list))
	}
	lows, highs := make([]uint64, len(list)), make([]uint64, len(list))
	for i := range list {
		low, high := list[i].at(list[i].low), list[i].at(list[i].high)
		lows[i], highs[i] = low.rank(), high.rank()
	}
	lastIn := slices.Sorted(slices.Values(lows))[len(list)-count]
	firstOut := slices.Sorted(slices.Values(highs))[len(list)-count-1]
	for i := range list {
		if lows[i] > firstOut {
			result[i] = surely
		} else if highs[i] >= lastIn {
			result[i] = maybe
		}
	}
	return result
}

// trades accounts for picks being traded for roomier clusters. Trading ends
// with the roomiest ones, so it fails exactly when those fall short.
func (b *bounder) trades(list []ranged, count int) verdict {
	lows, highs := rankedAt(list, lowEstimate), rankedAt(list, highEstimate)
	need := int64(b.Replicas)
	if totalAvailable(lows[:count]) >= need {
		return never
	}
	if roomiest(highs, count) < need {
		return surely
	}
	best, worst := lows[0], lows[len(lows)-1]
	mixed := best.tier != worst.tier || best.isTarget != worst.isTarget
	var start int64
	for i := range list {
		start += int64(list[i].start) + int64(list[i].held)
		if mixed && count < len(list) {
			list[i].presence, list[i].matters = maybe, true
		}
	}
	// The roomiest have at least their share of what all have.
	if max(roomiest(lows, count), (start-b.box.Drain)/int64(len(list))*int64(count)) >= need {
		return never
	}
	return maybe
}

func lowEstimate(r *ranged) int32  { return r.low }
func highEstimate(r *ranged) int32 { return r.high }

func rankedAt(list []ranged, estimate func(*ranged) int32) []candidate {
	candidates := make([]candidate, len(list))
	for i := range list {
		candidates[i] = list[i].at(estimate(&list[i]))
	}
	sortByRank(candidates)
	return candidates
}

func roomiest(candidates []candidate, count int) int64 {
	room := make([]int64, len(candidates))
	for i := range candidates {
		room[i] = candidates[i].available()
	}
	slices.Sort(room)
	var total int64
	for _, available := range room[len(room)-count:] {
		total += available
	}
	return total
}

// byRegion relies on two facts. Whether some regions qualify does not depend
// on estimates. And the parts of a region's score only rise or only fall with
// them, so parts that are equal at both ends of the box are constant.
func (b *bounder) byRegion(list []ranged) verdict {
	low, high := b.regions(rankedAt(list, lowEstimate)), b.regions(rankedAt(list, highEstimate))
	chosen, refused := b.chooseRegions(low)
	if refused != nil {
		return surely
	}
	steady := len(low) == b.spread.region.MinGroups ||
		slices.EqualFunc(low, high, func(x, y *region) bool { return x.regionScore == y.regionScore })
	byCluster := make([]*ranged, len(b.Reach))
	for i := range list {
		list[i].presence, list[i].matters = never, !steady
		byCluster[list[i].slot] = &list[i]
	}
	// mark raises the presence of those among the best count of some clusters, up to a limit.
	mark := func(clusters []candidate, count int, limit presence, onlySure bool) {
		members := make([]ranged, len(clusters))
		for i, c := range clusters {
			members[i] = *byCluster[c.slot]
		}
		for i, p := range leaders(members, count) {
			if r := byCluster[members[i].slot]; p == surely || p == maybe && !onlySure {
				r.presence, r.matters = max(r.presence, min(p, limit)), true
			}
		}
	}
	most := b.spread.cluster.MaxGroups
	if !steady {
		for _, r := range low {
			mark(r.clusters, 1+max(0, most-b.spread.region.MinGroups), maybe, false)
		}
		return never
	}
	var pooled []candidate
	for _, r := range chosen {
		mark(r.clusters, 1, surely, false)
		pooled = append(pooled, r.clusters...)
	}
	if most >= len(pooled) {
		mark(pooled, most, surely, false)
	} else if most > len(chosen) {
		mark(pooled, most-len(chosen), surely, true)
		mark(pooled, most, maybe, false)
	}
	return never
}
