package timeline

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// moment is what all the merged branches have in common when a round fires.
type moment struct {
	prepared *predict.Prepared
	page     *control.Page
	// retries is true if every branch retries its refusals now. Otherwise only some may.
	retries bool
	// expectedOnly is true if the other branches are of no interest.
	expectedOnly bool
	// boundsPods is that of the timeline.
	boundsPods bool
	// coarse is true if so many bindings differ that what they meet is not worked out.
	coarse bool
	// lostNodes has the clusters that have fewer Ready nodes than at the last round.
	lostNodes map[policy.ClusterID]bool
	// prediction and room are nil until the round has been predicted, and any cluster may be full.
	prediction *predict.Prediction
	room       *predict.Room
	// work is what following the bindings has cost, in the unit of a budget's meter.
	work int
}

// rescheduling does for one workload in the dropped branches what the round does in the carried one: it evicts, asks
// whether the scheduler acts, and bounds the result.
type rescheduling struct {
	successors
	*moment
	was *mergedWorkload
	// openTasks has the clusters that only an eviction task, which some branches have, keeps it out of.
	openTasks []policy.ClusterID
	// requeued is true if the end of an eviction task may have queued the binding.
	requeued bool
	// knownEstimates is by the slots of the workload's feasible clusters. It is found when it is first needed.
	knownEstimates *policy.EstimateRanges

	// carried has the bindings that are the carried branch's own, for which the round has the answer.
	carried []bindingRange
	// evicted has the most replicas that any branch evicts now, by cluster.
	evicted map[policy.ClusterID]int32
	// acts is true if something may happen to a binding other than the carried one.
	acts bool
}

// reschedule follows all the bindings of a workload through a round.
func (m *moment) reschedule(w *resolve.Workload, was *mergedWorkload) *rescheduling {
	r := &rescheduling{moment: m, was: was}
	r.successors = successors{
		fleet: m.prepared.Fleet, w: w, mayStop: r.mayStopPods, maxPending: r.maxPendingPods, bounded: was.bounded,
	}
	r.findOpenTasks()
	bindings := was.bindings
	if m.coarse && m.retries && was.anyBinding(isRetriedRefusal) {
		bindings = joinedAsRefused(bindings)
	}
	for _, b := range bindings {
		r.follow(b)
	}
	return r
}

func isRetriedRefusal(b *bindingRange) bool { return b.status.Retried() }

// joinedAsRefused has one refused range stand for all that are Scheduled or retried. If nothing is known of room, a
// retry of that can end as any of them can.
func joinedAsRefused(bindings []bindingRange) []bindingRange {
	first := slices.IndexFunc(bindings, func(b bindingRange) bool { return b.status.Retried() })
	joined := []bindingRange{bindings[first]}
	for i, b := range bindings {
		all := &joined[0]
		canJoin := b.fresh == all.fresh && (all.applied == nil || b.applied == nil || samePlacement(b.applied, all.applied))
		switch {
		case i == first:
		case canJoin && (b.status == policy.Scheduled || b.status.Retried()):
			*all = all.cover(&b)
			all.applied = cmp.Or(all.applied, b.applied)
		default:
			joined = append(joined, b)
		}
	}
	return joined
}

func (r *rescheduling) follow(b bindingRange) {
	w := r.w
	if w.Placement == nil {
		r.addUnchanged(b.without(r.evicts(&b)), w.InitialOutcomes[0].Status)
		return
	}
	switch {
	case r.mayBeMovedForHealth(&b):
		r.moveAnywhere(b)
	case r.isCarried(&b):
		r.evictions(&b)
		r.carried = append(r.carried, b)
	case !r.mayBeQueued(&b):
		r.addUnchanged(b, b.status)
	default:
		r.acts = true
		for _, fresh := range r.freshOptions(&b) {
			b.fresh = fresh
			r.followQueued(b)
		}
	}
}

func (r *rescheduling) followQueued(b bindingRange) {
	if r.isHeld() || r.isEvictionInDoubt(&b) || len(r.openTasks) > maxOpenTasks {
		r.keep(b)
		r.scheduleAnywhere(b)
		return
	}
	if b.single {
		r.followSingle(b)
		return
	}
	// Splitting pays only where the estimates are known, or do not matter.
	worthSplitting := r.room != nil || !r.w.Placement.OnlyGrows() && !r.coarse
	if worthSplitting && !r.hasEmptyTargets() {
		if singles := b.split(r.fleet.Config.Budget.MergedBindings); singles != nil {
			r.followEach(singles)
			return
		}
	}
	r.followRange(b)
}

