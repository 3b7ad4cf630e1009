package model

import (
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Run is one firing sequence in progress. Its marking changes with each firing.
type Run struct{ Marking }

// NewRun starts at the first marking.
func (n *Net) NewRun() Run { return Run{Marking{n, n.start.Clone()}} }

// fire fires a mode that was worked out from the run's own marking.
func fire[M any](r Run, t *net.Transition[M], mode M) {
	r.net.effort.firings++
	if !t.Fire(r.tokens, mode) {
		panic("model: " + t.Name + " cannot fire: " + t.Describe(mode))
	}
}

// Choice picks one of the outcomes that ties allow.
type Choice func([]*policy.Outcome) *policy.Outcome

// Schedule fires Propagate for a workload, and returns the outcome that was chosen.
func (r Run) Schedule(w *resolve.Workload, ties []policy.Tie, choose Choice) *policy.Outcome {
	n := r.net
	seen := r.see(w)
	outcome := choose(n.outcomes(w, seen.view, ties))
	fire(r, n.propagate[w], n.propagationOf(r.tokens, n.decide(w, outcome), seen.refreshes))
	return outcome
}

// ScheduleAsExpected schedules a workload with its tie going to the first name, unless its UID says otherwise.
func (r Run) ScheduleAsExpected(w *resolve.Workload) {
	r.Schedule(w, w.Ties[:1], func(outcomes []*policy.Outcome) *policy.Outcome { return outcomes[0] })
}

// Bind fires Propagate with an outcome that is known to be possible, in a net from [Model.ForBindings].
func (r Run) Bind(w *resolve.Workload, o *policy.Outcome) {
	fire(r, r.net.propagate[w], propagation{decision: r.net.decide(w, o)})
}

// see returns what the scheduler would see for a workload next. Pods that a refresh has to wait for are placed first.
func (r Run) see(w *resolve.Workload) schedulerView {
	n := r.net
	if seen, ready := n.see(r.tokens, w); ready {
		return seen
	}
	for _, slot := range n.scope.sensitiveTo(w) {
		if c := n.clusters[w.FeasibleClusters[slot]]; c.isBehind(r.tokens) {
			r.Settle(c.id)
		}
	}
	seen, _ := n.see(r.tokens, w)
	return seen
}

// Summaries returns, by cluster, the summaries that the scheduler would read for a workload next.
func (r Run) Summaries(w *resolve.Workload) []policy.Summary {
	n := r.net
	summaries := make([]policy.Summary, len(n.fleet.Clusters))
	for id, c := range n.fleet.Clusters {
		summaries[id] = c.View.Summary
	}
	seen := r.see(w)
	for _, slot := range n.scope.sensitiveTo(w) {
		c := n.clusters[w.FeasibleClusters[slot]]
		summaries[c.id] = c.lessHeld(r.tokens, n.summary[c.id].Only(r.tokens))
	}
	for _, refresh := range seen.refreshes {
		summaries[refresh.cluster] = n.summaryValues.Value(refresh.to)
	}
	return summaries
}

// Refresh fires a cluster's Refresh if it can, and places its pods first if the summary follows from its nodes.
func (r Run) Refresh(cluster policy.ClusterID) (fired bool) {
	c := r.net.clusters[cluster]
	if c.refresh == nil || !c.isBehind(r.tokens) {
		return false
	}
	if c.cluster.NodesMatter() {
		r.Settle(cluster)
	}
	mode, possible := c.wholeRefresh(r.tokens)
	return possible && c.refresh.Fire(r.tokens, mode)
}

// Release fires a cluster's Release for the first share that is held there, if there is one.
func (r Run) Release(cluster policy.ClusterID) (fired bool) {
	c := r.net.clusters[cluster]
	if c.release == nil {
		return false
	}
	for held := range r.net.assumed[cluster].Tokens(r.tokens) {
		return c.release.Fire(r.tokens, release{cluster, held})
	}
	return false
}
