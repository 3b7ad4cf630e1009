package model

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// BlockNodes places pending pods so that one node after another just lacks room for a class, for as long as they last.
// It keeps back one pod of that class, and the pods with rules about other pods.
func (r Run) BlockNodes(cluster policy.ClusterID, class *member.PodClass) {
	c := r.net.clusters[cluster]
	r.withdrawAll(c)
	pods := slices.DeleteFunc(r.Pending(cluster), func(p resolve.PodCount) bool { return c.classOf(p.Pod).Rules != nil })
	if own := slices.IndexFunc(pods, func(p resolve.PodCount) bool { return c.classOf(p.Pod) == class }); own >= 0 {
		pods[own].Count--
	}
	nodes, colours := c.listNodes(r.tokens)
	resource := c.scarcest(pods, nodes, class)
	slices.SortStableFunc(pods, func(a, b resolve.PodCount) int {
		return cmp.Compare(c.classOf(b.Pod).Request[resource], c.classOf(a.Pod).Request[resource])
	})
	eligible := c.cluster.Member.Eligible(class)
	for i, node := range nodes {
		if !eligible[node.Node] || !node.Free.Holds(class.Request) {
			continue
		}
		counts := c.podsToBlock(pods, node, resource, class.Request[resource])
		if counts == nil {
			return
		}
		var chosen resolve.PodCounts
		for k, count := range counts {
			if count > 0 {
				chosen = append(chosen, resolve.PodCount{Pod: pods[k].Pod, Count: count})
				pods[k].Count -= count
			}
		}
		r.placeOn(c, colours[i], chosen)
	}
}

// scarcest returns the resource, of those that a class requests, of which some pods take the largest part.
func (c *clusterSubnet) scarcest(pods resolve.PodCounts, nodes []member.NodeInfo, class *member.PodClass) int {
	scarcest, largest := resources.Pods, 0.0
	for resource, amount := range class.Request {
		var requested, spare float64
		for _, p := range pods {
			requested += float64(p.Count) * float64(c.classOf(p.Pod).Request[resource])
		}
		for _, node := range nodes {
			spare += float64(max(0, node.Free[resource]-amount))
		}
		if part := requested / max(1, spare); amount > 0 && part > largest {
			scarcest, largest = resource, part
		}
	}
	return scarcest
}

// podsToBlock returns how many of each of some pods, which come largest first, leave a node less than an amount of a
// resource, and as near to that as it can find. It returns nil if it finds none that do.
func (c *clusterSubnet) podsToBlock(pods resolve.PodCounts, node member.NodeInfo, resource int, amount int64) []int64 {
	var best []int64
	counts, free, mostLeft := make([]int64, len(pods)), node.Free.Clone(), int64(-1)
	for i, p := range pods {
		class := c.classOf(p.Pod)
		size := class.Request[resource]
		if size <= 0 || !c.cluster.Member.Eligible(class)[node.Node] {
			continue
		}
		most := min(p.Count, free.Fits(class.Request))
		harmless := min(most, (free[resource]-amount)/size)
		if left := free[resource] - (harmless+1)*size; harmless < most && left > mostLeft {
			best, mostLeft = slices.Clone(counts), left
			best[i] = harmless + 1
		}
		counts[i] = harmless
		free.Add(class.Request, -harmless)
	}
	return best
}
