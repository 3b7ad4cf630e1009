package podfit

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Stall is a rollout that may stop short in one cluster.
type Stall struct {
	// Shown is true if a run was found in which it does, with Updated new pods ready and Old ones kept.
	Shown        bool
	Updated, Old int64
	// Why says what the next pod lacks.
	Why string
	// Pending bounds the pods that wait then.
	Pending int64
}

// Stall reports whether a workload's rollout may stall in a cluster.
func (r *Result) Stall(w *resolve.Workload, cluster policy.ClusterID) (stall Stall, may bool) {
	stall, may = r.rollouts[cluster].stalls[w]
	return stall, may
}

// stalledRollouts is the rollouts that may stall in one cluster.
type stalledRollouts struct {
	stalls map[*resolve.Workload]Stall
	// others bounds the pods that can be unschedulable because those keep their old pods.
	others Unschedulable
}

// stallSearch looks for the stages at which one cluster's rollouts can stall.
// Each stage is a load for the cluster's subnet, in which the other workloads have done what they do.
type stallSearch struct {
	result   *Result
	solver   *solver
	cluster  *resolve.Cluster
	heaviest bounds.LoadBound
	pending  *PendingSearch
	// rangesLeft is how many more ranges of stages may be bounded for the current rollout.
	rangesLeft int
}

func (r *Result) findStalls(ctx context.Context, c *resolve.Cluster, heaviest bounds.LoadBound) stalledRollouts {
	s := &stallSearch{
		result:   r,
		solver:   r.solver,
		cluster:  c,
		heaviest: heaviest,
		pending:  r.NewPendingSearch(r.solver.limits.StallWitnessMarkings),
	}
	rollouts, fullest, onlySwaps := s.listRollouts()
	// A rollout whose pods fit even with no old pod gone cannot stall.
	unschedulable := s.solver.bound(c, fullest)
	stalls := map[*resolve.Workload]Stall{}
	for _, update := range rollouts {
		class, last := update.work.Class, update.lastStage()
		if update.swaps() && onlySwaps { // once one place is free, it stays free
			if update.unavailable > 0 {
				continue
			}
			last = 0
		}
		if unschedulable[class] == 0 || stalls[update.workload].Shown || !c.Measures(class) || ctx.Err() != nil {
			continue
		}
		s.rangesLeft = s.solver.limits.StallRanges
		if stall, may := s.between(ctx, update, 0, last); may {
			stall.Pending = max(stalls[update.workload].Pending, update.mostPending())
			stalls[update.workload] = stall
		}
	}
	return stalledRollouts{stalls, s.othersBeside(stalls)}
}

// listRollouts returns the rollouts at each workload's least, expected and greatest share, and the load with all of
// them at their fullest. onlySwaps is true if no new pod comes but in the place of an old one.
func (s *stallSearch) listRollouts() (rollouts []rollout, fullest bounds.LoadBound, onlySwaps bool) {
	c, table := s.cluster, s.result.table
	fullest = s.heaviest
	var growth int64
	for _, p := range s.heaviest.Load.Pending {
		growth += p.Count
	}
	for _, w := range c.Start.Residents {
		slot, feasible := w.Slot(c.ID)
		if !feasible {
			continue
		}
		if _, ever := table.Targeted(w, slot); !ever {
			continue
		}
		expected, _ := s.result.expected.Bindings[w.Index].Share(c.ID)
		shares := table.Of(w).Ranges[slot]
		for _, share := range slices.Compact([]int32{shares.Min, expected, shares.Max}) {
			if update, rolls := rolloutOf(w, c, share); rolls && update.lastStage() >= 0 {
				rollouts = append(rollouts, update)
			}
		}
		if update, rolls := rolloutOf(w, c, shares.Max); rolls {
			most := table.AtMost(w, slot)
			fullest = s.solver.throughout(update, fullest, most)
			if update.swaps() {
				growth -= most.Add
			}
		}
	}
	return rollouts, fullest, growth == 0
}

func (s *stallSearch) othersBeside(stalls map[*resolve.Workload]Stall) Unschedulable {
	if len(stalls) == 0 {
		return nil
	}
	c, table, load := s.cluster, s.result.table, s.heaviest
	for _, w := range c.Start.Residents {
		if _, may := stalls[w]; may {
			slot, _ := w.Slot(c.ID)
			update, _ := rolloutOf(w, c, table.Of(w).Ranges[slot].Max)
			load = s.solver.throughout(update, load, table.AtMost(w, slot))
			load.MayLeave = append(slices.Clip(load.MayLeave), update.existing.Class)
		}
	}
	return s.solver.bound(c, load)
}

// between halves a range of stages until it is ruled out, or one of them is shown to stall.
func (s *stallSearch) between(ctx context.Context, r rollout, first, last int64) (stall Stall, may bool) {
	s.rangesLeft--
	if first == last {
		if !s.mayStall(ctx, r, first, first, s.solver.limits.StallMarkings) {
			return Stall{}, false
		}
		return s.show(ctx, r, first), true
	}
	// In a pool each stage differs from the last by the same amount, so one of the ends is the fullest.
	endsDecide := s.cluster.Member.Pool && r.replicas <= r.ready
	if endsDecide && !s.mayStall(ctx, r, first, first, 0) && !s.mayStall(ctx, r, last, last, 0) {
		return Stall{}, false
	}
	if !s.mayStall(ctx, r, first, last, 0) {
		return Stall{}, false
	}
	if s.rangesLeft < 0 { // only look for a run that shows it, where the cluster is fullest
		stall, _ = s.between(ctx, r, last, last)
		return stall, true
	}
	middle := first + (last-first)/2
	earlier, mayEarlier := s.between(ctx, r, first, middle)
	if earlier.Shown {
		return earlier, true
	}
	later, mayLater := s.between(ctx, r, middle+1, last)
	return later, mayEarlier || mayLater
}

func (s *stallSearch) mayStall(ctx context.Context, r rollout, first, last int64, markings int) bool {
	slot, _ := r.workload.Slot(s.cluster.ID)
	view := s.solver.viewFor(s.cluster, r.work.Class)
	load := s.solver.during(r, s.heaviest, s.result.table.AtMost(r.workload, slot), first, last)
	load = s.solver.withoutVictims(view, load)
	class := r.work.Class
	if s.solver.boundOf(class, view.cluster, load)[class] == 0 {
		return false
	}
	graph := s.solver.explore(ctx, view.cluster, load, markings)
	if graph == nil || !graph.Complete() {
		return true
	}
	for _, final := range graph.Final() {
		if s.solver.pendingIn(view.cluster, graph.Marking(final))[class] > 0 {
			return true
		}
	}
	return false
}

// show looks for an order of placing the expected run's pods in which the rollout stalls at one stage.
func (s *stallSearch) show(ctx context.Context, r rollout, stage int64) Stall {
	w, c := r.workload, s.cluster
	share, isTarget := s.result.expected.Bindings[w.Index].Share(c.ID)
	load := s.solver.during(r, s.result.expectedLoad(c), w.PodChange(c.ID, share, isTarget), stage, stage)
	s.pending.Forget()
	left := s.pending.LeavePending(ctx, c, load.Load, w)

	happens := s.result.table.Of(w).Exact() || w.Effective(c.ID, share, isTarget) == r.replicas+r.kept
	if w.CopiedWhole() && !isTarget {
		happens = false
	}
	update := &r.work.Pods.Update
	understood := !update.SideBySide || update.Unmodelled == ""
	shown := left.Pods > 0 && happens && understood
	return Stall{Shown: shown, Updated: stage, Old: r.oldKept(stage) + r.kept, Why: left.Why}
}
