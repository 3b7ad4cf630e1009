package predict

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/search"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// FinalBindings is the bindings at the end of one run, by workload.
type FinalBindings = []*policy.Outcome

// AllFinalBindings lists the ways in which all the bindings can end together, the expected one first.
// If there are more than limit, or they are not known, complete is false and it has only that one.
func (p *Prediction) AllFinalBindings(ctx context.Context, limit int) (all []FinalBindings, complete bool) {
	expected := p.expected.Bindings
	var others []FinalBindings
	switch {
	case !p.Exact():
	case p.Prepared.anyWorkload(func(w *resolve.Workload) bool { return p.VariesBy(w, Order) }):
		found := search.Joint(ctx, p.table, expected)
		complete = found != nil && len(found) <= limit
		others = slices.DeleteFunc(found, func(b FinalBindings) bool {
			return slices.EqualFunc(b, expected, (*policy.Outcome).Same)
		})
	default:
		others, complete = p.combineTies(limit)
	}
	if !complete {
		return []FinalBindings{expected}, false
	}
	return append([]FinalBindings{expected}, others...), true
}

// combineTies lists every way but the expected one in which the ties can fall, as they do independently of each other.
func (p *Prediction) combineTies(limit int) (others []FinalBindings, complete bool) {
	all := []FinalBindings{p.expected.Bindings}
	for _, w := range p.Fleet.Workloads {
		soFar := all
		for _, outcome := range p.Possible(w).Outcomes {
			for o := range outcome.Drawn() {
				if o.Same(p.Expected(w)) {
					continue
				}
				if len(all)+len(soFar) > limit {
					return nil, false
				}
				for _, bindings := range soFar {
					changed := slices.Clone(bindings)
					changed[w.Index] = o
					all = append(all, changed)
				}
			}
		}
	}
	return all[1:], true
}

// FinalMarking is the end of one run, with its pods placed.
type FinalMarking struct {
	prediction *Prediction
	fleet      *resolve.Fleet
	marking    model.Marking
	// keepsTies is true if later ties are to fall as this run's did.
	keepsTies bool
}

// Settle fires the net to some final bindings, and lets the clusters place their pods.
func (p *Prediction) Settle(ctx context.Context, bindings FinalBindings, keepTies bool) FinalMarking {
	run := p.model.ForBindings(p.nextNeedsNodes).NewRun()
	for _, w := range p.Fleet.Workloads {
		run.Bind(w, bindings[w.Index])
	}
	run.SettleAll(ctx)
	return FinalMarking{p, p.Fleet, run.Marking, keepTies}
}

// nextNeedsNodes reports whether a later state needs to know where a cluster's pods went.
func (p *Prediction) nextNeedsNodes(c *resolve.Cluster) bool {
	return !c.Member.Pool || c.Admission.Quotas != nil || p.pods.AtRisk(c)
}

// Pending returns a workload's pods that have no node in a cluster.
func (f FinalMarking) Pending(w *resolve.Workload, cluster policy.ClusterID) int64 {
	return f.marking.PendingOf(w, cluster)
}

// Starting returns a workload's pods that have a node in a cluster, and lack a ConfigMap or a Secret to start there.
func (f FinalMarking) Starting(w *resolve.Workload, cluster policy.ClusterID, o *policy.Outcome) int64 {
	stuck := podsThatCannotStart(w, cluster, o)
	if stuck == 0 {
		return 0
	}
	return max(0, stuck-f.Pending(w, cluster)-f.heldByClaims(w, f.fleet.Clusters[cluster]))
}

// heldByClaims counts a workload's pods that have a node in the net, where all its pods are alike, and that their own
// claims leave pending.
func (f FinalMarking) heldByClaims(w *resolve.Workload, c *resolve.Cluster) int64 {
	if volumes := c.Start.Volumes[w]; volumes == nil || volumes.Ordinals == nil {
		return 0
	}
	return max(0, f.prediction.pods.Pending(w, c.ID)-f.Pending(w, c.ID))
}
