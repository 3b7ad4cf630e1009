package policy

import (
	"slices"
	"sort"
)

// byRegion relies on two facts. Whether some regions qualify does not depend
// on estimates. And the parts of a region's score only rise or only fall with
// them, so parts that are equal at both ends of the box are constant.
func (b *bounder) byRegion(list []ranged) verdict {
	low, high := b.regions(b.rankedAt(0, list, lowEstimate)), b.regions(b.rankedAt(1, list, highEstimate))
	chosen, refused := b.chooseRegions(low)
	if refused != nil {
		return surely
	}
	fewest, most := b.spread.region.MinGroups, b.spread.cluster.MaxGroups
	steady := len(low) == fewest || slices.EqualFunc(low, high, func(x, y *region) bool { return x.regionScore == y.regionScore })
	for i := range list {
		list[i].presence, list[i].matters = never, !steady
	}
	if !steady {
		for _, r := range low {
			b.among(list, r.clusters, 1+max(0, most-fewest), func(r *ranged, p presence) { r.presence = min(p, maybe) })
		}
		return never
	}
	// followers has the best ranks, at each end, of the clusters that do not lead their region.
	var followers [2][]uint64
	var pooled []candidate
	spare := max(0, most-len(chosen))
	for _, r := range chosen {
		b.pickedRoom += b.among(list, r.clusters, 1, func(r *ranged, p presence) { r.presence, r.matters = p, p != never })
		pooled = append(pooled, r.clusters...)
		for end, ranked := range [][]candidate{r.clusters, high[slices.Index(low, r)].clusters} {
			for _, c := range ranked[1:] {
				followers[end] = keepBest(followers[end], spare+1, c.key)
			}
		}
	}
	if b.picked = min(len(pooled), len(chosen)+spare); spare == 0 {
		return never
	}
	// A follower that is picked is also among the best of all.
	b.among(list, pooled, most, func(r *ranged, overall presence) {
		if len(followers[1]) <= spare || r.rankAt(r.low) > followers[1][spare] {
			r.presence, r.matters = surely, true
		} else if overall != never && r.rankAt(r.high) >= followers[0][spare-1] {
			r.presence, r.matters = max(r.presence, maybe), true
		}
	})
	return never
}

// among is leaders for some of the clusters in list.
func (b *bounder) among(list []ranged, some []candidate, count int, found func(*ranged, presence)) (room int64) {
	find := func(slot int32) *ranged {
		i, _ := sort.Find(len(list), func(i int) int { return int(slot - list[i].slot) })
		return &list[i]
	}
	b.members = b.members[:0]
	for _, c := range some {
		b.members = append(b.members, *find(c.slot))
	}
	return b.leaders(b.members, count, func(member *ranged, p presence) { found(find(member.slot), p) })
}
