package witness

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// runResult is a run that has ended.
type runResult struct {
	firings []model.Firing
	// bindings is by workload, and may be nil for one that cannot move.
	bindings   []*policy.Outcome
	isExpected bool
}

// recorder fires the net, and remembers the firings.
type recorder struct {
	run     model.Run
	firings []model.Firing
}

func (r *recorder) schedule(w *resolve.Workload, choose model.Choice) {
	outcome := r.run.Schedule(w, w.Ties, choose)
	r.firings = append(r.firings, model.Firing{Kind: model.Propagate, Workload: w, Outcome: outcome})
}

// try fires a Refresh or a Release if it can.
func (r *recorder) try(f model.Firing) {
	var fired bool
	if f.Kind == model.Release {
		fired = r.run.Release(f.Cluster)
	} else {
		f, fired = r.run.RefreshPacked(f.Cluster, f.Packing)
	}
	if fired {
		r.firings = append(r.firings, f)
	}
}

func (r *recorder) result() runResult {
	return runResult{firings: r.firings, bindings: r.run.Bindings()}
}

// replay fires the start of a run as far as it is possible, and then the other movers in input order.
// Ties that the start leaves open fall the favoured cluster's way.
func (s *counterexampleSearch) replay(start []model.Firing, favoured *resolve.Cluster) runResult {
	r := &recorder{run: s.net().NewRun()}
	for _, f := range start {
		if f.Kind != model.Propagate {
			r.try(f)
			continue
		}
		r.schedule(f.Workload, func(outcomes []*policy.Outcome) *policy.Outcome {
			if i := slices.IndexFunc(outcomes, f.Outcome.Same); i >= 0 {
				return outcomes[i]
			}
			return favour(outcomes, favoured)
		})
	}
	for _, w := range s.movers {
		if r.run.Waits(w) {
			r.schedule(w, favouring(favoured))
		}
	}
	return r.result()
}

func favouring(c *resolve.Cluster) model.Choice {
	return func(outcomes []*policy.Outcome) *policy.Outcome { return favour(outcomes, c) }
}

// randomRun fires a random run that leans towards answering a query.
// To crowd a cluster, it keeps that summary stale while the others refresh.
func (s *counterexampleSearch) randomRun(q Query) runResult {
	workloads := s.randomOrder(q)
	favoured := q.Cluster
	if favoured == nil && len(q.Workload.FeasibleClusters) > 0 {
		feasible := q.Workload.FeasibleClusters
		favoured = s.fleet.Clusters[feasible[s.random.IntN(len(feasible))]]
	}
	usualChance := s.random.Float64()
	chances := s.refreshChances(usualChance)
	if favoured != nil && (q.Binding == nil || s.random.IntN(3) == 0) {
		chances[favoured.ID] = 0
	}
	holdsRoom := s.stages.Bounds.Model().HoldsRoom()
	r := &recorder{run: s.net().NewRun()}
	for _, w := range workloads {
		// In every other run, the workload that is asked about sees all that came before it.
		seesAll := w == q.Workload && q.Binding != nil && s.randomRuns%2 == 0
		for _, slot := range s.stages.Bounds.SensitiveTo(w) {
			cluster := w.FeasibleClusters[slot]
			if seesAll || s.random.Float64() < chances[cluster] {
				r.try(model.Firing{Kind: model.Refresh, Cluster: cluster})
			}
			if holdsRoom && s.random.Float64() < usualChance {
				r.try(model.Firing{Kind: model.Release, Cluster: cluster})
			}
		}
		r.schedule(w, favouring(favoured))
	}
	return r.result()
}

// refreshChances returns, by cluster, the chance of a refresh before each workload. Runs take turns with three
// patterns: all clusters always, all at the usual chance, and each either always or never.
func (s *counterexampleSearch) refreshChances(usual float64) []float64 {
	chances := make([]float64, len(s.fleet.Clusters))
	for id := range chances {
		patterns := [...]float64{1, usual, math.Round(s.random.Float64())}
		chances[id] = patterns[s.randomRuns%len(patterns)]
	}
	return chances
}

// randomOrder shuffles the movers. To starve a workload, three runs in four schedule it last, though ahead of those
// that only free room.
func (s *counterexampleSearch) randomOrder(q Query) []*resolve.Workload {
	workloads := slices.Clone(s.movers)
	s.random.Shuffle(len(workloads), func(i, j int) { workloads[i], workloads[j] = workloads[j], workloads[i] })
	if q.Binding == nil || s.random.IntN(4) == 0 {
		return workloads
	}
	lateness := func(w *resolve.Workload) int {
		switch {
		case w == q.Workload:
			return 1
		case directed.OnlyFreesRoom(w):
			return 2
		}
		return 0
	}
	slices.SortStableFunc(workloads, func(x, y *resolve.Workload) int { return lateness(x) - lateness(y) })
	return workloads
}
