package model

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Graph is the markings that a net can reach. They are numbered breadth first, from 0.
type Graph struct {
	net   *Net
	graph *net.Graph
	work  int
	// first has, for the first workload of each symmetry class, where each of its outcomes is first possible.
	first map[*resolve.Workload][]Occurrence
	// known has the key of each outcome in first, and key is scratch space.
	known map[string]bool
	key   []byte
	// sought is set by Seek, and has the shares that have not been found yet.
	sought map[*resolve.Workload][]policy.Target
}

// Occurrence is an outcome, and the nearest marking in which Propagate can give it.
type Occurrence struct {
	Marking int
	Outcome *policy.Outcome
}

// Explore builds the graph. It stops at more than limit markings, or at more work than the budget gives so many.
func (n *Net) Explore(ctx context.Context, limit int) *Graph {
	return n.explore(ctx, limit, n.fleet.Config.Budget.WorkOfSearch(limit), nil)
}

// ExploreAtAnyCost is Explore with no limit but that on markings.
func (n *Net) ExploreAtAnyCost(ctx context.Context, limit int) *Graph {
	return n.explore(ctx, limit, math.MaxInt, nil)
}

// Seek explores only where some workloads may yet get certain shares, which it takes over. The graph is not complete.
// It returns nil for a net in which that cannot be told from looking ahead.
func (n *Net) Seek(ctx context.Context, limit int, shares map[*resolve.Workload][]policy.Target) *Graph {
	if !n.canLookAhead() {
		return nil
	}
	return n.explore(ctx, limit, n.fleet.Config.Budget.WorkOfSearch(limit), shares)
}

func (n *Net) explore(ctx context.Context, limit, mostWork int, sought map[*resolve.Workload][]policy.Target) *Graph {
	g := &Graph{net: n, first: map[*resolve.Workload][]Occurrence{}, known: map[string]bool{}, sought: sought}
	n.observe = g.observe
	// The shares that are sought mostly come at the end of long runs.
	strategy := net.Strategy{DepthFirst: sought != nil}
	if n.canLookAhead() {
		strategy.Skip = n.newLookahead(g).showsNothingNew
	}
	workBefore := n.Work()
	strategy.Stop = func(found *net.Graph) bool { return n.workWith(found)-workBefore > mostWork }
	g.graph = n.net.Search(ctx, n.start, limit, strategy)
	g.work = n.workWith(g.graph) - workBefore
	budget.SpendOnSearch(ctx, g.work)
	n.observe = nil
	return g
}

func (g *Graph) observe(marking int, w *resolve.Workload, o *policy.Outcome) {
	key := g.keyOf(w, o)
	if g.known[string(key)] {
		return
	}
	g.known[string(key)] = true
	g.first[w] = append(g.first[w], Occurrence{marking, o})
	if g.sought != nil {
		g.sought[w] = slices.DeleteFunc(g.sought[w], shareIn(o))
	}
}

func shareIn(o *policy.Outcome) func(policy.Target) bool {
	return func(t policy.Target) bool {
		share, _ := o.Share(t.Cluster)
		return share == t.Replicas
	}
}

// keyOf returns a key that is valid until the next call.
func (g *Graph) keyOf(w *resolve.Workload, o *policy.Outcome) []byte {
	g.key = o.AppendKey(net.AppendKey(g.key[:0], w.Index))
	return g.key
}

// looksFor reports whether exploration still has to come across an outcome, should that be possible.
func (g *Graph) looksFor(w *resolve.Workload, o *policy.Outcome) bool {
	if g.sought != nil {
		return slices.ContainsFunc(g.sought[w], shareIn(o))
	}
	return !g.known[string(g.keyOf(w, o))]
}

// looksAt reports whether exploration may still be looking for some outcome of a workload.
func (g *Graph) looksAt(w *resolve.Workload) bool { return g.sought == nil || len(g.sought[w]) > 0 }

// Complete reports whether the graph has every run. If not, it proves nothing about what it lacks.
func (g *Graph) Complete() bool { return g.graph.Complete && g.sought == nil }

// Markings returns how many markings were found.
func (g *Graph) Markings() int { return g.graph.Markings() }

// Cost returns how many markings the search counts for, against a limit that several searches share.
func (g *Graph) Cost() int { return max(g.Markings(), g.work/budget.WorkPerMarking) }

// Final lists the markings in which nothing can fire.
func (g *Graph) Final() []int { return g.graph.Final }

// Marking returns a marking, which is valid until the next call on the graph.
func (g *Graph) Marking(number int) Marking { return Marking{g.net, g.graph.Marking(number)} }

// Occurrences lists every outcome of the first workload of a symmetry class, nearest first.
func (g *Graph) Occurrences(w *resolve.Workload) []Occurrence { return g.first[w] }

// FiringKind says which transition fires.
type FiringKind int

// The firings that bear on bindings. Place and Withdraw otherwise follow from them.
const (
	Propagate FiringKind = iota
	Refresh
	// PartialRefresh is a Refresh that sees only part of a change.
	PartialRefresh
	Release
	// Settle is Withdraw and Place until a cluster's pods are at rest.
	// Only sampled runs have it.
	Settle
)

// Firing is one step of a run.
type Firing struct {
	Kind FiringKind
	// Workload and Outcome are set for Propagate, and Cluster for the others.
	Workload *resolve.Workload
	Outcome  *policy.Outcome
	Cluster  policy.ClusterID
	// Packing says how the pods were placed that a Refresh sees. StopsCount is true if it counts no node, as one is full.
	Packing    Packing
	StopsCount bool
}

// PathTo returns a shortest firing sequence from the start to a marking.
func (g *Graph) PathTo(marking int) []Firing {
	var firings []Firing
	for _, step := range g.graph.PathTo(marking) {
		switch mode := step.Mode.(type) {
		case propagation:
			firings = append(firings, Firing{Kind: Propagate, Workload: mode.workload, Outcome: mode.outcome})
		case refresh:
			kind := Refresh
			if mode.partial {
				kind = PartialRefresh
			}
			firings = append(firings, Firing{Kind: kind, Cluster: mode.cluster})
		case release:
			firings = append(firings, Firing{Kind: Release, Cluster: mode.cluster})
		}
	}
	return firings
}

// Stats counts the graph's markings and edges.
func (g *Graph) Stats() result.GraphStats {
	return result.GraphStats{
		Markings: g.Markings(),
		Edges:    g.graph.Edges,
		Final:    len(g.graph.Final),
		CutShort: !g.Complete(),
	}
}

// Drawing puts every marking and firing of a complete graph into words.
func (g *Graph) Drawing() result.MarkingGraph {
	var drawing result.MarkingGraph
	subnets := g.net.Outline().Subnets
	for i := range g.Markings() {
		node := result.MarkingNode{Final: slices.Contains(g.graph.Final, i)}
		for _, place := range g.net.net.Contents(g.graph.Marking(i)) {
			// Summaries and nodes follow from the rest, and would swamp it.
			if len(place.Tokens) == 0 || place.Name == "Summary" || place.Name == "Nodes" {
				continue
			}
			line := place.Name + ": " + strings.Join(place.Tokens, "; ")
			if cluster, inCluster := strings.CutPrefix(subnets[place.Subnet], "cluster "); inCluster {
				line = cluster + " " + line
			}
			node.Lines = append(node.Lines, line)
		}
		drawing.Markings = append(drawing.Markings, node)
		for _, edge := range g.graph.EdgesFrom(i) {
			drawing.Edges = append(drawing.Edges, result.MarkingEdge{From: i, To: edge.To, Text: edge.Text})
		}
	}
	return drawing
}
