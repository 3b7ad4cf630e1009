package model

import (
	"cmp"
	"iter"
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// clusterState is what one cluster's Summary and Unseen hold.
type clusterState struct {
	cluster *clusterSubnet
	summary summaryColour
	// unseen is in the order of its colours, as a place is.
	unseen []changeCount

	// afterRefresh and afterPropagate have the states that can follow. They are filled in as needed.
	afterRefresh   *stateID
	afterPropagate map[*resolve.Workload][]stateID
}

type stateID int32

func (l *lookahead) stateIn(m *net.Marking, c *clusterSubnet) stateID {
	l.unseen = l.unseen[:0]
	if c.lags() {
		for colour, count := range l.n.unseen[c.id].Tokens(m) {
			l.unseen = append(l.unseen, changeCount{colour, count})
		}
	}
	return l.stateOf(c, l.n.summary[c.id].Only(m), l.unseen)
}

func (l *lookahead) stateOf(c *clusterSubnet, summary summaryColour, unseen []changeCount) stateID {
	l.key = net.AppendKey(l.key[:0], int32(c.id), int32(summary))
	for _, tokens := range unseen {
		l.key = net.AppendKey(l.key, int64(tokens.colour), tokens.count)
	}
	return l.states.Colour(l.key, func() *clusterState {
		return &clusterState{cluster: c, summary: summary, unseen: slices.Clone(unseen)}
	})
}

// refreshed returns the state that Refresh leads to.
func (l *lookahead) refreshed(s *clusterState) stateID {
	if s.afterRefresh == nil {
		n := l.n
		summary := n.reductions[s.cluster.id].reduce(n.deducted(n.summaryValues.Value(s.summary), s.unseen))
		s.afterRefresh = new(l.stateOf(s.cluster, n.colourOfSummary(summary), nil))
	}
	return *s.afterRefresh
}

// propagated returns the other states that a workload's Propagate can lead to. One that changes nothing in the cluster
// may as well go on waiting. listed is false if the steps run out.
func (l *lookahead) propagated(s *clusterState, w *resolve.Workload) (next []stateID, listed bool) {
	if next, known := s.afterPropagate[w]; known || !s.cluster.lags() {
		return next, true
	}
	for change := range l.n.possibleChanges(w, s.cluster.id) {
		if !l.spend(stepsPerResult) {
			return nil, false
		}
		l.unseen = withChange(append(l.unseen[:0], s.unseen...), change)
		if !slices.Equal(l.unseen, s.unseen) {
			next = append(next, l.stateOf(s.cluster, s.summary, l.unseen))
		}
	}
	if s.afterPropagate == nil {
		s.afterPropagate = map[*resolve.Workload][]stateID{}
	}
	s.afterPropagate[w] = next
	return next, true
}

func withChange(unseen []changeCount, change resolve.PodChange) []changeCount {
	byColour := func(a, b changeCount) int { return cmp.Compare(a.colour, b.colour) }
	for _, tokens := range unseenTokens(change) {
		if tokens.count == 0 {
			continue
		}
		if i, found := slices.BinarySearchFunc(unseen, tokens, byColour); found {
			unseen[i].count += tokens.count
		} else {
			unseen = slices.Insert(unseen, i, tokens)
		}
	}
	return unseen
}

// possibleChanges yields all that a workload can do to a cluster's pods, and for a reader perhaps more.
// No outcome gives a cluster more than the replicas, or than the share that a refusal leaves there.
func (n *Net) possibleChanges(w *resolve.Workload, cluster policy.ClusterID) iter.Seq[resolve.PodChange] {
	return func(yield func(resolve.PodChange) bool) {
		if !n.reads(w) {
			for _, d := range n.decisionsFor(w, policy.View{}) {
				for _, change := range d.changes {
					if change.Cluster == cluster && !yield(change) {
						return
					}
				}
			}
			return
		}
		if _, feasible := w.Slot(cluster); !feasible || !yield(w.PodChange(cluster, 0, false)) {
			return
		}
		held, _ := w.Held(cluster)
		for share := max(held, w.Spec.Replicas); share >= 0; share-- {
			if !yield(w.PodChange(cluster, share, true)) {
				return
			}
		}
	}
}
