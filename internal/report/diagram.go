package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Diagram is boxes and arrows, for DOT or Mermaid to draw.
type Diagram struct {
	groups []string
	nodes  []node
	edges  []edge
	across bool // left to right
}

type nodeKind int

const (
	place nodeKind = iota
	transition
	marking
	finalMarking
)

type node struct {
	kind  nodeKind
	group int // -1 for none
	lines []string
}

type edge struct {
	from, to int
	label    string
	// looks marks a test arc, and both an arc that takes and puts back.
	looks, both bool
}

const (
	maxTokens = 6
	maxLine   = 60
)

// NetDiagram draws a net with a box around each subnet.
func NetDiagram(o net.Outline) *Diagram {
	d := &Diagram{groups: o.Subnets, across: true}
	for _, p := range o.Places {
		lines := append([]string{p.Name}, p.Tokens[:min(len(p.Tokens), maxTokens)]...)
		if len(p.Tokens) > maxTokens {
			lines = append(lines, fmt.Sprintf("and %d more", len(p.Tokens)-maxTokens))
		}
		d.nodes = append(d.nodes, node{place, p.Subnet, lines})
	}
	for _, t := range o.Transitions {
		d.addArcs(len(d.nodes), t.Arcs)
		lines := []string{t.Name}
		if t.Guard != "" {
			lines = append(lines, "["+t.Guard+"]")
		}
		d.nodes = append(d.nodes, node{transition, t.Subnet, lines})
	}
	return d
}

// addArcs draws one arrow for each place, however many arcs join them.
func (d *Diagram) addArcs(t int, arcs []net.ArcOutline) {
	arcs = slices.SortedStableFunc(slices.Values(arcs), func(a, b net.ArcOutline) int {
		return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Direction, b.Direction))
	})
	for i, arc := range arcs {
		switch {
		case i > 0 && arcs[i-1].Place == arc.Place:
			last := &d.edges[len(d.edges)-1]
			last.both, last.label = true, last.label+" / "+arc.Label
		case arc.Direction == net.Out:
			d.edges = append(d.edges, edge{from: t, to: arc.Place, label: arc.Label})
		default:
			d.edges = append(d.edges, edge{from: arc.Place, to: t, label: arc.Label, looks: arc.Direction == net.Test})
		}
	}
}

// MarkingDiagram draws a graph of markings.
func MarkingDiagram(g result.MarkingGraph) *Diagram {
	d := &Diagram{}
	for i, m := range g.Markings {
		n := node{marking, -1, append([]string{"M" + count(i)}, m.Lines...)}
		if i == 0 {
			n.lines[0] += " (start)"
		}
		if m.Final {
			n.kind, n.lines[0] = finalMarking, n.lines[0]+" (final)"
		}
		d.nodes = append(d.nodes, n)
	}
	for _, e := range g.Edges {
		d.edges = append(d.edges, edge{from: e.From, to: e.To, label: e.Text})
	}
	return d
}

// eachGroup visits the nodes outside any box, and then those of each box.
func (d *Diagram) eachGroup(visit func(group int, nodes []int)) {
	members := make([][]int, len(d.groups)+1)
	for i, n := range d.nodes {
		members[n.group+1] = append(members[n.group+1], i)
	}
	for i, nodes := range members {
		visit(i-1, nodes)
	}
}

// label escapes each line, folding long ones, and joins them.
func label(escape *strings.Replacer, separator string, lines ...string) string {
	var folded []string
	for _, line := range lines {
		line = Plain(line)
		for len(line) > maxLine {
			cut := strings.LastIndexByte(line[:maxLine], ' ')
			if cut <= 0 {
				break
			}
			folded, line = append(folded, escape.Replace(line[:cut])), line[cut+1:]
		}
		folded = append(folded, escape.Replace(line))
	}
	return strings.Join(folded, separator)
}

// Stats writes the size of a net, and of its graph if it was explored.
func Stats(out io.Writer, s result.GraphStats) error {
	p := &page{out: out}
	p.line("places       %d", s.Places)
	p.line("transitions  %d", s.Transitions)
	if s.Markings > 0 {
		p.line("markings     %d", s.Markings)
		p.line("edges        %d", s.Edges)
		p.line("final        %d", s.Final)
	}
	if s.CutShort {
		p.line("The search was cut short, so the last three are too low.")
	}
	return p.err
}
