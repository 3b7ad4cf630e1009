package podfit

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Expected is the expected run, once it has ended.
type Expected struct {
	Marking model.Marking
	// Bindings is by workload.
	Bindings []*policy.Outcome
	// Loads returns, by cluster, the pods that the bindings have it place and withdraw.
	Loads func() []*resolve.Load
}

// Result says which pods can be left pending. It never changes.
type Result struct {
	estimates *Estimates
	solver    *solver
	table     *bounds.Table
	expected  Expected
	// relieved, rollouts and ordinals are by cluster, and are zero where they make no difference.
	relieved []*relieved
	rollouts []stalledRollouts
	ordinals []map[*resolve.Workload]ordinalFit
}

// Complete allows for preemption, scale-up, volumes and rolling updates.
func (e *Estimates) Complete(ctx context.Context, expected Expected) *Result {
	r := &Result{estimates: e, solver: e.solver, table: e.table, expected: expected}
	clusters := e.solver.fleet.Clusters
	r.relieved = make([]*relieved, len(clusters))
	parallel.Each(ctx, len(clusters), func(id int) { r.relieved[id] = r.relieve(ctx, clusters[id]) })
	r.ordinals = make([]map[*resolve.Workload]ordinalFit, len(clusters))
	if slices.ContainsFunc(clusters, hasVolumes) {
		heaviest := e.table.HeaviestLoads(hasVolumes)
		parallel.Each(ctx, len(clusters), func(id int) {
			if hasVolumes(clusters[id]) {
				r.ordinals[id] = r.fitOrdinals(clusters[id], heaviest[id])
			}
		})
	}
	r.rollouts = make([]stalledRollouts, len(clusters))
	if slices.ContainsFunc(clusters, hasRollout) {
		heaviest := e.table.HeaviestLoads(hasRollout)
		parallel.Each(ctx, len(clusters), func(id int) {
			if hasRollout(clusters[id]) {
				r.rollouts[id] = r.findStalls(ctx, clusters[id], heaviest[id])
			}
		})
	}
	return r
}

// AtRisk reports whether any pod may find no room in a cluster at first.
func (r *Result) AtRisk(c *resolve.Cluster) bool { return r.estimates.AtRisk(c) }

// Bound returns the most pods of each class that can find no room in a cluster at first.
func (r *Result) Bound(cluster policy.ClusterID) Unschedulable {
	return r.estimates.unschedulable[cluster]
}

// MayLeavePending reports whether counting allows that a load leaves any pod pending.
func (r *Result) MayLeavePending(c *resolve.Cluster, load resolve.Load) bool {
	return len(r.solver.bound(c, bounds.LoadBound{Load: load})) > 0
}

// MaxPending bounds a workload's pods that can be left pending in the cluster in a slot: for lack of room, in a stalled
// rollout, or because unschedulable pods have taken their places.
func (r *Result) MaxPending(w *resolve.Workload, slot int) int64 {
	cluster := w.FeasibleClusters[slot]
	pending := r.MaxUnschedulable(w, slot)
	if len(r.Bound(cluster)) > 0 {
		pending = r.withDisplaced(w, slot, pending)
	}
	if w.Needs != nil && w.LacksIn(cluster, r.table.TargetedIn) {
		most := r.table.AtMost(w, slot)
		pending = max(pending, most.Add, w.PodsThatCannotStart(most))
	}
	rollouts := &r.rollouts[cluster]
	if stall, may := rollouts.stalls[w]; may {
		return max(pending, stall.Pending)
	}
	return max(pending, r.ownPart(w, slot, rollouts.others))
}

// MaxUnschedulable bounds a workload's pods for which the cluster in a slot can lack room in the end.
// Those that are made in place of preempted ones count.
func (r *Result) MaxUnschedulable(w *resolve.Workload, slot int) int64 {
	cluster := w.FeasibleClusters[slot]
	var most int64
	if relieved := r.relieved[cluster]; relieved != nil {
		most = max(r.ownPart(w, slot, relieved.most), relieved.lost[w], r.Pending(w, cluster))
	} else {
		most = r.ownPart(w, slot, r.Bound(cluster))
	}
	if fit := r.ordinals[cluster][w]; fit.most > 0 {
		_, pods := r.lowestPods(w, slot)
		most = max(most, fit.expected, min(pods, most+fit.most))
	}
	return most
}

