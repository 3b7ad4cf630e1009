package outage

import (
	"context"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// WitnessSearch looks for runs of a failure in which a workload serves fewer replicas than in the expected run.
//
// The eviction queue has no fixed order, and whatever comes last finds the least room. Its pods are left pending in a
// cluster whose summary has stayed stale while the others have refreshed, and it is refused if all have refreshed.
type WitnessSearch struct {
	prediction *predict.Prediction
	// before returns the state that the expected run leaves.
	before func() *state.State
	// timelinesLeft is how often a failure may still be followed through time.
	timelinesLeft int
	// directedLeft is the part of the budget for witnesses that is left for the runs which are tried in its rounds.
	directedLeft float64
}

// roundsPerTimeline is how often a failure usually schedules: at the start, after the evictions, and to retry.
const roundsPerTimeline = 3

// NewWitnessSearch returns a search that starts from a prediction's expected run.
func NewWitnessSearch(ctx context.Context, p *predict.Prediction) *WitnessSearch {
	pairs := max(1, len(p.Fleet.Workloads)*len(p.Fleet.Clusters))
	return &WitnessSearch{
		prediction:    p,
		before:        sync.OnceValue(func() *state.State { return p.Next(ctx, nil) }),
		timelinesLeft: p.Options.Budget.MergedPairs / (pairs * roundsPerTimeline),
		directedLeft:  1,
	}
}

// attempt is one way to run a failure.
type attempt struct {
	timing predict.Timing
	// directed is false for the expected run of that timing.
	directed, byRefusal bool
}

func (s *WitnessSearch) attempts() []attempt {
	timing := s.prediction.Options.Timing
	plain := []attempt{{timing: timing}}
	if timing.RefreshesFreely() {
		plain = []attempt{{timing: predict.Burst}, {timing: predict.Settled}}
	}
	return append(plain, attempt{timing: timing, directed: true}, attempt{timing: timing, directed: true, byRefusal: true})
}

// FallShort looks for a run of a failure in which a workload serves fewer replicas than needed, and returns how many it
// serves there. down is by cluster.
func (s *WitnessSearch) FallShort(
	ctx context.Context, down []bool, w *resolve.Workload, needed int64,
) (serving int64, found bool, err error) {
	for _, a := range s.attempts() {
		if s.timelinesLeft <= 0 {
			break
		}
		s.timelinesLeft--
		statuses, err := s.run(ctx, predict.Shortage{Workload: w, Needed: needed, Down: down, ByRefusal: a.byRefusal}, a)
		if err != nil {
			return 0, false, err
		}
		for _, status := range statuses {
			if status.Ref == predict.RefOf(w.Key) && status.Serving < needed {
				return status.Serving, true, nil
			}
		}
	}
	return 0, false, nil
}

func (s *WitnessSearch) run(ctx context.Context, aim predict.Shortage, a attempt) ([]result.WorkloadStatus, error) {
	p := s.prediction
	options := p.Options
	options.Timing = a.timing
	options.Budget = budget.For(1) // only one run is wanted
	prepared, err := predict.Prepare(ctx, withLast(s.before(), aim.Workload.Key), options)
	if err != nil {
		return nil, err
	}
	run := timeline.New(prepared, controllersOf(p))
	run.ExpectedOnly = true
	if err := run.Advance(ctx, nil, 0); err != nil {
		return nil, err
	}
	if a.directed {
		run.Direct = func(round *predict.Prediction) predict.FinalBindings { return s.direct(ctx, round, aim) }
	}
	if err := run.Advance(ctx, new(failStep(p.Fleet, aim.Down)), options.Budget.FailoverHorizon); err != nil {
		return nil, err
	}
	return run.Statuses(), nil
}

// direct returns the run of one round that comes nearest to an aim. The round has the same clusters, and its own workloads.
func (s *WitnessSearch) direct(ctx context.Context, round *predict.Prediction, aim predict.Shortage) predict.FinalBindings {
	i := slices.IndexFunc(round.Fleet.Workloads, func(w *resolve.Workload) bool { return w.Key == aim.Workload.Key })
	aim.Workload = round.Fleet.Workloads[i]
	part := min(s.directedLeft, 1/float64(round.Options.Budget.ShortagePart))
	bindings, spent := round.RunTowards(ctx, aim, part)
	s.directedLeft -= spent
	return bindings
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
