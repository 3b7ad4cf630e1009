package predict

import (
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Assigned is the replicas that the members are told to run in an outcome.
func Assigned(w *resolve.Workload, o *policy.Outcome) int64 {
	var total int64
	for _, t := range o.Targets {
		total += w.Effective(t.Cluster, t.Replicas, true)
	}
	return total
}

// MostByCluster bounds the replicas that each cluster that w can go to is told to run.
func (p *Prediction) MostByCluster(w *resolve.Workload) []int64 {
	most := make([]int64, len(w.FeasibleClusters))
	for slot, replicas := range p.Possible(w).Ranges {
		_, targeted := p.Targeted(w, w.FeasibleClusters[slot])
		most[slot] = w.Effective(w.FeasibleClusters[slot], replicas.Max, targeted)
	}
	return most
}

// MostAssigned bounds Assigned over every run.
func (p *Prediction) MostAssigned(w *resolve.Workload) int64 {
	var most int64
	possible := p.Possible(w)
	if possible.Exact() {
		for _, o := range possible.Outcomes {
			most = max(most, Assigned(w, o))
		}
		return most
	}
	for _, replicas := range p.MostByCluster(w) {
		most += replicas
	}
	if p.AlwaysDivided(w) {
		return min(most, int64(w.Spec.Replicas))
	}
	return most
}

// AlwaysDivided reports whether, in every run, the members together are told to run just the workload's replicas.
func (p *Prediction) AlwaysDivided(w *resolve.Workload) bool {
	if w.Placement == nil || w.Placement.Strategy == manifest.Duplicated || p.Possible(w).Statuses.AnyRefused() {
		return false
	}
	for _, cluster := range w.FeasibleClusters {
		work := w.Works.For(cluster)
		if !work.FollowsShare() || work.Withheld != "" {
			return false
		}
	}
	return true
}
