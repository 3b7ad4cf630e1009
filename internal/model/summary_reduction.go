package model

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// summaryReduction forgets what no waiting workload can tell of a summary with model nodes, so that more markings are
// equal. The summary's pods are deducted first-fit, and CPU always runs out first.
type summaryReduction struct {
	// smallest is the least CPU of any pod or replica, and grain divides them all.
	smallest, grain int64
	// slotsMatter is true if the free pod slots can cap an estimate.
	slotsMatter bool
}

// newSummaryReduction returns nil if the net may tell every summary of the cluster apart.
func (c *clusterSubnet) newSummaryReduction() *summaryReduction {
	n, view := c.n, c.cluster.View
	if !n.scope.defersUnread || n.scope.finishes || view.Models == nil || c.cluster.Graded() || n.model.HoldsRoom() {
		return nil
	}
	var pods []resources.Vector
	var mostFits, mostAdded int64
	for _, w := range n.readers[c.id] {
		if demand := w.Spec.Demand; demand.Set != nil || !n.fleet.Scheduler.ByModels(view, demand) {
			return nil
		}
		pods = append(pods, w.Spec.Demand.Request)
		mostFits = max(mostFits, n.fleet.Scheduler.ModelFits(view.Summary.Nodes, w.Spec.Demand))
	}
	for _, class := range n.scope.waiting {
		w := class[0]
		held, _ := w.Held(c.id)
		if _, feasible := w.Slot(c.id); feasible && w.Works.For(c.id).Class != nil {
			pods = append(pods, w.Works.For(c.id).Class.Counted)
			added := w.PodChange(c.id, max(held, w.Spec.Replicas), true).Add
			mostAdded = resources.Sum(mostAdded, resources.Product(added, int64(len(class))))
		}
	}
	if len(pods) == 0 || !onlyCPUMatters(view.Summary.Nodes, pods) {
		return nil
	}
	r := &summaryReduction{smallest: resources.Unlimited}
	r.slotsMatter = view.Summary.Free[resources.Pods]-mostAdded < mostFits
	grain := n.fleet.Space.Zero()
	for _, pod := range pods {
		r.smallest = min(r.smallest, pod[resources.CPU])
		grain.KeepDividing(pod)
	}
	r.grain = grain[resources.CPU]
	return r
}

func onlyCPUMatters(nodes []policy.ModelNodes, pods []resources.Vector) bool {
	for _, run := range nodes {
		for r := range run.Free {
			if !resources.CPURunsOutFirst(run.Free, pods, r) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(pods, func(pod resources.Vector) bool { return pod[resources.CPU] == 0 })
}

// reduce keeps the CPU that each model node can still use, and the free pod slots if those matter.
func (r *summaryReduction) reduce(summary policy.Summary) policy.Summary {
	if r == nil {
		return summary
	}
	unlimited := func() resources.Vector {
		return slices.Repeat(resources.Vector{resources.Unlimited}, len(summary.Free))
	}
	reduced := policy.Summary{Free: unlimited(), Nodes: []policy.ModelNodes{}}
	if r.slotsMatter {
		reduced.Free[resources.Pods] = summary.Free[resources.Pods]
	}
	for _, run := range summary.Nodes {
		cpu := run.Free[resources.CPU] / r.grain * r.grain
		if cpu < r.smallest {
			continue
		}
		if last := len(reduced.Nodes) - 1; last >= 0 && reduced.Nodes[last].Free[resources.CPU] == cpu {
			reduced.Nodes[last].Count += run.Count
			continue
		}
		free := unlimited()
		free[resources.CPU] = cpu
		reduced.Nodes = append(reduced.Nodes, policy.ModelNodes{Free: free, Count: run.Count})
	}
	return reduced
}

// stopsAtLastReader reports whether the net is explored only for the outcomes that occur in it. Then the last workload
// that reads a summary need only be looked at: nothing that follows it can show a new outcome.
func (n *Net) stopsAtLastReader() bool {
	followsLoad := func(d Detail) bool { return d&(WithPods|WithNodes) == WithPods }
	coupled := func(class SymmetryClass) bool { return class[0].Coupled() }
	return n.scope.defersUnread && !n.scope.recordsBindings && !n.model.HoldsRoom() &&
		!slices.ContainsFunc(n.scope.details, followsLoad) && !slices.ContainsFunc(n.scope.waiting, coupled)
}

// isLastReader reports whether a waiting workload reads summaries, and no other waiting one does.
func (n *Net) isLastReader(m *net.Marking, w *resolve.Workload) bool {
	var readers int64
	for colour, count := range n.services.Tokens(m) {
		if len(n.scope.sensitiveTo(n.fleet.Workloads[colour])) > 0 {
			readers += count
		}
	}
	return readers == 1 && len(n.scope.sensitiveTo(w)) > 0
}
