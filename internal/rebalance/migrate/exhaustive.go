package migrate

import (
	"encoding/binary"
	"slices"
)

const (
	// exhaustiveWork is the most moves that a search looks at.
	exhaustiveWork = 3_000_000
	// exhaustiveStates is the most placements that the exhaustive search remembers.
	exhaustiveStates = 60_000
	// lookupWork is what looking up a placement costs, counted in moves looked at.
	lookupWork = 10
	// maxPairsOfMoves is where the search does not start, since it could not finish even the plans of two moves.
	maxPairsOfMoves = 4 * exhaustiveWork
)

// exhaustiveSearch goes breadth first, so the first plan to reach a placement is a shortest.
type exhaustiveSearch struct {
	fleet    *Fleet
	maxMoves int
	work     int
	// queue has the plans still to be extended, and seen the placementKey of every plan that was ever in it.
	queue [][]Move
	seen  map[string]bool
	// best is the best plan so far, with the cost and concentration that it leads to.
	best          []Move
	cost          float64
	concentration int64
}

// exhaust returns the best plan that it finds, its cost, and whether it tried every plan. It leaves the fleet as it was.
func (f *Fleet) exhaust(maxMoves int) (best []Move, cost float64, complete bool) {
	firstMoves := f.movesAtMost()
	if maxMoves > 1 && firstMoves*firstMoves > maxPairsOfMoves {
		return nil, f.imbalance(), false
	}
	s := exhaustiveSearch{
		fleet:    f,
		maxMoves: maxMoves,
		queue:    [][]Move{nil},
		seen:     map[string]bool{placementKey(nil): true},
		cost:     f.imbalance(),
	}
	for len(s.queue) > 0 && maxMoves > 0 {
		if s.work > exhaustiveWork || len(s.seen) > exhaustiveStates {
			return s.best, s.cost, false
		}
		plan := s.queue[0]
		s.queue = s.queue[1:]
		s.extend(plan)
	}
	return s.best, s.cost, true
}

// extend tries every move after a plan.
func (s *exhaustiveSearch) extend(plan []Move) {
	f := s.fleet
	f.applyAll(plan)
	length := len(plan) + 1
	canGrow := length < s.maxMoves
	for m := range f.eachMove {
		s.work++
		better := s.beatsBest(m, length)
		if !better && !canGrow {
			continue
		}
		if !f.possible(m) {
			continue
		}
		longer := append(slices.Clip(plan), m)
		if better {
			s.best = longer
			s.cost = s.costAfter(m, length)
			s.concentration = f.concentrationAfter(m)
		}
		if canGrow {
			s.enqueue(longer)
		}
	}
	f.takeBack(plan)
	f.measure() // so that rounding does not add up
}

func (s *exhaustiveSearch) costAfter(last Move, length int) float64 {
	return s.fleet.imbalanceAfter(last) + s.fleet.price*float64(length)
}

// beatsBest reports whether the plan of some length that ends with a move is the best so far.
func (s *exhaustiveSearch) beatsBest(last Move, length int) bool {
	cost := s.costAfter(last, length)
	if cost < s.cost-negligible {
		return true
	}
	equal := length == len(s.best) && cost < s.cost+negligible
	return equal && s.fleet.concentrationAfter(last) < s.concentration
}

func (s *exhaustiveSearch) enqueue(plan []Move) {
	s.work += lookupWork
	key := placementKey(plan)
	if !s.seen[key] {
		s.seen[key] = true
		s.queue = append(s.queue, plan)
	}
}

// placementKey identifies the placement that some moves lead to, whatever their order and detours.
func placementKey(moves []Move) string {
	var changes []int
	for _, m := range moves {
		changes = addChange(changes, departure(m.Group, m.From))
		changes = addChange(changes, departure(m.Group, m.To)|arrivalBit)
	}
	slices.Sort(changes)
	var key []byte
	for _, change := range changes {
		key = binary.AppendUvarint(key, uint64(change))
	}
	return string(key)
}

// A change is one number that packs a group, a server, and whether a replica arrives there or departs.
const (
	serverBits = 24
	arrivalBit = 1
)

func departure(group, server int) int {
	return (group<<serverBits + server) << 1
}

// addChange adds a change to a list, or cancels its opposite if the list has that.
func addChange(changes []int, change int) []int {
	if i := slices.Index(changes, change^arrivalBit); i >= 0 {
		return slices.Delete(changes, i, i+1)
	}
	return append(changes, change)
}
