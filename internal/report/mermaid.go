package report

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// mermaidEscape writes as entities the characters that Mermaid reads as HTML, Markdown, maths or its own syntax.
var mermaidEscape = strings.NewReplacer(
	"#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;",
	"`", "#96;", "|", "#124;", "%", "#37;", "*", "#42;", "_", "#95;",
	"$", "#36;", "[", "#91;", "]", "#93;", `\`, "#92;",
)

var mermaidNodeFormats = map[nodeKind]string{
	place:        `    n%d(["%s"])`,
	transition:   `    n%d["%s"]`,
	marking:      `    n%d("%s")`,
	finalMarking: `    n%d[["%s"]]`,
}

var mermaidArrows = map[edgeKind]string{oneWay: "-->", testArc: "-.->", bothWays: "<-->"}

// Mermaid writes the diagram as a Mermaid flowchart.
func (d *Diagram) Mermaid(out io.Writer) error {
	t := &textWriter{out: out}
	if d.leftToRight {
		t.line("flowchart LR")
	} else {
		t.line("flowchart TD")
	}
	members := d.nodesByGroup()
	d.mermaidNodes(t, members[noGroup])
	for group, name := range d.groups {
		t.line(`  subgraph g%d["%s"]`, group, mermaidLabel(name))
		d.mermaidNodes(t, members[group])
		t.line("  end")
	}
	for _, e := range d.edges {
		t.line(`  n%d %s|"%s"| n%d`, e.from, mermaidArrows[e.kind], mermaidLabel(e.label), e.to)
	}
	return t.err
}

func (d *Diagram) mermaidNodes(t *textWriter, positions []int) {
	for _, i := range positions {
		n := d.nodes[i]
		t.line(mermaidNodeFormats[n.kind], i, mermaidLabel(n.lines...))
	}
}

func mermaidLabel(lines ...string) string {
	return label(mermaidEscape, "<br>", lines)
}

// Mermaid's default maxEdges and maxTextSize. Past either it draws an error in place of the diagram.
const (
	mermaidMaxEdges      = 500
	mermaidMaxCharacters = 50_000
)

// TooLargeForMermaid says which of Mermaid's limits the diagram is past, or returns "".
func (d *Diagram) TooLargeForMermaid() string {
	if len(d.edges) > mermaidMaxEdges {
		return fmt.Sprintf("it has %d edges, and Mermaid draws at most %d", len(d.edges), mermaidMaxEdges)
	}
	var text strings.Builder
	_ = d.Mermaid(&text) // writing to memory cannot fail
	if size := utf8.RuneCountInString(text.String()); size > mermaidMaxCharacters {
		return fmt.Sprintf("it has %d characters, and Mermaid draws at most %d", size, mermaidMaxCharacters)
	}
	return ""
}
