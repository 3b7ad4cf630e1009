package model

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/result"
)

// plainNet is the whole net, without reductions.
func (m *Model) plainNet() *petri {
	slots := make([]int32, len(m.Sites))
	for i := range slots {
		slots[i] = int32(i)
	}
	s := scope{timing: m.Timing, waiting: singles(m.Workloads), clusters: slices.Repeat([]detail{inFull}, len(m.Sites)), record: true}
	s.watch = func(w *Workload) []int32 {
		if !w.Active() {
			return nil
		}
		return slots[:len(w.Reach)]
	}
	return m.newPetri(s)
}

// Outline describes the net in its first marking.
func (m *Model) Outline() net.Outline {
	n := m.plainNet()
	if m.upper != nil {
		return m.upper.Outline(n.net.Outline(n.start))
	}
	return n.net.Outline(n.start)
}

// NetSize counts the net's places and transitions.
func (m *Model) NetSize() result.GraphStats {
	if m.upper != nil {
		o := m.Outline()
		return result.GraphStats{Places: len(o.Places), Transitions: len(o.Transitions)}
	}
	var stats result.GraphStats
	stats.Places, stats.Transitions = m.plainNet().net.Size()
	return stats
}

// Markings is the explored graph of the whole net.
type Markings struct {
	Stats result.GraphStats
	net   *petri
	graph *net.Graph
}

// Markings explores the whole net. Unless full, it leaves out the refreshes
// that cannot matter and then places pods one cluster at a time, in one step
// where they cannot conflict.
func (m *Model) Markings(ctx context.Context, full bool) (*Markings, error) {
	g := &Markings{net: m.plainNet()}
	g.Stats.Places, g.Stats.Transitions = g.net.net.Size()
	if !full {
		a := &Analysis{Model: m, Prospects: make([]Prospect, len(m.Workloads))}
		a.bound(ctx)
		s := g.net.scope
		s.watch, s.reduced, s.twoPhase, s.finish = a.watchOf, true, true, true
		g.net = m.newPetri(s)
	}
	g.graph = g.net.net.Explore(ctx, g.net.start, m.MaxMarkings)
	g.Stats.Markings, g.Stats.Edges, g.Stats.Final = g.graph.Markings(), g.graph.Edges, len(g.graph.Final)
	g.Stats.CutShort = !g.graph.Complete || g.net.unsure
	return g, ctx.Err()
}

// Drawing puts every marking and firing of a complete graph into words.
func (g *Markings) Drawing() result.MarkingGraph {
	var d result.MarkingGraph
	subnets := g.net.net.Outline(g.net.start).Subnets
	for i := range g.graph.Markings() {
		node := result.MarkingNode{Final: slices.Contains(g.graph.Final, i)}
		for _, place := range g.net.net.Contents(g.graph.Marking(i)) {
			// Summaries and nodes follow from the rest, and would swamp it.
			if len(place.Tokens) > 0 && place.Name != "Summary" && place.Name != "Nodes" {
				owner := strings.TrimPrefix(strings.TrimPrefix(subnets[place.Subnet], "Karmada"), "cluster ")
				node.Lines = append(node.Lines, strings.TrimSpace(fmt.Sprintf("%s %s: %s", owner, place.Name, strings.Join(place.Tokens, "; "))))
			}
		}
		d.Markings = append(d.Markings, node)
		for _, e := range g.graph.EdgesFrom(i) {
			d.Edges = append(d.Edges, result.MarkingEdge{From: i, To: e.To, Text: e.Text})
		}
	}
	return d
}
