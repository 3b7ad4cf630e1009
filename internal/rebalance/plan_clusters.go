package rebalance

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// fixed is what earlier plans have shown that a plan must leave alone.
type fixed struct {
	// pinned has the workloads that stay, and closed the clusters that get no replicas.
	pinned map[*resolve.Workload]bool
	closed map[policy.ClusterID]bool
}

// mostPlansAgainstRules is how many plans may turn out to break the user's rules, before none is made.
const mostPlansAgainstRules = 12

// planClusters plans moves between clusters, and finds their patch. If the prediction shows that Karmada would not
// move some workloads as planned, or that the moves break a rule, it fixes those and plans again. It returns the clusters
// after the moves.
func (o Options) planClusters(ctx context.Context, p *predict.Prediction, m *result.Migration) (namedFleet, error) {
	fixed := fixed{pinned: map[*resolve.Workload]bool{}, closed: map[policy.ClusterID]bool{}}
	settled := sync.OnceValue(func() *state.State { return p.Next(ctx, nil) })
	newBreaches := o.breachFinder(ctx, p)
	plansAgainstRules := 0
	for ctx.Err() == nil {
		clusters := newClusterFleet(ctx, p, o, fixed)
		servers := clusters.named()
		if plansAgainstRules == mostPlansAgainstRules {
			m.Moves = nil
			note := fmt.Sprintf("Nothing moves: each of %d plans broke one of your rules", plansAgainstRules)
			m.Assumptions = append(m.Assumptions, note)
			return servers, nil
		}
		moves := servers.plan(m, o.MaxMoves)
		if plansAgainstRules > 0 {
			m.Method = methodGreedy // fewer moves of what is now fixed might keep to the rules
		}
		if moves == nil {
			return servers, nil
		}

		goals := newGoals(clusters, moves)
		edits, missed, err := goals.findEdits(ctx, settled())
		if err != nil {
			return namedFleet{}, err
		}
		for _, w := range missed {
			fixed.pinned[w] = true
			note := w.String() + " stays: Karmada would not move it as planned with any patch that was tried"
			m.Assumptions = append(m.Assumptions, note)
		}
		if len(missed) > 0 {
			continue
		}
		breaches := newBreaches(edits.after)
		if len(breaches) == 0 {
			m.Patch, err = patch.Make(ctx, o.Reader, edits.policies, goals.rebalancer()...)
			m.Changes = edits.changes
			return servers, err
		}
		plansAgainstRules++
		m.Assumptions = append(m.Assumptions, fixed.avoid(breaches, goals)...)
	}
	return namedFleet{}, ctx.Err()
}

// breachFinder returns a function that lists what a prediction does worse than p by the user's rules. A rule that cannot
// be decided of p either, for want of data, does not count.
func (o Options) breachFinder(ctx context.Context, p *predict.Prediction) func(*predict.Prediction) []result.Finding {
	anyway := sync.OnceValue(func() []result.Finding { return o.Rules.Worsened(ctx, p, p) })
	return func(after *predict.Prediction) []result.Finding {
		return slices.DeleteFunc(o.Rules.Worsened(ctx, p, after), func(f result.Finding) bool {
			isSame := func(old result.Finding) bool { return old.Rule == f.Rule && old.Object == f.Object }
			return f.Undecided && slices.ContainsFunc(anyway(), isSame)
		})
	}
}

// avoid fixes what some breaches are about, and returns a note on each. One that is about a workload that did not move
// comes of the room that the others took, so all of those stay.
func (f fixed) avoid(breaches []result.Finding, g *goals) (notes []string) {
	clusters := g.prediction.Fleet.Clusters
	for _, breach := range breaches {
		isCluster := func(c *resolve.Cluster) bool { return c.String() == breach.Object }
		if i := slices.IndexFunc(clusters, isCluster); i >= 0 {
			f.closed[clusters[i].ID] = true
			notes = append(notes, fmt.Sprintf("%s gets no replicas, because of the rule %s", breach.Object, breach.Rule))
			continue
		}
		culprits := g.moved
		if i := slices.IndexFunc(g.moved, func(w *resolve.Workload) bool { return w.String() == breach.Object }); i >= 0 {
			culprits = g.moved[i : i+1]
		}
		for _, w := range culprits {
			if !f.pinned[w] {
				f.pinned[w] = true
				notes = append(notes, fmt.Sprintf("%s stays, because of the rule %s", w, breach.Rule))
			}
		}
	}
	return slices.Compact(notes)
}
