package migrate

import (
	"cmp"
	"slices"
)

// beamWork is about how many moves the beam search looks at.
const beamWork = 600_000

// step is a plan with one more move, which may not be possible.
type step struct {
	cost float64
	// plan is a position in the beam.
	plan int
	move Move
}

// beamSearch extends only the best plans of each length, as many as its work allows. So it finds the moves that pay only
// together, such as one large replica for two small ones. It returns nil for a fleet that is too large, and makes no move.
func (f *Fleet) beamSearch(budget int) (best []Move) {
	width := beamWork / max(1, f.movesAtMost()) / max(1, budget-1)
	// Where the rules forbid most moves, asking them is most of the work.
	limit := f.work + exhaustiveWork
	leastCost := f.cost(0)
	seen := map[string]bool{placementKey(nil): true}
	beam := [][]Move{nil}
	for length := 1; length <= budget && width > 1 && len(beam) > 0; length++ {
		var next [][]Move
		for _, s := range f.stepsFrom(beam, length) {
			// Of the longest plans only the best is needed.
			if len(next) == width || length == budget && s.cost >= leastCost {
				break
			}
			if f.work > limit {
				return best
			}
			f.work += lookupWork
			longer := append(slices.Clip(beam[s.plan]), s.move)
			key := placementKey(longer)
			if seen[key] || !f.fitsAfter(beam[s.plan], s.move) {
				continue
			}
			seen[key] = true
			next = append(next, longer)
			if s.cost < leastCost-negligible {
				best = longer
				leastCost = s.cost
			}
		}
		beam = next
	}
	return best
}

// stepsFrom lists the steps for which there is room, the best first. length is that of the plans which they make.
func (f *Fleet) stepsFrom(beam [][]Move, length int) (steps []step) {
	for i, plan := range beam {
		f.applyAll(plan)
		for m := range f.eachMove {
			if f.hasRoom(m) {
				steps = append(steps, step{cost: f.imbalanceAfter(m) + f.price*float64(length), plan: i, move: m})
			}
		}
		f.takeBack(plan)
	}
	f.measure() // so that rounding does not add up
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.cost, b.cost) })
	return steps
}

func (f *Fleet) fitsAfter(plan []Move, m Move) bool {
	f.applyAll(plan)
	defer f.takeBack(plan)
	return f.possible(m)
}
