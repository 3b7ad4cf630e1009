package podfit

import (
	"cmp"
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// PendingSearch finds orders of placing pods that leave some of them pending. It is not safe for concurrent use.
type PendingSearch struct {
	solver *solver
	// markings is how many more may be explored.
	markings int
	// steps is how many more nodes and pods may be looked at to follow preemption.
	steps int
	// work is what it has done since the last call of TakeWork.
	work int
	// known has the findings for the loads of the current run, by the cluster of a preemptionView.
	known map[*resolve.Cluster]*pendingWitness
	// placed has the same loads as they stand before any pod is preempted, or nil for one in which none can be.
	placed map[*resolve.Cluster][]placedLoad
}

// pendingWitness is what is known of one load on one cluster.
type pendingWitness struct {
	cluster *resolve.Cluster
	load    bounds.LoadBound
	// bound is the most pods that can be pending, and shown the most that some order was seen to leave so.
	bound, shown Unschedulable
	why          map[*member.PodClass]string
	placedLast   map[*member.PodClass]bool
	explored     bool
	// work is what it costs to place the load once.
	work int
}

// NewPendingSearch returns a search that explores at most so many markings in all.
func (r *Result) NewPendingSearch(markings int) *PendingSearch {
	return &PendingSearch{solver: r.solver, markings: markings, steps: r.solver.limits.PreemptionSteps}
}

// Forget must be called before asking about the loads of another run.
func (s *PendingSearch) Forget() {
	s.known = map[*resolve.Cluster]*pendingWitness{}
	s.placed = map[*resolve.Cluster][]placedLoad{}
}

// TakeWork returns the work since the last call, in the unit of [PlacingWork].
func (s *PendingSearch) TakeWork() int {
	work := s.work
	s.work = 0
	return work
}

// LeftPending is some of a workload's pods that one order of placing leaves pending.
type LeftPending struct {
	Pods int64
	Why  string
	// Preemptor owns the pod that took their place, if they were preempted.
	Preemptor string
}

// LeavePending returns the most of a workload's pods that it finds some order of placing a load to leave pending.
func (s *PendingSearch) LeavePending(
	ctx context.Context, c *resolve.Cluster, load resolve.Load, w *resolve.Workload,
) (left LeftPending) {
	left.Pods, left.Why = s.leaveWithoutRoom(ctx, c, load, w)
	if preempted := s.leavePreempted(c, load, w); preempted.Pods > left.Pods {
		left = preempted
	}
	if volumes := c.Start.Volumes[w]; volumes != nil && volumes.Ordinals != nil {
		if stuck, why := s.solver.placeOrdinals(c, load, w, true); stuck > left.Pods {
			left = LeftPending{Pods: stuck, Why: why}
		}
	}
	left.Why = c.Start.WithInjected(left.Why, w)
	return left
}

// leavePreempted is LeavePending for the runs in which pods preempt.
func (s *PendingSearch) leavePreempted(c *resolve.Cluster, load resolve.Load, w *resolve.Workload) (left LeftPending) {
	canPreempt := func(p resolve.PodCount) bool {
		return s.solver.fleet.ClassOf(c, p.Pod).CanPreempt(c.Start.LowestPriority)
	}
	if s.steps <= 0 {
		return left
	}
	if _, known := s.placed[c]; !known {
		s.placed[c] = nil
		if slices.ContainsFunc(load.Pending, canPreempt) {
			s.placed[c] = s.solver.placeBothWays(c, load)
			s.steps -= len(c.Start.Others) + len(c.Start.Assignments)
		}
	}
	for _, start := range s.placed[c] {
		if run := s.solver.preempt(start, w, &s.steps); run != nil && run.pendingOf(w) > left.Pods {
			left = LeftPending{run.pendingOf(w), run.whyPending(w), run.preemptors[w]}
		}
	}
	return left
}

// leaveWithoutRoom is LeavePending for pods that find no room even in place of all that they may preempt.
// Equal pods can trade places, so any pending ones of its class may be its own.
func (s *PendingSearch) leaveWithoutRoom(
	ctx context.Context, c *resolve.Cluster, load resolve.Load, w *resolve.Workload,
) (pending int64, why string) {
	own := resolve.PodCounts{
		{Pod: w.NewPod(), Count: load.Pending.Of(w.NewPod())},
		{Pod: w.OldPod(), Count: load.Pending.Of(w.OldPod()) - load.Leaving.Of(w.OldPod())},
	}
	own = slices.DeleteFunc(own, func(p resolve.PodCount) bool { return p.Count <= 0 })
	for _, batch := range s.solver.fleet.Batches(c, own) {
		class := batch.Class
		if s.solver.countsVictimsElsewhere(c, class) {
			continue // no view shows what preemption does for it
		}
		witness := s.witnessFor(s.solver.viewFor(c, class), load)
		if !witness.placedLast[class] && witness.shown[class] < witness.bound[class] {
			s.placeLast(witness, class)
		}
		if !witness.explored && witness.shown[class] == 0 && witness.bound[class] > 0 {
			s.explore(ctx, witness)
		}
		if count := min(batch.Count, witness.shown[class]); count > 0 {
			pending += count
			why = witness.why[class]
		}
	}
	return pending, why
}

// boundsPerPlacing is how many times a load can be bounded, or a marking explored, for the work of placing it.
const boundsPerPlacing = 2

func (s *PendingSearch) witnessFor(view *preemptionView, load resolve.Load) *pendingWitness {
	if s.known[view.cluster] == nil {
		placed := s.solver.withoutVictims(view, bounds.LoadBound{Load: load})
		s.known[view.cluster] = &pendingWitness{
			cluster:    view.cluster,
			load:       placed,
			bound:      s.solver.bound(view.cluster, placed),
			shown:      Unschedulable{},
			why:        map[*member.PodClass]string{},
			placedLast: map[*member.PodClass]bool{},
			work:       s.solver.placingAll(view.cluster, placed.Load),
		}
		s.work += s.known[view.cluster].work / boundsPerPlacing
	}
	return s.known[view.cluster]
}

// placeLast places the other pods first: from the largest and, if that is not the worst, from the smallest.
// If neither leaves any pending, it tries the nodes that leave the most room unused.
func (s *PendingSearch) placeLast(witness *pendingWitness, last *member.PodClass) {
	witness.placedLast[last] = true
	c, fleet := witness.cluster, s.solver.fleet
	placement := s.solver.model.PlacementForRuns(c, witness.load.Load)
	const largestFirst, smallestFirst = -1, 1
	for _, direction := range []int{largestFirst, smallestFirst} {
		run := placement.NewRun()
		run.SettleInOrder(c.ID, func(a, b resolve.PodID) int {
			x, y := fleet.ClassOf(c, a), fleet.ClassOf(c, b)
			return cmp.Or(order.FalseFirst(x == last, y == last), direction*slices.Compare(x.Request, y.Request))
		})
		s.note(witness, run.Marking)
		s.work += witness.work
		if witness.shown[last] == witness.bound[last] {
			return
		}
	}
	if witness.shown[last] == 0 && len(c.Start.Nodes) > 1 {
		run := placement.NewRun()
		run.BlockNodes(c.ID, last)
		run.SettleInOrder(c.ID, func(a, b resolve.PodID) int {
			return order.FalseFirst(fleet.ClassOf(c, a) == last, fleet.ClassOf(c, b) == last)
		})
		s.note(witness, run.Marking)
		s.work += witness.work
	}
}

func (s *PendingSearch) explore(ctx context.Context, witness *pendingWitness) {
	witness.explored = true
	// Half is kept for the loads of later runs.
	graph := s.solver.explore(ctx, witness.cluster, witness.load, s.markings/2)
	if graph == nil {
		return
	}
	s.markings -= graph.Cost()
	s.work += graph.Markings() * witness.work / boundsPerPlacing
	for _, final := range graph.Final() {
		s.note(witness, graph.Marking(final))
	}
}

// note records the pending pods of a final marking.
func (s *PendingSearch) note(witness *pendingWitness, final model.Marking) {
	c := witness.cluster
	for class, count := range s.solver.pendingIn(c, final) {
		if count > witness.shown[class] {
			witness.shown[class] = count
			witness.why[class] = c.Member.WhyNot(class, final.Nodes(c.ID))
		}
	}
}
