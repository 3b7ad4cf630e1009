package model

import (
	"slices"
	"strconv"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// propagation is a mode of Propagate.
type propagation struct {
	*decision
	// refreshes is for the timing in which summaries refresh as part of Propagate.
	refreshes []refreshing
}

// decision is one outcome of a workload, with all that follows from it in some net.
type decision struct {
	workload *Workload
	outcome  *policy.Outcome
	changes  []change
	// observed is true once the search has noted the outcome.
	observed bool
}

// maxDraws is the most results of one random draw that a search lists.
const maxDraws = 5000

// addPolicies adds a subnet with one Propagate for each policy that has a waiting workload.
func (n *petri) addPolicies() {
	var policies []*manifest.Policy
	members := map[*manifest.Policy][]*Workload{}
	for _, c := range n.waiting {
		p := c[0].Claim.Policy
		if members[p] == nil {
			policies = append(policies, p)
		}
		members[p] = append(members[p], c[0])
	}
	n.propagate = make(map[*Workload]*net.Transition[propagation], len(n.waiting))
	for _, p := range policies {
		name := "no policy"
		if p != nil {
			name = p.String()
		}
		t := net.AddTransition(n.net.AddSubnet(name), n.newPropagate(members[p]))
		for _, w := range members[p] {
			n.propagate[w] = t
		}
	}
}

func (n *petri) newPropagate(workloads []*Workload) *net.Transition[propagation] {
	t := &net.Transition[propagation]{
		Name:      "Propagate",
		GuardText: "the workload has no placement to follow",
		Modes: func(m *net.Marking, offer func(propagation)) {
			for _, w := range workloads {
				if n.services.Count(m, workloadColour(w.Index)) > 0 {
					n.propagations(m, w, offer)
				}
			}
		},
		Arcs:     append(n.propagateArcs(reachOf(workloads)), n.couplingArcs(workloads)...),
		Describe: func(p propagation) string { return n.DescribeOutcome(p.workload, p.outcome) },
		Observe: func(from int, mode propagation) {
			if n.observe != nil && !mode.observed {
				mode.observed = true
				n.observe(from, mode)
			}
		},
	}
	if rules := workloads[0].Rules; rules != nil {
		t.GuardText = "claimed by this policy; " + rules.Strategy.String()
	}
	return t
}

func reachOf(workloads []*Workload) []int32 {
	reach := workloads[0].Reach
	for _, w := range workloads[1:] {
		if !slices.Equal(reach, w.Reach) {
			reach = slices.Compact(slices.Sorted(slices.Values(slices.Concat(reach, w.Reach))))
		}
	}
	return reach
}

// view returns what the scheduler sees for w in a marking, and the refreshes
// that come first. ready is false while one of those has to wait for pods.
func (n *petri) view(m *net.Marking, w *Workload) (view policy.View, refreshes []refreshing, ready bool) {
	n.estimates = slices.Grow(n.estimates[:0], len(w.Reach))[:len(w.Reach)]
	for _, slot := range n.watch(w) {
		c := n.subnets[w.Reach[slot]]
		colour := n.summary[c.Index].Only(m)
		if n.timing == Settled && c.lags() && !n.unseen[c.Index].Empty(m) {
			refresh, possible := c.refreshed(m)
			if !possible {
				return view, nil, false
			}
			refreshes, colour = append(refreshes, refresh), refresh.to
		}
		n.estimates[slot] = n.Fleet.Estimate(c.Cluster, c.believed(m, colour), w.Spec.Demand)
		if c.Estimated {
			rooms := each(c.rooms)
			if n.timing != Burst {
				rooms = c.roomsIn(m)
			}
			n.estimates[slot] = min(n.estimates[slot], n.askEstimator(w, c.Site, rooms))
		}
	}
	var decided map[*Workload]*policy.Outcome
	if w.Coupled() {
		decided = map[*Workload]*policy.Outcome{}
		for colour := range n.decided.Tokens(m) {
			b := n.bindingPalette.Value(colour)
			decided[b.workload] = b.outcome
		}
	}
	return w.constrain(policy.View{Estimates: n.estimates}, decided), refreshes, true
}

// complete fills in the estimates that w does not watch.
func (n *petri) complete(view policy.View, w *Workload) policy.View {
	estimates := n.appendEstimates(nil, w, w.Job)
	for _, slot := range n.watch(w) {
		estimates[slot] = view.Estimates[slot]
	}
	view.Estimates = estimates
	return view
}

func (n *petri) outcomes(view policy.View, w *Workload, ties []policy.Tie) []*policy.Outcome {
	if len(n.watch(w)) == 0 && !w.Coupled() {
		return w.First
	}
	return w.Job.Outcomes(n.complete(view, w), ties)
}

// propagations offers one mode for each outcome that w can have in a marking.
func (n *petri) propagations(m *net.Marking, w *Workload, offer func(propagation)) {
	view, refreshes, ready := n.view(m, w)
	if !ready {
		return
	}
	n.key = appendInt(n.key[:0], w.Index)
	for _, slot := range n.watch(w) {
		n.key = appendInt(n.key, view.Estimates[slot])
	}
	for _, barred := range view.Barred {
		n.key = strconv.AppendBool(n.key, barred)
	}
	for _, q := range view.Quotas {
		n.key = q.Left.AppendKey(n.key)
	}
	decisions, known := n.decisions[string(n.key)]
	if !known {
		key := string(n.key)
		n.unsure = n.unsure || w.unlisted()
		for _, outcome := range n.outcomes(view, w, w.Ties) {
			for drawn := range outcome.Drawn() {
				if len(decisions) == maxDraws {
					n.unsure = true
					break
				}
				decisions = append(decisions, n.decide(w, drawn))
			}
		}
		n.decisions[key] = decisions
	}
	for _, d := range decisions {
		offer(n.propagation(m, d, refreshes))
	}
}

func (n *petri) decide(w *Workload, o *policy.Outcome) *decision {
	changes := slices.DeleteFunc(w.changes(o), func(c change) bool { return n.clusters[c.cluster] == 0 })
	return &decision{workload: w, outcome: o, changes: changes}
}

// propagation adds the refreshes of summaries that never lag.
func (n *petri) propagation(m *net.Marking, d *decision, refreshes []refreshing) propagation {
	refreshes = slices.Clip(refreshes)
	for i := 0; n.timing == Settled && i < len(d.changes); i++ {
		if c := d.changes[i]; n.has(c.cluster, withSummary) && !n.subnets[c.cluster].lags() && !n.Sites[c.cluster].silent() {
			from, seen := n.summary[c.cluster].Only(m), c.shapes()
			to := n.summaryColour(n.takeIn(n.summaryPalette.Value(from), seen[:]))
			refreshes = append(refreshes, refreshing{cluster: c.cluster, from: from, to: to})
		}
	}
	return propagation{d, refreshes}
}
