package report

import (
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Markdown writes a diff that fits in a pull-request comment.
func Markdown(out io.Writer, d *result.Diff) error {
	t := &textWriter{out: out}
	t.paragraph("### Karmada placement")
	t.markdownMoves(d)
	t.markdownFindings(d.Findings)
	t.markdownFullClusters(d.Clusters)
	if len(d.Workloads) > 0 {
		t.folded("Assumptions", bullets(d.Assumptions))
	}
	return t.err
}

// markdownMoves writes what a change does to each workload.
func (t *textWriter) markdownMoves(d *result.Diff) {
	const header = "| Workload | Change | Cluster | Before | After | Can be | Pending |\n|---|---|---|--:|--:|---|---|"
	t.paragraph(markdownProse(diffSummary(d)))
	t.foldedIfLong("Replicas in each cluster", markdownTable(header, d.Workloads, "workload", maxMovesBytes, diffCells))

	var notes []string
	for i := range d.Workloads {
		notes = append(notes, diffNotes(&d.Workloads[i])...)
	}
	t.foldedIfLong("What else changes", bullets(slices.Concat(notes, rolloutNotes(d), peakNotes(d))))
	if later := reschedulingNotes(d); later != nil {
		t.paragraph(reschedulingTitle + ":")
		t.foldedIfLong(result.Plural(len(later), "workload"), bullets(later))
	}
}

func diffCells(w result.WorkloadDiff) [][]string {
	var rows [][]string
	for _, row := range diffRows(&w, false) {
		row.workload = codeSpan(row.workload)
		row.cluster = codeSpan(row.cluster)
		rows = append(rows, row.cells())
	}
	return rows
}
