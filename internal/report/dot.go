package report

import (
	"io"
	"strings"
)

// Graphviz reads HTML entities even in plain labels.
var dotEscape = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

var dotNodes = map[nodeKind]string{
	place:        `shape=ellipse, style=filled, fillcolor="#eaf2fb"`,
	transition:   `shape=box, style=filled, fillcolor="#fdf1dc"`,
	marking:      `shape=box, style=rounded`,
	finalMarking: `shape=box, style="rounded,filled", fillcolor="#dff3df", peripheries=2`,
}

// DOT writes the diagram for Graphviz.
func (d *Diagram) DOT(out io.Writer) error {
	p := &page{out: out}
	text := func(lines ...string) string { return label(dotEscape, `\n`, lines...) }
	p.line("digraph karmadapn {")
	if d.across {
		p.line("  rankdir=LR;")
	}
	p.line(`  graph [fontname="Helvetica", style=rounded, color="#888888"];`)
	p.line(`  node [fontname="Helvetica", fontsize=11];`)
	p.line(`  edge [fontname="Helvetica", fontsize=9, color="#555555"];`)
	d.eachGroup(func(group int, nodes []int) {
		if group >= 0 {
			p.line("  subgraph cluster_%d {", group)
			p.line(`    label="%s";`, text(d.groups[group]))
			defer p.line("  }")
		}
		for _, i := range nodes {
			p.line(`    n%d [label="%s", %s];`, i, text(d.nodes[i].lines...), dotNodes[d.nodes[i].kind])
		}
	})
	for _, e := range d.edges {
		var style string
		if e.both {
			style = ", dir=both"
		} else if e.looks {
			style = ", style=dashed, arrowhead=odot"
		}
		p.line(`  n%d -> n%d [label="%s"%s];`, e.from, e.to, text(e.label), style)
	}
	p.line("}")
	return p.err
}
