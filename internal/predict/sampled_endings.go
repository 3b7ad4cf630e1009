package predict

import (
	"context"
	"sync"

	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// SampledEnding is one way in which all the bindings ended together, and in how many sampled runs.
type SampledEnding struct {
	Bindings FinalBindings
	Runs     int
}

// SampledEndings samples timed runs, and returns their different endings.
func (p *Prediction) SampledEndings(ctx context.Context, o odds.Options) (endings []SampledEnding, err error) {
	samples := odds.Sample(ctx, p.table, o)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	known := map[string]int{}
	for run := range samples.Runs {
		var key []byte
		bindings := make(FinalBindings, len(p.Fleet.Workloads))
		for i, w := range p.Fleet.Workloads {
			bindings[i] = samples.Binding(run, w)
			key = bindings[i].AppendKey(key)
		}
		i, found := known[string(key)]
		if !found {
			i = len(endings)
			known[string(key)] = i
			endings = append(endings, SampledEnding{Bindings: bindings})
		}
		endings[i].Runs += samples.Runs[run].Count
	}
	return endings, nil
}

// EndingIn returns the same prediction with another of its runs as the expected one.
func (p *Prediction) EndingIn(ctx context.Context, bindings FinalBindings) *Prediction {
	loads := sync.OnceValue(func() []*resolve.Load {
		return p.Fleet.Loads(p.Fleet.Workloads, bindings, p.Fleet.Scheduler.All())
	})
	expected := podfit.Expected{Marking: p.Settle(ctx, bindings, true).marking, Bindings: bindings, Loads: loads}
	other := &Prediction{
		Prepared: p.Prepared,
		Options:  p.Options,
		Input:    p.Input,
		Fleet:    p.Fleet,
		model:    p.model,
		table:    p.table,
		search:   p.search,
		pods:     p.pods.WithExpected(ctx, expected),
		expected: expected,

		placingWork: p.placingWork,
	}
	other.growth = sync.OnceValue(other.sumGrowth)
	return other
}

// SampledServing counts a workload's pods that run outside some clusters in a sampled run.
func SampledServing(o *odds.Odds, run int, w *resolve.Workload, down []bool) (pods int64) {
	for _, t := range o.Binding(run, w).Targets {
		if !down[t.Cluster] {
			pods += running(w, t.Cluster, t.Replicas, true, o.Pending(run, w, t.Cluster))
		}
	}
	return pods
}
