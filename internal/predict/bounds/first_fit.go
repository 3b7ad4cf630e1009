package bounds

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// addFirstFit adds a cluster without Nodes. A model node loses its replicas in proportion to the share of it that pods
// take, and less than one more to rounding. That happens to few, since a pod passes over only the nodes that it does
// not fit on.
func (l *losses) addFirstFit(c *modelledCluster, demand policy.Demand, largest resources.Vector) {
	l.fits[c.ID] = 0
	steps := &l.steps[len(largest)]
	for _, run := range c.View.Summary.Nodes {
		onEach := run.Free.Fits(demand.Request)
		l.fits[c.ID] += onEach * run.Count
		pods := slices.DeleteFunc(slices.Clone(c.pods), func(pod resources.Vector) bool { return !run.Free.Holds(pod) })
		if onEach == 0 || len(pods) == 0 {
			continue
		}
		// nodesPerUnit turns the measure of volume into shares of this run's nodes.
		var nodesPerUnit float64
		for _, pod := range pods {
			nodesPerUnit = max(nodesPerUnit, pod.ShareOf(run.Free)/pod.ShareOf(largest))
		}
		fits := float64(onEach)
		all := fits * float64(run.Count)
		steep, flat := lossBySize(run.Free, pods, fits), lossBySizes(run.Free, pods, fits)
		// The loss follows the steep line until that crosses the flat one.
		bySteep := all
		if flat.perNode < steep.perNode {
			bySteep = min(all, steep.perNode*(flat.once-steep.once)/(steep.perNode-flat.perNode))
		}
		*steps = append(*steps, lossStep{c.ID, negligible, steep.once, negligible})
		if bySteep > 0 {
			*steps = append(*steps, lossStep{c.ID, bySteep / steep.perNode / nodesPerUnit, bySteep, negligible})
		}
		if rest := all - bySteep; rest > 0 {
			*steps = append(*steps, lossStep{c.ID, rest / flat.perNode / nodesPerUnit, rest, negligible})
		}
	}
}

// lossLine bounds the replicas that equal nodes lose: so many once, and so many for each node's worth of pods.
type lossLine struct{ once, perNode float64 }

// perNodeIfFull is what nodes lose for each node's worth of pods, if each is at least so full.
// Any two that have pods are together over full, which gives a bound in any case.
func perNodeIfFull(leastFull, fits float64) float64 {
	if leastFull <= 0 {
		return fits + 2
	}
	return min(fits+2, fits+1/leastFull, fits/leastFull)
}

// lossBySize uses that each node with pods, but the last, is full but for less than the largest pod.
func lossBySize(node resources.Vector, pods []resources.Vector, fits float64) lossLine {
	var largest float64
	for _, pod := range pods {
		largest = max(largest, pod.ShareOf(node))
	}
	return lossLine{once: 1, perNode: perNodeIfFull(1-largest, fits)}
}

// lossBySizes uses that a node has less CPU left than the smallest pod on any later one. Unless it is the last to hold
// some smaller pod, all its own are at least as large, so what they request together is a multiple of their grain.
func lossBySizes(node resources.Vector, pods []resources.Vector, fits float64) lossLine {
	cpu := node[resources.CPU]
	var sizes []int64
	var mostLeft float64 // as a share of the node
	for _, pod := range pods {
		if pod[resources.CPU] == 0 {
			return lossBySize(node, pods, fits)
		}
		sizes = append(sizes, pod[resources.CPU])
	}
	for r := range node {
		if !resources.CPURunsOutFirst(node, pods, r) {
			for _, pod := range pods {
				mostLeft = max(mostLeft, float64(pod[r])/float64(node[r]))
			}
		}
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	grain, once := resources.Vector{0}, 1.0
	for i, size := range slices.Backward(sizes) {
		grain.KeepDividing(resources.Vector{size})
		left := size - grain[0] + cpu%grain[0]
		mostLeft = max(mostLeft, float64(left)/float64(cpu))
		if i > 0 {
			once += min(1, fits*float64(size)/float64(cpu))
		}
	}
	return lossLine{once, perNodeIfFull(1-mostLeft, fits)}
}
