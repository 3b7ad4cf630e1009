package migrate

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
)

// Server is something that replicas run on.
type Server struct {
	Capacity, Free resources.Vector
	// Groups has the replicas that may move.
	Groups []ReplicaGroup
}

// ReplicaGroup is the replicas of one group on one server.
type ReplicaGroup struct {
	Group int
	Count int64
}

// Move takes one replica from one server to another.
type Move struct{ Group, From, To int }

// Fleet is the servers, and the rules for moving between them.
type Fleet struct {
	Weights
	Servers []Server
	// Request returns what one replica needs on a server.
	Request func(group, server int) resources.Vector
	// Allows, if set, can rule out a move that has room.
	Allows func(Move) bool
	// Moved, if set, is called for each move that the search makes, and for each that it takes back, the last first.
	Moved func(m Move, back bool)

	// The loads, their sum and the sum of their squares follow each move, so that L costs no pass over the servers.
	loads        []float64
	sum, squares float64
	// concentration is the change so far in the sum of the squares of every ReplicaGroup's Count. It grows as a
	// group gathers on few servers. Of equal plans, the one with the least is taken.
	concentration int64
	// price is the least gain in L that a move is worth. Plan sets it.
	price float64
	// work counts the moves that have been looked at.
	work int
	// order has the servers, as lightestFirst last sorted them.
	order []int
}

// Count returns a group's replicas on a server.
func (f *Fleet) Count(group, server int) int64 {
	if i := f.groupIndex(group, server); i >= 0 {
		return f.Servers[server].Groups[i].Count
	}
	return 0
}

// groupIndex returns a group's position in a server's Groups, or -1.
func (f *Fleet) groupIndex(group, server int) int {
	return slices.IndexFunc(f.Servers[server].Groups, func(g ReplicaGroup) bool { return g.Group == group })
}

// measure works out the loads and their sums afresh.
func (f *Fleet) measure() {
	f.loads = f.Loads(f.Servers)
	f.sum = 0
	f.squares = 0
	for _, load := range f.loads {
		f.sum += load
		f.squares += load * load
	}
}

// imbalance returns L, as the mean of the squares less the square of the mean.
func (f *Fleet) imbalance() float64 {
	n := float64(len(f.loads))
	return f.squares/n - f.sum/n*f.sum/n
}

// cost is what a search lowers: L, and the price of the moves that have led to it.
func (f *Fleet) cost(moves int) float64 { return f.imbalance() + f.price*float64(moves) }

// imbalanceAfter returns what L would be after a move, without making it.
func (f *Fleet) imbalanceAfter(m Move) float64 {
	removed := f.share(f.Request(m.Group, m.From), f.Servers[m.From].Capacity)
	added := f.share(f.Request(m.Group, m.To), f.Servers[m.To].Capacity)
	return f.imbalanceWith(m, -removed, added)
}

// imbalanceWith returns what L would be if the loads of a move's two servers changed by so much.
func (f *Fleet) imbalanceWith(m Move, atSource, atDestination float64) float64 {
	n := float64(len(f.loads))
	mean := (f.sum + atSource + atDestination) / n
	squares := f.squares + atSource*(atSource+2*f.loads[m.From]) + atDestination*(atDestination+2*f.loads[m.To])
	return squares/n - mean*mean
}

func (f *Fleet) concentrationAfter(m Move) int64 {
	return f.concentration + 2*(f.Count(m.Group, m.To)-f.Count(m.Group, m.From)+1)
}

// allowsWork is what it costs to ask the caller's rules, counted in moves looked at.
const allowsWork = 30

// possible reports whether a move has room and is allowed. The caller knows that the replica exists.
func (f *Fleet) possible(m Move) bool {
	if m.From == m.To || !f.hasRoom(m) {
		return false
	}
	f.work += allowsWork
	return f.Allows == nil || f.Allows(m)
}

func (f *Fleet) hasRoom(m Move) bool { return f.Servers[m.To].Free.Holds(f.Request(m.Group, m.To)) }

// canMake is possible for a move whose replica may not be there.
func (f *Fleet) canMake(m Move) bool { return f.Count(m.Group, m.From) > 0 && f.possible(m) }

// movesAtMost bounds how many moves eachMove yields.
func (f *Fleet) movesAtMost() (moves int) {
	for _, s := range f.Servers {
		moves += len(s.Groups) * len(f.Servers)
	}
	return moves
}

// eachMove yields every move of a replica to another server, possible or not.
func (f *Fleet) eachMove(yield func(Move) bool) {
	for from, s := range f.Servers {
		for _, g := range s.Groups {
			if g.Count <= 0 {
				continue
			}
			for to := range f.Servers {
				if to != from && !yield(Move{Group: g.Group, From: from, To: to}) {
					return
				}
			}
		}
	}
}

func (f *Fleet) apply(m Move) {
	f.shift(m, 1)
}

func (f *Fleet) applyAll(moves []Move) {
	for _, m := range moves {
		f.apply(m)
	}
}

// takeBack undoes some moves, the last first.
func (f *Fleet) takeBack(moves []Move) {
	for _, m := range slices.Backward(moves) {
		f.shift(m, -1)
	}
}

func (f *Fleet) shift(m Move, count int64) {
	f.add(m.Group, m.From, -count)
	f.add(m.Group, m.To, count)
	if f.Moved != nil {
		f.Moved(m, count < 0)
	}
}

// add puts replicas on a server, or takes them off if count is negative.
func (f *Fleet) add(group, server int, count int64) {
	s := &f.Servers[server]
	f.concentration += count * (2*f.Count(group, server) + count)
	if i := f.groupIndex(group, server); i >= 0 {
		s.Groups[i].Count += count
	} else {
		s.Groups = append(s.Groups, ReplicaGroup{Group: group, Count: count})
	}
	s.Free.Add(f.Request(group, server), -count)

	before := f.loads[server]
	after := f.load(s)
	f.loads[server] = after
	f.sum = f.sum + after - before
	f.squares = f.squares + after*after - before*before
}
