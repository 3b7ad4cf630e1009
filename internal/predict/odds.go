package predict

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// mostScheduledForOdds is the most workloads to be scheduled at which odds are given without being asked for.
const mostScheduledForOdds = 200

// OddsRequest is the odds that a user asks for.
type OddsRequest struct {
	odds.Options
	// Always is true if they are wanted however large the input is.
	Always bool
}

// OddsFor returns the odds for a request. It returns nil if that is nil, or leaves them off for so large an input.
func (p *Prediction) OddsFor(ctx context.Context, request *OddsRequest) (*odds.Odds, error) {
	if !p.WantsOdds(request) {
		return nil, nil
	}
	return p.Odds(ctx, request.Options)
}

// Odds samples timed runs.
func (p *Prediction) Odds(ctx context.Context, o odds.Options) (*odds.Odds, error) {
	o.PlacingWork, _ = p.placingWork()
	samples := odds.Sample(ctx, p.table, o.Within(ctx, p.WorkLeft(), p.table, p.pods))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return samples.WithPods(ctx, p.pods), ctx.Err()
}

// WantsOdds reports whether a request turns odds on. By default that takes few enough workloads to be scheduled, and
// one that the scheduler is sure to leave as it is does not count.
func (p *Prediction) WantsOdds(request *OddsRequest) bool {
	// Runs start from one state, so they say nothing for a prediction that stands for several.
	isUncertain := func(c *resolve.Cluster) bool { return p.table.Uncertainty(c.ID) != nil }
	if request == nil || slices.ContainsFunc(p.Fleet.Clusters, isUncertain) {
		return false
	}
	if request.Always {
		return true
	}
	scheduled := 0
	for _, w := range p.Fleet.Workloads {
		if w.Unit != nil && (w.Binding == nil || p.mayMove(w)) {
			scheduled++
		}
		if scheduled > mostScheduledForOdds {
			return false
		}
	}
	_, isAffordable := p.placingWork()
	return isAffordable
}

func (p *Prediction) mayMove(w *resolve.Workload) bool {
	possible := p.Possible(w)
	return !possible.Exact() || len(possible.Outcomes) > 1 || !p.Expected(w).Same(w.Current)
}
