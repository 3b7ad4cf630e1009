// Package podfit says whether the pods that Karmada assigns to a cluster will find nodes there.
//
// It works in three steps, each on one cluster at a time:
//
//  1. [Estimate] counts, with every workload at its most, how many pods can be unschedulable. In most clusters that
//     is none, and nothing more is done.
//  2. [Estimates.Refine] tightens the rest by exploring the cluster's subnet, under each load that can really occur.
//  3. [Estimates.Complete] allows for preemption and for nodes that an autoscaler adds, and looks for rolling updates
//     that stall. It also fits the pods that their own volumes set apart from the rest of their workload.
//
// A [PendingSearch] goes the other way: it looks for an order of placing that does leave pods pending.
package podfit

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/predict/search"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Unschedulable is how many pods of each class can be left without a node. Classes with none are absent.
type Unschedulable map[*member.PodClass]int64

func (u Unschedulable) raise(other Unschedulable) {
	for class, count := range other {
		u[class] = max(u[class], count)
	}
}

func (u Unschedulable) exceeds(other Unschedulable) bool {
	for class, count := range u {
		if count > other[class] {
			return true
		}
	}
	return false
}

func (u Unschedulable) total() (pods int64) {
	for _, count := range u {
		pods += count
	}
	return pods
}

// solver answers questions about one load on one cluster. It is safe for concurrent use.
type solver struct {
	model  *model.Model
	fleet  *resolve.Fleet
	limits budget.Budget
	// views has, for each viewKey, a function that makes the preemptionView once.
	views sync.Map
	// holders has the result of holdersIn for each cluster.
	holders sync.Map
}

// bound counts the most pods that a load can leave unschedulable, without searching.
func (s *solver) bound(c *resolve.Cluster, load bounds.LoadBound) Unschedulable {
	return s.boundOf(nil, c, load)
}

// boundOf is bound for the pods of one class, which spares a pass over the nodes for each other. nil means every class.
func (s *solver) boundOf(only *member.PodClass, c *resolve.Cluster, load bounds.LoadBound) Unschedulable {
	pending, nodes, mayLeave := s.afterLeaving(c, load)
	batches := s.fleet.Batches(c, pending)
	unschedulable := Unschedulable{}
	for i, count := range maxUnschedulable(only, c.Member, batches, nodes, mayLeave, load.Uncertainty) {
		if count > 0 {
			unschedulable[batches[i].Class] = count
		}
	}
	return unschedulable
}

// afterLeaving returns the pods that wait once a load's surplus pods have gone, the nodes without the pods that are
// sure to go, and the classes of those that may.
func (s *solver) afterLeaving(
	c *resolve.Cluster, load bounds.LoadBound,
) (pending resolve.PodCounts, nodes []member.NodeInfo, mayLeave []*member.PodClass) {
	pending = slices.Clone(load.Load.Pending).Summed()
	nodes = slices.Clone(c.Start.Nodes)
	mayLeave = slices.Clip(load.MayLeave)
	if len(load.Load.Leaving) == 0 {
		return pending, nodes, mayLeave
	}
	holders := s.holdersIn(c)
	for _, leaving := range slices.Clone(load.Load.Leaving).Summed() {
		if i, found := pending.Find(leaving.Pod); found { // pending pods go first
			unplaced := min(leaving.Count, pending[i].Count)
			pending[i].Count -= unplaced
			leaving.Count -= unplaced
		}
		class := s.fleet.ClassOf(c, leaving.Pod)
		if certain := freeSurely(nodes, holders[leaving.Pod], class, leaving); !certain {
			mayLeave = append(mayLeave, class)
		}
	}
	return pending, nodes, mayLeave
}

// holdersIn lists, for each kind of pod, the positions of the nodes that have some at the start.
func (s *solver) holdersIn(c *resolve.Cluster) map[resolve.PodID][]int {
	if known, ok := s.holders.Load(c); ok {
		return known.(map[resolve.PodID][]int)
	}
	holders := map[resolve.PodID][]int{}
	for position, node := range c.Start.Nodes {
		for _, pods := range node.Pods {
			id := resolve.PodID(pods.ID)
			holders[id] = append(holders[id], position)
		}
	}
	s.holders.Store(c, holders)
	return holders
}

// freeSurely takes leaving pods off the nodes that are sure to lose them, whichever ones their controller picks.
// It reports whether that is all of them.
func freeSurely(nodes []member.NodeInfo, holders []int, class *member.PodClass, leaving resolve.PodCount) (all bool) {
	staying := -leaving.Count
	for _, i := range holders {
		staying += nodes[i].CountOf(int32(leaving.Pod))
	}
	for _, i := range holders {
		if gone := nodes[i].CountOf(int32(leaving.Pod)) - staying; gone > 0 {
			nodes[i] = nodes[i].With(class, -gone)
		}
	}
	return leaving.Count <= 0 || staying <= 0 || len(nodes) == 1
}

