package model

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Packing says which of the nodes that Place allows a run picks, where a refresh grades them.
type Packing int

// The packings, from the likeliest to the one that lowers estimates most.
const (
	// ByScore is what kube-scheduler does by default.
	ByScore Packing = iota
	// LowerGrades picks the nodes that fall below a grade soonest.
	LowerGrades
	// FillNode also gives one node small pods until it has no slot. Karmada stops counting at such a node, and is taken
	// to come to it first.
	FillNode
)

// Outcomes returns what Schedule would choose from now, and does not fire Propagate.
func (r Run) Outcomes(w *resolve.Workload) []*policy.Outcome {
	return r.net.outcomes(w, r.see(w).view, w.Ties)
}

// RefreshPacked is Refresh, with pods placed in a chosen way.
func (r Run) RefreshPacked(cluster policy.ClusterID, packing Packing) (f Firing, fired bool) {
	c := r.net.clusters[cluster]
	f = Firing{Kind: Refresh, Cluster: cluster}
	if packing == ByScore || !c.cluster.Graded() || c.refresh == nil || !c.isBehind(r.tokens) {
		return f, r.Refresh(cluster)
	}
	r.pack(c, packing)
	mode, possible := c.wholeRefresh(r.tokens)
	if !possible {
		return f, false
	}
	f.Packing = packing
	if packing == FillNode && mode.incomplete {
		summary := r.net.summaryValues.Value(mode.to)
		summary.Nodes = []policy.ModelNodes{}
		mode.to = r.net.colourOfSummary(summary)
		f.StopsCount = true
	}
	return f, c.refresh.Fire(r.tokens, mode)
}

// pack settles a cluster. Pods with rules about other pods go where kube-scheduler puts them.
func (r Run) pack(c *clusterSubnet, packing Packing) {
	r.withdrawAll(c)
	toFill := int32(-1)
	if packing == FillNode {
		toFill = roomiestForEachSlot(c.cluster.Start.Nodes)
		if node, pods, missing := r.podsToFill(c); missing == 0 {
			r.placeOn(c, node, pods)
		}
	}
	pods := slices.DeleteFunc(r.Pending(c.id), func(p resolve.PodCount) bool { return c.classOf(p.Pod).Rules != nil })
	slices.SortStableFunc(pods, func(a, b resolve.PodCount) int {
		return cmp.Compare(c.classOf(a.Pod).Request[resources.CPU], c.classOf(b.Pod).Request[resources.CPU])
	})
	for _, p := range pods {
		for p.Count > 0 {
			node, count := c.nodeToPack(r, p.Pod, toFill)
			if count = min(count, p.Count); count == 0 {
				break
			}
			fire(r, c.place, podMove{p.Pod, count, []nodeChange{c.changeNode(node, p.Pod, count)}})
			p.Count -= count
		}
	}
	r.Settle(c.id)
}

// placeOn places pods that fit together on one node.
func (r Run) placeOn(c *clusterSubnet, node nodeColour, pods resolve.PodCounts) {
	for _, p := range pods {
		change := c.changeNode(node, p.Pod, p.Count)
		fire(r, c.place, podMove{p.Pod, p.Count, []nodeChange{change}})
		node = change.to
	}
}

// MissingToFillNode returns how many more small pods a graded cluster needs before FillNode leaves a node without a
// slot, and how many slots that node had at the start.
func (r Run) MissingToFillNode(cluster policy.ClusterID) (missing, slots int64) {
	c := r.net.clusters[cluster]
	if c.refresh == nil || len(c.cluster.Start.Nodes) == 0 {
		return 1, 1 // no refresh can meet a full node
	}
	node, _, missing := r.podsToFill(c)
	return missing, c.cluster.Start.Nodes[r.net.nodeValues.Value(node).Node].Free[resources.Pods]
}

// podsToFill picks the smallest pending pods for the node that FillNode fills, and counts the slots that they leave.
// It keeps room in those for pods as small as the smallest.
func (r Run) podsToFill(c *clusterSubnet) (colour nodeColour, chosen resolve.PodCounts, missing int64) {
	toFill := roomiestForEachSlot(c.cluster.Start.Nodes)
	for colour = range c.n.nodes[c.id].Tokens(r.tokens) {
		if c.n.nodeValues.Value(colour).Node == toFill {
			break
		}
	}
	node := c.n.nodeValues.Value(colour)
	type sizedPods struct {
		resolve.PodCount
		request resources.Vector
		// size adds up the parts that one of them takes of each of the node's resources.
		size float64
	}
	pending := r.Pending(c.id)
	pods := make([]sizedPods, 0, len(pending))
	for _, p := range pending {
		class := c.classOf(p.Pod)
		if class.Rules != nil || !c.cluster.Member.Eligible(class)[node.Node] {
			continue
		}
		var size float64
		for resource, amount := range class.Request {
			size += float64(amount) / float64(max(1, node.Free[resource]))
		}
		pods = append(pods, sizedPods{p, class.Request, size})
	}
	slices.SortFunc(pods, func(a, b sizedPods) int { return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.Pod, b.Pod)) })
	missing = max(0, node.Free[resources.Pods])
	if len(pods) == 0 {
		return colour, nil, missing
	}
	smallest := pods[0].request
	if node.Free.Fits(smallest) < missing {
		return colour, nil, missing
	}
	spare := node.Free.Plus(smallest, -missing)
	for _, p := range pods {
		extra := p.request.Plus(smallest, -1)
		if p.Count = min(p.Count, missing, spare.Fits(extra)); p.Count > 0 {
			chosen = append(chosen, p.PodCount)
			spare.Add(extra, -p.Count)
			missing -= p.Count
		}
	}
	return colour, chosen, missing
}

func roomiestForEachSlot(nodes []member.NodeInfo) int32 {
	room := func(n member.NodeInfo) int64 { return n.Free[resources.CPU] / max(1, n.Free[resources.Pods]) }
	return slices.MaxFunc(nodes, func(a, b member.NodeInfo) int { return cmp.Compare(room(a), room(b)) }).Node
}

// nodeToPack picks a node for some pods, and says how many it should take, which is 0 if none is better than another.
func (c *clusterSubnet) nodeToPack(r Run, pod resolve.PodID, toFill int32) (best nodeColour, count int64) {
	class := c.classOf(pod)
	eligible := c.cluster.Member.Eligible(class)
	var bestLoss float64
	for colour := range c.n.nodes[c.id].Tokens(r.tokens) {
		node := c.n.nodeValues.Value(colour)
		fits := node.Free.Fits(class.Request)
		if !eligible[node.Node] || fits == 0 {
			continue
		}
		if node.Node == toFill {
			if fits == node.Free[resources.Pods] {
				return colour, fits
			}
			continue
		}
		pods, lost := podsToLowerGrade(c.cluster.View.Models, node.Uncounted, class.Counted)
		if loss := float64(lost) / float64(pods); loss > bestLoss {
			best, count, bestLoss = colour, min(pods, fits), loss
		}
	}
	return best, count
}

// podsToLowerGrade returns how many pods take a node below its grade, and the CPU that models then no longer count.
func podsToLowerGrade(models *policy.Models, free, counted resources.Vector) (pods, lost int64) {
	grade := models.Grade(free)
	if grade <= 0 {
		return 1, 0
	}
	floor := models.Floors[grade]
	pods = resources.Unlimited
	for r, amount := range counted {
		if amount > 0 && r != resources.Pods && floor[r] > 0 {
			pods = min(pods, max(0, free[r]-floor[r])/amount+1)
		}
	}
	return pods, floor[resources.CPU] - models.Floors[grade-1][resources.CPU]
}
