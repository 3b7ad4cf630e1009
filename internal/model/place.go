package model

import (
	"iter"
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// newPlace is the member's own scheduler: it binds a pending pod to any node that passes its filters.
func (c *clusterSubnet) newPlace() *net.Transition[podMove] {
	n := c.n
	t := &net.Transition[podMove]{
		Name:      "Place",
		GuardText: "the node admits the pod and has room",
		Modes:     c.placements,
		Arcs:      []net.Arc[podMove]{net.Take(net.One(n.pending[c.id]), "pod", movedPods)},
		Describe: func(mode podMove) string {
			pods := result.Plural(mode.count, "pod") + " of " + n.describePod(mode.pod)
			return c.cluster.Name + " starts " + pods + c.describeWhere("on", mode)
		},
	}
	t.Arcs = append(t.Arcs, c.nodeArcs()...)
	if c.cluster.Member.Latency != nil {
		t.GuardText += ", and is near enough"
	}
	if n.scope.recordsPods {
		t.Arcs = append(t.Arcs, net.Put(net.One(n.running[c.id]), "pod", n.movedRunningPods))
	}
	if c.cluster.CanShrink() {
		leaving := n.leaving[c.id]
		t.Arcs = append(t.Arcs, net.Read[podMove](net.One(leaving), "not leaving"))
		// Waiting for the room to be freed first loses no final marking.
		t.Guard = func(m *net.Marking, mode podMove) bool {
			return leaving.Count(m, mode.pod) == 0 && (!c.withdrawsFirst || leaving.Empty(m))
		}
	}
	return t
}

// placements offers each pending pod on each kind of node that takes it.
// Where the choice cannot matter, a reduced net offers only kube-scheduler's.
func (c *clusterSubnet) placements(m *net.Marking, offer func(podMove)) {
	n := c.n
	noneLeaves := c.withdrawsFirst || n.scope.reduced && n.leaving[c.id].Empty(m)
	if !noneLeaves || c.choiceMatters(m) {
		for pod, node := range c.feasibleNodes(m) {
			offer(podMove{pod, 1, []nodeChange{c.changeNode(node, pod, 1)}})
		}
		return
	}
	for pod, count := range n.pending[c.id].Tokens(m) {
		if mode := c.placeByScore(m, pod, count); mode.count > 0 {
			offer(mode)
			return
		}
	}
}

// feasibleNodes yields each pending pod with each kind of node that takes it.
func (c *clusterSubnet) feasibleNodes(m *net.Marking) iter.Seq2[resolve.PodID, nodeColour] {
	return func(yield func(resolve.PodID, nodeColour) bool) {
		pending := c.n.pending[c.id]
		if pending.Empty(m) {
			return
		}
		nodes, colours := c.listNodes(m)
		for pod := range pending.Tokens(m) {
			c.n.effort.filters += len(c.classOf(pod).Rules)
			filter := c.cluster.Member.Filter(c.classOf(pod), nodes)
			for i, colour := range colours {
				firstOfKind := i == 0 || colour != colours[i-1]
				if firstOfKind && filter.Admits(i) && !yield(pod, colour) {
					return
				}
			}
		}
	}
}

// choiceMatters reports whether the choice of nodes can change which pods stay pending, or what the scheduler sees.
func (c *clusterSubnet) choiceMatters(m *net.Marking) bool {
	if len(c.n.readers[c.id]) > 0 && c.cluster.NodesMatter() {
		return true
	}
	pods := podsIn(c.n.pending[c.id], m)
	if len(pods) == 0 || len(pods) == 1 && c.classOf(pods[0].Pod).Rules == nil {
		return false
	}
	nodes, _ := c.listNodes(m)
	unschedulable := c.cluster.Member.MaxUnschedulable(c.n.fleet.Batches(c.cluster, pods), nodes, nil)
	return slices.Max(unschedulable) > 0
}

// placeByScore is the mode that places as many of some pods as fit, where kube-scheduler would.
func (c *clusterSubnet) placeByScore(m *net.Marking, pod resolve.PodID, count int64) podMove {
	nodes, colours := c.appendNodes(c.scoredNodes[:0], c.scoredColours[:0], m)
	c.scoredNodes, c.scoredColours = nodes, colours
	mode := podMove{pod: pod, nodes: make([]nodeChange, 0, min(count, int64(len(nodes))))}
	c.n.effort.filters += len(c.classOf(pod).Rules)
	schedule := c.cluster.Member.ScheduleByScore
	if c.n.scope.spreads && isSpreadByDefault(c.n.fleet.Owner(pod)) {
		schedule = c.cluster.Member.ScheduleSpread
	}
	for i, placed := range schedule(c.classOf(pod), count, nodes, c.n.fleet.Config.Budget) {
		if placed > 0 {
			mode.count += placed
			mode.nodes = append(mode.nodes, c.changeNode(colours[i], pod, placed))
		}
	}
	return mode
}

// isSpreadByDefault reports whether kube-scheduler knows which pods are a workload's. w may be nil.
func isSpreadByDefault(w *resolve.Workload) bool {
	return w != nil && (w.Key.Kind == "Deployment" || w.Key.Kind == "StatefulSet" || w.Key.Kind == "ReplicaSet")
}

// podsAtRest reports whether no pod of the cluster can be placed or withdrawn.
func (c *clusterSubnet) podsAtRest(m *net.Marking) bool {
	if c.hasSurplus(m) {
		return false
	}
	for range c.feasibleNodes(m) {
		return false
	}
	return true
}
