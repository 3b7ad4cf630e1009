package result

// Script is the steps that apply a plan with kubectl.
type Script struct {
	// RefreshSeconds is how often summaries refresh. SummarySeconds is how long to wait for them to show a wave's pods.
	RefreshSeconds, SummarySeconds int64
	Waves                          []ScriptWave
}

// ScriptWave is the steps of one wave, in order.
type ScriptWave struct {
	DeleteFirst []Target
	// Batches are applied one after the other.
	Batches    [][]Manifest
	Waits      []Wait
	DeleteLast []Target
	// Gone has the bindings that go with DeleteLast.
	Gone []Target
	// PodGrowth is how many more pods all the clusters together have afterwards.
	PodGrowth int64
}

// Target names an object for kubectl.
type Target struct {
	Ref
	Group string
}

// Manifest is an object to apply. It has its YAML, or else the file or the kustomization to take that from.
type Manifest struct {
	Target
	Text, File, Kustomization string
}

// Wait is a workload that has to settle before the next wave.
type Wait struct {
	Template, Binding Target
	// Policy is set if the binding exists, and has yet to take that policy's placement.
	Policy *Target
	Until  Readiness
}

// Readiness says how much of a workload's state Karmada reports. Each includes the ones before it.
type Readiness string

const (
	// UntilApplied waits for the binding to be scheduled at its current generation, and applied in each cluster.
	UntilApplied Readiness = "applied"
	// UntilHealthy waits for each cluster to report the workload healthy.
	UntilHealthy Readiness = "healthy"
	// UntilRolledOut waits for those reports to be about the template's current generation.
	UntilRolledOut Readiness = "rolled-out"
	// UntilCounted waits for each cluster to have as many ready pods as the binding gives it.
	UntilCounted Readiness = "counted"
)
