// Package directed fires runs that aim at the worst for some clusters.
//
// A run crowds some clusters by keeping their summaries stale while all others refresh, and by scheduling first the
// workloads that make the others look full. Each is a firing sequence of the net, so whatever it ends in is possible.
package directed

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Goal says which clusters are to get as many pods as they can.
type Goal struct {
	Crowded []policy.ClusterID
	// Last, if set, is scheduled after the others. The crowded clusters refresh before it, unless Unseen is true.
	Last   *resolve.Workload
	Unseen bool
}

// Plan is all that a run towards a goal can choose.
type Plan struct {
	Goal
	Packing model.Packing
	// Order has the workloads that depend on order, but for Last and those that only free room, which follow it. If it
	// is nil, each is chosen when its turn comes.
	Order []*resolve.Workload
	// Hope is how far the estimates of the other clusters are expected to fall, from 0 to 1. It guides that choice.
	Hope float64
	// StaleFor has, by cluster, the part of the order during which it refreshes only once it would show no room. If it
	// is nil, that is all of it for the crowded clusters, and none for the others.
	StaleFor []float64
	// ChooseForLast, if set, picks among the outcomes of Last. Otherwise it gets the one that crowds most.
	ChooseForLast model.Choice
	// strayed has the positions in Order of the workloads that gave the crowded clusters less than they might.
	strayed []int
}

// Run is a run that has ended.
type Run struct {
	// Plan has the order that it took, and can be varied.
	Plan    Plan
	Firings []model.Firing
	// Fullness says how near it came to the goal. It is about 1 where the crowded clusters have no room.
	Fullness float64
	// Work is what it took, counted in pairs of a workload and a cluster.
	Work int
	// SeenByLast has, by cluster, the summaries that Last was scheduled by.
	SeenByLast []policy.Summary
}

// Runner fires runs one after another. It is not safe for concurrent use.
type Runner struct {
	table   *bounds.Table
	fleet   *resolve.Fleet
	movers  []*resolve.Workload
	sampler *model.Sampler
	// read has the clusters whose summaries matter to some workload.
	read []policy.ClusterID
	// sensitive is how many of the movers depend on order.
	sensitive int
	// fewestSlots has, by cluster, the fewest pod slots that any node has free.
	fewestSlots []int64
}

// NewRunner returns a runner that schedules the movers, which are those of the table.
func NewRunner(table *bounds.Table, movers []*resolve.Workload) *Runner {
	m := table.Model()
	r := &Runner{table: table, fleet: m.Fleet, movers: movers, sampler: m.NewSampler(movers, table.SensitiveTo)}
	for _, w := range movers {
		if table.Sensitive(w) {
			r.sensitive++
		}
		for _, slot := range table.SensitiveTo(w) {
			r.read = append(r.read, w.FeasibleClusters[slot])
		}
	}
	for _, c := range m.Fleet.Clusters {
		fewest := int64(resources.Unlimited)
		for _, node := range c.Start.Nodes {
			fewest = min(fewest, node.Free[resources.Pods])
		}
		r.fewestSlots = append(r.fewestSlots, fewest)
	}
	slices.Sort(r.read)
	r.read = slices.Compact(r.read)
	return r
}

// Packings lists the ways of placing pods that can make a difference, the likeliest first.
func (r *Runner) Packings() []model.Packing {
	if slices.ContainsFunc(r.read, func(id policy.ClusterID) bool { return r.fleet.Clusters[id].Graded() }) {
		return []model.Packing{model.ByScore, model.LowerGrades, model.FillNode}
	}
	return []model.Packing{model.ByScore}
}

// refreshesInRun is about how often summaries refresh in a long run. More would cost time, and change little.
const refreshesInRun = 24

// firing is a run in progress.
type firing struct {
	*Runner
	plan Plan
	run  model.Run
	// order has the part of the plan's order that has been scheduled, and refreshedAt is its length at the last refresh.
	order       []*resolve.Workload
	refreshedAt int
	strayed     []int
	firings     []model.Firing
	// clusters is by cluster.
	clusters []clusterState
	work     int
}

