package report

import (
	"fmt"
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Migration writes the imbalance, the moves and what makes Karmada do them.
func Migration(out io.Writer, m *result.Migration, style Style) error {
	p := &page{Style: style, out: out}
	if m.History != nil {
		p.line("L in the snapshots: %.4g", m.History)
	}
	p.line("Imbalance L: %.4g. %s.", m.Before, m.Reason)
	var moves, servers [][]string
	var replicas int64
	for _, move := range m.Moves {
		moves, replicas = append(moves, []string{move.Workload, move.From, move.To, count(move.Replicas)}), replicas+move.Replicas
	}
	if how := map[string]string{"exhaustive": "The search was exhaustive, so that is the best within --max-moves.", "greedy": "The search was greedy."}[m.Method]; moves != nil {
		p.line("After %s: %.4g, which is %.1f%% lower. %s", result.Plural(replicas, "move"), m.After, 100*(1-m.After/m.Before), how)
	} else if m.Triggered {
		p.line("No move was found that is allowed and lowers it. %s", how)
	}
	for _, s := range m.Servers {
		if load := fmt.Sprintf("%.3f", s.Before); s.After != s.Before {
			servers = append(servers, []string{s.Name, fmt.Sprintf("%s -> %.3f", load, s.After)})
		} else if len(m.Servers) <= maxClusters || style.Wide {
			servers = append(servers, []string{s.Name, load})
		}
	}
	p.longTable([]string{"WORKLOAD", "FROM", "TO", "REPLICAS"}, moves)
	p.longTable([]string{"SERVER", "LOAD"}, servers)
	p.patch(m.Patch)
	p.findings(m.Findings)
	p.list("Assumptions", m.Assumptions)
	return p.err
}
