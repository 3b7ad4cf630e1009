package model

import (
	"math/rand/v2"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// mostRemembered is how many views a Sampler remembers the scheduler's answers for. It bounds memory, and changes no
// answer.
const mostRemembered = 20_000

// Sampler fires many runs of one net, one after another. It is not safe for concurrent use.
type Sampler struct {
	net *Net
	// nodes and summaries are how many colours the first marking uses.
	nodes, summaries int
}

// NewSampler returns a sampler of the net from [Model.ForRuns]. Its markings do not record bindings.
func (m *Model) NewSampler(workloads []*resolve.Workload, sensitiveTo Sensitivity) *Sampler {
	s := m.readingScope(m.Timing, workloads, sensitiveTo)
	s.recordsBindings = false
	return m.newSampler(s)
}

// NewPlacementSampler returns a sampler in which one cluster places a load. It keeps each workload's pods apart.
func (m *Model) NewPlacementSampler(c *resolve.Cluster, load resolve.Load) *Sampler {
	s := m.placementScope(c, load)
	s.mergesPods = false
	return m.newSampler(s)
}

func (m *Model) newSampler(s scope) *Sampler {
	s.forRuns = true
	s.spreads = true
	n := m.build(s)
	return &Sampler{net: n, nodes: n.nodeValues.Len(), summaries: n.summaryValues.Len()}
}

// Work returns what its runs have cost so far, as [Net.Work] does.
func (s *Sampler) Work() int { return s.net.Work() }

// NewRun starts at the first marking. The sampler's earlier runs must not be used afterwards.
func (s *Sampler) NewRun() Run {
	n := s.net
	n.nodeValues.Truncate(s.nodes)
	n.summaryValues.Truncate(s.summaries)
	n.bindingValues.Truncate(0)
	if len(n.decisions) > mostRemembered {
		clear(n.decisions)
	}
	return n.NewRun()
}

// Clone returns a run that goes on from the same marking by itself.
func (r Run) Clone() Run { return Run{Marking{r.net, r.tokens.Clone()}} }

// ScheduleByLot fires Propagate in a [Sampler]'s run. A random lot picks evenly among the outcomes that ties allow.
func (r Run) ScheduleByLot(w *resolve.Workload, lot uint64) *policy.Outcome {
	n := r.net
	seen := r.see(w)
	d := n.decisionByLot(w, seen.view, lot)
	fire(r, n.propagate[w], n.propagationOf(r.tokens, d, seen.refreshes))
	return d.outcome
}

// OutcomeByLot returns what ScheduleByLot would give now, and does not fire Propagate.
func (r Run) OutcomeByLot(w *resolve.Workload, lot uint64) *policy.Outcome {
	return r.net.decisionByLot(w, r.see(w).view, lot).outcome
}

// decisionByLot runs the scheduler once for each different view. Unlike decisionsFor it draws a random remainder,
// which can have too many results to list.
func (n *Net) decisionByLot(w *resolve.Workload, view policy.View, lot uint64) *decision {
	decisions, known := n.decisions[string(n.viewKey(w, view))]
	if !known {
		for _, outcome := range n.outcomes(w, view, w.Ties) {
			decisions = append(decisions, n.decide(w, outcome))
		}
		n.decisions[string(n.key)] = decisions
	}
	d := decisions[lot%uint64(len(decisions))]
	remainder := d.outcome.Remainder
	if remainder == nil {
		return d
	}
	tied := slices.Clone(remainder.Clusters)
	rand.New(rand.NewPCG(lot, 0)).Shuffle(len(tied), func(i, j int) { tied[i], tied[j] = tied[j], tied[i] })
	return n.decide(w, d.outcome.WonBy(tied[:remainder.Spare]))
}

// Replay fires one step of a sampled run again, in a [Sampler]'s run. It returns false if the step is not possible.
func (r Run) Replay(f Firing) (fired bool) {
	switch f.Kind {
	case Propagate:
		return r.replayPropagate(f.Workload, f.Outcome)
	case Release:
		return r.Release(f.Cluster)
	case Settle:
		r.Settle(f.Cluster)
		return true
	}
	return r.Refresh(f.Cluster)
}

func (r Run) replayPropagate(w *resolve.Workload, goal *policy.Outcome) (fired bool) {
	n := r.net
	seen := r.see(w)
	standsForGoal := func(o *policy.Outcome) bool { return withRemainderOf(o, goal).Same(goal) }
	if !r.Waits(w) || !slices.ContainsFunc(n.outcomes(w, seen.view, w.Ties), standsForGoal) {
		return false
	}
	fire(r, n.propagate[w], n.propagationOf(r.tokens, n.decide(w, goal), seen.refreshes))
	return true
}

// withRemainderOf gives an outcome's spare replicas to the clusters that have them in another, if that is possible.
func withRemainderOf(o, other *policy.Outcome) *policy.Outcome {
	if o.Remainder == nil {
		return o
	}
	winners := slices.DeleteFunc(slices.Clone(o.Remainder.Clusters), func(cluster policy.ClusterID) bool {
		low, _ := o.Range(cluster)
		share, _ := other.Share(cluster)
		return share == low
	})
	if len(winners) != o.Remainder.Spare {
		return o
	}
	return o.WonBy(winners)
}
