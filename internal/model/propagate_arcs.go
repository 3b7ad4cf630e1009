package model

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// sharedArcs lets the policies whose workloads have the same list of clusters share their arcs. There can be tens of
// thousands.
type sharedArcs map[arcsKey][]net.Arc[propagation]

// arcsKey stands for a list of clusters by its address, which new workloads with equal placements share.
type arcsKey struct {
	first     *policy.ClusterID
	count     int
	isCoupled bool
}

func (s sharedArcs) of(n *Net, workloads []*resolve.Workload) []net.Arc[propagation] {
	feasible := feasibleForAny(workloads)
	key := arcsKey{count: len(feasible), isCoupled: slices.ContainsFunc(workloads, (*resolve.Workload).Coupled)}
	if len(feasible) > 0 {
		key.first = &feasible[0]
	}
	if s[key] == nil {
		s[key] = n.propagateArcs(feasible, key.isCoupled)
	}
	return s[key]
}

// propagateArcs joins a policy's Propagate to Karmada's places, and to the clusters that its workloads can go to.
func (n *Net) propagateArcs(feasible []policy.ClusterID, isCoupled bool) []net.Arc[propagation] {
	arcs := make([]net.Arc[propagation], 0, 8)
	arcs = append(arcs, net.Take(net.One(n.services), "workload", takeWorkload))
	if n.scope.recordsBindings {
		arcs = append(arcs,
			net.Take(net.One(n.bindings), "old binding", n.takeOldBinding),
			net.Put(net.One(n.bindings), "new binding", n.putBinding),
			net.Put(net.One(n.rejected), "if refused", n.putRejection))
	}
	if clusters := n.having(feasible, WithPods); len(clusters) > 0 {
		arcs = append(arcs,
			net.Put(net.Some(n.pending, clusters), "growth", n.putGrowth),
			net.Put(net.Some(n.leaving, n.shrinking(clusters)), "surplus", n.putSurplus))
	}
	if clusters := n.having(feasible, WithSummary); len(clusters) > 0 {
		arcs = append(arcs, n.summaryArcs(clusters)...)
	}
	if isCoupled {
		arcs = append(arcs,
			net.Read[propagation](net.One(n.decided), "peers"),
			net.Put(net.One(n.decided), "new binding", n.putDecided))
	}
	return arcs
}

func (n *Net) summaryArcs(clusters []policy.ClusterID) (arcs []net.Arc[propagation]) {
	estimated := n.where(clusters, func(c *clusterSubnet) bool {
		return c.cluster.HasEstimator && n.has(c.id, WithNodes)
	})
	if len(estimated) > 0 {
		arcs = append(arcs, net.Read[propagation](net.Some(n.nodes, estimated), "estimator"))
	}
	lagging := n.where(clusters, (*clusterSubnet).lags)
	arcs = append(arcs, net.Put(net.Some(n.unseen, lagging), "change", n.putUnseen))
	if n.model.HoldsRoom() {
		arcs = append(arcs,
			net.Put(net.Some(n.assumed, clusters), "share", n.putHeld),
			net.Read[propagation](net.Some(n.assumed, clusters), "held"))
	}
	if n.scope.refreshes != Settled {
		return append(arcs, net.Read[propagation](net.Some(n.summary, clusters), "estimate"))
	}
	arcs = append(arcs, podsAtRestArcs[propagation](n, lagging)...)
	return append(arcs,
		net.Take(net.Some(n.summary, clusters), "estimate", takeSummaries),
		net.Put(net.Some(n.summary, clusters), "refreshed", putSummaries),
		net.Take(net.Some(n.unseen, lagging), "all", takeUnseen))
}

func feasibleForAny(workloads []*resolve.Workload) []policy.ClusterID {
	feasible := workloads[0].FeasibleClusters
	for _, w := range workloads[1:] {
		if !slices.Equal(feasible, w.FeasibleClusters) {
			feasible = slices.Concat(feasible, w.FeasibleClusters)
			slices.Sort(feasible)
			feasible = slices.Compact(feasible)
		}
	}
	return feasible
}

