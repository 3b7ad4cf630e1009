package model

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// clusterSubnet is one member's places and transitions.
type clusterSubnet struct {
	n       *Net
	cluster *resolve.Cluster
	id      policy.ClusterID
	subnet  *net.Subnet

	// These are kept for runs to fire, and are nil where the net lacks them.
	place, withdraw *net.Transition[podMove]
	refresh         *net.Transition[refresh]
	release         *net.Transition[release]

	// withdrawsFirst is true if all surplus pods can go before any pod is placed, with no final marking lost.
	withdrawsFirst bool
	// standIns has the ID under which the pods of each class go, in a net that merges pods.
	standIns map[*member.PodClass]resolve.PodID
	// scoredNodes and scoredColours are scratch space.
	scoredNodes   []member.NodeInfo
	scoredColours []nodeColour
}

func (n *Net) addCluster(cluster *resolve.Cluster) {
	c := &clusterSubnet{
		n:        n,
		cluster:  cluster,
		id:       cluster.ID,
		subnet:   n.net.AddSubnet("cluster " + cluster.Name),
		standIns: map[*member.PodClass]resolve.PodID{},
	}
	n.clusters[c.id] = c
	c.addPlaces()

	detail := n.scope.details[c.id]
	if !n.scope.defersUnread {
		c.addTransitions(detail, when{})
		return
	}
	// Such a net has each transition twice: for while a reader waits, and for the end. It is never used for a run.
	if len(n.readers[c.id]) > 0 {
		read := detail & WithSummary
		if cluster.NodesMatter() {
			read = detail
		}
		c.addTransitions(read, when{readerWaits: true})
	}
	if n.scope.finishes {
		c.addTransitions(detail, when{stage: 1 + int(c.id)})
	}
}

func (c *clusterSubnet) addPlaces() {
	n := c.n
	if n.has(c.id, WithPods) {
		n.pending[c.id] = net.AddPlace(c.subnet, "Pending", n.describePod)
		if c.cluster.CanShrink() {
			n.leaving[c.id] = net.AddPlace(c.subnet, "Leaving", n.describePod)
		}
	}
	if n.has(c.id, WithNodes) {
		n.nodes[c.id] = net.AddPlace(c.subnet, "Nodes", c.describeNode)
		if n.scope.recordsPods {
			n.running[c.id] = net.AddPlace(c.subnet, "Running", n.describeRunning)
		}
	}
	if n.has(c.id, WithSummary) {
		n.summary[c.id] = net.AddPlace(c.subnet, "Summary", n.describeSummary)
		if c.lags() {
			n.unseen[c.id] = net.AddPlace(c.subnet, "Unseen", n.describeChange)
		}
		if n.model.HoldsRoom() {
			n.assumed[c.id] = net.AddPlace(c.subnet, "Assumed", n.describeHeld)
		}
	}
}

// when limits the markings in which exploration fires a transition.
type when struct {
	// stage is the transition's priority.
	stage int
	// readerWaits is true if it fires only while a workload that reads the cluster's summary is waiting.
	readerWaits bool
}

// addTransitions adds the transitions that belong to some of the cluster's places.
func (c *clusterSubnet) addTransitions(detail Detail, limit when) {
	if detail&WithNodes != 0 {
		c.place = addTransition(c, c.newPlace(), limit)
		if c.cluster.CanShrink() {
			c.withdraw = addTransition(c, c.newWithdraw(), limit)
		}
	}
	if detail&WithSummary != 0 && c.n.scope.refreshes.RefreshesFreely() {
		if c.lags() {
			c.refresh = addTransition(c, c.newRefresh(), limit)
		}
		if c.n.model.HoldsRoom() {
			c.release = addTransition(c, c.newRelease(), limit)
		}
	}
}

func addTransition[M any](c *clusterSubnet, t *net.Transition[M], limit when) *net.Transition[M] {
	t.Stage = limit.stage
	if limit.readerWaits {
		modes := t.Modes
		t.Arcs = append(t.Arcs, net.Read[M](net.One(c.n.services), "a reader"))
		t.Modes = func(m *net.Marking, offer func(M)) {
			if c.readerWaits(m) {
				modes(m, offer)
			}
		}
	}
	return net.AddTransition(c.subnet, t)
}

func (c *clusterSubnet) readerWaits(m *net.Marking) bool {
	return slices.ContainsFunc(c.n.readers[c.id], func(w *resolve.Workload) bool { return c.n.waits(m, w) })
}

// lags reports whether the cluster's summary can be behind what is assigned there.
func (c *clusterSubnet) lags() bool {
	refreshes := c.n.scope.refreshes
	return !c.cluster.Silent && (refreshes.RefreshesFreely() || refreshes == Settled && c.cluster.NodesMatter())
}

func (c *clusterSubnet) markStart(m *net.Marking) {
	n := c.n
	if n.has(c.id, WithSummary) {
		n.summary[c.id].Add(m, n.colourOfSummary(c.cluster.View.Summary), 1)
	}
	if !n.has(c.id, WithPods) {
		return
	}
	load := *cmp.Or(n.scope.load, &c.cluster.Start.Load)
	for _, p := range load.Pending {
		n.pending[c.id].Add(m, c.standIn(p.Pod), p.Count)
	}
	for _, p := range load.Leaving {
		n.leaving[c.id].Add(m, p.Pod, p.Count)
	}
	if n.has(c.id, WithNodes) {
		c.markNodes(m, load)
	}
	if n.has(c.id, WithNodes) && n.scope.recordsPods {
		c.markRunning(m)
	}
}

func (c *clusterSubnet) markNodes(m *net.Marking, load resolve.Load) {
	n := c.n
	var equivalent []int32
	if n.scope.reduced {
		classes := c.classesToPlace(load)
		// A pod that goes by where other pods are can be placed otherwise while some have yet to leave.
		c.withdrawsFirst = !c.cluster.CanShrink() || !slices.ContainsFunc(classes, (*member.PodClass).DependsOnOtherPods)
		if n.scope.mergesPods {
			equivalent = c.cluster.Member.EquivalentNodes(classes)
		}
	}
	for _, node := range c.cluster.Start.Nodes {
		if equivalent != nil {
			node.Node = equivalent[node.Node]
		}
		n.nodes[c.id].Add(m, n.colourOfNode(node), 1)
	}
}

func (c *clusterSubnet) markRunning(m *net.Marking) {
	assignments := c.cluster.Start.Assignments
	for _, at := range assignments.Sorted() {
		if at.Node != resolve.NoNode {
			c.n.running[c.id].Add(m, c.n.colourOfRunning(at), assignments[at])
		}
	}
}

// classesToPlace lists the classes of all the pods that can come to wait for a node here.
func (c *clusterSubnet) classesToPlace(load resolve.Load) []*member.PodClass {
	var classes []*member.PodClass
	for _, p := range load.Pending {
		classes = append(classes, c.classOf(p.Pod))
	}
	for _, waiting := range c.n.scope.waiting {
		if class := waiting[0].Works.For(c.id).Class; class != nil {
			classes = append(classes, class)
		}
	}
	return classes
}

func (c *clusterSubnet) classOf(pod resolve.PodID) *member.PodClass {
	return c.n.fleet.ClassOf(c.cluster, pod)
}

// standIn returns the ID under which a pod goes in this net.
func (c *clusterSubnet) standIn(pod resolve.PodID) resolve.PodID {
	if !c.n.scope.mergesPods || c.cluster.Start.MayLeave[pod] {
		return pod
	}
	class := c.classOf(pod)
	if _, known := c.standIns[class]; !known {
		c.standIns[class] = pod
	}
	return c.standIns[class]
}
