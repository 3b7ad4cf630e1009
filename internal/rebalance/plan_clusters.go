package rebalance

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// planClusters plans moves between clusters, and finds their patch. If the prediction shows that Karmada would not
// move some workloads as planned, it pins those and plans again. It returns the clusters after the moves.
func (o Options) planClusters(ctx context.Context, p *predict.Prediction, m *result.Migration) (namedFleet, error) {
	pinned := map[*resolve.Workload]bool{}
	var settled *state.State
	for ctx.Err() == nil {
		clusters := newClusterFleet(ctx, p, o, pinned)
		servers := clusters.named()
		moves := servers.plan(m, o.MaxMoves)
		if moves == nil {
			return servers, nil
		}

		if settled == nil {
			settled = p.Next(ctx, nil)
		}
		goals := newGoals(clusters, moves)
		edits, missed, err := goals.findEdits(ctx, settled)
		if err != nil {
			return namedFleet{}, err
		}
		if len(missed) == 0 {
			m.Patch, err = patch.Make(ctx, o.Reader, edits.policies, goals.rebalancer()...)
			m.Changes = edits.changes
			return servers, err
		}

		for _, w := range missed {
			pinned[w] = true
			note := w.String() + " stays: in the net, no patch that was tried moves it as planned"
			m.Assumptions = append(m.Assumptions, note)
		}
	}
	return namedFleet{}, ctx.Err()
}
