package policy

import (
	"slices"
	"sort"
)

// boundRegionSelection mirrors selectByRegion, and says whether it fails.
//
// It relies on two facts. Whether some regions qualify does not depend on estimates. And the parts of a region's score
// only rise or only fall with them, so parts that are equal at both ends of the ranges are constant.
func (b *boundsPass) boundRegionSelection(list []rangeCandidate) certainty {
	b.lowRanking = rankAtEnd(b.lowRanking, list, lowEstimate)
	b.highRanking = rankAtEnd(b.highRanking, list, highEstimate)
	atLow := b.scoreRegions(b.lowRanking)
	atHigh := b.scoreRegions(b.highRanking)
	chosen, failed := b.chooseRegions(atLow)
	if failed != nil {
		return always
	}

	needsEveryRegion := len(atLow) == b.spread.region.MinGroups
	sameScore := func(x, y *region) bool { return x.regionScore == y.regionScore }
	choiceIsFixed := needsEveryRegion || slices.EqualFunc(atLow, atHigh, sameScore)
	possible := chosen
	if !choiceIsFixed {
		possible = b.regionsThatCanBeChosen(list, atLow, atHigh)
		choiceIsFixed = len(possible) == b.spread.region.MinGroups
	}
	for i := range list {
		list[i].selected = never
		list[i].affectsShares = !choiceIsFixed
	}
	if choiceIsFixed {
		b.selectInChosenRegions(list, possible, atLow, atHigh)
	} else {
		b.selectInAnyRegion(list, possible)
	}
	b.boundRoomOfRegions(list, possible)
	return never
}

// selectInAnyRegion marks the clusters that can be selected if their region is chosen.
func (b *boundsPass) selectInAnyRegion(list []rangeCandidate, regions []*region) {
	mostInOneRegion := 1 + max(0, b.spread.cluster.MaxGroups-b.spread.region.MinGroups)
	for _, r := range regions {
		b.findBestAmong(list, r.clusters, mostInOneRegion, func(c *rangeCandidate, amongBest certainty) {
			c.selected = min(amongBest, maybe)
		})
	}
}

// selectInChosenRegions marks the best cluster of each chosen region, and then the extra ones that maxGroups allows.
func (b *boundsPass) selectInChosenRegions(list []rangeCandidate, chosen, atLow, atHigh []*region) {
	maxClusters := b.spread.cluster.MaxGroups
	extra := max(0, maxClusters-len(chosen))
	var inChosen []candidate
	// These are the highest ranks, at each end of the ranges, of the clusters that are not the best of their region.
	var lowRanks, highRanks []uint64
	for _, r := range chosen {
		b.minSelectedAvailable += b.findBestAmong(list, r.clusters, 1, setSelected)
		inChosen = append(inChosen, r.clusters...)
		for _, c := range r.clusters[1:] {
			lowRanks = keepHighest(lowRanks, extra+1, c.rank)
		}
		for _, c := range atHigh[slices.Index(atLow, r)].clusters[1:] {
			highRanks = keepHighest(highRanks, extra+1, c.rank)
		}
	}
	b.maxSelected = min(len(inChosen), len(chosen)+extra)
	if extra == 0 {
		return
	}
	// An extra cluster is also among the best maxClusters of all the chosen regions.
	b.findBestAmong(list, inChosen, maxClusters, func(c *rangeCandidate, amongBest certainty) {
		switch {
		case len(highRanks) <= extra || c.rankAt(c.low) > highRanks[extra]:
			setSelected(c, always)
		case amongBest != never && c.rankAt(c.high) >= lowRanks[extra-1]:
			setSelected(c, max(c.selected, maybe))
		}
	})
}

// findBestAmong is findBest for some of the clusters in list. It reports the entries of list itself.
func (b *boundsPass) findBestAmong(
	list []rangeCandidate, some []candidate, count int, report func(*rangeCandidate, certainty),
) int64 {
	b.subset = b.subset[:0]
	for i := range some {
		b.subset = append(b.subset, *findSlot(list, some[i].slot))
	}
	return b.findBest(b.subset, count, func(copied *rangeCandidate, amongBest certainty) {
		report(findSlot(list, copied.slot), amongBest)
	})
}

// findSlot returns the entry for a slot, from a list that has it and is in slot order.
func findSlot(list []rangeCandidate, slot int32) *rangeCandidate {
	i := sort.Search(len(list), func(i int) bool { return list[i].slot >= slot })
	return &list[i]
}