// followEach follows the bindings of a range, each in every affinity group that it may have.
func (r *rescheduling) followEach(singles []bindingRange) {
	for _, b := range singles {
		groups := r.w.Placement.Placement.ClusterAffinities
		for i := range max(1, len(groups)) {
			if len(groups) > 0 {
				b.group = groups[i].AffinityName
			}
			r.followSingle(b)
		}
	}
}

// workPerBinding is about what it takes to follow one binding, and again to add what becomes of it.
const workPerBinding = 5

// maxOpenTasks is the most uncertain eviction tasks of a workload that are tried in every combination.
const maxOpenTasks = 4

// followSingle follows one binding, with each set of eviction tasks that it may have.
func (r *rescheduling) followSingle(b bindingRange) {
	r.work += workPerBinding
	spec := r.specOf(&b)
	left := b.without(r.evicts(&b))
	isTouched := spec.Leaving != nil || r.isEdited() || b.fresh || r.prepared.Options.Restarted
	isQueued := isTouched || r.isRetried(&b) && r.retries || r.requeueIsCertain()
	if !isQueued {
		r.keep(b)
		if !b.status.Retried() && !r.requeued && samePlacement(b.applied, r.w.Placement.Placement) {
			return
		}
	}
	if !r.w.Placement.Trigger(&spec, b.applied, true, r.prepared.Options.Restarted).Fires() {
		r.addUnchanged(left, policy.Scheduled)
		return
	}

	evicted := spec.Evicted
	r.bounded = r.bounded || r.openTasks != nil
	for subset := range 1 << len(r.openTasks) {
		spec.Evicted = slices.Clip(evicted)
		for i, cluster := range r.openTasks {
			if _, isTarget := left.in(cluster); subset&(1<<i) != 0 && !isTarget {
				spec.Evicted = append(spec.Evicted, cluster)
			}
		}
		r.schedule(&left, r.w.Placement.Filter(spec))
	}
}

// keep allows that the scheduler leaves some bindings alone, where it may also act on them.
func (r *rescheduling) keep(b bindingRange) {
	untouched, exists := b.avoiding(r.evictsForSure(&b))
	if exists {
		r.addUnchanged(untouched, b.status)
	}
}

// specOf returns one binding as the scheduler gets it, after its evictions.
func (r *rescheduling) specOf(b *bindingRange) policy.Spec {
	spec := r.w.Spec
	spec.Targets, spec.Evicted, spec.Leaving = nil, nil, nil
	spec.Group = b.group
	spec.Fresh = b.fresh
	evicts := r.evicts(b)
	for _, share := range b.shares {
		target := policy.Target{Cluster: share.cluster, Replicas: share.Max}
		if evicts(share) {
			spec.Leaving = append(spec.Leaving, target)
			spec.Evicted = append(spec.Evicted, target.Cluster)
		} else {
			spec.Targets = append(spec.Targets, target)
		}
	}
	spec.QueuedBeforeEviction = false
	if spec.Leaving != nil {
		spec.QueuedBeforeEviction = r.w.Placement.Trigger(new(spec.BeforeEvictions()), b.applied, false, false).Fires()
	}
	return spec
}

// schedule adds what the scheduler can make of one binding, which is given as its evictions have left it.
func (r *rescheduling) schedule(left *bindingRange, unit *policy.SchedulingUnit) {
	w := r.w
	r.work += workPerBinding + unit.Work()
	if r.readsMoreThanEstimates() {
		r.addBounds(left, unit.FeasibleClusters, r.withQuota(unit.Widest()), unit.EvictionOrderMatters())
		return
	}
	estimates := r.estimatesFor(unit)
	if unit.ReadsCapacity() {
		if bounds := unit.Bound(estimates, w.Ties); len(bounds.SensitiveTo) > 0 {
			r.addBounds(left, unit.FeasibleClusters, bounds, unit.EvictionOrderMatters())
			return
		}
	}
	outcomes := unit.Outcomes(policy.View{Estimates: estimates.Low}, w.Ties)
	// An earlier tie has fallen one way in each branch, and here both ways are tried again.
	r.bounded = r.bounded || len(outcomes) > 1 && len(w.Ties) > 1 && unit.ReadsCapacity()
	r.addOutcomes(left, unit.FeasibleClusters, outcomes)
}

// readsMoreThanEstimates reports whether other workloads' bindings, or components, bear on the workload.
func (r *rescheduling) readsMoreThanEstimates() bool {
	return r.w.Groups != nil || r.w.Spec.Demand.Set != nil
}

func (r *rescheduling) withQuota(bounds policy.Bounds) policy.Bounds {
	if r.w.UnderQuota() {
		bounds.Statuses.Add(policy.QuotaExceeded)
	}
	return bounds
}
