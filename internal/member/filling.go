package member

import (
	"cmp"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
)

// Arrivals is the most pods that can come to a cluster, ready for questions about what they can do to one node.
type Arrivals struct {
	requested resources.Vector
	// grain divides every pod's request, and so whatever some of them request together.
	grain resources.Vector
	// smallestFirst has the batches in order of each resource.
	smallestFirst [][]Batch
}

// NewArrivals takes in some batches.
func (c *Cluster) NewArrivals(batches []Batch) *Arrivals {
	a := &Arrivals{requested: c.space.Zero(), grain: c.space.Zero()}
	for _, b := range batches {
		a.requested.Add(b.Class.Request, b.Count)
		a.grain.KeepDividing(b.Class.Request)
	}
	for r := range a.requested {
		byRequest := func(x, y Batch) int { return cmp.Compare(x.Class.Request[r], y.Class.Request[r]) }
		a.smallestFirst = append(a.smallestFirst, slices.SortedFunc(slices.Values(batches), byRequest))
	}
	return a
}

// CanTakeSlots reports whether so many of the pods may fit into some room.
func (a *Arrivals) CanTakeSlots(slots int64, room resources.Vector) bool {
	if a.requested[resources.Pods] < slots {
		return false
	}
	for r, batches := range a.smallestFirst {
		var requested int64
		left := slots
		for i := 0; i < len(batches) && left > 0; i++ {
			pods := min(left, batches[i].Count)
			requested = resources.Sum(requested, resources.Product(pods, batches[i].Class.Request[r]))
			left -= pods
		}
		if requested > max(0, room[r]) {
			return false
		}
	}
	return true
}

// toRunOut returns how much of a resource the pods must take of a node before it lacks room for a request.
// The request has to fit at first. possible is false if they cannot take so much.
func (a *Arrivals) toRunOut(node NodeInfo, r int, request int64, room resources.Vector) (amount int64, possible bool) {
	if request <= 0 {
		return 0, false
	}
	amount = resources.NextMultiple(node.Free[r]-request, a.grain[r])
	return amount, amount <= a.requested[r] && (r != resources.Pods || a.CanTakeSlots(amount, room))
}

// Threshold is a weight for each pod, and a total that a cluster's pods must reach before any is left pending.
type Threshold struct {
	// units has what weighs 1 of each resource, or 0 for one that cannot run out. A pod weighs its largest part.
	units resources.Vector
	Least float64
}

// Weigh returns the weight of one pod.
func (t Threshold) Weigh(class *PodClass) float64 { return class.Request.ShareOf(t.units) }

// PendingThreshold returns the threshold for the pods of some classes, which are among the batches.
// There is none if one of them has rules about other pods, as those can keep it off a node with room.
func (c *Cluster) PendingThreshold(
	classes []*PodClass, batches []Batch, nodes []NodeInfo, podsMayLeave bool,
) (threshold Threshold, exists bool) {
	if slices.ContainsFunc(classes, func(class *PodClass) bool { return class.Rules != nil }) {
		return threshold, false
	}
	arrivals, free := c.NewArrivals(batches), c.newLoad(nil, nodes, slices.Repeat([]bool{true}, len(c.Nodes))).free
	threshold = Threshold{units: c.space.Zero(), Least: math.Inf(1)}
	toFill := make([]float64, len(classes))
	for i, class := range classes {
		eligible := c.Eligible(class)
		for _, node := range nodes {
			if !eligible[node.Node] || !node.Free.Holds(class.Request) {
				continue
			}
			room := node.Free
			if podsMayLeave {
				room = c.Nodes[node.Node].Allocatable
			}
			cheapest := math.Inf(1)
			for r, request := range class.Request {
				if amount, possible := arrivals.toRunOut(node, r, request, room); possible {
					threshold.units[r] = free[r]
					cheapest = min(cheapest, float64(amount)/float64(free[r]))
				}
			}
			toFill[i] += cheapest
		}
	}
	for i, class := range classes {
		threshold.Least = min(threshold.Least, (toFill[i]+threshold.Weigh(class))*(1-roundingError))
	}
	return threshold, threshold.Least > 0
}
