package whatif

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// AddOdds plays a scenario again in sampled runs, and adds their figures to the result of Play.
func AddOdds(
	ctx context.Context, played *result.ScenarioResult, prepared *predict.Prepared, s *scenario.Scenario,
	request *predict.OddsRequest,
) error {
	start, err := newTimeline(prepared, s)
	if err != nil {
		return err
	}
	runs := start.Sample(request, len(prepared.Input.Set.Objects), len(s.Steps)+1)
	if runs == nil {
		return nil
	}
	runs, err = runs.After(ctx, nil, 0)
	if err != nil {
		return err
	}
	varies := false
	for i, step := range s.Steps {
		runs, err = runs.After(ctx, step.Transition(), step.Duration())
		if errors.Is(err, timeline.ErrTooManyRounds) {
			text := fmt.Sprintf("There are no odds from step %d on, since they would take long; --odds gives them", i+1)
			played.Assumptions = append(played.Assumptions, text)
			break
		}
		if err != nil {
			return err
		}
		workloads := played.Steps[i].Workloads
		addStepOdds(workloads, runs)
		varies = varies || slices.ContainsFunc(workloads, func(w result.WorkloadStatus) bool { return w.Varies != nil })
	}
	if varies || len(runs.Ends) > 1 {
		played.Assumptions = append(played.Assumptions, runs.Assumption())
	}
	return nil
}

// workloadAtEnd is one workload at the end of some sampled runs.
type workloadAtEnd struct {
	prediction *predict.Prediction
	workload   *resolve.Workload
	runs       int
}

func addStepOdds(statuses []result.WorkloadStatus, runs *timeline.Sampled) {
	atEnds := map[result.Ref][]workloadAtEnd{}
	for _, end := range runs.Ends {
		p := end.Prediction()
		// Outcomes number the clusters, so they can be compared only while all runs have the same ones.
		if len(p.Fleet.Clusters) != len(runs.Ends[0].Prediction().Fleet.Clusters) {
			return
		}
		for _, w := range p.Fleet.Workloads {
			ref := predict.RefOf(w.Key)
			atEnds[ref] = append(atEnds[ref], workloadAtEnd{p, w, end.Runs})
		}
	}
	for i := range statuses {
		status := &statuses[i]
		if ends := atEnds[status.Ref]; len(ends) == len(runs.Ends) {
			addWorkloadOdds(&status.Workload, ends, runs.Runs)
			serving := runs.Histogram(func(end timeline.SampledEnd) int64 { return end.Serving[status.Ref] })
			status.LikelyServing = serving.Likely()
		}
	}
}

func addWorkloadOdds(r *result.Workload, ends []workloadAtEnd, runs int) {
	var tally odds.Tally
	for i, end := range ends {
		tally.Add(end.prediction.Expected(end.workload), i, end.runs)
	}
	p := ends[0].prediction
	p.AddBindingOdds(r, ends[0].workload, tally.Frequencies(), runs, func(slot int) result.ClusterPlacement {
		name := p.Fleet.Clusters[ends[0].workload.FeasibleClusters[slot]].Name
		return result.ClusterPlacement{Name: name, Max: r.ElsewhereMax, MaxPending: r.ElsewhereMaxPending}
	})
	for _, placement := range r.Clusters {
		cluster, found := p.Fleet.Scheduler.Find(placement.Name)
		if !found || !p.SamplesPending(ends[0].workload, cluster) {
			continue
		}
		withPending := 0
		for _, end := range ends {
			if end.prediction.Pending(end.workload, cluster) > 0 {
				withPending += end.runs
			}
		}
		placement.PendingProbability = new(float64(withPending) / float64(runs))
	}
}
