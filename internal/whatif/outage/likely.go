package outage

import (
	"context"
	"errors"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// mostSurvivorsForOdds is the most workloads hit, over all failures, at which a sweep gives odds by default.
const mostSurvivorsForOdds = 10_000

// AddOdds adds likely figures to a sweep over one kind of domain, if a request turns them on.
func AddOdds(
	ctx context.Context, sweep *result.Sweep, p *predict.Prediction, kind string, request *predict.OddsRequest,
) error {
	survivors := 0
	for _, failure := range sweep.Failures {
		survivors += len(failure.Workloads)
	}
	switch {
	case !p.WantsOdds(request) || survivors > mostSurvivorsForOdds && !request.Always:
		return nil
	case p.FailsOver():
		return addOddsOfFailover(ctx, sweep, p, kind, request)
	}
	sampled, err := p.Odds(ctx, request.Options)
	if err != nil {
		return err
	}
	workloads := map[result.Ref]*resolve.Workload{}
	for _, w := range p.Fleet.Workloads {
		workloads[predict.RefOf(w.Key)] = w
	}
	alreadyDown := p.Fleet.Down(kind, nil)
	parallel.Each(ctx, len(sweep.Failures), func(i int) {
		failure := &sweep.Failures[i]
		down := p.Fleet.Down(kind, failure.Failed)
		lost := make([]int64, len(sampled.Runs))
		for j := range failure.Workloads {
			w := workloads[failure.Workloads[j].Ref]
			serving := odds.Histogram{}
			for run := range sampled.Runs {
				left := predict.SampledServing(sampled, run, w, down)
				serving[left] += sampled.Runs[run].Count
				lost[run] += predict.SampledServing(sampled, run, w, alreadyDown) - left
			}
			failure.Workloads[j].LikelyServing = serving.Likely()
		}
		failure.LikelyLost = sampled.Histogram(func(run int) int64 { return lost[run] }).Likely()
	})
	if sampled.Vary() {
		sweep.Assumptions = append(sweep.Assumptions, p.OddsAssumption(sampled))
	}
	return ctx.Err()
}

// addOddsOfFailover follows each failure through time in sampled runs.
func addOddsOfFailover(
	ctx context.Context, sweep *result.Sweep, p *predict.Prediction, kind string, request *predict.OddsRequest,
) error {
	start := timeline.New(p.Prepared, controllersOf(p)).Sample(request, len(p.Input.Set.Objects), len(sweep.Failures)+1)
	if start == nil {
		return nil
	}
	before, err := start.After(ctx, nil, 0)
	if err != nil {
		return err
	}
	for i := range sweep.Failures {
		failure := &sweep.Failures[i]
		step := failStep(p.Fleet, p.Fleet.Down(kind, failure.Failed))
		after, err := before.After(ctx, &step, p.Options.Budget.FailoverHorizon)
		if errors.Is(err, timeline.ErrTooManyRounds) { // the worst failures come first, and have their odds
			break
		}
		if err != nil {
			return err
		}
		for j, survivor := range failure.Workloads {
			serving := after.Histogram(func(end timeline.SampledEnd) int64 { return end.Serving[survivor.Ref] })
			failure.Workloads[j].LikelyServing = serving.Likely()
		}
		failure.LikelyLost = after.Histogram(func(end timeline.SampledEnd) (lost int64) {
			for _, survivor := range failure.Workloads {
				lost += max(0, end.ServingBefore[survivor.Ref]-end.Serving[survivor.Ref])
			}
			return lost
		}).Likely()
	}
	sweep.Assumptions = append(sweep.Assumptions, start.Assumption())
	return nil
}
