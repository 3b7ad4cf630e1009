package model

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resources"
	"github.com/karmadapn/karmadapn/internal/result"
)

// sumGrowth returns, by cluster, what the expected run adds to the summary's use.
func (a *Analysis) sumGrowth() []resources.Vector {
	growth := make([]resources.Vector, len(a.Sites))
	for i := range growth {
		growth[i] = a.Fleet.Space.Zero()
	}
	for _, w := range a.Workloads {
		for _, c := range w.changes(a.Expected(w)) {
			if growth[c.cluster].Add(c.added.Counted, c.add); c.remove > 0 {
				growth[c.cluster].Add(c.removed.Counted, -c.remove)
			}
		}
	}
	return growth
}

// ClusterUse returns how full each cluster is before and after the expected run.
func (a *Analysis) ClusterUse() []result.ClusterUse {
	space, growth := a.Fleet.Space, a.Growth()
	uses := []result.ClusterUse{}
	for i, s := range a.Sites {
		if s.Missing {
			continue
		}
		use := result.ClusterUse{Name: s.Name, Ready: s.Ready(), Resources: []result.ResourceUse{}}
		if summary := s.Status.ResourceSummary; summary != nil {
			surge := a.surge(s)
			for r, allocatable := range space.Vector(summary.Allocatable) {
				before := allocatable - s.Actual.Free[r]
				if allocatable > 0 && (r <= resources.Pods || before != 0 || growth[i][r] != 0) {
					after := max(0, resources.Sum(before, growth[i][r]))
					use.Resources = append(use.Resources, result.ResourceUse{Name: string(space.Name(r)), Allocatable: allocatable, Before: before, After: after})
					if surge[r] > 0 {
						use.Resources[len(use.Resources)-1].Peak = resources.Sum(after, surge[r])
					}
				}
			}
		}
		if a.expected.has(s.Index, withNodes) {
			for _, b := range a.batches(s, tokens(a.expected.pending[i], a.expected.marking)) {
				use.Pending += a.unrescued(s, b.Shape, b.Count)
			}
		}
		uses = append(uses, use)
	}
	return uses
}

// FitsLater reports whether w would be scheduled against the totals that the
// expected run ends with.
func (a *Analysis) FitsLater(w *Workload) bool {
	if !w.Active() {
		return false
	}
	estimates, freed := make([]int32, len(w.Reach)), false
	for slot, cluster := range w.Reach {
		s := a.Sites[cluster]
		later := policy.Summary{Free: s.Summary.Free.Plus(a.Growth()[cluster], -1), Nodes: s.Summary.Nodes}
		estimates[slot] = a.Estimate(w, s, later)
		freed = freed || slices.Min(a.Growth()[cluster]) < 0
	}
	return freed && w.Job.Schedule(policy.View{Estimates: estimates}, w.Ties[0]).Status == policy.Scheduled
}
