package search

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Seek looks for runs that give workloads certain shares, in the components that are somewhat too large to explore.
// It returns the outcomes that it comes across. Each is possible, and nothing follows for the others.
func Seek(
	ctx context.Context, table *bounds.Table, shares map[*resolve.Workload][]policy.Target,
) map[*resolve.Workload][]*policy.Outcome {
	m := table.Model()
	limits := m.Fleet.Config.Budget
	markingsLeft := float64(limits.SeekMarkings)
	found := map[*resolve.Workload][]*policy.Outcome{}
	isSought := func(w *resolve.Workload) bool { return shares[w] != nil }
	for _, c := range split(table, openWorkloads(table), followsNoLoad) {
		if !slices.ContainsFunc(c.open, isSought) || !netHasEveryRun(table, c) {
			continue
		}
		classes, smallEnough := symmetryClasses(table, c, limits.SeekSize)
		if !smallEnough {
			continue
		}
		byClass := map[*resolve.Workload][]policy.Target{}
		for _, class := range classes {
			for _, w := range class {
				if slices.Contains(c.open, w) {
					byClass[class[0]] = append(byClass[class[0]], shares[w]...)
				}
			}
		}
		cost := c.markingCost(limits)
		graph := m.Scheduling(classes, c.details, table.SensitiveTo).Seek(ctx, int(markingsLeft/cost), byClass)
		if graph == nil {
			continue
		}
		markingsLeft -= max(cost*float64(graph.Markings()), float64(graph.Cost()))
		e := &exploration{c, classes, graph}
		for _, w := range c.open {
			found[w] = e.outcomesOf(e.classOf(w))
		}
	}
	return found
}
