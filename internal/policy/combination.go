package policy

import (
	"cmp"
	"slices"
)

// combinations searches sets of regions in Karmada's order: depth first, small
// regions first, never extending a set that already meets both minimums.
// Karmada lists them all; this skips those that cannot beat the best so far.
type combinations struct {
	regions                []*region // in search order
	byScore                []int     // positions in regions, best first
	fewest, most, clusters int

	path, best []*region
	bestWorth  worth
}

// worth ranks a set of regions: by total score, then by number of clusters.
type worth struct {
	score    int64
	clusters int
}

func (w worth) exceeds(other worth) bool {
	return w.score > other.score || w.score == other.score && w.clusters > other.clusters
}

func searchOrder(a, b *region) int {
	return cmp.Or(cmp.Compare(len(a.clusters), len(b.clusters)), scoreOrder(a, b))
}

func scoreOrder(a, b *region) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.name, b.name))
}

// bestCombination returns between fewest and most regions that have at least
// so many clusters, best region first, or nil if there are none.
func bestCombination(regions []*region, fewest, most, clusters int) []*region {
	s := combinations{regions: slices.SortedFunc(slices.Values(regions), searchOrder), fewest: fewest, most: most, clusters: clusters}
	for i := range s.regions {
		s.byScore = append(s.byScore, i)
	}
	slices.SortFunc(s.byScore, func(a, b int) int { return scoreOrder(s.regions[a], s.regions[b]) })
	s.extend(0, worth{})
	slices.SortFunc(s.best, scoreOrder)
	// Karmada then prefers the shortest leading part of the winner that it also listed.
	for length := 1; length < len(s.best); length++ {
		if s.listed(s.best[:length]) {
			return s.best[:length]
		}
	}
	return s.best
}

func (s *combinations) enough(regions, clusters int) bool {
	return regions >= s.fewest && clusters >= s.clusters
}

func (s *combinations) listed(set []*region) bool {
	clusters := 0
	for i, r := range slices.SortedFunc(slices.Values(set), searchOrder) {
		if clusters += len(r.clusters); s.enough(i+1, clusters) {
			return i+1 == len(set)
		}
	}
	return false
}

func (s *combinations) extend(from int, have worth) {
	if s.enough(len(s.path), have.clusters) {
		if s.best == nil || have.exceeds(s.bestWorth) {
			s.best, s.bestWorth = slices.Clone(s.path), have
		}
		return
	}
	for i := from; i < len(s.regions) && s.promising(i, have); i++ {
		r := s.regions[i]
		s.path = append(s.path, r)
		s.extend(i+1, worth{have.score + r.score, have.clusters + len(r.clusters)})
		s.path = s.path[:len(s.path)-1]
	}
}

// promising reports whether adding regions from position from can give a set
// that is enough and beats the best.
func (s *combinations) promising(from int, have worth) bool {
	// Adding the smallest regions takes longest to be enough.
	more, clusters := 0, have.clusters
	for from+more < len(s.regions) && len(s.path)+more < s.most && !s.enough(len(s.path)+more, clusters) {
		clusters += len(s.regions[from+more].clusters)
		more++
	}
	for _, largest := range s.regions[len(s.regions)-more:] {
		have.clusters += len(largest.clusters)
	}
	if !s.enough(len(s.path)+more, have.clusters) {
		return false
	}
	for _, i := range s.byScore {
		if i >= from && more > 0 {
			have.score += s.regions[i].score
			more--
		}
	}
	return s.best == nil || have.exceeds(s.bestWorth)
}
