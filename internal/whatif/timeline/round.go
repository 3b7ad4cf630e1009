package timeline

import (
	"context"
	"slices"

	workv1 "github.com/karmada-io/api/work/v1alpha2"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Round is one firing of the transition Schedule, with all the ways in which it can end.
type Round struct {
	Prediction *predict.Prediction
	// Page is the marking in which it fired.
	Page *control.Page

	// mergedBefore is nil unless that marking stands for others too, and mergedAfter unless the next one does.
	mergedBefore, mergedAfter *mergedBounds
}

// schedule runs a round, and returns at most limit branches that can follow.
// isFirst is true of the first round of a step, or at a new time.
func (t *Timeline) schedule(ctx context.Context, b *branch, limit int, isFirst bool) ([]*branch, error) {
	options := t.options
	_, options.Restarted = b.page.Queued()
	now := b.page.State()
	b.merged.markMovable(now)
	prepared, err := predict.Prepare(ctx, now, options)
	if err != nil {
		return nil, err
	}
	m := &moment{prepared: prepared, page: b.page, retries: isFirst, expectedOnly: t.ExpectedOnly, boundsPods: t.boundsPods}
	// Putting a round's results into the state takes about as long as predicting them.
	defer func() { budget.Spend(ctx, prepared.PlainWork()+m.work) }()
	p, followed, err := b.merged.predict(ctx, m)
	if err != nil {
		return nil, err
	}
	if t.Direct != nil {
		p = p.EndingIn(ctx, t.Direct(p))
	}
	m.prediction = p
	round := Round{Prediction: p, Page: b.page, mergedBefore: b.merged}
	if t.endsWith(round) {
		if b.merged != nil {
			round.mergedAfter = b.merged.afterRound(m, followed)
		}
		return []*branch{{page: b.page, last: round, merged: round.mergedAfter}}, ctx.Err()
	}
	successors := round.branches(ctx, m, followed, limit)
	if t.OnScheduled != nil {
		for _, next := range successors {
			t.OnScheduled(next.page)
		}
	}
	return successors, ctx.Err()
}

// endsWith reports whether a round is only a retry at the timeline's end, after which no controller can act.
// Without purges only a taint could, by evicting what a toleration has just let in.
func (t *Timeline) endsWith(r Round) bool {
	if queued, _ := r.Page.Queued(); queued || !r.Page.NoPurges || !r.Page.Now().Equal(t.End) {
		return false
	}
	return !slices.ContainsFunc(r.Prediction.Fleet.Workloads, func(w *resolve.Workload) bool {
		return w.Placement != nil && len(w.Placement.Placement.ClusterTolerations) > 0
	})
}

// branches returns a branch for each way in which the round can end, or one that stands for all of them if they are
// more than limit. Once a branch stands for others, it stays one.
func (r Round) branches(ctx context.Context, m *moment, followed []*rescheduling, limit int) []*branch {
	p := r.Prediction
	endings, complete := []predict.FinalBindings{p.Stages().Expected.Bindings}, m.expectedOnly
	if r.mergedBefore == nil && !m.expectedOnly && (!m.boundsPods || !r.pendingPodsVary()) {
		endings, complete = p.AllFinalBindings(ctx, limit)
	}
	mayFreeRoom := r.purges()
	if !complete {
		r.mergedAfter = r.mergedBefore.afterRound(m, followed)
		mayFreeRoom = mayFreeRoom || r.mergedAfter.needsRound
	}

	var decisions []control.Decision
	for i, ending := range endings {
		final := p.Settle(ctx, ending, complete)
		deleted := r.Page.Deleted()
		decision := control.Decision{
			State:   final.Next(deleted),
			Waiting: map[control.Copy]int64{},
			Health:  map[control.Copy]workv1.ResourceHealth{},
			Pods:    p.CopyPods(final),
			Freed:   mayFreeRoom || len(deleted) > 0,
		}
		for _, w := range p.Fleet.Workloads {
			outcome := ending[w.Index]
			if isNews(w, outcome) {
				event := control.Event{About: w.Key, Text: p.Fleet.DescribeOutcome(w, outcome)}
				decision.Events = append(decision.Events, event)
			}
			r.addTargets(&decision, final, w, outcome, i == 0)
		}
		decisions = append(decisions, decision)
	}

	var successors []*branch
	for _, page := range r.Page.Schedule(decisions...) {
		successors = append(successors, &branch{page: page, last: r, merged: r.mergedAfter})
	}
	return successors
}

// pendingPodsVary reports whether some run can leave more of a workload's pods pending than the expected one.
func (r Round) pendingPodsVary() bool {
	p := r.Prediction
	return slices.ContainsFunc(p.Fleet.Workloads, func(w *resolve.Workload) bool {
		return p.MayBePending(w) && slices.ContainsFunc(w.FeasibleClusters, func(cluster policy.ClusterID) bool {
			return p.MaxPending(w, cluster) > p.Pending(w, cluster)
		})
	})
}

// addTargets adds to a decision the pending pods and the health of each of a workload's targets.
func (r Round) addTargets(
	d *control.Decision, final predict.FinalMarking, w *resolve.Workload, o *policy.Outcome, isExpected bool,
) {
	p := r.Prediction
	for _, target := range o.Targets {
		pending := final.Pending(w, target.Cluster)
		if pending > 0 {
			d.Waiting[r.copyIn(w, target.Cluster)] = pending
		}
		pending += final.Starting(w, target.Cluster, o)
		// Only the expected run knows which pods preempt others or get a new node.
		if isExpected {
			pending = p.Pending(w, target.Cluster)
		}
		if health := r.healthOf(w, target.Cluster, pending); health != workv1.ResourceHealthy {
			d.Health[r.copyIn(w, target.Cluster)] = health
		}
	}
}

// isNews reports whether the scheduler refused a workload or changed its binding, which a trace should tell.
func isNews(w *resolve.Workload, outcome *policy.Outcome) bool {
	if w.Unit == nil {
		return false
	}
	return outcome.Status.Refused() || !outcome.Same(w.Spec.Unchanged(outcome.Status, ""))
}

// purges reports whether the round removes an evicted copy of some workload.
func (r Round) purges() bool {
	return slices.ContainsFunc(r.Prediction.Fleet.Workloads, func(w *resolve.Workload) bool {
		return w.Progress.Purged != nil
	})
}

// isDown reports whether a workload's pods in a cluster serve nobody.
func (r Round) isDown(w *resolve.Workload, cluster policy.ClusterID) bool {
	c := r.Prediction.Fleet.Clusters[cluster]
	return !c.Ready() || c.Object.Deleting || r.Page.Unhealthy(control.Copy{Key: w.Key, Cluster: c.Name})
}

// serving returns the replicas of a workload that serve after the expected run, and the fewest after any run.
func (r Round) serving(w *resolve.Workload) (expected, least int64) {
	p := r.Prediction
	down := make([]bool, len(p.Fleet.Clusters))
	for _, cluster := range w.FeasibleClusters {
		down[cluster] = r.isDown(w, cluster)
	}
	expected = p.ExpectedServing(w, down)
	least = p.Serving(w, down)

	if w.Evictions == nil {
		return expected, least
	}
	kept := r.servingInOldCopies(w)
	expected += kept
	if p.Causes(w) == nil && !r.mayPurgeEarly(w) {
		least += kept
	}

	// Until its turn in the eviction queue, a workload has only the copies that it had.
	for _, old := range w.Evictions {
		queued, waits := r.Page.QueuedEviction(r.copyIn(w, old.Cluster))
		if !waits {
			continue
		}
		before := kept + r.servingAmong(w, queued.Others)
		least = min(least, before)
		if queued.Expected.After(r.Page.Now()) {
			expected = before
		}
	}
	return expected, least
}

// servingInOldCopies counts the replicas of the evicted copies, which serve for as long as they are kept.
func (r Round) servingInOldCopies(w *resolve.Workload) (replicas int64) {
	for _, old := range w.Evictions {
		if !r.isDown(w, old.Cluster) && !w.Works.For(old.Cluster).Idle {
			replicas += max(0, w.EvictedPods(old)-r.Page.PendingPods(r.copyIn(w, old.Cluster)))
		}
	}
	return replicas
}
