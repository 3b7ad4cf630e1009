package model

import (
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// refresh is a mode of Refresh: a summary takes in changes that it had not seen.
type refresh struct {
	cluster  policy.ClusterID
	from, to summaryColour
	seen     []changeCount
	// partial is true if it sees only some of them.
	partial bool
	// incomplete is true if Karmada could also count the nodes otherwise.
	incomplete bool
}

func (r refresh) isIncomplete() bool { return r.incomplete }

func (c *clusterSubnet) newRefresh() *net.Transition[refresh] {
	n := c.n
	summary := net.One(n.summary[c.id])
	t := &net.Transition[refresh]{
		Name:       "Refresh",
		Modes:      c.refreshes,
		Incomplete: refresh.isIncomplete,
		Guard:      func(_ *net.Marking, mode refresh) bool { return mode.from != mode.to || n.reductions[c.id] != nil },
		GuardText:  "the summary changes",
		Arcs: []net.Arc[refresh]{
			net.Take(net.One(n.unseen[c.id]), "all", func(mode refresh, flow net.Flow[changeColour]) {
				for _, tokens := range mode.seen {
					flow.Add(tokens.colour, tokens.count)
				}
			}),
			net.Take(summary, "old", func(mode refresh, flow net.Flow[summaryColour]) { flow.Add(mode.from, 1) }),
			net.Put(summary, "new", func(mode refresh, flow net.Flow[summaryColour]) { flow.Add(mode.to, 1) }),
		},
		Describe: func(refresh) string { return c.cluster.Name + "'s summary refreshes" },
	}
	if c.cluster.Graded() {
		t.GuardText += ", and no pod can move"
		t.Arcs = append(t.Arcs, podsAtRestArcs[refresh](n, []policy.ClusterID{c.id})...)
	}
	return t
}

// podsAtRestArcs are the test arcs of a transition that waits until some clusters' pods have stopped moving.
func podsAtRestArcs[M any](n *Net, clusters []policy.ClusterID) []net.Arc[M] {
	return []net.Arc[M]{
		net.Read[M](net.Some(n.nodes, clusters), "grades"),
		net.Read[M](net.Some(n.pending, clusters), "none fits"),
		net.Read[M](net.Some(n.leaving, n.shrinking(clusters)), "none"),
	}
}

func (c *clusterSubnet) refreshes(m *net.Marking, offer func(refresh)) {
	if mode, possible := c.wholeRefresh(m); possible {
		offer(mode)
	}
	if c.n.scope.refreshes != Partial {
		return
	}
	// A partial refresh sees one more pod, or only the nodes as they are now.
	if c.cluster.Graded() {
		offer(c.refreshSeeing(m, nil, true))
	}
	for colour := range c.n.unseen[c.id].Tokens(m) {
		offer(c.refreshSeeing(m, []changeCount{{colour, 1}}, true))
	}
}

// wholeRefresh returns the refresh that sees every change. Grades count only the pods that are on nodes, so where
// nodes are graded it waits until the pods have stopped moving.
func (c *clusterSubnet) wholeRefresh(m *net.Marking) (mode refresh, possible bool) {
	var seen []changeCount
	for colour, count := range c.n.unseen[c.id].Tokens(m) {
		seen = append(seen, changeCount{colour, count})
	}
	waitsForPods := c.cluster.Graded() || c.n.scope.refreshes == Settled
	if seen == nil || waitsForPods && !c.podsAtRest(m) {
		return mode, false
	}
	return c.refreshSeeing(m, seen, false), true
}

func (c *clusterSubnet) refreshSeeing(m *net.Marking, seen []changeCount, partial bool) refresh {
	n := c.n
	mode := refresh{cluster: c.id, from: n.summary[c.id].Only(m), seen: seen, partial: partial}
	summary := n.summaryValues.Value(mode.from)
	if c.cluster.Graded() {
		summary.Nodes = nil
	}
	summary = n.deducted(summary, seen)
	if c.cluster.Graded() {
		var certain bool
		summary.Nodes, certain = c.cluster.Regrade(c.nodeKinds(m))
		mode.incomplete = !certain
	}
	mode.to = n.colourOfSummary(n.reductions[c.id].reduce(summary))
	return mode
}

// deducted returns a summary that has taken in some changes.
func (n *Net) deducted(summary policy.Summary, seen []changeCount) policy.Summary {
	for _, tokens := range seen {
		added := tokens.count
		if tokens.colour.isRemoval() {
			added = -added
		}
		summary = summary.Deduct(n.fleet.PodClass(tokens.colour.class()).Counted, added)
	}
	return summary
}
