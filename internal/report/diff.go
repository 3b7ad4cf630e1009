package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

const reschedulingTitle = "At the next rescheduling " +
	"(a WorkloadRebalancer; for static weights, any change of count or placement), from the old release to the new"

// Diff writes what a change does to each workload, removals first.
func Diff(out io.Writer, d *result.Diff, style Style) error {
	rows := allDiffRows(d.Workloads, style.Wide)
	var notes []string
	for i := range d.Workloads {
		notes = append(notes, diffNotes(&d.Workloads[i])...)
	}
	notes = append(notes, rolloutNotes(d)...)
	return onOneScreen(out, style, func(t *textWriter) {
		t.line("%s", diffSummary(d))
		if d.Coverage != nil && d.Coverage.Inexact {
			t.line("Compared with %s.", d.Coverage.Base)
		}
		t.longTable(diffHeader, rows)
		t.list("Also", notes)
		t.list(reschedulingTitle, reschedulingNotes(d))
		t.clusterUse(d.Clusters)
		t.findings(d.Findings)
		if len(d.Workloads) > 0 {
			t.assumptions(d.Assumptions)
		}
		t.coverage(d.Coverage)
		t.next("check")
	})
}

func diffSummary(d *result.Diff) string {
	switch {
	case !d.Incomplete:
		return changeSummary(d)
	case len(d.Workloads) == 0:
		return "Whether a placement changes is not known: part of the change was not read, or is not modelled."
	}
	return changeSummary(d) + " There may be more: part of the change was not read, or is not modelled."
}

func changeSummary(d *result.Diff) string {
	if len(d.Workloads) == 0 {
		if d.AtNextRescheduling != nil {
			return "Nothing moves at once."
		}
		return "No placement changes."
	}
	var removed, moved, added, pending int64
	for _, w := range d.Workloads {
		for _, c := range w.Clusters {
			pending += c.Pending - c.PendingBefore
		}
		if !w.CopiedWhole {
			removed += w.Removed
			moved += w.Moved
			added += w.Added
		}
	}
	text := fmt.Sprintf("%s changed: %s removed, %d moved, %d added.",
		result.Plural(len(d.Workloads), "workload"), result.Plural(removed, "replica"), moved, added)
	if pending > 0 {
		text += " " + result.Plural(pending, "more pod") + " cannot start."
	}
	return text
}

// diffNotes has what changes about a workload, other than its replicas.
func diffNotes(w *result.WorkloadDiff) []string {
	var notes []string
	if statusIsWorthANote(w.Status) {
		notes = append(notes, withDetail(fmt.Sprintf("%s is now %s", w, w.Status.After), w.Message))
	}
	if policy := w.Policy; policy != nil {
		notes = append(notes, fmt.Sprintf("%s: its policy changes from %s to %s", w, policy.Before, policy.After))
	}
	if r := w.Requests; r != nil {
		notes = append(notes, fmt.Sprintf("%s: each pod's requests change from %s to %s", w, r.Before, r.After))
	}
	return notes
}

// statusIsWorthANote is false for a deleted workload and for a new one that is scheduled, which the table shows.
func statusIsWorthANote(status result.Pair) bool {
	deleted := status.After == ""
	newAndScheduled := status.Before == "" && status.After == scheduled
	return status.After != status.Before && !deleted && !newAndScheduled
}

func rolloutNotes(d *result.Diff) []string {
	var notes []string
	for _, w := range d.Rollouts {
		notes = append(notes, w.String()+": its pods are replaced")
	}
	return notes
}

// peakNotes has the fullest resource of each cluster that rollouts add to.
func peakNotes(d *result.Diff) []string {
	var notes []string
	for _, c := range d.Clusters {
		if len(c.Resources) == 0 {
			continue
		}
		fullest := slices.MaxFunc(c.Resources, func(a, b result.ResourceUse) int {
			return cmp.Compare(shareOf(a, a.Peak), shareOf(b, b.Peak))
		})
		if fullest.Peak > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s used %s", c.Name, fullest.Name, useText(fullest)))
		}
	}
	return notes
}

// reschedulingNotes has the moves that wait until a workload is next placed afresh.
func reschedulingNotes(d *result.Diff) []string {
	var notes []string
	for _, w := range d.AtNextRescheduling {
		var moves []string
		for _, c := range w.Clusters {
			if c.Before != c.After && len(moves) < maxRowsPerWorkload {
				moves = append(moves, fmt.Sprintf("%s %d to %d", c.Name, c.Before, c.After))
			}
		}
		if w.Status.After != w.Status.Before {
			moves = append(moves, w.Status.After+": "+w.Message)
		}
		notes = append(notes, w.String()+": "+strings.Join(moves, ", "))
	}
	return notes
}