func (n *Net) having(clusters []policy.ClusterID, d Detail) []policy.ClusterID {
	return n.where(clusters, func(c *clusterSubnet) bool { return n.has(c.id, d) })
}

func (n *Net) shrinking(clusters []policy.ClusterID) []policy.ClusterID {
	return n.where(clusters, func(c *clusterSubnet) bool { return c.cluster.CanShrink() })
}

// where keeps the clusters that have a subnet which passes a test. It copies only if some do not.
func (n *Net) where(clusters []policy.ClusterID, test func(*clusterSubnet) bool) []policy.ClusterID {
	fails := func(id policy.ClusterID) bool { return n.clusters[id] == nil || !test(n.clusters[id]) }
	if !slices.ContainsFunc(clusters, fails) {
		return clusters
	}
	var kept []policy.ClusterID
	for _, id := range clusters {
		if !fails(id) {
			kept = append(kept, id)
		}
	}
	return kept
}

func takeWorkload(p propagation, flow net.Flow[workloadColour]) {
	if !p.onlyLooks {
		flow.Add(colourOfWorkload(p.workload), 1)
	}
}

func (n *Net) takeOldBinding(p propagation, flow net.Flow[bindingColour]) {
	if p.workload.Binding != nil {
		flow.Add(n.colourOfOldBinding(p.workload), 1)
	}
}

func (n *Net) putBinding(p propagation, flow net.Flow[bindingColour]) {
	if p.outcome.Status == policy.Scheduled || len(p.outcome.Targets) > 0 {
		flow.Add(n.colourOfBinding(p.workload, p.outcome), 1)
	}
}

func (n *Net) putRejection(p propagation, flow net.Flow[bindingColour]) {
	if p.outcome.Status != policy.Scheduled {
		flow.Add(n.colourOfBinding(p.workload, p.outcome), 1)
	}
}

// putDecided lets the workloads in an affinity group, or under a quota, see each other's bindings.
func (n *Net) putDecided(p propagation, flow net.Flow[bindingColour]) {
	if p.workload.Coupled() {
		flow.Add(n.colourOfBinding(p.workload, p.outcome), 1)
	}
}

func (n *Net) putGrowth(p propagation, flow net.Flow[resolve.PodID]) {
	for _, change := range p.changes {
		if change.Add > 0 && n.has(change.Cluster, WithPods) {
			pod := n.clusters[change.Cluster].standIn(p.workload.NewPod())
			flow.At(int32(change.Cluster), pod, change.Add)
		}
	}
}

func (n *Net) putSurplus(p propagation, flow net.Flow[resolve.PodID]) {
	for _, change := range p.changes {
		if n.has(change.Cluster, WithPods) {
			flow.At(int32(change.Cluster), p.workload.OldPod(), change.Remove)
		}
	}
}

func (n *Net) putUnseen(p propagation, flow net.Flow[changeColour]) {
	for _, change := range p.changes {
		if n.has(change.Cluster, WithSummary) && n.clusters[change.Cluster].lags() {
			for _, tokens := range unseenTokens(change) {
				flow.At(int32(change.Cluster), tokens.colour, tokens.count)
			}
		}
	}
}

func (n *Net) putHeld(p propagation, flow net.Flow[heldColour]) {
	for _, t := range HeldShares(p.workload, p.outcome) {
		if t.Replicas > 0 && n.has(t.Cluster, WithSummary) {
			held := heldShare{p.workload.Spec.Demand.Request, int64(t.Replicas)}
			flow.At(int32(t.Cluster), n.colourOfHeld(held), 1)
		}
	}
}

func takeSummaries(p propagation, flow net.Flow[summaryColour]) {
	for _, r := range p.refreshes {
		flow.At(int32(r.cluster), r.from, 1)
	}
}

func putSummaries(p propagation, flow net.Flow[summaryColour]) {
	for _, r := range p.refreshes {
		flow.At(int32(r.cluster), r.to, 1)
	}
}

func takeUnseen(p propagation, flow net.Flow[changeColour]) {
	for _, r := range p.refreshes {
		for _, tokens := range r.seen {
			flow.At(int32(r.cluster), tokens.colour, tokens.count)
		}
	}
}
