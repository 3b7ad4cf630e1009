package model

import (
	"context"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Graph is the markings that a net can reach. They are numbered breadth first, from 0.
type Graph struct {
	net   *Net
	graph *net.Graph
	// first has, for the first workload of each symmetry class, where each of its outcomes is first possible.
	first map[*resolve.Workload][]Occurrence
}

// Occurrence is an outcome, and the nearest marking in which Propagate can give it.
type Occurrence struct {
	Marking int
	Outcome *policy.Outcome
}

// Explore builds the graph, and stops once it has more than limit markings.
func (n *Net) Explore(ctx context.Context, limit int) *Graph {
	g := &Graph{net: n, first: map[*resolve.Workload][]Occurrence{}}
	seen := map[string]bool{}
	n.observe = func(marking int, w *resolve.Workload, o *policy.Outcome) {
		key := string(o.AppendKey(net.AppendKey(nil, w.Index)))
		if !seen[key] {
			seen[key] = true
			g.first[w] = append(g.first[w], Occurrence{marking, o})
		}
	}
	g.graph = n.net.Explore(ctx, n.start, limit)
	n.observe = nil
	return g
}

// Complete reports whether the graph has every run. If not, it proves nothing about what it lacks.
func (g *Graph) Complete() bool { return g.graph.Complete }

// Markings returns how many markings were found.
func (g *Graph) Markings() int { return g.graph.Markings() }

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
