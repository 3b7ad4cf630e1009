package result

// Diff is what a change does to placements.
type Diff struct {
	SchemaVersion int      `json:"schemaVersion"`
	Assumptions   []string `json:"assumptions"`
	// Workloads has only those that change, the ones that lose replicas first.
	Workloads []WorkloadDiff `json:"workloads"`
	// Rollouts has the workloads whose pods are replaced.
	Rollouts []Ref `json:"rollouts,omitempty"`
	// AtNextRescheduling has those that an upgrade moves only once they are next placed afresh.
	// Before is then what the old release would give them.
	AtNextRescheduling []WorkloadDiff `json:"atNextRescheduling,omitempty"`
	// Clusters has those whose use changes.
	Clusters []ClusterUse `json:"clusters"`
	Findings []Finding    `json:"findings"`
	// Coverage accounts for every file and object of the change.
	Coverage *Coverage `json:"coverage,omitempty"`
	// Incomplete is true if the change has something that was not read or is not modelled.
	Incomplete bool `json:"incomplete,omitzero"`
}

// WorkloadDiff is one workload before and after, by the expected run.
type WorkloadDiff struct {
	Ref
	// Change is added, deleted or changed.
	Change  string `json:"change"`
	Status  Pair   `json:"status"`
	Message string `json:"message,omitempty"`
	// Requests and Policy are set only if they change.
	Requests *Pair `json:"requests,omitempty"`
	Policy   *Pair `json:"policy,omitempty"`
	// Removed, Added and Moved count replicas. One that leaves a cluster for another is only moved.
	Removed  int64      `json:"removed"`
	Added    int64      `json:"added"`
	Moved    int64      `json:"moved"`
	Clusters []CellDiff `json:"clusters"`
	Exact    bool       `json:"exact"`
	Varies   []string   `json:"varies,omitempty"`
	// File has its template.
	File string `json:"-"`
	// CopiedWhole marks a kind without replicas, for which 1 stands for a copy.
	CopiedWhole bool `json:"copiedWhole,omitzero"`
}

// Pair is something before and after.
type Pair struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// CellDiff is one workload in one cluster.
type CellDiff struct {
	Name   string `json:"name"`
	Before int32  `json:"before"`
	After  int32  `json:"after"`
	// Min and Max bound After over every run.
	Min int32 `json:"min"`
	Max int32 `json:"max"`
	// These count replicas after overrides.
	EffectiveBefore int64 `json:"effectiveBefore"`
	EffectiveAfter  int64 `json:"effectiveAfter"`
	PendingBefore   int64 `json:"pendingBefore"`
	Pending         int64 `json:"pending"`
	MaxPending      int64 `json:"maxPending"`
}
