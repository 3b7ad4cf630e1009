package report

import (
	"fmt"
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

// planMethodTexts says how far each way of planning can be trusted.
var planMethodTexts = map[string]string{
	"exhaustive": "The search was exhaustive, so that is the best within --max-moves.",
	"greedy":     "The search was greedy.",
}

// Migration writes the imbalance, the moves and what makes Karmada do them.
func Migration(out io.Writer, m *result.Migration, style Style) error {
	var moves [][]string
	for _, move := range m.Moves {
		moves = append(moves, []string{move.Workload, move.From, move.To, number(move.Replicas)})
	}
	return onOneScreen(out, style, func(t *textWriter) {
		t.migrationSummary(m)
		t.longTable([]string{"WORKLOAD", "FROM", "TO", "REPLICAS"}, moves)
		t.serverLoads(m.Servers)
		t.patch(m.Patch)
		t.findings(m.Findings)
		t.assumptions(m.Assumptions)
		if len(m.Changes) > 0 {
			t.next(t.afterPatch("rebalance", m.Patch)...)
		} else {
			t.next("capacity")
		}
	})
}

func (t *textWriter) migrationSummary(m *result.Migration) {
	var replicas int64
	for _, move := range m.Moves {
		replicas += move.Replicas
	}
	method := planMethodTexts[m.Method]
	switch {
	case replicas > 0:
		t.line("Moving %s lowers the imbalance by %.1f%%, to %.4g. %s",
			result.Plural(replicas, "replica"), 100*(1-m.After/m.Before), m.After, method)
	case m.Triggered:
		t.line("No move was found that is allowed and lowers the imbalance. %s", method)
	default:
		t.line("No moves are called for.")
	}
	t.line("Imbalance L, the variance of the loads: %.4g. %s.", m.Before, m.Reason)
	if m.History != nil {
		t.line("L in the snapshots: %.4g", m.History)
	}
}

// serverLoads lists every server or, if there are many, those whose load changes.
func (t *textWriter) serverLoads(servers []result.ServerLoad) {
	listAll := t.Wide || len(servers) <= t.limit(maxClusters)
	var rows [][]string
	for _, s := range servers {
		if s.After != s.Before {
			rows = append(rows, []string{s.Name, fmt.Sprintf("%.3f -> %.3f", s.Before, s.After)})
		} else if listAll {
			rows = append(rows, []string{s.Name, fmt.Sprintf("%.3f", s.Before)})
		}
	}
	t.longTable([]string{"SERVER", "LOAD"}, rows)
}
