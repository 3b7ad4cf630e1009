package model

import (
	"iter"
	"slices"

	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// schedulerView is what the scheduler sees for one workload in a marking.
type schedulerView struct {
	// view has estimates only for the clusters to which the workload is sensitive.
	view policy.View
	// refreshes must come first, under the timing in which all summaries are up to date.
	refreshes []refresh
}

// see reads a workload's view off a marking. ready is false while a refresh that must come first waits for pods.
// The estimates are valid until the next call.
func (n *Net) see(m *net.Marking, w *resolve.Workload) (seen schedulerView, ready bool) {
	count := len(w.FeasibleClusters)
	n.estimates = slices.Grow(n.estimates[:0], count)[:count]
	for _, slot := range n.scope.sensitiveTo(w) {
		n.effort.estimates++
		c := n.clusters[w.FeasibleClusters[slot]]
		summary := n.summary[c.id].Only(m)
		if n.scope.refreshes == Settled && c.isBehind(m) {
			mode, possible := c.wholeRefresh(m)
			if !possible {
				return seen, false
			}
			seen.refreshes = append(seen.refreshes, mode)
			summary = mode.to
		}
		n.estimates[slot] = n.fleet.Estimate(w, c.cluster, c.lessHeld(m, summary), c.nodesForEstimator(m))
	}
	seen.view = w.View(n.estimates, n.decidedPeers(m, w))
	return seen, true
}

// isBehind reports whether the cluster has changes that its summary has not seen.
func (c *clusterSubnet) isBehind(m *net.Marking) bool { return c.lags() && !c.n.unseen[c.id].Empty(m) }

// lessHeld returns a summary less the room that the scheduler is holding.
func (c *clusterSubnet) lessHeld(m *net.Marking, colour summaryColour) policy.Summary {
	summary := c.n.summaryValues.Value(colour)
	if c.n.model.HoldsRoom() {
		for token, count := range c.n.assumed[c.id].Tokens(m) {
			held := c.n.heldValues.Value(token)
			summary = summary.Deduct(held.request, held.replicas*count)
		}
	}
	return summary
}

// nodesForEstimator returns nil if the estimator, should there be one, still sees the nodes as they were at the start.
func (c *clusterSubnet) nodesForEstimator(m *net.Marking) iter.Seq2[member.NodeInfo, int64] {
	if !c.cluster.HasEstimator || c.n.scope.refreshes == Burst {
		return nil
	}
	return c.nodeKinds(m)
}

func (n *Net) decidedPeers(m *net.Marking, w *resolve.Workload) map[*resolve.Workload]*policy.Outcome {
	if !w.Coupled() {
		return nil
	}
	decided := map[*resolve.Workload]*policy.Outcome{}
	for colour := range n.decided.Tokens(m) {
		b := n.bindingValues.Value(colour)
		decided[b.workload] = b.outcome
	}
	return decided
}
