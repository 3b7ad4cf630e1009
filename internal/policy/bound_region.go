package policy

import (
	"slices"
	"sort"
)

// byRegion relies on two facts. Whether some regions qualify does not depend
// on estimates. And the parts of a region's score only rise or only fall with
// them, so parts that are equal at both ends of the box are constant.
func (b *bounder) byRegion(list []ranged) verdict {
	low := b.regions(b.rankedAt(0, list, lowEstimate))
	chosen, refused := b.chooseRegions(low)
	if refused != nil {
		return surely
	}
	fewest, most := b.spread.region.MinGroups, b.spread.cluster.MaxGroups
	steady := len(low) == fewest ||
		slices.EqualFunc(low, b.regions(b.rankedAt(1, list, highEstimate)), func(x, y *region) bool { return x.regionScore == y.regionScore })
	for i := range list {
		list[i].presence, list[i].matters = never, !steady
	}
	if !steady {
		for _, r := range low {
			b.raise(list, r.clusters, 1+max(0, most-fewest), [...]presence{maybe: maybe, surely: maybe})
		}
		return never
	}
	var pooled []candidate
	for _, r := range chosen {
		b.pickedRoom += b.raise(list, r.clusters, 1, [...]presence{maybe: maybe, surely: surely})
		pooled = append(pooled, r.clusters...)
	}
	b.picked = min(len(pooled), max(most, len(chosen)))
	if most >= len(pooled) {
		b.raise(list, pooled, most, [...]presence{surely: surely})
	} else if most > len(chosen) {
		// The rest of the picks are behind at most one leader of each region.
		b.raise(list, pooled, most-len(chosen), [...]presence{surely: surely})
		b.raise(list, pooled, most, [...]presence{maybe: maybe, surely: maybe})
	}
	return never
}

// raise finds the best count among some of the clusters in list, and raises
// each one's presence to what its chance of being one of those maps to.
func (b *bounder) raise(list []ranged, among []candidate, count int, to [3]presence) (room int64) {
	find := func(slot int32) *ranged {
		i, _ := sort.Find(len(list), func(i int) int { return int(slot - list[i].slot) })
		return &list[i]
	}
	b.members = b.members[:0]
	for _, c := range among {
		b.members = append(b.members, *find(c.slot))
	}
	return b.leaders(b.members, count, func(member *ranged, p presence) {
		if to[p] != never {
			r := find(member.slot)
			r.presence, r.matters = max(r.presence, to[p]), true
		}
	})
}