// maxUnschedulable is the member's own bound, with the pods that may also be there in the way.
func maxUnschedulable(
	only *member.PodClass, c *member.Cluster, batches []member.Batch, nodes []member.NodeInfo,
	mayLeave []*member.PodClass, uncertainty *bounds.UsageUncertainty,
) []int64 {
	if uncertainty == nil {
		return c.MaxUnschedulableOf(only, batches, nodes, mayLeave)
	}
	other := &member.PodClass{ID: -1, Request: uncertainty.Largest, Counted: uncertainty.Largest}
	mayLeave = append(slices.Clip(mayLeave), other)
	if c.Pool {
		nodes[0].Free = nodes[0].Free.Plus(uncertainty.More, -1)
		return c.MaxUnschedulableOf(only, batches, nodes, mayLeave)
	}
	withOthers := append(slices.Clip(batches), member.Batch{Class: other, Count: uncertainty.More[resources.Pods]})
	counts := c.MaxUnschedulableOf(only, withOthers, nodes, mayLeave)
	for i, b := range batches {
		if b.Class.Rules != nil { // nothing is known of the other pods' labels
			counts[i] = b.Count
		}
	}
	return counts[:len(batches)]
}

// most returns the most unschedulable pods under any of some loads.
// It explores only a load whose bound is above what has been seen, and within so many markings in all.
func (s *solver) most(ctx context.Context, c *resolve.Cluster, markings int, loads ...bounds.LoadBound) Unschedulable {
	type candidate struct {
		load  bounds.LoadBound
		bound Unschedulable
		total int64
	}
	candidates := make([]candidate, len(loads))
	for i, load := range loads {
		bound := s.bound(c, load)
		candidates[i] = candidate{load, bound, bound.total()}
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.total, x.total) })
	most := Unschedulable{}
	for _, next := range candidates {
		if !next.bound.exceeds(most) {
			continue
		}
		graph := s.explore(ctx, c, next.load, markings)
		if graph != nil {
			markings -= graph.Cost()
		}
		if graph == nil || !graph.Complete() {
			most.raise(next.bound)
			continue
		}
		for _, final := range graph.Final() {
			most.raise(s.pendingIn(c, graph.Marking(final)))
		}
	}
	return most
}

// explore explores the ways in which a cluster can place a load.
// It returns nil if that looks larger than limit markings, or would not cover all that the load stands for.
func (s *solver) explore(ctx context.Context, c *resolve.Cluster, load bounds.LoadBound, limit int) *model.Graph {
	if limit <= 0 || load.MayLeave != nil || load.Uncertainty != nil {
		return nil
	}
	nodes := len(c.Start.Nodes)
	batches := s.fleet.Batches(c, load.Load.Pending)
	overestimate := math.Pow(float64(nodes), s.limits.PlacementOverestimate)
	if placements(c, batches, load.Load.Leaving) > float64(limit)*overestimate {
		return nil
	}
	// Fewer pods can leave more pending if one helps another. And the net charges a quota only for pods that get a
	// node.
	if helped, shareQuota := c.Member.Interactions(batches, c.Start.Nodes); helped && load.Varies || shareQuota {
		return nil
	}
	markingCost := max(1, nodes/s.limits.NodesPerMarking)
	return s.model.Placement(c, load.Load).Explore(ctx, limit/markingCost)
}

// placements counts the ways to place and to withdraw some pods, as if no two nodes were alike.
func placements(c *resolve.Cluster, batches []member.Batch, leaving resolve.PodCounts) float64 {
	count, nodes := 1.0, float64(len(c.Start.Nodes))
	if len(batches) > 1 || len(batches) == 1 && batches[0].Class.Rules != nil {
		for _, b := range batches {
			var fits int64
			for _, node := range c.Start.Nodes {
				fits = resources.Sum(fits, node.Free.Fits(b.Class.Request))
			}
			count *= search.Arrangements(float64(min(b.Count, fits)), nodes)
		}
	}
	for _, p := range leaving {
		count += search.Arrangements(float64(p.Count), nodes-1)
	}
	return count
}

func (s *solver) pendingIn(c *resolve.Cluster, m model.Marking) Unschedulable {
	pending := Unschedulable{}
	for _, b := range s.fleet.Batches(c, m.Pending(c.ID)) {
		pending[b.Class] = b.Count
	}
	return pending
}

// placeAsExpected places a load as the expected run does, and returns the final marking.
func (s *solver) placeAsExpected(c *resolve.Cluster, load resolve.Load) model.Marking {
	run := s.model.PlacementForRuns(c, load).NewRun()
	run.Settle(c.ID)
	return run.Marking
}
