package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// A GitHub comment holds 65,536 characters. These leave room for the rest.
const (
	maxTableBytes = 36_000
	maxListBytes  = 6_000
	maxCellRunes  = 600
)

// code puts text in a code span, where no markup, mention or link is live.
// Backticks would end the span, and bars the table's cell.
func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + strings.NewReplacer("`", "'", "|", "¦").Replace(fmt.Sprintf("%.*s", maxCellRunes, Plain(text))) + "`"
}

// Markdown writes a diff that fits in a pull-request comment.
func Markdown(out io.Writer, d *result.Diff) error {
	p := &page{out: out}
	p.line("### Karmada placement")
	p.gap()
	p.line("%s", diffSummary(d))
	var notes, findings []string
	var table strings.Builder
	shown := 0
	for i := range d.Workloads {
		if table.Len() > maxTableBytes-4000 {
			break
		}
		for _, row := range diffRows(&d.Workloads[i], false) {
			row[0], row[2] = code(row[0]), code(row[2])
			table.WriteString("| " + strings.Join(row, " | ") + " |\n")
		}
		notes, shown = append(notes, diffNotes(&d.Workloads[i])...), shown+1
	}
	if shown > 0 {
		p.gap()
		p.line("| Workload | Change | Cluster | Before | After | Can be | Pending |")
		p.line("|---|---|---|--:|--:|---|---|")
		_, _ = io.WriteString(p, table.String()) // p keeps the error
	}
	if hidden := len(d.Workloads) - shown; hidden > 0 {
		p.gap()
		p.line("%s more did not fit; `karmadapn diff` lists them all.", result.Plural(hidden, "workload"))
	}
	for _, f := range d.Findings {
		findings = append(findings, fmt.Sprintf("%s [%s] %s: %s", f.Severity, f.Rule, f.Object, f.Message))
	}
	p.bullets(slices.Concat(notes, rolloutNotes(d), peakNotes(d)))
	p.bullets(findings)
	if later := laterNotes(d); later != nil {
		p.gap()
		p.line("%s:", laterTitle)
		p.bullets(later)
	}
	if shown > 0 {
		p.gap()
		p.line("<details><summary>Assumptions</summary>")
		p.bullets(d.Assumptions)
		p.gap()
		p.line("</details>")
	}
	return p.err
}

func (p *page) bullets(items []string) {
	size := 0
	for i, item := range items {
		if i == 0 {
			p.gap()
		}
		if size += len(code(item)) + 3; size > maxListBytes {
			p.line("- and %d more", len(items)-i)
			return
		}
		p.line("- %s", code(item))
	}
}
