package net

import "slices"

// Graph is the graph of markings. They are numbered breadth first from the
// start, which is 0, so a lower number is never further away.
type Graph struct {
	// Complete is false if the search was cut short, or a transition could not list its modes.
	// The graph is then a sample, and proves nothing about what it lacks.
	Complete bool
	Edges    int
	// Final lists the markings in which nothing can fire.
	Final []int

	store    *store
	firers   []*firer
	markings *table
	parents  []uint32
}

// Markings returns how many markings were found.
func (g *Graph) Markings() int { return g.markings.rows }

// Moves returns how many different moves of tokens were worked out. A search that repeats few of them is slow.
func (g *Graph) Moves() int { return len(g.store.changes) }

// Marking returns a marking to look at. It is valid until the next call on
// g; clone it to keep or change it.
func (g *Graph) Marking(number int) *Marking {
	g.store.load(g.markings.row(uint32(number)))
	return g.store.view.marking
}

// Edge is a firing and the marking that it leads to.
type Edge struct {
	Step
	To int
}

// EdgesFrom lists the firings in a marking that the search expanded. Edges
// are worked out again here because storing them would dwarf the markings.
func (g *Graph) EdgesFrom(from int) []Edge {
	var edges []Edge
	for i, f := range g.firers {
		if len(edges) > 0 && f.stage > g.firers[i-1].stage {
			break
		}
		f.each(from, g.markings.row(uint32(from)), func(step func() Step) {
			to, _ := g.markings.intern(g.store.next)
			edges = append(edges, Edge{step(), int(to)})
		})
	}
	return edges
}

// PathTo returns a shortest firing sequence from the start to a marking.
func (g *Graph) PathTo(marking int) []Step {
	var path []Step
	for marking != 0 {
		parent := int(g.parents[marking])
		edges := g.EdgesFrom(parent)
		path = append(path, edges[slices.IndexFunc(edges, func(e Edge) bool { return e.To == marking })].Step)
		marking = parent
	}
	slices.Reverse(path)
	return path
}