// Fire fires a run.
func (r *Runner) Fire(plan Plan) *Run {
	f := r.start(plan)
	if plan.Order == nil {
		f.scheduleGreedily()
	}
	for _, w := range plan.Order {
		f.refreshIfDue()
		f.scheduleInOrder(w)
	}
	run := &Run{Plan: f.plan}
	run.Plan.Order, run.Plan.strayed = f.order, f.strayed
	if plan.Last != nil {
		f.refresh(func(id policy.ClusterID) bool { return f.clusters[id].crowded != plan.Unseen })
		run.SeenByLast = f.run.Summaries(plan.Last)
		run.Fullness = f.fullnessByEstimates(run.SeenByLast)
		f.schedule(plan.Last)
	}
	for _, w := range r.movers {
		if f.run.Waits(w) {
			f.schedule(w)
		}
	}
	if plan.Last == nil {
		run.Fullness = f.fullnessByPods()
	}
	run.Firings = f.firings
	run.Work = f.work
	return run
}

// start schedules the workloads that get the same whenever they come, so that all others see their pods.
func (r *Runner) start(plan Plan) *firing {
	f := &firing{Runner: r, plan: plan, run: r.sampler.NewRun()}
	for _, c := range r.fleet.Clusters {
		f.clusters = append(f.clusters, clusterState{added: r.fleet.Space.Zero(), summary: c.View.Summary})
	}
	for _, id := range plan.Crowded {
		f.clusters[id].crowded = true
	}
	if plan.StaleFor == nil {
		f.plan.StaleFor = make([]float64, len(f.clusters))
		for _, id := range plan.Crowded {
			f.plan.StaleFor[id] = 1
		}
	}
	for _, w := range r.movers {
		if !r.table.Sensitive(w) && w != plan.Last && !OnlyFreesRoom(w) {
			f.schedule(w)
		}
	}
	f.refreshedAt = -len(r.movers)
	return f
}

// refreshIfDue refreshes at once the clusters that would show no room, and from time to time all that are not stale.
func (f *firing) refreshIfDue() {
	due := len(f.order)-f.refreshedAt > f.sensitive/refreshesInRun
	if due {
		f.refreshedAt = len(f.order)
	}
	f.refresh(func(id policy.ClusterID) bool {
		isStale := float64(len(f.order)) < f.plan.StaleFor[id]*float64(f.sensitive)
		return due && !isStale || f.hasJustRunOut(id)
	})
}

func (f *firing) refresh(wanted func(policy.ClusterID) bool) {
	for _, cluster := range f.read {
		state := &f.clusters[cluster]
		if state.stopsCount || !wanted(cluster) {
			continue
		}
		if c := f.fleet.Clusters[cluster]; state.crowded && c.Graded() && f.plan.Packing == model.FillNode {
			state.filled = f.nodeFilled(c)
		}
		if refresh, fired := f.run.RefreshPacked(cluster, f.plan.Packing); fired {
			f.firings = append(f.firings, refresh)
			f.work += refreshWork(f.fleet.Clusters[cluster], state.unseen)
			state.stopsCount = refresh.StopsCount
			state.unseen = 0
		}
	}
}

func (f *firing) scheduleInOrder(w *resolve.Workload) {
	if outcome := f.schedule(w); f.crowding(outcome) < f.mostCrowdingProven(w) {
		f.strayed = append(f.strayed, len(f.order))
	}
	f.order = append(f.order, w)
}

func (f *firing) schedule(w *resolve.Workload) *policy.Outcome {
	choose := f.mostCrowding
	if w == f.plan.Last && f.plan.ChooseForLast != nil {
		choose = f.plan.ChooseForLast
	}
	outcome := f.run.Schedule(w, w.Ties, choose)
	f.firings = append(f.firings, model.Firing{Kind: model.Propagate, Workload: w, Outcome: outcome})
	f.work += w.SchedulingWork()
	for _, change := range w.PodChanges(outcome) {
		f.count(change)
	}
	return outcome
}

func (f *firing) mostCrowding(outcomes []*policy.Outcome) *policy.Outcome {
	return slices.MaxFunc(outcomes, func(a, b *policy.Outcome) int { return cmp.Compare(f.crowding(a), f.crowding(b)) })
}

// crowding returns the replicas that an outcome gives the crowded clusters.
func (f *firing) crowding(o *policy.Outcome) (replicas int64) {
	for _, t := range o.Targets {
		if f.clusters[t.Cluster].crowded {
			replicas += int64(t.Replicas)
		}
	}
	return replicas
}

// mostCrowdingProven returns the most replicas that the bounds let a workload give the crowded clusters.
func (f *firing) mostCrowdingProven(w *resolve.Workload) (most int64) {
	for slot, cluster := range w.FeasibleClusters {
		if f.clusters[cluster].crowded {
			most += int64(f.table.Of(w).Ranges[slot].Max)
		}
	}
	return most
}
