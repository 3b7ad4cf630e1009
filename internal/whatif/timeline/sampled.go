package timeline

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// sampledWork limits the default runs times the objects times the steps, to about a second of CPU time.
	sampledWork = 15_000
	// Each run costs what a whole scenario does, so there are far fewer than for one prediction.
	mostSampledRuns     = 200
	fewestDefaultRuns   = 25
	fewestRequestedRuns = 50
	// roundsPerStep is how many rounds a step may take on average before default odds are given up. A wait has one for
	// each firing of a cron rule.
	roundsPerStep = 4
	// mostFirings is the most of those for which the runs are even started.
	mostFirings = 48
)

// ErrTooManyRounds ends runs that were not asked for, once they have cost far more than their steps suggested.
var ErrTooManyRounds = errors.New("the sampled runs take too many rounds")

// Sampled follows sampled runs through time. Each round samples how it ends, and runs share a branch until they differ.
type Sampled struct {
	// Runs is how many the Ends have together.
	Runs int
	Ends []SampledEnd

	options predict.Options
	odds    odds.Options
	// roundsLeft is shared by all the runs. It is nil if odds were asked for, whatever they cost.
	roundsLeft *atomic.Int64
}

// SampledEnd is where some of the runs are after the last step.
type SampledEnd struct {
	Runs int
	// Serving has each workload's replicas that serve, and ServingBefore those before the step.
	Serving, ServingBefore map[result.Ref]int64

	branch *branch
	seed   uint64
}

// Prediction returns the last round's prediction, in which the expected run is that of these runs.
func (e SampledEnd) Prediction() *predict.Prediction { return e.branch.last.Prediction }

// Sample starts sampled runs from a timeline in which nothing has been scheduled yet, for so many steps.
// It returns nil if the request is nil, or leaves odds off for so much work.
func (t *Timeline) Sample(request *predict.OddsRequest, objects, steps int) *Sampled {
	affordable := min(mostSampledRuns, sampledWork/max(1, objects*steps))
	if request == nil || !request.Always && affordable < fewestDefaultRuns {
		return nil
	}
	s := &Sampled{Runs: request.Runs, options: t.options, odds: request.Options}
	if s.Runs == 0 {
		s.Runs = affordable
		if request.Always {
			s.Runs = max(affordable, fewestRequestedRuns)
		}
	}
	if !request.Always {
		s.roundsLeft = &atomic.Int64{}
		s.roundsLeft.Store(int64(roundsPerStep * s.Runs * steps))
	}
	s.options.Budget = budget.For(1) // runs need no search
	s.Ends = []SampledEnd{{Runs: s.Runs, branch: t.branches[0], seed: request.Seed}}
	return s
}

// Assumption says what the runs have in common.
func (s *Sampled) Assumption() string {
	text := fmt.Sprintf("Odds are estimates from %s runs in which workloads are scheduled in input order",
		result.Thousands(s.Runs))
	if !s.options.Timing.RefreshesFreely() {
		return text
	}
	pace := fmt.Sprintf("%s apart for each object or at the pace of the eviction queue", odds.TimePerObject)
	if s.odds.ApplyTime != nil {
		pace = fmt.Sprintf("over %s", *s.odds.ApplyTime)
	}
	return fmt.Sprintf("%s, %s (--apply-time), and each summary refreshes every %s (--refresh-period)",
		text, pace, s.odds.RefreshPeriod)
}

// After returns the runs after a step, which may be nil, and some time. It does not change s.
func (s *Sampled) After(ctx context.Context, step *control.Step, wait time.Duration) (*Sampled, error) {
	ends, err := forEach(ctx, len(s.Ends), func(i int) ([]SampledEnd, error) {
		end := s.Ends[i]
		page := copyOf(end.branch.page)
		if step != nil {
			if err := page.Perform(*step); err != nil {
				return nil, err
			}
		}
		page.React()
		if s.roundsLeft != nil && page.CronFirings(page.Now().Add(wait), mostFirings+1) > mostFirings {
			return nil, ErrTooManyRounds
		}
		end.branch = &branch{page: page}
		end.ServingBefore = end.Serving
		return s.run(ctx, end, page.Now().Add(wait), 0)
	})
	after := *s
	after.Ends = ends
	return &after, err
}

// run is [Timeline.run] for some sampled runs.
func (s *Sampled) run(ctx context.Context, from SampledEnd, until time.Time, repeats int) ([]SampledEnd, error) {
	if s.roundsLeft != nil && s.roundsLeft.Add(-1) < 0 {
		return nil, ErrTooManyRounds
	}
	page := from.branch.page
	p, endings, err := s.schedule(ctx, from)
	if err != nil {
		return nil, err
	}
	return forEach(ctx, len(endings), func(i int) ([]SampledEnd, error) {
		round := Round{Prediction: p.EndingIn(ctx, endings[i].Bindings), Page: copyOf(page)}
		next := from
		next.Runs = endings[i].Runs
		next.seed = rand.NewPCG(from.seed, uint64(i+1)).Uint64()
		next.branch = round.branches(ctx, &moment{expectedOnly: true}, nil, 1)[0]
		needsRound := next.branch.waitForScheduler(until)
		switch {
		case needsRound && next.branch.page.Now().After(round.Page.Now()):
			return s.run(ctx, next, until, 0)
		case needsRound && repeats < s.options.Budget.RepeatsPerInstant:
			return s.run(ctx, next, until, repeats+1)
		}
		next.branch.page.Tick(until)
		next.Serving = map[result.Ref]int64{}
		for _, w := range p.Fleet.Workloads {
			next.Serving[predict.RefOf(w.Key)], _ = round.serving(w)
		}
		return []SampledEnd{next}, nil
	})
}

// schedule predicts a round, and samples how it ends in each of some runs.
func (s *Sampled) schedule(ctx context.Context, from SampledEnd) (*predict.Prediction, []predict.SampledEnding, error) {
	page := from.branch.page
	options := s.options
	_, options.Restarted = page.Queued()
	p, err := predict.Predict(ctx, page.State(), options)
	if err != nil {
		return nil, nil, err
	}
	o := s.odds
	o.Runs = from.Runs
	o.Seed = from.seed
	if lasts := page.EvictionQueueLasts(); lasts > 0 && o.ApplyTime == nil {
		o.ApplyTime = &lasts
	}
	endings, err := p.SampledEndings(ctx, o)
	return p, endings, err
}

// copyOf returns a page for another goroutine. Even a firing that leaves a page's marking alone adds to its colours.
func copyOf(page *control.Page) *control.Page {
	return page.Only(func(manifest.Object) bool { return true })
}

// forEach joins, in order, the ends that some work on all cores leads to.
func forEach(ctx context.Context, count int, work func(i int) ([]SampledEnd, error)) ([]SampledEnd, error) {
	ends := make([][]SampledEnd, count)
	errs := make([]error, count)
	parallel.Each(ctx, count, func(i int) { ends[i], errs[i] = work(i) })
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	return slices.Concat(ends...), ctx.Err()
}

// Histogram counts the runs by a value of their ends.
func (s *Sampled) Histogram(value func(SampledEnd) int64) odds.Histogram {
	h := odds.Histogram{}
	for _, end := range s.Ends {
		h[value(end)] += end.Runs
	}
	return h
}
