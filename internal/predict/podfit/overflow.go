package podfit

import (
	"context"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// ruleOutOverflows counts again for each cluster at risk, over only the runs that give it enough pods to leave one
// pending. Those pods are missing in the other clusters, whose estimates therefore stay high and draw more of the rest.
func (e *Estimates) ruleOutOverflows(ctx context.Context) {
	fleet := e.solver.fleet
	atRisk := slices.DeleteFunc(slices.Clone(fleet.Clusters), func(c *resolve.Cluster) bool { return !e.AtRisk(c) })
	parallel.Each(ctx, len(atRisk), func(i int) {
		c := atRisk[i]
		pending, nodes, mayLeave := e.solver.afterLeaving(c, e.heaviest[c.ID])
		classes := slices.Collect(maps.Keys(e.unschedulable[c.ID]))
		threshold, exists := c.Member.PendingThreshold(classes, fleet.Batches(c, pending), nodes, len(mayLeave) > 0)
		if !exists {
			return
		}
		var most Unschedulable
		if load, reached := e.table.HeaviestLoadOver(ctx, c, threshold, len(atRisk)); reached {
			most = e.solver.bound(c, load)
		}
		e.unschedulable[c.ID] = most.within(e.unschedulable[c.ID])
	})
}

// within returns the lower of two bounds for each class.
func (u Unschedulable) within(other Unschedulable) Unschedulable {
	both := Unschedulable{}
	for class, count := range u {
		if count = min(count, other[class]); count > 0 {
			both[class] = count
		}
	}
	return both
}
