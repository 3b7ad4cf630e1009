package model

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// run is one firing sequence in progress.
type run struct {
	*petri
	marking *net.Marking
	// outcomes is by workload, and nil for those that still wait.
	outcomes []*policy.Outcome
	// purged has the replicas of the evicted copies that are removed at the end, by old pod and cluster.
	purged map[seat]int32
	// opensTies is true if the state that it leaves does not remember how its ties fell.
	opensTies bool
}

func (n *petri) newRun() *run {
	return &run{petri: n, marking: n.start.Clone(), outcomes: make([]*policy.Outcome, len(n.Workloads))}
}

// fire fires a mode that was worked out from the run's own marking.
func fire[M any](r *run, t *net.Transition[M], mode M) {
	if !t.Fire(r.marking, mode) {
		panic("model: " + t.Name + " cannot fire: " + t.Describe(mode))
	}
}

// look returns what the scheduler would see for w next. Pods that a refresh
// has to wait for are placed first.
func (r *run) look(w *Workload) (policy.View, []refreshing) {
	view, refreshes, ready := r.view(r.marking, w)
	if ready {
		return view, refreshes
	}
	for _, slot := range r.watch(w) {
		if c := r.subnets[w.Reach[slot]]; c.lags() && !r.unseen[c.Index].Empty(r.marking) {
			r.settle(c)
		}
	}
	view, refreshes, _ = r.view(r.marking, w)
	return view, refreshes
}

// schedule fires Propagate for w, with the outcome that pick chooses.
func (r *run) schedule(w *Workload, ties []policy.Tie, pick func([]*policy.Outcome) *policy.Outcome) propagation {
	view, refreshes := r.look(w)
	r.outcomes[w.Index] = pick(r.petri.outcomes(view, w, ties))
	mode := r.propagation(r.marking, r.decide(w, r.outcomes[w.Index]), refreshes)
	fire(r, r.propagate[w], mode)
	return mode
}

func first(outcomes []*policy.Outcome) *policy.Outcome { return outcomes[0] }

// settle removes a cluster's surplus pods and places its pending ones: those
// that were already waiting, then the rest in input order.
func (r *run) settle(c *clusterSubnet) {
	r.shed(c)
	r.seatAll(c, func(x, y podCount) int { return compareBool(x.pod > 0 && !x.pod.isOld(), y.pod > 0 && !y.pod.isOld()) })
}

// seatAll places pods in some order. One with rules gets another try once others have their nodes.
func (r *run) seatAll(c *clusterSubnet, order func(x, y podCount) int) {
	for pods := tokens(r.pending[c.Index], r.marking); len(pods) > 0; {
		slices.SortStableFunc(pods, order)
		progress := false
		for _, p := range pods {
			// In an overfull pool most pods fit nowhere, and that is quick to see.
			if len(c.rooms) == 1 && !r.roomPalette.Value(r.nodes[c.Index].Only(r.marking)).Free.Holds(r.shape(c.Site, p.pod).Request) {
				continue
			}
			if mode := c.spread(r.marking, p.pod, p.count); mode.count > 0 {
				r.move(c, c.place, mode, 1)
				progress = true
			}
		}
		pods = slices.DeleteFunc(tokens(r.pending[c.Index], r.marking), func(p podCount) bool { return !progress || r.shape(c.Site, p.pod).Rules == nil })
	}
}

func (r *run) shed(c *clusterSubnet) {
	for c.canShrink() && !r.leaving[c.Index].Empty(r.marking) {
		for _, p := range tokens(r.leaving[c.Index], r.marking) {
			r.move(c, c.withdraw, c.surplus(r.marking, p.pod, p.count), -1)
		}
	}
}

func (r *run) move(c *clusterSubnet, t *net.Transition[moving], mode moving, sign int64) {
	fire(r, t, mode)
	for i := 0; r.record && i < len(mode.rooms); i++ {
		c.moved[seat{mode.pod, r.roomPalette.Value(mode.rooms[i].from).Node}] += sign * mode.rooms[i].pods
	}
}

func tokens(place net.Place[podColour], m *net.Marking) []podCount {
	var pods []podCount
	for pod, count := range place.Tokens(m) {
		pods = append(pods, podCount{pod, count})
	}
	return pods
}

// singles returns each workload as a cohort of its own.
func singles(workloads []*Workload) []cohort {
	cohorts := make([]cohort, len(workloads))
	for i := range workloads {
		cohorts[i] = workloads[i : i+1]
	}
	return cohorts
}

// expectedScope is the net of the expected run. That run never refreshes
// unless all summaries do, and a cluster in which every pod is sure to get a
// node needs no nodes unless they are graded.
func (a *Analysis) expectedScope(needsNodes func(*Site) bool) scope {
	s := scope{timing: Burst, waiting: singles(a.Workloads), clusters: make([]detail, len(a.Sites)), record: true, once: true}
	s.watch = func(*Workload) []int32 { return nil }
	if a.Timing == Settled {
		s.timing = Settled
	}
	for i, site := range a.Sites {
		if needsNodes(site) {
			s.clusters[i] = withPods | withNodes
		}
	}
	if a.Timing != Settled && !a.assumes() {
		return s
	}
	s.watch = a.watchOf
	s.followWatched(a, a.Workloads)
	return s
}

// followWatched adds the summaries that some workloads read, and the nodes that those are graded from.
func (s *scope) followWatched(a *Analysis, workloads []*Workload) {
	for _, w := range workloads {
		for _, slot := range a.watchOf(w) {
			if s.clusters[w.Reach[slot]] |= withSummary; s.timing != Burst && a.Sites[w.Reach[slot]].nodesRead() {
				s.clusters[w.Reach[slot]] = inFull
			}
		}
	}
}

// expectedRun fires the workloads in input order, with ties to the first name
// unless the UID says otherwise, and then lets the clusters settle.
func (a *Analysis) expectedRun(ctx context.Context, needsNodes func(*Site) bool) *run {
	r := a.newPetri(a.expectedScope(needsNodes)).newRun()
	for _, w := range a.Workloads {
		if ctx.Err() != nil {
			return r
		}
		r.schedule(w, w.Ties[:1], first)
	}
	for _, c := range r.subnets {
		if c != nil && r.has(c.Index, withNodes) && ctx.Err() == nil {
			r.settle(c)
		}
	}
	return r
}

// refresh fires a cluster's Refresh if it can, placing the pods first where grades need that.
func (r *run) refresh(c *clusterSubnet) (fired bool) {
	if c.refresh == nil || r.unseen[c.Index].Empty(r.marking) {
		return false
	}
	if c.nodesRead() {
		r.settle(c)
	}
	mode, possible := c.refreshed(r.marking)
	return possible && c.refresh.Fire(r.marking, mode)
}
