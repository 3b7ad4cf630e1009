package predict

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// mostScheduledForOdds is the most workloads to be scheduled at which odds are given without being asked for.
const mostScheduledForOdds = 200

// Odds samples timed runs.
func (p *Prediction) Odds(ctx context.Context, o odds.Options) (*odds.Odds, error) {
	samples := odds.Sample(ctx, p.table, o)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return samples.WithPods(ctx, p.pods), ctx.Err()
}

// OddsAreCheap reports whether few enough workloads are to be scheduled for odds to be on by default.
// One that the scheduler looks at and is sure to leave as it is does not count.
func (p *Prediction) OddsAreCheap() bool {
	scheduled := 0
	for _, w := range p.Fleet.Workloads {
		if w.Unit != nil && (w.Binding == nil || p.mayMove(w)) {
			scheduled++
		}
		if scheduled > mostScheduledForOdds {
			return false
		}
	}
	return true
}

func (p *Prediction) mayMove(w *resolve.Workload) bool {
	possible := p.Possible(w)
	return !possible.Exact() || len(possible.Outcomes) > 1 || !p.Expected(w).Same(w.Current)
}
