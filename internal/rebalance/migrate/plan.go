package migrate

import (
	"cmp"
	"slices"
)

const (
	// priceShare is the part of the best single move's gain that each move of a plan must gain.
	priceShare = 0.005
	// finestLoad is a difference between two servers' loads that no move is worth.
	finestLoad = 0.001
	// leastPlanGain is the part of L that a plan must gain, unless it has run out of moves.
	leastPlanGain = 0.005
)

// Plan returns at most budget moves, in an order in which each fits, and makes them. Each move has a small price, so
// that none is spent on a negligible gain. If optimal, no such plan ends with a lower sum of L and those prices.
func (f *Fleet) Plan(budget int) (moves []Move, optimal bool) {
	f.setPrice()
	before := f.imbalance()
	moves, cost, optimal := f.exhaust(budget)
	if !optimal {
		found := f.localSearch(budget)
		if f.cost(len(found)) <= cost+negligible {
			moves = found
		}
		f.takeBack(found)
	}
	moves = f.applyLightestFirst(moves)
	if len(moves) < budget && before-f.imbalance() < leastPlanGain*before {
		f.takeBack(moves)
		return nil, optimal
	}
	return moves, optimal
}

func (f *Fleet) setPrice() {
	f.measure()
	f.price = finestLoad * finestLoad / float64(len(f.Servers))
	if m, found := f.bestMove(f.lightestFirst(), nil); found {
		f.price = max(f.price, priceShare*(f.imbalance()-f.imbalanceAfter(m)))
	}
}

// applyLightestFirst makes some moves, those to the least loaded servers first as far as each then fits.
func (f *Fleet) applyLightestFirst(moves []Move) []Move {
	byLoad := slices.Clone(moves)
	slices.SortStableFunc(byLoad, func(a, b Move) int {
		return cmp.Or(
			cmp.Compare(f.loads[a.To], f.loads[b.To]),
			cmp.Compare(a.To, b.To),
			cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.From, b.From),
		)
	})

	// A group's own rules can need its moves in the order found. The next best order keeps that within each group.
	firstMoveOf := map[int]int{}
	for i, m := range slices.Backward(byLoad) {
		firstMoveOf[m.Group] = i
	}
	byGroup := slices.Clone(moves)
	slices.SortStableFunc(byGroup, func(a, b Move) int {
		return cmp.Compare(firstMoveOf[a.Group], firstMoveOf[b.Group])
	})

	// The whole order as it was found is sure to fit.
	for _, preferred := range [][]Move{byLoad, byGroup, moves} {
		if made, all := f.applyAsTheyFit(preferred); all {
			return made
		}
	}
	return nil
}

// applyAsTheyFit keeps making the first of some moves that fits. If some never do, it takes the others back.
func (f *Fleet) applyAsTheyFit(moves []Move) (made []Move, all bool) {
	left := slices.Clone(moves)
	for len(left) > 0 {
		i := slices.IndexFunc(left, f.canMake)
		if i < 0 {
			f.takeBack(made)
			return nil, false
		}
		f.apply(left[i])
		made = append(made, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return made, true
}
