package result

import "slices"

// SchemaVersion changes when a JSON field is removed or changes its meaning.
const SchemaVersion = 1

// Prediction is where every workload goes.
type Prediction struct {
	SchemaVersion int          `json:"schemaVersion"`
	Assumptions   []string     `json:"assumptions"`
	Workloads     []Workload   `json:"workloads"`
	Clusters      []ClusterUse `json:"clusters"`
	Findings      []Finding    `json:"findings"`
}

// Ref names an object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + "/" + r.Name
	}
	return r.Kind + "/" + r.Namespace + "/" + r.Name
}

// Workload is the prediction for one template. Status and Message come from the expected run.
type Workload struct {
	Ref
	Replicas int32  `json:"replicas"`
	Policy   *Ref   `json:"policy" jsonschema:"nullable"`
	Strategy string `json:"strategy,omitempty"`
	Status   string `json:"status"`
	Message  string `json:"message"`
	// Statuses lists every status that can result, when there are several.
	Statuses []string           `json:"possibleStatuses,omitempty"`
	Clusters []ClusterPlacement `json:"clusters"`
	// RemovedFrom has the existing binding's replicas in the clusters that it leaves in every run.
	RemovedFrom Shares `json:"removedFrom,omitempty"`
	// ElsewhereMax and ElsewhereMaxPending bound each cluster that is not listed.
	ElsewhereMax        int32 `json:"elsewhereMax,omitzero"`
	ElsewhereMaxPending int64 `json:"elsewhereMaxPending,omitzero"`
	// Method says how the outcomes were found: direct (calculated, since no order of events changes them),
	// explored (by a search of the runs) or bounded (proven limits stand in for a search).
	Method string `json:"method,omitempty"`
	// Tight is true if a run is known for every Min and Max.
	Tight bool `json:"tight"`
	// Exact is true if Outcomes is fully known. Otherwise Min and Max are proven bounds.
	Exact bool `json:"exact"`
	// Varies has the causes of there being several outcomes: tie, order, refresh.
	Varies   []string  `json:"varies,omitempty"`
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// OutcomeCount is set when there are more outcomes than are listed.
	OutcomeCount int64 `json:"outcomeCount,omitzero"`
	// Odds has the outcomes of sampled runs, the likeliest first, and at most 20.
	Odds []Chance `json:"odds,omitempty"`
	// LikelyStatus is that of the outcome that the clusters' likely replicas come from.
	LikelyStatus string `json:"-"`
	// File has its template.
	File string `json:"-"`
	// CopiedWhole marks a kind that has no replicas for Karmada to divide.
	CopiedWhole bool `json:"copiedWhole,omitzero"`
	// MakesNoPods marks an object such as a Service or a ConfigMap.
	MakesNoPods bool `json:"-"`
	// Troubles has what the state's binding says is wrong. Only predict and explain give it.
	Troubles []Trouble `json:"troubles,omitempty"`
}

// ClusterPlacement is one workload in one cluster.
type ClusterPlacement struct {
	Name string `json:"name"`
	// Replicas, Effective and Pending come from the expected run.
	Replicas int32 `json:"replicas"`
	// Min, Max and MaxPending cover every run.
	Min       int32 `json:"min"`
	Max       int32 `json:"max"`
	Effective int64 `json:"effective"`
	// Idle is true if those replicas have no pods, as in a Job that has finished or is suspended.
	Idle       bool  `json:"idle,omitzero"`
	Pending    int64 `json:"pending"`
	MaxPending int64 `json:"maxPending"`
	// Before is the replicas in the existing binding.
	Before int32 `json:"before,omitzero"`
	// WhyPending says what the expected run's pending pods lack.
	WhyPending string `json:"whyPending,omitempty"`
	*Nearness
	*Likely
}

// Nearness is what a latency file adds to a workload in one cluster.
type Nearness struct {
	// Latency is the cluster's figure, or "unknown".
	Latency string `json:"latency,omitzero"`
	TooFar  bool   `json:"tooFar,omitzero"`
	// PossibleNodes has the nodes within the limit that can take a new pod.
	// It is nil unless some of the member's nodes have figures.
	PossibleNodes []string `json:"possibleNodes,omitzero"`
	// UnknownNodes could take one, and have no figure.
	UnknownNodes []string `json:"unknownNodes,omitempty"`
	// ExpectedNode gets the most new pods in the expected run.
	ExpectedNode string `json:"expectedNode,omitempty"`
	// MinProbes and MaxProbes bound the nodes that are probed for one pod.
	MinProbes int `json:"minProbes,omitzero"`
	MaxProbes int `json:"maxProbes,omitzero"`
}

// Outcome is one way in which a binding can end up.
type Outcome struct {
	Status   string `json:"status"`
	Clusters Shares `json:"clusters"`
}

// Same reports whether two outcomes have the same status and shares.
func (o Outcome) Same(other Outcome) bool {
	return o.Status == other.Status && slices.Equal(o.Clusters, other.Clusters)
}

// ClusterUse is how full a cluster is by Karmada's summary, before and after the expected run.
type ClusterUse struct {
	Name      string        `json:"name"`
	Ready     bool          `json:"ready"`
	Resources []ResourceUse `json:"resources"`
	Pending   int64         `json:"pending"`
}

// ResourceUse has millicores for CPU, bytes for memory, and otherwise a count.
type ResourceUse struct {
	Name        string `json:"name"`
	Allocatable int64  `json:"allocatable"`
	Before      int64  `json:"before"`
	After       int64  `json:"after"`
	// Peak is the most that is requested during rollouts, where that is more than After.
	Peak int64 `json:"peak,omitzero"`
}
