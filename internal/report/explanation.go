package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Explanation writes each stage of one workload's scheduling.
func Explanation(out io.Writer, e *result.Explanation, style Style) error {
	p := &page{Style: style, out: out}
	p.workloads([]result.Workload{e.Workload})
	var rows [][]string
	for _, m := range e.Policies {
		rows = append(rows, []string{m.String(), count(m.Priority), m.Selects, m.Source, map[bool]string{true: "yes"}[m.Claims]})
	}
	p.table([]string{"POLICY", "PRIORITY", "SELECTS", "WRITTEN AT", "CLAIMS IT"}, rows)
	p.gap()
	p.line("%s", e.Claim)
	p.line("%s", e.Scheduling)
	if !e.Workload.CopiedWhole {
		p.line("Replicas: %d, each of which Karmada takes to request %s.", e.Workload.Replicas, e.Request)
	}
	for _, a := range e.Attempts {
		p.attempt(a)
	}
	p.list("What makes it vary", e.Variation)
	p.list("What would change it", e.Levers)
	p.findings(e.Findings)
	p.list("Assumptions", e.Assumptions)
	return p.err
}

func (p *page) attempt(a result.Attempt) {
	if a.Group != "" {
		p.gap()
		p.line("Affinity group %s", a.Group)
	}
	verdicts, hidden := slices.Clone(a.Clusters), 0
	if !p.Wide && len(verdicts) > maxClusters {
		rank := func(v result.ClusterVerdict) int {
			return slices.Index([]bool{v.Held > 0, v.Selected, v.Filtered == "", true}, true)
		}
		slices.SortStableFunc(verdicts, func(x, y result.ClusterVerdict) int {
			return cmp.Or(rank(x)-rank(y), cmp.Compare(y.Estimate, x.Estimate))
		})
		verdicts, hidden = verdicts[:maxClusters], len(verdicts)-maxClusters
	}
	var rows [][]string
	for _, v := range verdicts {
		row := []string{v.Name, "out: " + v.Filtered, "", v.Estimator, v.Limit, "", "", map[bool]string{true: "yes"}[v.Selected]}
		if v.Filtered == "" {
			row[1] = "passes"
		}
		for column, number := range map[int]int32{2: v.Estimate, 5: v.BySummary, 6: v.Held} {
			if number > 0 || column == 2 && v.Estimator != "" {
				row[column] = count(number)
			}
		}
		rows = append(rows, row)
	}
	p.table([]string{"CLUSTER", "FILTERS", "ESTIMATE", "FROM", "LIMITED BY", "THE SUMMARY GIVES", "HOLDS", "SELECTED"}, rows)
	if hidden > 0 {
		p.line("-o wide lists the other %d too.", hidden)
	}
	p.list("Selection", a.Selection)
	if a.Message != "" {
		a.Division = append(slices.Clip(a.Division), fmt.Sprintf("Refused (%s): %s.", a.Status, a.Message))
	}
	p.list("Division", a.Division)
}
