package capacity

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// trials predicts one workload at several counts.
type trials struct {
	w       *resolve.Workload
	state   *state.State
	options predict.Options
	// workLeft is what the searches of further trials may take, before they get the cheap budget.
	workLeft int
	// The other workloads' pending pods do not count against this one if they wait today, or can be left pending even if
	// it has no replicas.
	pendingToday, pendingAnyway map[manifest.Key]bool
	// err is the first error. Every count is refused after it, which ends a search.
	err error
}

// newTrials leaves out of the state the workloads that are at rest, unless this one can preempt their pods.
func newTrials(m *measurer, w, growing *resolve.Workload) *trials {
	t := &trials{w: w, state: m.start.Input, options: m.start.Options, workLeft: m.workEach, pendingToday: m.pendingToday}
	if mayPreempt(m.growing, growing) {
		return t
	}
	kept := m.start.Fleet.NewSubset()
	kept.Add(w.WithPeers())
	for _, other := range m.unsettled {
		kept.Add(other.WithPeers())
	}
	for _, id := range growing.FeasibleClusters {
		// Without Pods, the room on each node depends on which workloads are known to be there.
		if c := m.start.Fleet.Clusters[id]; !c.Member.Pool && !c.PodsKnown {
			kept.Add(m.residents[id])
		}
	}
	kept.AddWhatPodsNeed()
	set := &manifest.Set{}
	for _, o := range t.state.Set.Objects {
		if kept.Needs(o) {
			set.Objects = append(set.Objects, o)
		}
	}
	t.state = t.state.With(set)
	return t
}

func (t *trials) predict(ctx context.Context, replicas int32, within budget.Budget) (p *predict.Prediction) {
	options := t.options
	options.Budget = within
	if t.err != nil {
		return nil
	}
	ctx, meter := budget.Metered(ctx)
	p, t.err = predict.Predict(ctx, replacing(t.state, withCount(t.w, replicas)), options)
	t.workLeft -= meter.SpentOnSearch()
	return p
}

func (t *trials) try(ctx context.Context, replicas int32) verdict {
	within := t.options.Budget
	if t.workLeft < 0 {
		within = within.Trials().Cheap
	}
	p := t.predict(ctx, replicas, within)
	if t.err != nil {
		return verdict{refusal: &policy.Outcome{}}
	}
	w := p.Fleet.Workload(t.w.Key)
	if refusal, proven := refusalOf(p, w); refusal != nil {
		return verdict{refusal: refusal, unproven: !proven}
	}
	if v, found := pendingOf(p, w); found {
		return v
	}
	for _, other := range p.Fleet.Workloads {
		if v, found := pendingOf(p, other); found && !t.isPendingAnyway(ctx, other.Key) {
			v.added = 0
			v.whyPending = "pods of " + other.String() + " can then be left pending"
			return v
		}
	}
	return verdict{}
}

func (t *trials) isPendingAnyway(ctx context.Context, key manifest.Key) bool {
	if t.pendingToday[key] {
		return true
	}
	if t.pendingAnyway == nil {
		t.pendingAnyway = map[manifest.Key]bool{}
		// Wider bounds here would excuse more, so it never gets the cheap budget.
		if p := t.predict(ctx, 0, t.options.Budget); t.err == nil {
			for _, other := range p.Fleet.Workloads {
				_, t.pendingAnyway[other.Key] = pendingOf(p, other)
			}
		}
	}
	return t.pendingAnyway[key]
}

// refusalOf returns an outcome in which a workload is not scheduled, or nil if no run has one.
func refusalOf(p *predict.Prediction, w *resolve.Workload) (refusal *policy.Outcome, proven bool) {
	possible := p.Possible(w)
	if isRefused(p.Expected(w)) {
		return p.Expected(w), true
	}
	if i := slices.IndexFunc(possible.Outcomes, isRefused); i >= 0 {
		return possible.Outcomes[i], true
	}
	for _, status := range possible.Statuses.List() {
		if status != policy.Scheduled {
			return &policy.Outcome{Status: status}, false
		}
	}
	return nil, false
}

// pendingOf finds a cluster in which a workload's pods can be left pending, or of whose room nothing is known.
// It prefers one in which the expected run leaves some.
func pendingOf(p *predict.Prediction, w *resolve.Workload) (v verdict, found bool) {
	for _, id := range w.FeasibleClusters {
		added := p.MaxAdded(w, id)
		unknown := added > 0 && !p.Fleet.Clusters[id].Measures(w.Works.For(id).Class)
		if !unknown && p.Pending(w, id) > 0 {
			return verdict{lacksRoom: true, cluster: id, added: added, whyPending: p.WhyPending(w, id)}, true
		}
		if !found && (unknown || p.MaxPending(w, id) > 0) {
			v = verdict{lacksRoom: true, cluster: id, added: added, unproven: unknown || !p.Exact()}
			found = true
		}
	}
	return v, found
}
