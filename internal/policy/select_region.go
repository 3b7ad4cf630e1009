package policy

import (
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// region is the candidates of one region, best first.
type region struct {
	name     string
	clusters []candidate
	regionScore
}

// regionScore is a score and the number of clusters that went into it.
type regionScore struct {
	score   int64
	counted int64
}

const (
	targetScore = 100  // what a current target scores; other clusters score 0
	roomScore   = 1000 // what a region scores per cluster or replica that it has room for
)

// selectByRegion takes the best cluster of each chosen region, even beyond the cluster limit, and then the best of the
// rest. Karmada never checks that they have room.
func (p *schedulePass) selectByRegion(ranked []candidate) ([]candidate, *failure) {
	regions := p.scoreRegions(ranked)
	chosen, failed := p.chooseRegions(regions)
	p.trace.recordRegions(regions, chosen)
	if failed != nil {
		return nil, failed
	}
	var selected, rest []candidate
	for _, r := range chosen {
		selected = append(selected, r.clusters[0])
		rest = append(rest, r.clusters[1:]...)
	}
	sortByRank(rest)
	extra := min(len(rest), max(0, p.spread.cluster.MaxGroups-len(selected)))
	return append(selected, rest[:extra]...), nil
}

// scoreRegions returns the regions that have candidates, in name order.
func (u *SchedulingUnit) scoreRegions(ranked []candidate) []*region {
	regions := u.fleet.groupByRegion(ranked)
	for _, r := range regions {
		if u.Strategy == manifest.Duplicated {
			r.regionScore = u.scoreForDuplicated(r.clusters)
		} else {
			r.regionScore = u.scoreForDivided(r.clusters)
		}
	}
	return regions
}

// groupByRegion keeps the candidates' order. It counts first, so that all regions can share one allocation.
func (f *Fleet) groupByRegion(candidates []candidate) []*region {
	sizes := make([]int, len(f.regions))
	for i := range candidates {
		sizes[f.Clusters[candidates[i].cluster].region]++
	}
	all := make([]region, len(sizes))
	buffer := make([]candidate, len(candidates))
	var nonEmpty []*region
	for i, size := range sizes {
		all[i] = region{name: f.regions[i], clusters: buffer[:0:size]}
		buffer = buffer[size:]
		if size > 0 {
			nonEmpty = append(nonEmpty, &all[i])
		}
	}
	for _, c := range candidates {
		r := &all[f.Clusters[c.cluster].region]
		r.clusters = append(r.clusters, c)
	}
	return nonEmpty
}

// scoreForDuplicated counts the clusters that can hold every replica.
func (u *SchedulingUnit) scoreForDuplicated(clusters []candidate) regionScore {
	var fitting, targets int64
	for i := range clusters {
		if clusters[i].available() >= int64(u.Replicas) {
			fitting++
			targets += oneIf(clusters[i].isTarget)
		}
	}
	meanTargetScore := targets * targetScore / max(fitting, 1)
	return regionScore{score: fitting*roomScore + meanTargetScore, counted: fitting}
}

// scoreForDivided counts available replicas, from the best cluster on, up to the region's share of the workload.
func (u *SchedulingUnit) scoreForDivided(clusters []candidate) regionScore {
	minRegions := int64(u.spread.region.MinGroups)
	share := u.shareOfRegion()
	minCounted := max(minRegions, int64(u.spread.cluster.MinGroups))
	var available, targets, counted int64
	for i := range clusters {
		if counted >= minCounted && available >= share {
			break
		}
		available += clusters[i].available()
		targets += oneIf(clusters[i].isTarget)
		counted++
	}
	score := min(available, share) * roomScore
	if targets == 0 {
		// The count did not affect the score. Leaving it out lets the bounds see that the score is constant.
		return regionScore{score: score}
	}
	return regionScore{score: score + targets*targetScore/counted, counted: counted}
}

func (u *SchedulingUnit) chooseRegions(regions []*region) ([]*region, *failure) {
	constraint := u.spread.region
	minClusters := u.spread.cluster.MinGroups
	if len(regions) < constraint.MinGroups {
		return nil, spreadFailure(
			"the spread constraint needs %d regions and the clusters that pass the filters are in %d",
			constraint.MinGroups, len(regions))
	}
	if chosen := bestCombination(regions, constraint.MinGroups, constraint.MaxGroups, minClusters); chosen != nil {
		return chosen, nil
	}
	if constraint.MaxGroups == 0 {
		return nil, spreadFailure("the region spread constraint has no maxGroups, which Karmada takes as 0 regions")
	}
	return nil, spreadFailure("no %d regions together have the %d clusters that the spread constraint needs",
		constraint.MaxGroups, minClusters)
}
