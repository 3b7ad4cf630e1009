package model

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// SettleAll settles each cluster whose pods the net places.
func (r Run) SettleAll(ctx context.Context) {
	for _, c := range r.net.clusters {
		if c != nil && r.HasNodes(c.id) && ctx.Err() == nil {
			r.Settle(c.id)
		}
	}
}

// Settle withdraws a cluster's surplus pods and places its pending ones: those that were already waiting, and then
// the rest in input order.
func (r Run) Settle(cluster policy.ClusterID) {
	r.SettleInOrder(cluster, func(a, b resolve.PodID) int { return order.FalseFirst(a.IsNew(), b.IsNew()) })
}

// SettleInOrder withdraws a cluster's surplus pods, and then places its pending ones in some order.
func (r Run) SettleInOrder(cluster policy.ClusterID, compare func(a, b resolve.PodID) int) {
	c := r.net.clusters[cluster]
	r.withdrawAll(c)
	pods := r.Pending(cluster)
	for len(pods) > 0 {
		slices.SortStableFunc(pods, func(a, b resolve.PodCount) int { return compare(a.Pod, b.Pod) })
		if !r.placeEach(c, pods) {
			return
		}
		// A pod with rules about other pods gets another try, now that those have their nodes.
		pods = slices.DeleteFunc(r.Pending(cluster), func(p resolve.PodCount) bool { return c.classOf(p.Pod).Rules == nil })
	}
}

func (r Run) withdrawAll(c *clusterSubnet) {
	for c.hasSurplus(r.tokens) {
		for _, p := range podsIn(r.net.leaving[c.id], r.tokens) {
			fire(r, c.withdraw, c.withdrawAsReplicaSet(r.tokens, p.Pod, p.Count))
		}
	}
}

func (r Run) placeEach(c *clusterSubnet, pods resolve.PodCounts) (placedAny bool) {
	for _, p := range pods {
		// In an overfull pool most pods fit nowhere, and that is quick to see.
		if len(c.cluster.Start.Nodes) == 1 {
			only := r.net.nodeValues.Value(r.net.nodes[c.id].Only(r.tokens))
			if !only.Free.Holds(c.classOf(p.Pod).Request) {
				continue
			}
		}
		if mode := c.placeByScore(r.tokens, p.Pod, p.Count); mode.count > 0 {
			fire(r, c.place, mode)
			placedAny = true
		}
	}
	return placedAny
}

// PlaceAny fires one of a cluster's Place modes, the one at the position that choose picks among so many.
// It returns false if there is none.
func (r Run) PlaceAny(cluster policy.ClusterID, choose func(modes int) int) (fired bool) {
	c := r.net.clusters[cluster]
	var modes []podMove
	c.placements(r.tokens, func(mode podMove) { modes = append(modes, mode) })
	return modes != nil && c.place.Fire(r.tokens, modes[choose(len(modes))])
}
