package net

import (
	"cmp"
	"context"
	"slices"
)

// Explore builds the graph of the markings that start can reach, breadth
// first. It stops early, with Complete false, when it holds more than limit
// markings or ctx ends.
func (n *Net) Explore(ctx context.Context, start *Marking, limit int) *Graph {
	return n.Search(ctx, start, limit, Strategy{})
}

// Strategy says how a search differs from exploring every marking breadth first.
type Strategy struct {
	// Skip, if set, is true of a marking that is left out, with those that only it leads to. It is asked about each new
	// marking but the start, and again when that marking's turn comes.
	Skip func(*Marking) bool
	// DepthFirst expands the newest marking next. Markings are then not numbered by distance, nor are paths the shortest.
	DepthFirst bool
	// Stop, if set, is asked before each marking is expanded whether the search has cost too much.
	Stop func(*Graph) bool
}

// Search is Explore with a strategy.
func (n *Net) Search(ctx context.Context, start *Marking, limit int, strategy Strategy) *Graph {
	skip := strategy.Skip
	g := &Graph{store: newStore(n), parents: []uint32{0}}
	for _, t := range n.transitions {
		g.firers = append(g.firers, newFirer(t, g.store))
	}
	slices.SortStableFunc(g.firers, func(a, b *firer) int { return cmp.Compare(a.stage, b.stage) })
	first := g.store.pack(start)
	g.markings = newTable(len(first))
	g.markings.intern(first)

	from, stack := 0, []int{0}
	// The store's own view is in use while a transition offers its modes.
	asked := g.store.newView()
	skips := func(packed []uint32) bool {
		g.store.loadInto(&asked, packed)
		return skip(asked.marking)
	}
	reached := func(packed []uint32) {
		g.Edges++
		if skip != nil && (g.markings.has(packed) || skips(packed)) {
			return
		}
		if number, added := g.markings.intern(packed); added {
			g.parents = append(g.parents, uint32(from))
			if strategy.DepthFirst {
				stack = append(stack, int(number))
			}
		}
	}
	for expanded := 0; expanded < g.markings.rows; expanded++ {
		if g.markings.rows > limit || expanded%1024 == 0 && ctx.Err() != nil {
			return g
		}
		if strategy.Stop != nil && strategy.Stop(g) {
			return g
		}
		from = expanded
		if strategy.DepthFirst {
			from, stack = stack[len(stack)-1], stack[:len(stack)-1]
		}
		packed, edges := g.markings.row(uint32(from)), g.Edges
		if skip != nil && from > 0 && skips(packed) {
			continue
		}
		for i, f := range g.firers {
			if g.Edges > edges && f.stage > g.firers[i-1].stage {
				break
			}
			f.successors(from, packed, reached)
		}
		if g.Edges == edges {
			g.Final = append(g.Final, from)
		}
	}
	g.Complete = !g.store.incomplete
	return g
}

// firer fires one transition on packed markings. If the transition touches
// one or two subnets, its effect on each of their states is worked out once.
type firer struct {
	store   *store
	stage   int
	attempt func(from int, reached func(step func() Step))
	needs   int32   // a place that cannot be empty
	columns []int32 // the subnets touched

	// An effect lists the touched subnets' new states, for each firing in turn.
	byState []effect
	byPair  map[[2]uint32]effect
	next    []uint32
}

type effect []uint32

func newFirer(t transition, s *store) *firer {
	arcs := t.outline().Arcs
	f := &firer{
		store:   s,
		stage:   t.stage(),
		attempt: t.attempts(s),
		needs:   int32(arcs[0].Place),
		byPair:  map[[2]uint32]effect{},
	}
	for _, arc := range arcs {
		f.columns = append(f.columns, s.column(int32(arc.Place)))
	}
	slices.Sort(f.columns)
	f.columns = slices.Compact(f.columns)
	return f
}

func (f *firer) successors(from int, packed []uint32, reached func([]uint32)) {
	var e effect
	switch len(f.columns) {
	case 1:
		state := int(packed[f.columns[0]])
		for state >= len(f.byState) {
			f.byState = append(f.byState, nil)
		}
		e = f.byState[state]
		if e == nil {
			e = f.effect(from, packed)
			f.byState[state] = e
		}
	case 2:
		pair := [2]uint32{packed[f.columns[0]], packed[f.columns[1]]}
		e = f.byPair[pair]
		if e == nil {
			e = f.effect(from, packed)
			f.byPair[pair] = e
		}
	default:
		if !f.store.empty(packed, f.needs) {
			f.each(from, packed, func(func() Step) { reached(f.store.next) })
		}
	}
	for ; len(e) > 0; e = e[len(f.columns):] {
		f.next = append(f.next[:0], packed...)
		for i, column := range f.columns {
			f.next[column] = e[i]
		}
		reached(f.next)
	}
}

func (f *firer) effect(from int, packed []uint32) effect {
	e := effect{}
	f.each(from, packed, func(func() Step) {
		for _, column := range f.columns {
			e = append(e, f.store.next[column])
		}
	})
	return e
}

// each calls reached for every firing, with the result in store.next.
func (f *firer) each(from int, packed []uint32, reached func(step func() Step)) {
	f.store.load(packed)
	f.attempt(from, reached)
}
