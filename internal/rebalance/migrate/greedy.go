package migrate

import (
	"cmp"
	"slices"
)

// greedyWork is how many moves the greedy search looks at for each that it makes, once it has found one that helps.
const greedyWork = 20_000

// Greedy makes the move that lowers L most, from the heaviest servers, until none does or the budget is spent.
func (f *Fleet) Greedy(budget int) []Move { return f.greedyAfter(nil, budget) }

// greedyAfter adds to a plan whose moves are made. It takes away no replica that the plan has brought, or it would
// begin by undoing any move that pays only together with another.
func (f *Fleet) greedyAfter(plan []Move, budget int) []Move {
	f.measure()
	moves := plan
	for len(moves) < budget {
		m, found := f.bestMove(f.lightestFirst(), plan)
		if !found {
			break
		}
		f.apply(m)
		moves = append(moves, m)
	}
	return moves
}

// lightestFirst returns the servers in order of load.
func (f *Fleet) lightestFirst() []int {
	if f.order == nil {
		for i := range f.Servers {
			f.order = append(f.order, i)
		}
	}
	slices.SortFunc(f.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(f.loads[a], f.loads[b]), cmp.Compare(a, b))
	})
	return f.order
}

// undoes reports whether a move takes a replica from where one of some others has put it.
func (m Move) undoes(others []Move) bool {
	return slices.ContainsFunc(others, func(other Move) bool { return other.Group == m.Group && other.To == m.From })
}

// bestMove looks for the move that lowers L most. It tries heavy to light servers first, since it may stop early.
func (f *Fleet) bestMove(lightestFirst []int, kept []Move) (best Move, found bool) {
	toBeat := f.imbalance() - f.price - negligible
	work := 0
	defer func() { f.work += work }()
	for _, from := range slices.Backward(lightestFirst) {
		for _, to := range lightestFirst {
			for _, g := range f.Servers[from].Groups {
				m := Move{Group: g.Group, From: from, To: to}
				if g.Count > 0 && f.imbalanceAfter(m) < toBeat && !m.undoes(kept) && f.possible(m) {
					best = m
					found = true
					toBeat = f.imbalanceAfter(m) - negligible
				}
			}
			work += 1 + len(f.Servers[from].Groups)
			if (found && work > greedyWork) || work > exhaustiveWork {
				return best, found
			}
		}
	}
	return best, found
}
