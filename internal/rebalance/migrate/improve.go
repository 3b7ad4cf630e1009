package migrate

import (
	"math/rand/v2"
	"slices"
)

const (
	// improveWork is the most moves that the local search looks at.
	improveWork = 2_000_000
	// idleRounds ends it sooner, once so many rounds in a row have found nothing better.
	idleRounds = 400
	// restartRounds is after how many of those it starts again from no plan.
	restartRounds = 100
	// tolerance is the most by which the plan that the next round starts from may be worse, as a part of the best gain.
	tolerance = 0.2
	// mostDropped and mostForced are how many moves one round takes out of the plan, and makes at random.
	mostDropped, mostForced = 4, 3
	// swapFirstOneIn is how seldom a round takes the best swap before single moves can use up the budget.
	swapFirstOneIn = 4
	// randomTries is how many random moves are drawn to find one that is possible.
	randomTries = 16
)

// localSearch returns a good plan, and makes its moves. It starts from the beam search's, filled up. Each round then drops
// some moves, makes a few at random, fills the plan up again, and goes on from it unless it is much worse. The seed is fixed.
func (f *Fleet) localSearch(budget int) []Move {
	start := f.imbalance()
	best := f.fill(f.applyThoseThatFit(f.beamSearch(budget)), budget)
	leastCost := f.cost(len(best))
	f.takeBack(best)

	current, currentCost := best, leastCost
	random := rand.New(rand.NewPCG(1, 2))
	limit := f.work + improveWork
	for idle := 0; idle < idleRounds && f.work < limit && budget > 1; idle++ {
		plan := f.applyThoseThatFit(withoutSome(current, random))
		for range min(random.IntN(mostForced+1), budget-len(plan)) {
			if m, found := f.randomMove(random, plan); found {
				f.apply(m)
				plan = append(plan, m)
			}
		}
		if budget-len(plan) >= 2 && random.IntN(swapFirstOneIn) == 0 {
			plan = append(plan, f.applyThoseThatFit(f.bestSwap())...)
		}
		plan = f.fill(plan, budget)
		cost := f.cost(len(plan))
		if cost < currentCost+tolerance*(start-leastCost)*random.Float64() {
			current, currentCost = plan, cost
		}
		if cost < leastCost-negligible {
			best = plan
			leastCost = cost
			idle = 0
		}
		f.takeBack(plan)
		if idle%restartRounds == restartRounds-1 {
			current, currentCost = nil, start
		}
	}
	f.measure()
	return f.withoutWaste(f.applyThoseThatFit(best))
}

func withoutSome(plan []Move, random *rand.Rand) []Move {
	plan = slices.Clone(plan)
	for range min(len(plan), 1+random.IntN(mostDropped)) {
		i := random.IntN(len(plan))
		plan = slices.Delete(plan, i, i+1)
	}
	return plan
}

// fill adds to a plan whose moves are made: single moves while they help, and a swap whenever none does.
func (f *Fleet) fill(plan []Move, budget int) []Move {
	for {
		plan = f.greedyAfter(plan, budget)
		if budget-len(plan) < 2 {
			return plan
		}
		swap := f.bestSwap()
		if swap == nil {
			return plan
		}
		plan = append(plan, f.applyThoseThatFit(swap)...)
	}
}

// bestSwap looks for the exchange of two replicas that lowers L most, between heavy and light servers first.
// It returns the two moves in an order in which they fit, or nil.
func (f *Fleet) bestSwap() (best []Move) {
	toBeat := f.imbalance() - 2*f.price - negligible
	order := f.lightestFirst()
	start := f.work
	for i, heavy := range slices.Backward(order) {
		for _, light := range order[:i] {
			for _, out := range f.movesBetween(heavy, light) {
				for _, back := range f.movesBetween(light, heavy) {
					f.work++
					imbalance := f.imbalanceAfterSwap(out, back)
					if imbalance >= toBeat {
						continue
					}
					if swap := f.inFittingOrder(out, back); swap != nil {
						best = swap
						toBeat = imbalance - negligible
					}
				}
				if spent := f.work - start; best != nil && spent > greedyWork || spent > swapWork {
					return best
				}
			}
			f.work++
		}
	}
	return best
}

// swapWork is how many swaps are looked at before the search takes it that none helps.
const swapWork = 10 * greedyWork

func (f *Fleet) movesBetween(from, to int) (moves []Move) {
	for _, g := range f.Servers[from].Groups {
		if g.Count > 0 {
			moves = append(moves, Move{Group: g.Group, From: from, To: to})
		}
	}
	return moves
}

// imbalanceAfterSwap returns what L would be after a move and one in the other direction.
func (f *Fleet) imbalanceAfterSwap(out, back Move) float64 {
	change := func(server, arrives, leaves int) float64 {
		capacity := f.Servers[server].Capacity
		return f.share(f.Request(arrives, server), capacity) - f.share(f.Request(leaves, server), capacity)
	}
	return f.imbalanceWith(out, change(out.From, back.Group, out.Group), change(out.To, out.Group, back.Group))
}

// inFittingOrder returns two moves so that each is possible in its turn, or nil. It makes neither.
func (f *Fleet) inFittingOrder(a, b Move) []Move {
	for _, order := range [][]Move{{a, b}, {b, a}} {
		made := f.applyThoseThatFit(order)
		f.takeBack(made)
		if len(made) == len(order) {
			return order
		}
	}
	return nil
}

// randomMove draws a move to follow a plan. Half of them leave a server that the plan adds to, which passes load along.
func (f *Fleet) randomMove(random *rand.Rand, plan []Move) (Move, bool) {
	for range randomTries {
		from := random.IntN(len(f.Servers))
		if len(plan) > 0 && random.IntN(2) == 0 {
			from = plan[random.IntN(len(plan))].To
		}
		groups := f.Servers[from].Groups
		if len(groups) == 0 {
			continue
		}
		m := Move{Group: groups[random.IntN(len(groups))].Group, From: from, To: random.IntN(len(f.Servers))}
		if f.canMake(m) {
			return m, true
		}
	}
	return Move{}, false
}

// applyThoseThatFit makes some moves in order, and passes over those that are not possible.
func (f *Fleet) applyThoseThatFit(moves []Move) (made []Move) {
	for _, m := range moves {
		if f.canMake(m) {
			f.apply(m)
			made = append(made, m)
		}
	}
	return made
}

// withoutWaste takes out of a plan whose moves are made each move that is not worth its price.
func (f *Fleet) withoutWaste(plan []Move) []Move {
	for i := len(plan) - 1; i >= 0; i-- {
		undo := Move{Group: plan[i].Group, From: plan[i].To, To: plan[i].From}
		if f.imbalanceAfter(undo) > f.imbalance()+f.price {
			continue
		}
		cost := f.cost(len(plan))
		f.takeBack(plan[i:])
		rest := f.applyThoseThatFit(plan[i+1:])
		if f.cost(i+len(rest)) < cost {
			plan = append(plan[:i], rest...)
			i = len(plan)
			continue
		}
		f.takeBack(rest)
		f.applyThoseThatFit(plan[i:])
	}
	return plan
}
