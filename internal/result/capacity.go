package result

// Capacity is how far workloads can be scaled or, with a NodePlan, which nodes a fleet lacks.
type Capacity struct {
	SchemaVersion int                `json:"schemaVersion"`
	Assumptions   []string           `json:"assumptions"`
	Workloads     []WorkloadCapacity `json:"workloads"`
	// PodSize has the requests that were asked about, for which the one workload stands.
	PodSize  map[string]string `json:"podSize,omitempty"`
	Findings []Finding         `json:"findings"`
	*NodePlan
}

// WorkloadCapacity is how far one workload can be scaled while the others keep their counts.
type WorkloadCapacity struct {
	Ref
	// Replicas is the count that it has in the input.
	Replicas int32 `json:"replicas"`
	// Accepted is the largest count that Karmada accepts in every run.
	Accepted int32 `json:"accepted"`
	// AcceptsAny is true if Karmada does not look at room. Accepted is then the most that the field can hold.
	AcceptsAny bool `json:"acceptsAny,omitzero"`
	// Runs is the largest count that is accepted and leaves no pod pending in any run.
	Runs int32 `json:"runs"`
	// Exact is false if one replica more could only not be proven to run.
	Exact bool `json:"exact"`
	// Limit says what goes wrong with one replica more than Runs.
	Limit *CapacityLimit `json:"limit,omitempty"`
}

// CapacityLimit is what ends a workload's growth.
type CapacityLimit struct {
	Cause    LimitCause `json:"cause"`
	Clusters []string   `json:"clusters,omitempty"`
	Resource string     `json:"resource,omitempty"`
	Why      string     `json:"why"`
}

// LimitCause classifies a CapacityLimit.
type LimitCause string

// The causes.
const (
	LimitFull          LimitCause = "full"
	LimitModels        LimitCause = "resource-models"
	LimitEstimator     LimitCause = "estimator"
	LimitFragmentation LimitCause = "fragmentation"
	LimitQuota         LimitCause = "quota"
	LimitDuplicated    LimitCause = "duplicated"
	LimitStaticWeights LimitCause = "static-weights"
	LimitOverestimate  LimitCause = "overestimate"
	LimitPodRules      LimitCause = "pod-rules"
	LimitNotScheduled  LimitCause = "not-scheduled"
	LimitOther         LimitCause = "other"
)

// NodePlan is the nodes to add in order to survive each failure of some kind, or to retire a cluster.
type NodePlan struct {
	// Survive is the kind of domain that fails. ByRules is true if survives rules said what has to go on running.
	Survive string `json:"survive,omitempty"`
	ByRules bool   `json:"byRules,omitzero"`
	// Without is the cluster that is retired. CanRetire is true if every workload runs once the nodes are added.
	Without   string `json:"without,omitempty"`
	CanRetire *bool  `json:"canRetire,omitempty"`

	// Add is empty if nothing is needed, or nothing helps.
	Add []NodeAddition `json:"add"`
	// ExpectedAdd is set if fewer nodes are enough for the expected run. Add is proven for every run.
	ExpectedAdd []NodeAddition `json:"expectedAdd,omitzero"`
	// Fewest is true if every way to add one node fewer was tried, and fails.
	Fewest bool `json:"fewest"`
	// Cost is the price of the nodes to add, and Saving that of the retired cluster's nodes less the cost.
	Cost   *float64 `json:"cost,omitempty"`
	Saving *float64 `json:"saving,omitempty"`
	// Helped has the workloads that fall short today, and not with those nodes.
	Helped []Shortfall `json:"helped,omitempty"`
	// BeyondHelp has those that fall short with any number of nodes.
	BeyondHelp []Shortfall `json:"beyondHelp,omitempty"`

	// Moves has the workloads that leave the retired cluster, and VolumesLeft those whose volumes stay behind.
	Moves       []Departure `json:"moves,omitempty"`
	VolumesLeft []Ref       `json:"volumesLeft,omitempty"`
}

// NodeAddition is some equal nodes for one cluster.
type NodeAddition struct {
	Cluster string `json:"cluster"`
	Nodes   int    `json:"nodes"`
	// Allocatable and Price are those of one node. It has millicores for CPU, and bytes for memory.
	Allocatable map[string]int64 `json:"allocatable"`
	Price       *float64         `json:"price,omitempty"`
}

// Shortfall is a workload that runs fewer pods than it needs.
type Shortfall struct {
	Ref
	// Failed names the domains whose failure leaves it the fewest. It is empty if none has to fail.
	Failed []string `json:"failed,omitempty"`
	// Serving is the fewest pods that run in any run, and Expected those in the expected one.
	Serving  int64 `json:"serving"`
	Expected int64 `json:"expected"`
	Needed   int64 `json:"needed"`
	// Why says why no nodes help.
	Why string `json:"why,omitempty"`
}

// Departure is a workload's replicas in a retired cluster, and the clusters that gain some in the expected run.
type Departure struct {
	Ref
	Replicas int64  `json:"replicas"`
	To       Shares `json:"to"`
}
