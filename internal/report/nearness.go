package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// nearness lists the cells that are too far or unknown, or whose nodes are probed.
func (p *page) nearness(workloads []result.Workload) {
	var rows [][]string
	for _, w := range workloads {
		for _, c := range w.Clusters {
			if c.Nearness == nil || !p.Wide && !c.TooFar && c.Latency != "unknown" && c.PossibleNodes == nil {
				continue
			}
			row := []string{w.String(), c.Name, c.Latency, "", c.ExpectedNode, "", p.some(c.UnknownNodes)}
			if c.TooFar {
				row[2] += " (too far)"
			}
			if c.PossibleNodes != nil {
				row[3], row[5] = cmp.Or(p.some(c.PossibleNodes), "none"), strings.TrimSuffix(fmt.Sprintf("%d-%d", c.MinProbes, c.MaxProbes), "-"+count(c.MinProbes))
			}
			rows = append(rows, row)
		}
	}
	p.longTable([]string{"WORKLOAD", "CLUSTER", "LATENCY", "POSSIBLE NODES", "EXPECTED NODE", "PROBES", "NODES WITH NO FIGURE"}, rows)
}
