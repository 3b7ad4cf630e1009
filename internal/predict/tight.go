package predict

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/predict/search"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// tight says, by workload, whether a run is known for each end of each of its ranges.
func (p *Prediction) tight(ctx context.Context) []bool {
	tight := make([]bool, len(p.Fleet.Workloads))
	var bounded []*resolve.Workload
	for _, w := range p.Fleet.Workloads {
		tight[w.Index] = p.Possible(w).Exact()
		if !tight[w.Index] {
			bounded = append(bounded, w)
		}
	}
	limits := p.Options.Budget
	if len(bounded) == 0 || len(bounded) > limits.TightWorkloads {
		return tight
	}
	movers := p.table.Movers()
	a := &attainment{
		prediction: p,
		runner:     directed.NewRunner(p.table, movers),
		runsLeft:   directed.RunsWithin(limits.Witness, p.Fleet, movers) / limits.TightPart,
		reached:    map[*resolve.Workload]*policy.Bounds{},
	}
	for _, w := range bounded {
		a.reached[w] = new(policy.NoBounds(len(w.FeasibleClusters)))
		a.reached[w].Cover(w.FeasibleClusters, p.Expected(w))
	}
	for _, w := range bounded {
		a.attain(ctx, w)
	}
	a.seekTheRest(ctx)
	for _, w := range bounded {
		tight[w.Index] = slices.Equal(a.reached[w].Ranges, p.Possible(w).Ranges)
	}
	return tight
}

// attainment directs runs at the ends of ranges.
type attainment struct {
	prediction *Prediction
	runner     *directed.Runner
	runsLeft   int
	// reached has the ranges that the runs so far span, for each workload that is not exact.
	reached map[*resolve.Workload]*policy.Bounds
}

// attain gives up on a workload at the first end that it misses.
func (a *attainment) attain(ctx context.Context, w *resolve.Workload) {
	for slot, cluster := range w.FeasibleClusters {
		proven, reached := a.prediction.Possible(w).Ranges[slot], &a.reached[w].Ranges[slot]
		only := directed.Goal{Crowded: []policy.ClusterID{cluster}, Last: w}
		others := directed.Goal{Crowded: slices.Delete(slices.Clone(w.FeasibleClusters), slot, slot+1), Last: w}
		atMax := func() bool { return reached.Max == proven.Max }
		atMin := func() bool { return reached.Min == proven.Min }
		a.fireUntil(ctx, atMax, unseen(only), others)
		if !atMax() {
			return
		}
		a.fireUntil(ctx, atMin, unseen(others), only)
		if !atMin() {
			return
		}
	}
}

// seekTheRest searches the net for the ends that the runs have missed.
func (a *attainment) seekTheRest(ctx context.Context) {
	missed := map[*resolve.Workload][]policy.Target{}
	for w, reached := range a.reached {
		for slot, proven := range a.prediction.Possible(w).Ranges {
			if reached.Ranges[slot].Min != proven.Min {
				missed[w] = append(missed[w], policy.Target{Cluster: w.FeasibleClusters[slot], Replicas: proven.Min})
			}
			if reached.Ranges[slot].Max != proven.Max {
				missed[w] = append(missed[w], policy.Target{Cluster: w.FeasibleClusters[slot], Replicas: proven.Max})
			}
		}
	}
	for w, outcomes := range search.Seek(ctx, a.prediction.table, missed) {
		for _, o := range outcomes {
			a.reached[w].Cover(w.FeasibleClusters, o)
		}
	}
}

func unseen(goal directed.Goal) directed.Goal {
	goal.Unseen = true
	return goal
}

func (a *attainment) fireUntil(ctx context.Context, done func() bool, goals ...directed.Goal) {
	for _, packing := range a.runner.Packings() {
		for _, goal := range goals {
			if done() || a.runsLeft == 0 || ctx.Err() != nil {
				return
			}
			a.runsLeft--
			for _, f := range a.runner.Fire(directed.Plan{Goal: goal, Packing: packing}).Firings {
				if reached := a.reached[f.Workload]; f.Kind == model.Propagate && reached != nil {
					reached.Cover(f.Workload.FeasibleClusters, f.Outcome)
				}
			}
		}
	}
}
