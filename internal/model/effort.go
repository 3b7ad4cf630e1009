package model

import (
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/net"
)

// effort counts the steps in which a net spends its time. One marking or one run can need a hundred times as many as
// another, so counting only those would not limit how long a command takes.
type effort struct {
	// firings counts those of runs, and pairs what the scheduler was asked that it had not been asked before.
	firings, pairs, estimates int
	// filters counts the times that a cluster's nodes were gone through, and again each pod rule that was then checked.
	filters, nodes, nodeChanges int
	stepsAhead                  int
}

// These were fitted to the times of searches and runs on random fleets, in the unit of [budget.Meter].
const (
	workPerFilter     = 2
	workPerNodeChange = 2
	workPerMove       = 2
	nodesPerUnit      = 8
	estimatesPerUnit  = 8
	stepsAheadPerUnit = 64
	edgesPerUnit      = 3
)

// Work returns what the net's runs have cost so far, in the unit of [budget.Meter].
func (n *Net) Work() int {
	e := &n.effort
	scheduling := e.firings + e.pairs/budget.PairsPerUnit + e.estimates/estimatesPerUnit + e.stepsAhead/stepsAheadPerUnit
	placing := e.filters*workPerFilter + e.nodeChanges*workPerNodeChange + e.nodes/nodesPerUnit
	return scheduling + placing
}

// workWith adds what it takes to store a graph.
func (n *Net) workWith(g *net.Graph) int {
	return n.Work() + g.Markings() + g.Edges/edgesPerUnit + g.Moves()*workPerMove
}
