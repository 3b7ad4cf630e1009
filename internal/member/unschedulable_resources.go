package member

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
)

// roundingError is more than the relative error of the floating-point arithmetic in this package.
const roundingError = 1e-9

// load is the pods that can land on some set of nodes.
//
// A pod stays pending only when every feasible node is too full for it. The other pods can do only so much of that
// filling, so some of its own batch must have been placed. minPlaced has three arguments for how many.
type load struct {
	batches []Batch
	// requested is the sum of the pods' requests, and free is the sum of what the nodes have left.
	requested, free resources.Vector
	// totalShare is the sum of the pods' dominant shares.
	totalShare float64
}

// newLoad returns the load on the nodes that are included. included is by NodeInfo.Node.
func (c *Cluster) newLoad(batches []Batch, nodes []NodeInfo, included []bool) *load {
	l := &load{requested: c.space.Zero(), free: c.space.Zero()}
	for _, node := range nodes {
		if !included[node.Node] {
			continue
		}
		for resource, amount := range node.Free {
			l.free[resource] = resources.Sum(l.free[resource], max(amount, 0))
		}
	}
	canLand := map[*NodeRules]bool{}
	for _, batch := range batches {
		lands, known := canLand[batch.Class.Nodes]
		if !known {
			eligible := c.Eligible(batch.Class)
			lands = slices.ContainsFunc(nodes, func(n NodeInfo) bool { return included[n.Node] && eligible[n.Node] })
			canLand[batch.Class.Nodes] = lands
		}
		if lands {
			l.batches = append(l.batches, batch)
			l.requested.Add(batch.Class.Request, batch.Count)
			l.totalShare += l.dominantShare(batch.Class) * float64(batch.Count)
		}
	}
	return l
}

// minPlaced returns how many of a batch's pods must be placed before all the feasible nodes can be too full.
func (l *load) minPlaced(batch Batch, feasible []NodeInfo) int64 {
	placed := l.minPlacedByVolume(batch, feasible)
	if placed >= batch.Count || len(feasible) <= 1 {
		return placed
	}
	return max(placed, l.minPlacedByShares(batch, feasible), l.minPlacedBySlots(batch, feasible))
}

// minPlacedByVolume counts the pods that fit even if all the other pods land on every node at once.
func (l *load) minPlacedByVolume(batch Batch, feasible []NodeInfo) int64 {
	var placed int64
	for _, node := range feasible {
		fits := int64(resources.Unlimited)
		for resource, amount := range batch.Class.Request {
			if amount > 0 {
				byOthers := resources.Without(l.requested[resource], resources.Product(amount, batch.Count))
				fits = min(fits, max(0, node.Free[resource]-byOthers)/amount)
			}
		}
		placed = resources.Sum(placed, fits)
		if placed >= batch.Count {
			break
		}
	}
	return placed
}

// minPlacedBySlots counts the pods that fit now, less the most that each other pod can displace.
func (l *load) minPlacedBySlots(batch Batch, feasible []NodeInfo) int64 {
	var slots int64
	for _, node := range feasible {
		slots = resources.Sum(slots, node.Free.Fits(batch.Class.Request))
	}
	for _, other := range l.batches {
		if slots <= 0 {
			return 0
		}
		if other.Class != batch.Class {
			slots -= resources.Product(other.Count, other.Class.Request.Displaces(batch.Class.Request))
		}
	}
	return slots
}

// minPlacedByShares weighs each pod by its dominant share. What the other pods lack of the share that fills the nodes
// has to come from the batch.
func (l *load) minPlacedByShares(batch Batch, feasible []NodeInfo) int64 {
	lacking := l.shareToFill(batch.Class, feasible) - l.shareOfOthers(batch)
	pods := math.Ceil(lacking / l.dominantShare(batch.Class))
	return int64(min(float64(batch.Count), max(0, pods)))
}

// dominantShare returns the largest fraction that one pod takes of any free resource.
func (l *load) dominantShare(class *PodClass) float64 {
	return class.Request.ShareOf(l.free)
}

// shareToFill returns the least sum of dominant shares that leaves every node too full for a class.
// It is rounded down, which errs towards fewer pods placed.
func (l *load) shareToFill(class *PodClass, feasible []NodeInfo) float64 {
	var needed float64
	for _, node := range feasible {
		cheapest := math.Inf(1)
		for resource, amount := range class.Request {
			if amount > 0 {
				toRunOut := node.Free[resource] - amount + 1
				cheapest = min(cheapest, float64(toRunOut)/float64(l.free[resource]))
			}
		}
		needed += cheapest
	}
	return needed * (1 - roundingError)
}

// shareOfOthers returns the sum of the dominant shares of the pods outside a batch, rounded up.
func (l *load) shareOfOthers(batch Batch) float64 {
	return l.totalShare*(1+roundingError) - l.dominantShare(batch.Class)*float64(batch.Count)
}

// minUnfilled returns how many of some sets of nodes still take a pod of the batch after the other pods have filled as
// many sets as they can, the cheapest first.
func (l *load) minUnfilled(batch Batch, sets [][]NodeInfo) int64 {
	var costs []float64
	for _, set := range sets {
		if l.minPlacedByVolume(batch, set) == 0 {
			costs = append(costs, l.shareToFill(batch.Class, set))
		}
	}
	slices.Sort(costs)
	unfilled := int64(len(sets))
	left := l.shareOfOthers(batch)
	for _, cost := range costs {
		if cost > left {
			break
		}
		left -= cost
		unfilled--
	}
	return unfilled
}
