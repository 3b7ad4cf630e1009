package predict

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Expected returns a workload's outcome in the expected run.
func (p *Prediction) Expected(w *resolve.Workload) *policy.Outcome {
	return p.expected.Bindings[w.Index]
}

// Possible returns everything that can become of a workload's binding.
func (p *Prediction) Possible(w *resolve.Workload) *PossibleOutcomes { return p.table.Of(w) }

// Range returns the fewest and the most replicas that a workload can be assigned in a cluster.
func (p *Prediction) Range(w *resolve.Workload, cluster policy.ClusterID) policy.ReplicaRange {
	if slot, feasible := w.Slot(cluster); feasible {
		return p.Possible(w).Ranges[slot]
	}
	return policy.ReplicaRange{}
}

// Targeted reports whether a cluster is a target of a workload in every run, and whether it can be in any.
func (p *Prediction) Targeted(w *resolve.Workload, cluster policy.ClusterID) (always, ever bool) {
	return p.table.TargetedIn(w, cluster)
}

// PossibleTargets lists the clusters that are a target of a workload in some run.
func (p *Prediction) PossibleTargets(w *resolve.Workload) (clusters []policy.ClusterID) {
	for slot, cluster := range w.FeasibleClusters {
		if _, ever := p.table.Targeted(w, slot); ever {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

// GainsCluster reports whether a workload can go to a cluster that does not have it yet.
func (p *Prediction) GainsCluster(w *resolve.Workload) bool {
	return w.Unit != nil && slices.ContainsFunc(p.PossibleTargets(w), func(c policy.ClusterID) bool { return !w.IsIn(c) })
}

// Listable reports whether each of a workload's outcomes can be looked at in turn.
func (p *Prediction) Listable(w *resolve.Workload) bool {
	tooMany := func(o *policy.Outcome) bool { return o.Count() > int64(p.Options.Budget.RemainderResults) }
	return p.Possible(w).Exact() && !slices.ContainsFunc(p.Possible(w).Outcomes, tooMany)
}

// Allows reports whether an outcome is among a workload's, or within its bounds where those cannot be listed.
func (p *Prediction) Allows(w *resolve.Workload, seen result.Outcome) bool {
	possible := p.Possible(w)
	if p.Listable(w) {
		for _, outcome := range possible.Outcomes {
			for o := range outcome.Drawn() {
				if o.Status.String() == seen.Status && slices.Equal(p.Shares(o.Targets), seen.Clusters) {
					return true
				}
			}
		}
		return false
	}
	shares := map[string]int32{}
	for _, s := range seen.Clusters {
		shares[s.Cluster] = s.Replicas
	}
	for slot, cluster := range w.FeasibleClusters {
		name := p.Fleet.Clusters[cluster].Name
		if shares[name] < possible.Ranges[slot].Min || shares[name] > possible.Ranges[slot].Max {
			return false
		}
		delete(shares, name)
	}
	isSeen := func(s policy.Status) bool { return s.String() == seen.Status }
	return len(shares) == 0 && slices.ContainsFunc(possible.Statuses.List(), isSeen)
}

// Cause is a reason for a workload to have more than one outcome.
type Cause string

// The causes.
const (
	// Tie is two clusters with an equal claim to a replica.
	Tie Cause = "tie"
	// Order is the order in which workloads are scheduled, or evicted.
	Order Cause = "order"
	// Refresh is whether a summary has seen the workloads before.
	Refresh Cause = "refresh"
	// EarlierSteps is how the earlier steps of a scenario ended.
	EarlierSteps Cause = "earlier steps"
)

// Causes lists why a workload has more than one outcome.
func (p *Prediction) Causes(w *resolve.Workload) (causes []Cause) {
	initial, possible := w.InitialOutcomes, p.Possible(w)
	byEvictions := w.Unit != nil && w.Unit.EvictionOrderMatters() && len(initial) > 1
	if len(initial) > 1 && !byEvictions || initial[0].Remainder != nil {
		causes = append(causes, Tie)
	}
	if byEvictions || !possible.Exact() || countResults(possible.Outcomes) != countResults(initial) {
		causes = append(causes, Order)
		if p.Options.Timing.RefreshesFreely() && len(possible.SensitiveTo) > 0 {
			causes = append(causes, Refresh)
		}
	}
	return causes
}

// VariesBy reports whether something is a cause of a workload's having more than one outcome.
func (p *Prediction) VariesBy(w *resolve.Workload, cause Cause) bool {
	return slices.Contains(p.Causes(w), cause)
}

// CauseNames returns causes as a result has them.
func CauseNames(causes []Cause) (names []string) {
	for _, cause := range causes {
		names = append(names, string(cause))
	}
	return names
}

func countResults(outcomes []*policy.Outcome) (count int64) {
	for _, o := range outcomes {
		count += o.Count()
	}
	return count
}

// Competitors names the other workloads that can change a cluster whose room matters to one.
func (p *Prediction) Competitors(w *resolve.Workload) (names []string) {
	matters := make([]bool, len(p.Fleet.Clusters))
	for _, slot := range p.table.SensitiveTo(w) {
		matters[w.FeasibleClusters[slot]] = true
	}
	for _, other := range p.Fleet.Workloads {
		for slot, cluster := range other.FeasibleClusters {
			if other != w && matters[cluster] && p.table.Affects(other, slot) {
				names = append(names, other.Key.Name)
				break
			}
		}
	}
	return names
}

// Exact reports whether every outcome of every workload is known.
func (p *Prediction) Exact() bool {
	return !p.Prepared.anyWorkload(func(w *resolve.Workload) bool { return !p.Possible(w).Exact() })
}

// MayRefuse reports whether the scheduler can refuse some workload.
func (p *Prediction) MayRefuse() bool {
	return p.Prepared.anyWorkload(func(w *resolve.Workload) bool { return p.Possible(w).Statuses.AnyRefused() })
}
