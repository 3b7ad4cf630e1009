package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// scheduled is the status of a workload that Karmada has placed.
const scheduled = "Scheduled"

// Prediction writes what becomes of the workloads, the worst first, and how full each cluster gets.
func Prediction(out io.Writer, r *result.Prediction, style Style) error {
	workloads := byAttention(r.Workloads, style.Wide)
	summary := predictionSummary(workloads, r)
	return onOneScreen(out, style, func(t *textWriter) {
		t.line("%s", summary)
		t.workloads(workloads)
		t.clusterUse(r.Clusters)
		t.findings(r.Findings)
		t.assumptions(r.Assumptions)
		t.next(afterPrediction(workloads)...)
	})
}

// afterPrediction takes the workloads worst first.
func afterPrediction(workloads []result.Workload) []string {
	if len(workloads) > 0 {
		if rank, _ := Attention(&workloads[0]); rank > isFine {
			return []string{"explain", workloads[0].String()}
		}
	}
	return []string{"whatif", "--fail-each", "cluster"}
}

// maxWorkloadRows is the room for a table of workloads.
const maxWorkloadRows = 60

// workloads writes a row for each workload and cluster or, if those are too many, a row for each workload.
func (t *textWriter) workloads(workloads []result.Workload) {
	most := t.limit(maxWorkloadRows)
	var rows [][]string
	for i := 0; i < len(workloads) && len(rows) <= most; i++ {
		for _, row := range placementRows(&workloads[i], t.Wide) {
			rows = append(rows, row.cells())
		}
	}
	if len(rows) <= most || len(workloads) == 1 {
		t.table(placementHeader, rows)
		t.notes(workloads, legend(workloads))
	} else {
		shown := workloads[:min(most, len(workloads))]
		t.overview(shown, workloads[len(shown):])
		t.notes(shown, nil)
	}
	t.latencies(workloads)
}

func (t *textWriter) notes(workloads []result.Workload, legend []string) {
	var notes []string
	for i := range workloads {
		notes = append(notes, workloadNotes(&workloads[i])...)
	}
	t.list("Why", append(notes, legend...))
}

// workloadNotes says what is wrong with a workload, why it is refused, how else it can end, and why its
// pods are pending.
func workloadNotes(w *result.Workload) []string {
	var notes []string
	for _, trouble := range w.Troubles {
		notes = append(notes, fmt.Sprintf("Karmada reports that %s is %s", w, trouble))
	}
	if w.Message != "" {
		notes = append(notes, fmt.Sprintf("%s: %s", w, w.Message))
	}
	others := slices.DeleteFunc(slices.Clone(w.Statuses), func(status string) bool { return status == w.Status })
	if len(others) > 0 {
		verb := "might"
		if w.Exact {
			verb = "can"
		}
		notes = append(notes, fmt.Sprintf("%s %s also end as %s, depending on what is scheduled before it%s",
			w, verb, strings.Join(others, " or "), otherStatusOddsText(w)))
	}
	var pending []result.ClusterPlacement
	for _, c := range w.Clusters {
		if c.WhyPending != "" {
			pending = append(pending, c)
		}
	}
	if len(pending) > 0 {
		why := pending[0].WhyPending
		notes = append(notes, fmt.Sprintf("%s has pods pending in %s: %s", w, clusterNames(pending), why))
	}
	return notes
}

// causes explains the values of Workload.Varies.
var causes = []struct{ name, meaning string }{
	{"tie", "clusters have an equal claim, and the winner cannot be known before the workload exists"},
	{"order", "workloads compete for room, and Karmada may schedule them in any order"},
	{"refresh", "Karmada's view of a cluster lags, so it may or may not have seen the earlier workloads"},
}

// legend explains the words that the table has used.
func legend(workloads []result.Workload) []string {
	var lines []string
	for _, cause := range causes {
		hasCause := func(w result.Workload) bool { return slices.Contains(w.Varies, cause.name) }
		if slices.ContainsFunc(workloads, hasCause) {
			lines = append(lines, cause.name+": "+cause.meaning)
		}
	}
	if slices.ContainsFunc(workloads, showsPendingOdds) {
		lines = append(lines, "pending: the pods in the expected run, the most in any, "+
			"and the share of sampled runs that leave some")
	}
	if slices.ContainsFunc(workloads, func(w result.Workload) bool { return !w.Exact }) {
		lines = append(lines, "within: the orders of scheduling are too many to try, so the range is a proven limit, "+
			"and may be wider than what can really happen")
	}
	return lines
}
