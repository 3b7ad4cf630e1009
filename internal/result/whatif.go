package result

import "slices"

// ScenarioResult is what each step of a scenario leads to.
type ScenarioResult struct {
	SchemaVersion int      `json:"schemaVersion"`
	Assumptions   []string `json:"assumptions"`
	Steps         []Step   `json:"steps"`
	// Verdict is that of the expect steps together.
	Verdict Verdict `json:"verdict"`
}

// Step is the fleet after one step, over every state that the earlier ones can leave.
type Step struct {
	Step      string           `json:"step"`
	Workloads []WorkloadStatus `json:"workloads"`
	Findings  []Finding        `json:"findings"`
	// Clusters and Trace are of the expected run.
	Clusters []ClusterUse `json:"clusters"`
	Trace    []string     `json:"trace,omitempty"`
	// Verdict is set for an expect step.
	Verdict Verdict `json:"verdict,omitempty"`
}

// WorkloadStatus is a workload's prediction, with what its pods do.
// In its clusters, Before is the replicas before the step.
type WorkloadStatus struct {
	Workload
	// Serving counts the expected run's pods that run, old copies included. MinServing covers every run.
	Serving    int64 `json:"serving"`
	MinServing int64 `json:"minServing"`
	// LikelyServing is set with odds.
	LikelyServing *LikelyCount `json:"likelyServing,omitempty"`
	// Stranded counts the replicas that are assigned to clusters that are down.
	Stranded int64 `json:"stranded"`
	// Changed is true if the step can make a difference to it.
	Changed bool `json:"changed"`
}

// ShouldServe reports whether the workload asks for pods that keep running.
func (w *WorkloadStatus) ShouldServe() bool {
	if w.MakesNoPods || w.Kind == "CronJob" || w.Status == "Deleted" {
		return false
	}
	if len(w.Clusters) == 0 {
		return w.Replicas > 0 && w.Policy != nil
	}
	return slices.ContainsFunc(w.Clusters, func(c ClusterPlacement) bool { return c.Effective > 0 && !c.Idle })
}

// IsDark reports whether the workload should serve, and has no pod that does in the expected run.
func (w *WorkloadStatus) IsDark() bool { return w.Serving == 0 && w.ShouldServe() }

// Sweep is what each of many failures would do, the worst first.
type Sweep struct {
	SchemaVersion int       `json:"schemaVersion"`
	Assumptions   []string  `json:"assumptions"`
	Failures      []Failure `json:"failures"`
	// Kind is the kind of domain that fails.
	Kind string `json:"-"`
	// Clusters is their use before any failure.
	Clusters []ClusterUse `json:"clusters"`
	Findings []Finding    `json:"findings"`
}

// Failure is one set of clusters, regions, zones or providers that fail together.
type Failure struct {
	Failed []string `json:"failed"`
	// Lost is the most replicas that stop serving, by each workload's worst run. Unless a run is known to lose more, it
	// counts at most those that ran in the failed clusters.
	Lost int64 `json:"lost"`
	// MaxDisplaced bounds the replicas beyond Lost that ran in other clusters, and that failover is not proven to keep
	// running: it may move them to where they wait, or have them preempted.
	MaxDisplaced int64 `json:"maxDisplaced,omitempty"`
	// ExpectedLost counts them in the expected run.
	ExpectedLost int64      `json:"expectedLost"`
	Workloads    []Survivor `json:"workloads"`
	// LikelyLost is set with odds.
	LikelyLost *LikelyCount `json:"likelyLost,omitempty"`
	// Full has the clusters in which failover leaves pods pending.
	Full []string `json:"full,omitempty"`
}

// Survivor is a workload that a failure can affect.
type Survivor struct {
	Ref
	// Before and Serving are the fewest replicas that run before the failure, and after failover.
	Before  int64 `json:"before"`
	Serving int64 `json:"serving"`
	// Expected is the replicas that run afterwards in the expected run.
	Expected int64 `json:"expected"`
	// LikelyServing is set with odds.
	LikelyServing *LikelyCount `json:"likelyServing,omitempty"`
	// Exact is false if Serving is only a bound.
	Exact bool `json:"exact"`
	// Lost, MaxDisplaced and ExpectedLost are its part of the failure's. Where Before is a bound, they do not follow from it.
	Lost, MaxDisplaced, ExpectedLost int64 `json:"-"`
	// File has its template.
	File string `json:"-"`
}

// CanGoDark reports whether some run is known in which the workload serves before the failure, and not after it.
func (s *Survivor) CanGoDark() bool {
	someRunHasNone := s.Expected == 0 || (s.Serving == 0 && s.Exact)
	return someRunHasNone && (s.Before > 0 || s.ExpectedLost > 0)
}

// NotProvenSafe reports whether only a bound allows that nothing of the workload serves after the failure.
func (s *Survivor) NotProvenSafe() bool {
	return s.Serving == 0 && !s.Exact && !s.CanGoDark()
}
