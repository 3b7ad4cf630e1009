package model

import (
	"slices"
	"strconv"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// propagation is a mode of Propagate: the scheduler writes one workload's binding.
type propagation struct {
	*decision
	// refreshes is for the timing in which summaries refresh as part of Propagate.
	refreshes []refresh
	// onlyLooks is true of a mode that shows the outcome, and leaves the workload waiting and the clusters as they are.
	onlyLooks bool
}

// decision is one outcome of a workload, with what it does to the clusters of this net.
type decision struct {
	workload *resolve.Workload
	outcome  *policy.Outcome
	changes  []resolve.PodChange
	// incomplete is true if the scheduler has more outcomes than were listed.
	incomplete bool
	// observed is true once exploration has reported the outcome.
	observed bool
}

// addPolicies adds a subnet with one Propagate for each policy that has a waiting workload.
func (n *Net) addPolicies() {
	n.looksAtLastReader = n.stopsAtLastReader()
	var policies []*manifest.Policy
	claimed := map[*manifest.Policy][]*resolve.Workload{}
	for _, class := range n.scope.waiting {
		p := class[0].Claim.Policy
		if claimed[p] == nil {
			policies = append(policies, p)
		}
		claimed[p] = append(claimed[p], class[0])
	}
	n.propagate = make(map[*resolve.Workload]*net.Transition[propagation], len(n.scope.waiting))
	arcs := sharedArcs{}
	for _, p := range policies {
		name := "no policy"
		if p != nil {
			name = p.String()
		}
		transition := net.AddTransition(n.net.AddSubnet(name), n.newPropagate(claimed[p], arcs.of(n, claimed[p])))
		for _, w := range claimed[p] {
			n.propagate[w] = transition
		}
	}
}

func (n *Net) newPropagate(workloads []*resolve.Workload, arcs []net.Arc[propagation]) *net.Transition[propagation] {
	t := &net.Transition[propagation]{
		Name:      "Propagate",
		GuardText: "the workload has no placement to follow",
		Modes: func(m *net.Marking, offer func(propagation)) {
			for _, w := range workloads {
				if n.waits(m, w) {
					n.propagations(m, w, offer)
				}
			}
		},
		Incomplete: propagation.isIncomplete,
		Arcs:       arcs,
		Describe:   func(p propagation) string { return n.fleet.DescribeOutcome(p.workload, p.outcome) },
		Observe: func(marking int, p propagation) {
			if n.observe != nil && !p.observed {
				p.observed = true
				n.observe(marking, p.workload, p.outcome)
			}
		},
	}
	if placement := workloads[0].Placement; placement != nil {
		t.GuardText = "claimed by this policy; " + placement.Strategy.String()
	}
	return t
}

func (p propagation) isIncomplete() bool {
	return p.incomplete || slices.ContainsFunc(p.refreshes, refresh.isIncomplete)
}

func (n *Net) waits(m *net.Marking, w *resolve.Workload) bool {
	return n.services.Count(m, colourOfWorkload(w)) > 0
}

// propagations offers one mode for each outcome that a workload can have in a marking.
func (n *Net) propagations(m *net.Marking, w *resolve.Workload, offer func(propagation)) {
	seen, ready := n.see(m, w)
	if !ready {
		return
	}
	onlyLooks := n.looksAtLastReader && seen.refreshes == nil && n.isLastReader(m, w)
	for _, d := range n.decisionsFor(w, seen.view) {
		if !onlyLooks {
			offer(n.propagationOf(m, d, seen.refreshes))
		} else if !d.observed {
			d.observed = true
			look := &decision{workload: w, outcome: d.outcome, incomplete: d.incomplete}
			offer(propagation{decision: look, onlyLooks: true})
		}
	}
}

// decisionsFor runs the scheduler once for each different view.
func (n *Net) decisionsFor(w *resolve.Workload, view policy.View) []*decision {
	if decisions, known := n.decisions[string(n.viewKey(w, view))]; known {
		return decisions
	}

	var decisions []*decision
	incomplete := w.OutcomesIncomplete()
	for _, outcome := range n.outcomes(w, view, w.Ties) {
		for drawn := range outcome.Drawn() {
			if len(decisions) == n.fleet.Config.Budget.RemainderResults {
				incomplete = true
				break
			}
			decisions = append(decisions, n.decide(w, drawn))
		}
	}
	decisions[0].incomplete = incomplete
	n.decisions[string(n.key)] = decisions
	return decisions
}

// viewKey identifies a workload with all that it reads of a view. The result is n.key.
func (n *Net) viewKey(w *resolve.Workload, view policy.View) []byte {
	n.key = net.AppendKey(n.key[:0], w.Index)
	for _, slot := range n.scope.sensitiveTo(w) {
		n.key = net.AppendKey(n.key, view.Estimates[slot])
	}
	for _, barred := range view.Barred {
		n.key = strconv.AppendBool(n.key, barred)
	}
	for _, quota := range view.Quotas {
		n.key = quota.Left.AppendKey(n.key)
	}
	return n.key
}

// outcomes runs the scheduler on a view that has only the estimates to which the workload is sensitive.
func (n *Net) outcomes(w *resolve.Workload, view policy.View, ties []policy.Tie) []*policy.Outcome {
	sensitiveTo := n.scope.sensitiveTo(w)
	if len(sensitiveTo) == 0 && !w.Coupled() {
		return w.InitialOutcomes
	}
	estimates := n.fleet.InitialEstimates(nil, w, w.Unit)
	for _, slot := range sensitiveTo {
		estimates[slot] = view.Estimates[slot]
	}
	view.Estimates = estimates
	n.effort.pairs += w.Unit.Work()
	return w.Unit.Outcomes(view, ties)
}

func (n *Net) decide(w *resolve.Workload, o *policy.Outcome) *decision {
	outside := func(change resolve.PodChange) bool { return n.clusters[change.Cluster] == nil }
	return &decision{workload: w, outcome: o, changes: slices.DeleteFunc(w.PodChanges(o), outside)}
}

// propagationOf adds to a decision the refreshes of the summaries that see it at once.
func (n *Net) propagationOf(m *net.Marking, d *decision, refreshes []refresh) propagation {
	if n.scope.refreshes != Settled {
		return propagation{decision: d, refreshes: refreshes}
	}
	refreshes = slices.Clip(refreshes)
	for _, change := range d.changes {
		c := n.clusters[change.Cluster]
		if n.has(c.id, WithSummary) && !c.lags() && !c.cluster.Silent {
			from := n.summary[c.id].Only(m)
			to := n.colourOfSummary(n.reductions[c.id].reduce(change.Deduct(n.summaryValues.Value(from))))
			refreshes = append(refreshes, refresh{cluster: c.id, from: from, to: to})
		}
	}
	return propagation{decision: d, refreshes: refreshes}
}
