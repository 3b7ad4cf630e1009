package member

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
)

// Batch is a number of equal pods.
type Batch struct {
	Class *PodClass
	Count int64
}

// MaxUnschedulable bounds, for each batch, how many of its pods can be left without a node when all the batches are
// placed in any order on any nodes that fit. The bound is never too low, and may be too high.
//
// The batches must have distinct classes. Pods of the classes in mayLeave are on the nodes and may or may not leave,
// which can let in a large pod that takes the place of several others.
func (c *Cluster) MaxUnschedulable(batches []Batch, nodes []NodeInfo, mayLeave []*PodClass) []int64 {
	return c.MaxUnschedulableOf(nil, batches, nodes, mayLeave)
}

// MaxUnschedulableOf is MaxUnschedulable for the batch of one class, and gives 0 for the others. nil means every class.
func (c *Cluster) MaxUnschedulableOf(only *PodClass, batches []Batch, nodes []NodeInfo, mayLeave []*PodClass) []int64 {
	termTotals := termTotalsOf(batches)
	mayDrop := map[int32]bool{}
	for _, class := range mayLeave {
		for _, matched := range class.MatchedTerms {
			mayDrop[matched.ID] = true
		}
	}
	placeable := c.placeable(batches, nodes, len(mayLeave) > 0)

	unschedulable := make([]int64, len(batches))
	loads := map[*NodeRules]*load{} // classes with the same node rules compete with the same pods
	var feasible []NodeInfo
	for i, batch := range batches {
		if only != nil && batch.Class != only {
			continue
		}
		eligible := c.Eligible(batch.Class)
		feasible = feasible[:0]
		for _, node := range nodes {
			if eligible[node.Node] && node.Free.Holds(batch.Class.Request) {
				feasible = append(feasible, node)
			}
		}
		if len(feasible) == 0 {
			unschedulable[i] = batch.Count
			continue
		}
		competing := loads[batch.Class.Nodes]
		if competing == nil {
			competing = c.newLoad(placeable, nodes, eligible)
			loads[batch.Class.Nodes] = competing
		}
		bound := batchBound{batch: batch, filter: c.Filter(batch.Class, nodes), load: competing, termTotals: termTotals}
		var placed int64
		if bound.filter.hasTopologyRules() {
			placed = max(0, bound.minPlaced(mayDrop))
		} else {
			placed = competing.minPlaced(batch, feasible)
		}
		unschedulable[i] = max(0, batch.Count-placed, bound.maxOverQuota())
	}
	return unschedulable
}

// MaxOverQuota is the part of MaxUnschedulable that comes of quotas.
func (c *Cluster) MaxOverQuota(batches []Batch, nodes []NodeInfo) []int64 {
	termTotals := termTotalsOf(batches)
	refused := make([]int64, len(batches))
	for i, batch := range batches {
		bound := batchBound{batch: batch, filter: c.Filter(batch.Class, nodes), termTotals: termTotals}
		refused[i] = bound.maxOverQuota()
	}
	return refused
}

// placeable leaves out the batches that fit on no node, as they take nothing from the others.
// If pods may leave, a batch may come to fit on any eligible node.
func (c *Cluster) placeable(batches []Batch, nodes []NodeInfo, podsMayLeave bool) []Batch {
	return slices.DeleteFunc(slices.Clone(batches), func(batch Batch) bool {
		eligible := c.Eligible(batch.Class)
		return !slices.ContainsFunc(nodes, func(node NodeInfo) bool {
			return eligible[node.Node] && (podsMayLeave || node.Free.Holds(batch.Class.Request))
		})
	})
}

// Interactions reports whether one batch can make a node acceptable to another, by affinity or spread, and whether
// batches compete for a quota that can run out.
func (c *Cluster) Interactions(batches []Batch, nodes []NodeInfo) (helped, shareQuota bool) {
	termTotals := termTotalsOf(batches)
	for _, batch := range batches {
		if len(batch.Class.Rules) == 0 {
			continue
		}
		bound := batchBound{batch: batch, filter: c.Filter(batch.Class, nodes), termTotals: termTotals}
		for i := range bound.filter.rules {
			rule := &bound.filter.rules[i]
			if bound.addedByOthers(rule) <= 0 {
				continue
			}
			if rule.needsOtherPods() {
				helped = true
			}
			if rule.kind == quotaRule && bound.maxOverQuota() > 0 {
				shareQuota = true
			}
		}
	}
	return helped, shareQuota
}

// termTotalsOf returns, by term, what all the batches' pods add to it.
func termTotalsOf(batches []Batch) map[int32]int64 {
	totals := map[int32]int64{}
	for _, batch := range batches {
		for _, matched := range batch.Class.MatchedTerms {
			totals[matched.ID] = resources.Sum(totals[matched.ID], resources.Product(matched.Count, batch.Count))
		}
	}
	return totals
}
