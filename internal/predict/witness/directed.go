package witness

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// These were fitted to random batches of new workloads.
const (
	// promisingFullness is how near a directed run must come to its goal for runs like it to be tried.
	promisingFullness = 0.55
	// missesBeforeGivingUp is how many goals of one kind may fall short of that before the less likely ones are skipped.
	missesBeforeGivingUp = 3
	// finalists is how many of the nearest runs are varied at first. Each round drops the worse half.
	finalists = 4
	// triesPerWorkload, times the length of a run's order, is how many variations in a row may bring it no nearer.
	triesPerWorkload = 12
	// byScorePart is the part of the work for kube-scheduler's way of placing pods, where there are others.
	// firstRunsPart is the part of each way's work for the first run at each goal.
	byScorePart, firstRunsPart = 0.15, 0.4
	// A run's order is chosen in the hope that the other clusters' estimates fall by these parts.
	usualHope, lowHope, highHope = 0.6, 0.3, 0.9
)

// directedSearch is the part of a search that fires directed runs.
type directedSearch struct {
	*counterexampleSearch
	runner *directed.Runner
}

// tryDirectedRuns aims at the open queries with kube-scheduler's way of placing pods, and then with the others.
func (s *counterexampleSearch) tryDirectedRuns(ctx context.Context, keep float64) {
	if !s.mayRun(ctx, keep) {
		return
	}
	d := directedSearch{s, directed.NewRunner(s.stages.Bounds, s.movers)}
	packings := d.runner.Packings()
	if len(packings) == 1 {
		d.tryPackings(ctx, packings, keep)
		return
	}
	d.tryPackings(ctx, packings[:1], s.keepingAllBut(byScorePart, keep))
	// An unlikely way of placing pods is only for showing that some rule can be broken at all.
	if !s.failed {
		d.tryPackings(ctx, packings[1:], keep)
	}
}

// keepingAllBut returns the work to keep, so that one step spends only a part of what is left above keep.
func (s *counterexampleSearch) keepingAllBut(part, keep float64) float64 {
	return s.runsLeft - part*(s.runsLeft-keep)
}

// tryPackings fires runs at each goal, and then varies those that came nearest.
func (d directedSearch) tryPackings(ctx context.Context, packings []model.Packing, keep float64) {
	nearest := d.tryGoals(ctx, packings, d.keepingAllBut(firstRunsPart, keep))
	for count := finalists; count > 0 && !d.failed; count /= 2 {
		slices.SortStableFunc(nearest, func(a, b *directed.Run) int { return cmp.Compare(b.Fullness, a.Fullness) })
		nearest = nearest[:min(count, len(nearest))]
		roundsLeft := bits.Len(uint(count))
		for i := range nearest {
			left := d.keepingAllBut(1/float64(roundsLeft*len(nearest)-i), keep)
			if count == finalists {
				nearest[i] = d.tryOtherHopes(ctx, nearest[i], left)
			}
			nearest[i] = d.vary(ctx, nearest[i], left)
		}
	}
}

// tryGoals returns the nearest run for each goal that looks promising.
func (d directedSearch) tryGoals(ctx context.Context, packings []model.Packing, keep float64) (nearest []*directed.Run) {
	var clusterMisses, bindingMisses int
	for _, goal := range d.goals() {
		misses, useful := &clusterMisses, packings
		if goal.Last != nil {
			// The last packing lowers estimates most.
			misses, useful = &bindingMisses, packings[len(packings)-1:]
		}
		var best *directed.Run
		for _, packing := range useful {
			if *misses < missesBeforeGivingUp && d.mayRun(ctx, keep) && len(d.queriesFor(goal)) > 0 {
				best = d.tryPlan(ctx, directed.Plan{Goal: goal, Packing: packing, Hope: usualHope}, best)
			}
		}
		switch {
		case best == nil:
		case best.Fullness >= promisingFullness:
			nearest = append(nearest, best)
		case d.needsFullClusters(goal):
			*misses++
		}
	}
	return nearest
}

// needsFullClusters reports whether a goal's runs can answer a query only by leaving its clusters without room.
// A rule about where replicas go, or about pods that keep each other off nodes, can break long before that.
func (d directedSearch) needsFullClusters(goal directed.Goal) bool {
	return !slices.ContainsFunc(d.queriesFor(goal), func(q *openQuery) bool {
		if q.Binding != nil || q.Use != nil {
			return !q.Refusal
		}
		class := q.Workload.Works.For(q.Cluster.ID).Class
		return class == nil || class.Rules != nil
	})
}

// tryOtherHopes chooses a run's order again, also with the other clusters refreshing only once they have no room.
func (d directedSearch) tryOtherHopes(ctx context.Context, best *directed.Run, keep float64) *directed.Run {
	stale := [][]float64{nil}
	if best.Plan.Packing == model.FillNode {
		stale = append(stale, slices.Repeat([]float64{1}, len(d.fleet.Clusters)))
	}
	for _, hope := range []float64{highHope, lowHope} {
		for _, staleFor := range stale {
			if !d.failed && d.mayRun(ctx, keep) {
				plan := directed.Plan{Goal: best.Plan.Goal, Packing: best.Plan.Packing, Hope: hope, StaleFor: staleFor}
				best = d.tryPlan(ctx, plan, best)
			}
		}
	}
	return best
}

// vary tries runs that differ a little from the nearest so far, until they no longer come nearer.
func (d directedSearch) vary(ctx context.Context, best *directed.Run, keep float64) *directed.Run {
	patience := triesPerWorkload * (len(best.Plan.Order) + 1)
	for tries := 0; tries < patience && !d.failed && d.mayRun(ctx, keep); tries++ {
		before := best.Fullness
		best = d.tryPlan(ctx, best.Plan.Varied(d.random), best)
		if best.Fullness > before {
			tries = 0
		}
	}
	return best
}

// tryPlan fires a run, and returns it unless best, which may be nil, came nearer.
func (d directedSearch) tryPlan(ctx context.Context, plan directed.Plan, best *directed.Run) *directed.Run {
	run := d.runner.Fire(plan)
	result := d.resultOf(run.Firings)
	var loads []*resolve.Load
	if plan.Last == nil {
		loads = d.fleet.Loads(d.movers, result.bindings, plan.Crowded)
	}
	d.answer(ctx, d.queriesFor(plan.Goal), result, loads)
	d.charge(run.Work)
	if plan.Last != nil && run.Fullness > 1 {
		run.Fullness = 0 // the crowded clusters are full, and that is not what it takes
	}
	if best != nil && best.Fullness > run.Fullness {
		return best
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
		targets := w.InitialOutcomes[0].Targets
		if w.Unit.MostTargets() < len(w.FeasibleClusters) && targets != nil && !s.movesOnWhenCrowded(w) {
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

// movesOnWhenCrowded is true of a new workload that is asked only about a refusal. If the clusters that it picks at first
// are full, it picks others.
func (s *counterexampleSearch) movesOnWhenCrowded(w *resolve.Workload) bool {
	asksMore := func(q *openQuery) bool { return q.Workload == w && q.Binding != nil && !q.Refusal }
	return len(w.Spec.Targets) == 0 && !slices.ContainsFunc(s.open, asksMore)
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
