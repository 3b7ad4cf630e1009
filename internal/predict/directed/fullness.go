package directed

import (
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// clusterState is what a run has done to one cluster.
type clusterState struct {
	crowded bool
	// added is what its new pods request, and largest is at least as large as any of them.
	added, largest resources.Vector
	// summary is about what a refresh would show. It is kept only for a crowded cluster whose nodes are not graded.
	summary policy.Summary
	// unseen is how many workloads have changed it since its last refresh. changed is true until hasJustRunOut has looked.
	unseen  int
	changed bool
	// stopsCount is true once its summary has met a node without a pod slot. No later refresh could show less.
	stopsCount bool
	// filled is what nodeFilled gave before the last refresh.
	filled float64
}

func (f *firing) count(change resolve.PodChange) {
	state := &f.clusters[change.Cluster]
	state.unseen++
	state.changed = true
	if change.Remove > 0 {
		state.added.Add(change.Removed.Request, -change.Remove)
	}
	if change.Add == 0 {
		return
	}
	state.added.Add(change.Added.Request, change.Add)
	if !state.crowded {
		return
	}
	if state.largest == nil {
		state.largest = f.fleet.Space.Zero()
	}
	state.largest.Raise(change.Added.Request)
	if f.plan.Last != nil && !f.fleet.Clusters[change.Cluster].Graded() {
		state.summary = state.summary.Deduct(change.Added.Counted, change.Add)
	}
}

// hasJustRunOut reports whether a refresh would now show that a cluster has no room to speak of. More pods would then
// be wasted on it, unless the goal is that they are pending there.
func (f *firing) hasJustRunOut(id policy.ClusterID) bool {
	c, state, last := f.fleet.Clusters[id], &f.clusters[id], f.plan.Last
	changed := state.changed
	state.changed = false
	switch {
	case !changed || state.crowded && (last == nil || f.plan.Unseen):
		return false
	case c.Graded():
		return f.plan.Packing == model.FillNode && state.added[resources.Pods] >= f.fewestSlots[id] && f.nodeFilled(c) == 1
	case state.crowded:
		return int(f.fleet.Estimate(last, c, state.summary, nil))*len(f.plan.Crowded) < int(last.Spec.Replicas)
	}
	return false
}

// nodeFilled returns the part of one node's pod slots that a graded cluster's small pods can take.
func (f *firing) nodeFilled(c *resolve.Cluster) float64 {
	missing, slots := f.run.MissingToFillNode(c.ID)
	return 1 - float64(missing)/float64(max(1, slots))
}

// fullnessByPods is the largest part of any resource that the crowded clusters' new pods request, of what it takes to
// leave no room for the largest of them.
func (f *firing) fullnessByPods() float64 {
	added, needed := f.fleet.Space.Zero(), f.fleet.Space.Zero()
	for _, id := range f.plan.Crowded {
		state := &f.clusters[id]
		added.Add(state.added, 1)
		for r, largest := range state.largest {
			needed[r] += largest
			for _, node := range f.fleet.Clusters[id].Start.Nodes {
				needed[r] = resources.Sum(needed[r], max(0, node.Free[r]-largest))
			}
		}
	}
	return added.ShareOf(needed)
}

// fullnessByEstimates is how far the crowded clusters' estimates have fallen towards the last workload's replicas.
// Where a node is being filled, the estimate is taken to fall evenly on the way, though it does so only at the end.
func (f *firing) fullnessByEstimates(summaries []policy.Summary) float64 {
	w := f.plan.Last
	var first, now, filled float64
	for _, id := range f.plan.Crowded {
		c := f.fleet.Clusters[id]
		before, after := f.fleet.Estimate(w, c, c.View.Summary, nil), f.fleet.Estimate(w, c, summaries[id], nil)
		first += float64(before)
		now += float64(after)
		filled += max(f.clusters[id].filled, 1-float64(after)/float64(max(1, before)))
	}
	fallen := (first - now) / max(1, first-float64(w.Spec.Replicas))
	if f.plan.Packing == model.FillNode && fallen <= 1 {
		return filled / float64(len(f.plan.Crowded))
	}
	return fallen
}
