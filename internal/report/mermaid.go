package report

import (
	"io"
	"strings"
)

var mermaidEscape = strings.NewReplacer(
	"#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;", "`", "#96;", "|", "#124;", "%", "#37;", "*", "#42;", "_", "#95;", "$", "#36;",
	"[", "#91;", "]", "#93;", `\`, "#92;",
)

var mermaidNodes = map[nodeKind]string{
	place:        `    n%d(["%s"])`,
	transition:   `    n%d["%s"]`,
	marking:      `    n%d("%s")`,
	finalMarking: `    n%d[["%s"]]`,
}

// Mermaid writes the diagram as a Mermaid flowchart.
func (d *Diagram) Mermaid(out io.Writer) error {
	p := &page{out: out}
	text := func(lines ...string) string { return label(mermaidEscape, "<br>", lines...) }
	p.line("flowchart %s", map[bool]string{true: "LR", false: "TD"}[d.across])
	d.eachGroup(func(group int, nodes []int) {
		if group >= 0 {
			p.line(`  subgraph g%d["%s"]`, group, text(d.groups[group]))
			defer p.line("  end")
		}
		for _, i := range nodes {
			p.line(mermaidNodes[d.nodes[i].kind], i, text(d.nodes[i].lines...))
		}
	})
	for _, e := range d.edges {
		arrow := "-->"
		if e.both {
			arrow = "<-->"
		} else if e.looks {
			arrow = "-.->"
		}
		p.line(`  n%d %s|"%s"| n%d`, e.from, arrow, text(e.label), e.to)
	}
	return p.err
}
