package model

import (
	"iter"

	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// podMove is a mode of Place or Withdraw: pods of one ID come to some nodes, or leave them.
// A Withdraw without nodes removes pods that are still pending.
type podMove struct {
	pod   resolve.PodID
	count int64
	nodes []nodeChange
}

// nodeChange is the part of a move that concerns one node.
type nodeChange struct {
	node     int32
	from, to nodeColour
	pods     int64
}

// changeNode returns the change of a node that gains pods, or loses them if count is negative.
func (c *clusterSubnet) changeNode(from nodeColour, pod resolve.PodID, count int64) nodeChange {
	c.n.effort.nodeChanges++
	node := c.n.nodeValues.Value(from).With(c.classOf(pod), count)
	if c.cluster.Start.MayLeave[pod] {
		node = node.WithPods(int32(pod), count)
	}
	return nodeChange{node: node.Node, from: from, to: c.n.colourOfNode(node), pods: max(count, -count)}
}

// nodeKinds yields each kind of node in a marking, with how many are like it.
func (c *clusterSubnet) nodeKinds(m *net.Marking) iter.Seq2[member.NodeInfo, int64] {
	return func(yield func(member.NodeInfo, int64) bool) {
		for colour, count := range c.n.nodes[c.id].Tokens(m) {
			c.n.effort.nodes++
			if !yield(c.n.nodeValues.Value(colour), count) {
				return
			}
		}
	}
}

// listNodes lists the nodes in a marking one by one, with their colours.
func (c *clusterSubnet) listNodes(m *net.Marking) ([]member.NodeInfo, []nodeColour) {
	count := len(c.cluster.Start.Nodes)
	return c.appendNodes(make([]member.NodeInfo, 0, count), make([]nodeColour, 0, count), m)
}

func (c *clusterSubnet) appendNodes(
	nodes []member.NodeInfo, colours []nodeColour, m *net.Marking,
) ([]member.NodeInfo, []nodeColour) {
	c.n.effort.filters++
	for colour, count := range c.n.nodes[c.id].Tokens(m) {
		c.n.effort.nodes += int(count)
		for range count {
			nodes = append(nodes, c.n.nodeValues.Value(colour))
			colours = append(colours, colour)
		}
	}
	return nodes, colours
}

// nodeArcs take the nodes of a move, and put them back with their new room.
func (c *clusterSubnet) nodeArcs() []net.Arc[podMove] {
	nodes := net.One(c.n.nodes[c.id])
	return []net.Arc[podMove]{
		net.Take(nodes, "node", func(mode podMove, flow net.Flow[nodeColour]) {
			for _, change := range mode.nodes {
				flow.Add(change.from, 1)
			}
		}),
		net.Put(nodes, "node, with its new room", func(mode podMove, flow net.Flow[nodeColour]) {
			for _, change := range mode.nodes {
				flow.Add(change.to, 1)
			}
		}),
	}
}

func movedPods(mode podMove, flow net.Flow[resolve.PodID]) { flow.Add(mode.pod, mode.count) }

func (n *Net) movedRunningPods(mode podMove, flow net.Flow[runningColour]) {
	for _, change := range mode.nodes {
		flow.Add(n.colourOfRunning(resolve.PodsOnNode{Pod: mode.pod, Node: change.node}), change.pods)
	}
}

func podsIn(place net.Place[resolve.PodID], m *net.Marking) resolve.PodCounts {
	var pods resolve.PodCounts
	for pod, count := range place.Tokens(m) {
		pods = append(pods, resolve.PodCount{Pod: pod, Count: count})
	}
	return pods
}