// OnlyIfPreempted reports whether a workload's pods in the cluster in a slot can be pending only as victims.
func (r *Result) OnlyIfPreempted(w *resolve.Workload, slot int) bool {
	relieved := r.relieved[w.FeasibleClusters[slot]]
	return relieved != nil && relieved.lost[w] > 0 && r.ownPart(w, slot, relieved.most) == 0
}

// ownPart bounds how many of a cluster's unschedulable pods are one workload's.
func (r *Result) ownPart(w *resolve.Workload, slot int, unschedulable Unschedulable) int64 {
	c := r.solver.fleet.Clusters[w.FeasibleClusters[slot]]
	if len(unschedulable) == 0 && c.Unmeasured == nil {
		return 0
	}
	most := r.table.AtMost(w, slot)
	if most.Add > 0 && !c.Measures(most.Added) {
		return most.Add
	}
	stillWaiting := max(0, c.Start.Load.Pending.Of(w.OldPod())-most.Remove)
	if stillWaiting > 0 && w.Existing[c.ID].Class != most.Added {
		return min(most.Add, unschedulable[most.Added]) + min(stillWaiting, unschedulable[w.Existing[c.ID].Class])
	}
	return min(most.Add+stillWaiting, unschedulable[most.Added])
}

// withDisplaced adds to a workload's unschedulable pods those that can lose their nodes to others while its rollout
// frees each place in turn.
func (r *Result) withDisplaced(w *resolve.Workload, slot int, unschedulable int64) int64 {
	c := r.solver.fleet.Clusters[w.FeasibleClusters[slot]]
	if existing := w.Existing[c.ID]; existing == nil || !existing.Rolled || existing.Replaced {
		return unschedulable
	}
	id, pods := r.lowestPods(w, slot)
	displaced := mostDisplaced(r.Bound(c.ID), r.solver.fleet.ClassOf(c, id), true)
	return max(unschedulable, min(pods, resources.Sum(unschedulable, displaced)))
}

// Pending returns a workload's pods that the expected run leaves pending in a cluster.
func (r *Result) Pending(w *resolve.Workload, cluster policy.ClusterID) int64 {
	return max(r.pendingIfAlike(w, cluster), r.ordinals[cluster][w].expected)
}

// pendingIfAlike is Pending if no claims set any of the pods apart.
func (r *Result) pendingIfAlike(w *resolve.Workload, cluster policy.ClusterID) (pending int64) {
	if run := r.expectedPreemption(cluster); run != nil {
		return run.pendingOf(w)
	}
	c := r.solver.fleet.Clusters[cluster]
	for _, pod := range [...]resolve.PodID{w.OldPod(), w.NewPod()} {
		if count := r.expected.Marking.PendingPods(cluster, pod); count > 0 {
			pending += r.stillPending(cluster, r.solver.fleet.ClassOf(c, pod), count)
		}
	}
	return pending
}

// expectedPreemption returns how the expected run goes on in a cluster where pods try to preempt, or nil.
func (r *Result) expectedPreemption(cluster policy.ClusterID) *preemptionRun {
	if relieved := r.relieved[cluster]; relieved != nil {
		return relieved.run
	}
	return nil
}

// WhyPending says why the expected run leaves pods of a workload pending in a cluster, where its final marking does not
// show that. Otherwise it returns "".
func (r *Result) WhyPending(w *resolve.Workload, cluster policy.ClusterID) string {
	if fit := r.ordinals[cluster][w]; fit.expected > 0 {
		return fit.why
	}
	if run := r.expectedPreemption(cluster); run != nil && run.pendingOf(w) > 0 {
		return run.whyPending(w)
	}
	return ""
}

// AllPending returns all the pods that the expected run leaves pending in a cluster.
func (r *Result) AllPending(c *resolve.Cluster) (pending int64) {
	for w := range r.ordinals[c.ID] {
		pending += r.Pending(w, c.ID) - r.pendingIfAlike(w, c.ID)
	}
	if run := r.expectedPreemption(c.ID); run != nil {
		return pending + byClass(run.pending).total()
	}
	for class, count := range r.solver.pendingIn(c, r.expected.Marking) {
		pending += r.stillPending(c.ID, class, count)
	}
	return pending
}

// stillPending returns how many of the expected run's pending pods neither preemption nor scale-up helps.
func (r *Result) stillPending(cluster policy.ClusterID, class *member.PodClass, pending int64) int64 {
	if relieved := r.relieved[cluster]; relieved != nil {
		if left, helped := relieved.expected[class]; helped {
			return min(pending, left, relieved.most[class])
		}
	}
	return pending
}
