package outage

import (
	"context"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// WitnessSearch looks for runs of a failure in which workloads serve fewer replicas than in the expected run.
//
// The eviction queue has no fixed order, and whatever comes last finds the least room. If no summary has refreshed by
// then its pods are left pending, and if all have it is refused.
type WitnessSearch struct {
	prediction *predict.Prediction
	// before returns the state that the expected run leaves.
	before func() *state.State
	// runsLeft is what remains of the budget.
	runsLeft int
}

// roundsPerRun is how often a run of a failure usually schedules: at the start, after the evictions, and to retry.
const roundsPerRun = 3

// NewWitnessSearch returns a search that starts from a prediction's expected run.
func NewWitnessSearch(ctx context.Context, p *predict.Prediction) *WitnessSearch {
	pairs := max(1, len(p.Fleet.Workloads)*len(p.Fleet.Clusters))
	return &WitnessSearch{
		prediction: p,
		before:     sync.OnceValue(func() *state.State { return p.Next(ctx, nil) }),
		runsLeft:   p.Options.Budget.MergedPairs / (pairs * roundsPerRun),
	}
}

// LeastServing tries the runs of a failure in which a workload is evicted last. It returns the fewest replicas that
// each workload serves in them, or nothing once the budget is spent. down is by cluster.
func (s *WitnessSearch) LeastServing(ctx context.Context, down []bool, last manifest.Key) (map[result.Ref]int64, error) {
	timings := []predict.Timing{s.prediction.Options.Timing}
	if timings[0].RefreshesFreely() {
		timings = []predict.Timing{predict.Burst, predict.Settled}
	}
	least := map[result.Ref]int64{}
	for _, timing := range timings {
		if s.runsLeft <= 0 {
			break
		}
		s.runsLeft--
		statuses, err := s.run(ctx, down, last, timing)
		if err != nil {
			return nil, err
		}
		for _, status := range statuses {
			if known, found := least[status.Ref]; !found || status.Serving < known {
				least[status.Ref] = status.Serving
			}
		}
	}
	return least, nil
}

func (s *WitnessSearch) run(
	ctx context.Context, down []bool, last manifest.Key, timing predict.Timing,
) ([]result.WorkloadStatus, error) {
	p := s.prediction
	options := p.Options
	options.Timing = timing
	options.Budget = budget.For(1) // only the expected run is wanted
	prepared, err := predict.Prepare(ctx, withLast(s.before(), last), options)
	if err != nil {
		return nil, err
	}
	run := timeline.New(prepared, controllersOf(p))
	run.ExpectedOnly = true
	if err := run.Advance(ctx, nil, 0); err != nil {
		return nil, err
	}
	if err := run.Advance(ctx, new(failStep(p.Fleet, down)), options.Budget.FailoverHorizon); err != nil {
		return nil, err
	}
	return run.Statuses(), nil
}

// withLast returns a state in which one workload comes after all the others.
func withLast(before *state.State, workload manifest.Key) *state.State {
	isOwn := func(o manifest.Object) bool {
		binding, isBinding := o.(*manifest.Binding)
		return o.Head().Key == workload || isBinding && binding.Template() == workload
	}
	objects := slices.Clone(before.Set.Objects)
	slices.SortStableFunc(objects, func(a, b manifest.Object) int { return order.FalseFirst(isOwn(a), isOwn(b)) })
	reordered := *before
	reordered.Set = &manifest.Set{Objects: objects}
	return &reordered
}
