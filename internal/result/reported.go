package result

import "time"

// Trouble is something wrong that Karmada reports of a workload in the state, before anything is applied.
type Trouble struct {
	// Kind is NotScheduled, NotApplied, Unhealthy or Stranded.
	Kind string `json:"kind"`
	// Clusters is empty if it is about the binding as a whole.
	Clusters []string `json:"clusters,omitempty"`
	Cause    string   `json:"cause,omitempty"`
}

// The kinds of Trouble.
const (
	NotScheduled = "not scheduled"
	NotApplied   = "not applied"
	Unhealthy    = "Unhealthy"
	Stranded     = "stranded"
)

func (t Trouble) String() string {
	text := t.Kind
	if t.Clusters != nil {
		text += " in " + Enumerate(t.Clusters, "clusters")
	}
	if t.Cause != "" {
		text += ": " + t.Cause
	}
	return text
}

// Reported is what a workload's binding says in the state.
type Reported struct {
	Conditions []Condition     `json:"conditions,omitempty"`
	Clusters   []ClusterReport `json:"clusters,omitempty"`
	Evictions  []Eviction      `json:"evictions,omitempty"`
}

// Condition is one of a binding's conditions.
type Condition struct {
	Type   string    `json:"type"`
	Status string    `json:"status"`
	Reason string    `json:"reason,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	// Message is given only where the scheduler wrote it from counts and names.
	Message string `json:"message,omitempty"`
}

// ClusterReport is what one cluster has last told Karmada of a workload.
type ClusterReport struct {
	Name    string `json:"name"`
	Applied bool   `json:"applied"`
	// Cause says why it is not applied. It is never the message itself, which may quote a secret.
	Cause  string `json:"cause,omitempty"`
	Health string `json:"health,omitempty"`
	// Ready is as in kubectl, such as 1/2.
	Ready string `json:"ready,omitempty"`
	// Stale is true if the cluster is not Ready, and so may have changed since.
	Stale bool `json:"stale,omitzero"`
}

// Eviction is a copy that is on its way out of a cluster.
type Eviction struct {
	Cluster  string    `json:"cluster"`
	Replicas int32     `json:"replicas,omitzero"`
	Reason   string    `json:"reason,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	// Ends says when Karmada deletes the copy.
	Ends string `json:"ends"`
}
