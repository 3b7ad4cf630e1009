package witness

import (
	"cmp"
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// promisingFullness is how near a directed run must come to its goal for runs like it to be tried.
const promisingFullness = 0.7

// tryDirectedRuns aims at each open query with each way of placing pods, and then varies the run that came nearest.
func (s *counterexampleSearch) tryDirectedRuns(ctx context.Context, keep int) {
	if !s.mayRun(ctx, keep) {
		return
	}
	runner := directed.NewRunner(s.stages.Bounds, s.movers)
	packings := runner.Packings()
	for i, packing := range packings {
		// An unlikely way of placing pods is only for showing that some rule can be broken at all.
		if s.failed && packing != model.ByScore {
			return
		}
		runs := (s.runsLeft - keep) / (len(packings) - i)
		left := s.runsLeft - runs
		best := s.tryGoals(ctx, runner, packing, left+runs/3)
		for best != nil && best.Fullness >= promisingFullness && !s.failed && s.mayRun(ctx, left) {
			if run := s.tryPlan(ctx, runner, best.Plan.Varied(s.random)); run.Fullness >= best.Fullness {
				best = run
			}
		}
	}
}

// tryGoals fires one run for each goal, and returns the one that came nearest.
func (s *counterexampleSearch) tryGoals(
	ctx context.Context, runner *directed.Runner, packing model.Packing, keep int,
) (best *directed.Run) {
	for _, goal := range s.goals() {
		if !s.mayRun(ctx, keep) {
			break
		}
		if len(s.queriesFor(goal)) == 0 {
			continue
		}
		plan := directed.Plan{Goal: goal, Packing: packing}
		if goal.Last != nil && len(goal.Crowded) == len(s.fleet.Clusters) {
			// All pods come here anyway, and fresh summaries keep them from the clusters that are full already.
			plan.StaleFor = make([]float64, len(goal.Crowded))
		}
		run := s.tryPlan(ctx, runner, plan)
		if best == nil || run.Fullness > best.Fullness {
			best = run
		}
	}
	return best
}

func (s *counterexampleSearch) tryPlan(ctx context.Context, runner *directed.Runner, plan directed.Plan) *directed.Run {
	run := runner.Fire(plan)
	result := s.resultOf(run.Firings)
	var loads []*resolve.Load
	if plan.Last == nil {
		loads = s.fleet.Loads(s.movers, result.bindings, plan.Crowded)
	}
	s.answer(ctx, s.queriesFor(plan.Goal), result, loads)
	s.countRun()
	if plan.Last != nil && run.Fullness > 1 {
		run.Fullness = 0 // the crowded clusters are full, and that is not what it takes
	}
	return run
}

// queriesFor lists the open queries that a run towards a goal can answer. It has placed the pods of the other clusters
// in its own way, so it does not tell what else they could leave pending.
func (s *counterexampleSearch) queriesFor(goal directed.Goal) []*openQuery {
	if goal.Last == nil {
		return slices.Clone(s.byCluster[s.fleet.Clusters[goal.Crowded[0]]])
	}
	return slices.DeleteFunc(slices.Clone(s.open), func(q *openQuery) bool {
		return q.Binding == nil || q.Workload != goal.Last
	})
}

// goals takes turns between the clusters and the bindings that are asked about, the likeliest of each first.
func (s *counterexampleSearch) goals() (goals []directed.Goal) {
	clusters, bindings := s.clusterGoals(), s.bindingGoals()
	for i := range max(len(clusters), len(bindings)) {
		if i < len(clusters) {
			goals = append(goals, clusters[i])
		}
		if i < len(bindings) {
			goals = append(goals, bindings[i])
		}
	}
	return goals
}

// clusterGoals starts with the cluster for which the bounds allow the most pending pods.
func (s *counterexampleSearch) clusterGoals() (goals []directed.Goal) {
	pending := make([]int64, len(s.fleet.Clusters))
	for _, c := range s.fleet.Clusters {
		for _, count := range s.stages.Pods.Bound(c.ID) {
			pending[c.ID] += count
		}
		if s.asksAbout(c) {
			goals = append(goals, directed.Goal{Crowded: []policy.ClusterID{c.ID}})
		}
	}
	slices.SortStableFunc(goals, func(a, b directed.Goal) int {
		return cmp.Compare(pending[b.Crowded[0]], pending[a.Crowded[0]])
	})
	return goals
}

// bindingGoals crowds the clusters that a workload can use, or those that a spread constraint picks for it at first.
// It starts with the workloads that have the fewest to choose from, and with one for each set of clusters.
func (s *counterexampleSearch) bindingGoals() []directed.Goal {
	var goals, repeats []directed.Goal
	for _, w := range s.workloadsAskedAbout() {
		sets := [][]policy.ClusterID{w.FeasibleClusters}
		if targets := w.InitialOutcomes[0].Targets; w.Unit.MostTargets() < len(w.FeasibleClusters) && targets != nil {
			var picked []policy.ClusterID
			for _, t := range targets {
				picked = append(picked, t.Cluster)
			}
			sets = append(sets, picked)
		}
		for _, set := range sets {
			goal := directed.Goal{Crowded: set, Last: w}
			if slices.ContainsFunc(goals, func(g directed.Goal) bool { return slices.Equal(g.Crowded, set) }) {
				repeats = append(repeats, goal)
			} else {
				goals = append(goals, goal)
			}
		}
	}
	return append(goals, repeats...)
}

func (s *counterexampleSearch) workloadsAskedAbout() (workloads []*resolve.Workload) {
	for _, q := range s.open {
		if q.Binding != nil && len(s.stages.Bounds.SensitiveTo(q.Workload)) > 0 && !slices.Contains(workloads, q.Workload) {
			workloads = append(workloads, q.Workload)
		}
	}
	need := func(w *resolve.Workload) int64 {
		return resources.Product(w.Spec.Demand.Request[resources.CPU], int64(w.Spec.Replicas))
	}
	slices.SortStableFunc(workloads, func(a, b *resolve.Workload) int {
		return cmp.Or(cmp.Compare(len(a.FeasibleClusters), len(b.FeasibleClusters)), cmp.Compare(need(b), need(a)))
	})
	return workloads
}
