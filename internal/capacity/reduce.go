package capacity

import (
	"context"
	"iter"
	"slices"
)

// reduce takes nodes out of a choice that works, for as long as trials are left. It reports whether it has tried every
// choice of one node fewer.
func (s *nodeSearch) reduce(ctx context.Context, nodes []int) (fewer []int, isFewest bool) {
	// Dropping clusters saves the most nodes, so a small fleet gets the trials for that whatever they cost.
	if len(nodes) <= s.rest.Options.Budget.MinCapacityTrials {
		s.leastTrials = max(s.leastTrials, len(s.tried)+2*len(nodes))
	}
	nodes = s.dropClusters(ctx, nodes, 0, len(nodes))
	for i := range nodes {
		with := func(count int64) []int { return slices.Replace(slices.Clone(nodes), i, i+1, int(count)) }
		if nodes[i] > 1 && s.mayTryMore() {
			fails := func(count int64) bool { return !s.works(ctx, with(count)) }
			nodes = with(largest(int64(nodes[i]/2), int64(nodes[i]-1), fails) + 1)
		}
	}
	for {
		better, triedAll := s.oneFewer(ctx, nodes)
		if better == nil {
			return nodes, triedAll
		}
		nodes = better
	}
}

// dropClusters takes all the new nodes out of as many clusters as it can, among those at some positions. It tries them
// together first, since on a large fleet most need none.
func (s *nodeSearch) dropClusters(ctx context.Context, nodes []int, from, to int) []int {
	without := slices.Clone(nodes)
	clear(without[from:to])
	switch {
	case !s.mayTryMore():
		return nodes
	case s.works(ctx, without):
		return without
	case to-from == 1:
		return nodes
	}
	middle := (from + to) / 2
	return s.dropClusters(ctx, s.dropClusters(ctx, nodes, middle, to), from, middle)
}

// oneFewer looks for a choice that works with one node fewer: first among the nearest, and then among all.
func (s *nodeSearch) oneFewer(ctx context.Context, nodes []int) (better []int, triedAll bool) {
	if sum(nodes) == 0 {
		return nil, true
	}
	// Where all choices are far too many to try, the first few give every node to the same clusters, and seldom work.
	mayTryAll := countChoices(len(nodes), sum(nodes)-1) <= float64(s.rest.Options.Budget.MaxCapacityTrials)
	stages := []iter.Seq[[]int]{twoForOne(nodes)}
	if mayTryAll {
		stages = append(stages, allChoices(len(nodes), sum(nodes)-1))
	}
	for _, choices := range stages {
		for choice := range choices {
			if !s.mayTryMore() {
				return nil, false
			}
			if s.works(ctx, choice) {
				return choice, false
			}
		}
	}
	return nil, mayTryAll
}

// countChoices is how many choices allChoices yields.
func countChoices(clusters, total int) float64 {
	count := 1.0
	for i := 1; i < clusters; i++ {
		count = count * float64(total+i) / float64(i)
	}
	return count
}

func sum(nodes []int) (total int) {
	for _, count := range nodes {
		total += count
	}
	return total
}

// twoForOne yields the choices that have one node in place of two.
func twoForOne(nodes []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for first := range nodes {
			for second := first; second < len(nodes) && nodes[first] > 0; second++ {
				for added := range nodes {
					choice := slices.Clone(nodes)
					choice[first]--
					choice[second]--
					isPossible := choice[second] >= 0
					choice[added]++
					if isPossible && !yield(choice) {
						return
					}
				}
			}
		}
	}
}

// allChoices yields every way to share so many nodes among so many clusters.
func allChoices(clusters, total int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if clusters == 1 {
			yield([]int{total})
			return
		}
		for last := range total + 1 {
			for rest := range allChoices(clusters-1, total-last) {
				if !yield(append(rest, last)) {
					return
				}
			}
		}
	}
}
