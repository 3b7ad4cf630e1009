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
	// Order has the workloads but for Last and those that only free room, which follow it. If it is nil, each is chosen
	// when its turn comes.
	Order []*resolve.Workload
	// StaleFor has, for each crowded cluster, the part of the order during which it does not refresh. If it is nil,
	// that is all of it.
	StaleFor []float64
	// ChooseForLast, if set, picks among the outcomes of Last. Otherwise it gets the one that crowds most.
	ChooseForLast model.Choice
}

// Run is a run that has ended.
type Run struct {
	// Plan has the order that it took.
	Plan    Plan
	Firings []model.Firing
	// Fullness says how near it came to the goal. It is about 1 where the crowded clusters have no room.
	Fullness float64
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
}

// NewRunner returns a runner that schedules the movers, which are those of the table.
func NewRunner(table *bounds.Table, movers []*resolve.Workload) *Runner {
	m := table.Model()
	r := &Runner{table: table, fleet: m.Fleet, movers: movers, sampler: m.NewSampler(movers, table.SensitiveTo)}
	for _, w := range movers {
		for _, slot := range table.SensitiveTo(w) {
			r.read = append(r.read, w.FeasibleClusters[slot])
		}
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
	// order has the workloads that have been scheduled, and refreshedAt is how many there were at the last refresh.
	order       []*resolve.Workload
	refreshedAt int
	firings     []model.Firing
	// added is by cluster.
	added []resources.Vector
}

// Fire fires a run.
func (r *Runner) Fire(plan Plan) *Run {
	f := &firing{Runner: r, plan: plan, run: r.sampler.NewRun()}
	for range r.fleet.Clusters {
		f.added = append(f.added, r.fleet.Space.Zero())
	}
	if plan.Order == nil {
		f.scheduleGreedily()
	}
	for _, w := range plan.Order {
		if r.table.Sensitive(w) && len(f.order)-f.refreshedAt > len(r.movers)/refreshesInRun {
			f.refresh(f.isStale)
		}
		f.schedule(w)
	}
	plan.Order = slices.Clone(f.order)
	var fullness float64
	var seen []policy.Summary
	if plan.Last != nil {
		f.refresh(func(id policy.ClusterID) bool { return slices.Contains(plan.Crowded, id) == plan.Unseen })
		seen = f.run.Summaries(plan.Last)
		fullness = f.fullnessByEstimates(seen)
		f.schedule(plan.Last)
	}
	for _, w := range r.movers {
		if f.run.Waits(w) {
			f.schedule(w)
		}
	}
	if plan.Last == nil {
		fullness = f.fullnessByPods()
	}
	return &Run{plan, f.firings, fullness, seen}
}

func (f *firing) isStale(cluster policy.ClusterID) bool {
	i := slices.Index(f.plan.Crowded, cluster)
	return i >= 0 && (f.plan.StaleFor == nil || float64(len(f.order)) < f.plan.StaleFor[i]*float64(len(f.movers)))
}

func (f *firing) refresh(except func(policy.ClusterID) bool) {
	f.refreshedAt = len(f.order)
	for _, cluster := range f.read {
		if except(cluster) {
			continue
		}
		if refresh, fired := f.run.RefreshPacked(cluster, f.plan.Packing); fired {
			f.firings = append(f.firings, refresh)
		}
	}
}

func (f *firing) schedule(w *resolve.Workload) {
	choose := f.mostCrowding
	if w == f.plan.Last && f.plan.ChooseForLast != nil {
		choose = f.plan.ChooseForLast
	}
	outcome := f.run.Schedule(w, w.Ties, choose)
	f.firings = append(f.firings, model.Firing{Kind: model.Propagate, Workload: w, Outcome: outcome})
	f.order = append(f.order, w)
	for _, change := range w.PodChanges(outcome) {
		if change.Add > 0 {
			f.added[change.Cluster].Add(change.Added.Request, change.Add)
		}
		if change.Remove > 0 {
			f.added[change.Cluster].Add(change.Removed.Request, -change.Remove)
		}
	}
}

func (f *firing) mostCrowding(outcomes []*policy.Outcome) *policy.Outcome {
	return slices.MaxFunc(outcomes, func(a, b *policy.Outcome) int { return cmp.Compare(f.crowding(a), f.crowding(b)) })
}

// crowding returns the replicas that an outcome gives the crowded clusters.
func (f *firing) crowding(o *policy.Outcome) (replicas int64) {
	for _, t := range o.Targets {
		if slices.Contains(f.plan.Crowded, t.Cluster) {
			replicas += int64(t.Replicas)
		}
	}
	return replicas
}

// fullnessByPods is the largest part of any free resource that the crowded clusters' new pods request.
func (f *firing) fullnessByPods() float64 {
	added, free := f.fleet.Space.Zero(), f.fleet.Space.Zero()
	for _, id := range f.plan.Crowded {
		added.Add(f.added[id], 1)
		for _, node := range f.fleet.Clusters[id].Start.Nodes {
			free.Add(node.Free, 1)
		}
	}
	return added.ShareOf(free)
}

// fullnessByEstimates is how far the crowded clusters' estimates have fallen towards the last workload's replicas.
func (f *firing) fullnessByEstimates(summaries []policy.Summary) float64 {
	w := f.plan.Last
	var first, now float64
	for _, id := range f.plan.Crowded {
		c := f.fleet.Clusters[id]
		first += float64(f.fleet.Estimate(w, c, c.View.Summary, nil))
		now += float64(f.fleet.Estimate(w, c, summaries[id], nil))
	}
	return (first - now) / max(1, first-float64(w.Spec.Replicas))
}
