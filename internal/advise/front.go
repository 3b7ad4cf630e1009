package advise

import (
	"cmp"
	"slices"
)

// scoreTolerance is above the rounding in a score, and below any real difference.
const scoreTolerance = 1e-12

// compareHarm orders candidates by what matters more than any objective, the least harmful first.
func compareHarm(a, b *candidate) int {
	return cmp.Or(
		cmp.Compare(a.breaches, b.breaches),
		cmp.Compare(a.failures, b.failures),
		cmp.Compare(a.unplaced, b.unplaced),
		cmp.Compare(a.drastic, b.drastic),
	)
}

// dominates reports whether there is no reason to prefer b to a.
func dominates(a, b *candidate) bool {
	if harm := compareHarm(a, b); harm != 0 {
		return harm < 0
	}
	better := false
	for i, ours := range a.scores {
		theirs := b.scores[i]
		if ours.value > theirs.value+scoreTolerance {
			return false
		}
		if ours.value < theirs.value-scoreTolerance {
			better = true
		}
	}
	if better {
		return true
	}
	for i, ours := range a.scores {
		if order := cmp.Compare(ours.tieBreak, b.scores[i].tieBreak); order != 0 {
			return order < 0
		}
	}
	if a.cost != b.cost {
		return a.cost < b.cost
	}
	return a.varying <= b.varying
}

// addToFront adds a candidate to the Pareto front, unless one there dominates it.
func (s *search) addToFront(c *candidate) {
	if slices.ContainsFunc(s.front, func(other *candidate) bool { return dominates(other, c) }) {
		return
	}
	s.front = slices.DeleteFunc(s.front, func(other *candidate) bool { return dominates(c, other) })
	s.front = append(s.front, c)
}
