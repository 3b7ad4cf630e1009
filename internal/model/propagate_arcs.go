package model

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// propagateArcs joins a policy's Propagate to the clusters in its reach.
func (n *petri) propagateArcs(reach []int32) []net.Arc[propagation] {
	arcs := make([]net.Arc[propagation], 0, 8)
	arcs = append(arcs, net.Take(net.One(n.services), "workload", takeWorkload))
	if n.record {
		arcs = append(arcs,
			net.Take(net.One(n.bindings), "old binding", n.takeOldBinding),
			net.Put(net.One(n.bindings), "new binding", n.putBinding),
			net.Put(net.One(n.rejected), "if refused", n.putRejection))
	}
	if pods := n.where(reach, func(c *clusterSubnet) bool { return n.has(c.Index, withPods) }); len(pods) > 0 {
		arcs = append(arcs,
			net.Put(family(n.pending, pods), "growth", n.putGrowth),
			net.Put(family(n.leaving, n.where(pods, (*clusterSubnet).canShrink)), "surplus", n.putSurplus))
	}
	summaries := n.where(reach, func(c *clusterSubnet) bool { return n.has(c.Index, withSummary) })
	if len(summaries) == 0 {
		return arcs
	}
	if estimated := n.where(summaries, func(c *clusterSubnet) bool { return c.Estimated && n.has(c.Index, withNodes) }); len(estimated) > 0 {
		arcs = append(arcs, net.Read[propagation](family(n.nodes, estimated), "estimator"))
	}
	lagging := n.where(summaries, (*clusterSubnet).lags)
	arcs = append(arcs, net.Put(family(n.unseen, lagging), "change", n.putUnseen))
	if n.assumes() {
		arcs = append(arcs, net.Put(family(n.assumed, summaries), "share", n.putAssumed), net.Read[propagation](family(n.assumed, summaries), "held"))
	}
	if n.timing != Settled {
		return append(arcs, net.Read[propagation](family(n.summary, summaries), "estimate"))
	}
	return append(append(arcs, settledArcs[propagation](n, lagging)...),
		net.Take(family(n.summary, summaries), "estimate", takeSummaries),
		net.Put(family(n.summary, summaries), "refreshed", putSummaries),
		net.Take(family(n.unseen, lagging), "all", takeUnseen))
}

// couplingArcs let workloads in an affinity group, or under a quota, see each other's bindings.
func (n *petri) couplingArcs(workloads []*Workload) []net.Arc[propagation] {
	if !slices.ContainsFunc(workloads, (*Workload).Coupled) {
		return nil
	}
	return []net.Arc[propagation]{
		net.Read[propagation](net.One(n.decided), "peers"),
		net.Put(net.One(n.decided), "new binding", func(p propagation, flow net.Flow[bindingColour]) {
			if p.workload.Coupled() {
				flow.Add(n.bindingColour(p.workload, p.outcome), 1)
			}
		}),
	}
}

// where keeps the clusters that have a subnet which passes a test.
func (n *petri) where(clusters []int32, test func(*clusterSubnet) bool) []int32 {
	fails := func(c int32) bool { return n.subnets[c] == nil || !test(n.subnets[c]) }
	if !slices.ContainsFunc(clusters, fails) {
		return clusters
	}
	var kept []int32
	for _, c := range clusters {
		if !fails(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func takeWorkload(p propagation, flow net.Flow[workloadColour]) {
	flow.Add(workloadColour(p.workload.Index), 1)
}

func (n *petri) takeOldBinding(p propagation, flow net.Flow[bindingColour]) {
	if p.workload.Binding != nil {
		flow.Add(n.oldBinding(p.workload), 1)
	}
}

func (n *petri) putBinding(p propagation, flow net.Flow[bindingColour]) {
	if p.outcome.Status == policy.Scheduled || len(p.outcome.Targets) > 0 {
		flow.Add(n.bindingColour(p.workload, p.outcome), 1)
	}
}

func (n *petri) putRejection(p propagation, flow net.Flow[bindingColour]) {
	if p.outcome.Status != policy.Scheduled {
		flow.Add(n.bindingColour(p.workload, p.outcome), 1)
	}
}

func (n *petri) putGrowth(p propagation, flow net.Flow[podColour]) {
	for _, c := range p.changes {
		if c.add > 0 && n.has(c.cluster, withPods) {
			flow.At(c.cluster, n.subnets[c.cluster].standIn(newPod(p.workload)), c.add)
		}
	}
}

func (n *petri) putSurplus(p propagation, flow net.Flow[podColour]) {
	for _, c := range p.changes {
		if n.has(c.cluster, withPods) {
			flow.At(c.cluster, oldPod(p.workload), c.remove)
		}
	}
}

func (n *petri) putUnseen(p propagation, flow net.Flow[shapeColour]) {
	for _, c := range p.changes {
		if n.has(c.cluster, withSummary) && n.subnets[c.cluster].lags() {
			for _, s := range c.shapes() {
				flow.At(c.cluster, s.shape, s.count)
			}
		}
	}
}

// assumed returns the shares that overcommit protection holds after an outcome:
// the whole of a binding that changed, not only its growth.
func (w *Workload) assumed(o *policy.Outcome) []policy.Target {
	if o.Status != policy.Scheduled || w.Job == nil || w.Namespace == "" || o.Same(w.kept) {
		return nil
	}
	return o.Targets
}

func (n *petri) putAssumed(p propagation, flow net.Flow[assumedColour]) {
	request := p.workload.Spec.Demand.Request
	for _, t := range p.workload.assumed(p.outcome) {
		if t.Replicas > 0 && n.has(t.Cluster, withSummary) {
			n.key = request.AppendKey(appendInt(n.key[:0], t.Replicas))
			flow.At(t.Cluster, n.assumedPalette.Colour(n.key, func() assumption { return assumption{request, int64(t.Replicas)} }), 1)
		}
	}
}

func takeSummaries(p propagation, flow net.Flow[summaryColour]) {
	for _, r := range p.refreshes {
		flow.At(r.cluster, r.from, 1)
	}
}

func putSummaries(p propagation, flow net.Flow[summaryColour]) {
	for _, r := range p.refreshes {
		flow.At(r.cluster, r.to, 1)
	}
}

func takeUnseen(p propagation, flow net.Flow[shapeColour]) {
	for _, r := range p.refreshes {
		for _, s := range r.seen {
			flow.At(r.cluster, s.shape, s.count)
		}
	}
}
