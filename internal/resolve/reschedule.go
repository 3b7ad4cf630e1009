package resolve

import "github.com/karmadapn/karmadapn/internal/policy"

// Afresh returns a workload as the scheduler gets it from a WorkloadRebalancer at the start, and what it then sees.
func (f *Fleet) Afresh(w *Workload) (*policy.SchedulingUnit, policy.View) {
	spec := w.Spec
	spec.Fresh = true
	unit := w.Placement.Filter(spec)
	return unit, w.viewOf(unit.FeasibleClusters, f.InitialEstimates(nil, w, unit), nil)
}

// Rescaler returns a function that gives the outcomes of a workload which is to be scheduled, if it asks for another
// number of replicas and is scheduled first.
func (f *Fleet) Rescaler(w *Workload) func(replicas int32) []*policy.Outcome {
	var estimates []int32 // they do not depend on the count
	return func(replicas int32) []*policy.Outcome {
		spec := w.Spec
		spec.Replicas = replicas
		unit := w.Placement.Filter(spec)
		if len(estimates) != len(unit.FeasibleClusters) {
			estimates = f.InitialEstimates(nil, w, unit)
		}
		return unit.Outcomes(w.viewOf(unit.FeasibleClusters, estimates, nil), w.Ties)
	}
}
