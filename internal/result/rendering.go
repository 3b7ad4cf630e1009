package result

// Rendering is what each member receives in the expected run.
type Rendering struct {
	SchemaVersion int               `json:"schemaVersion"`
	Assumptions   []string          `json:"assumptions"`
	Clusters      []RenderedCluster `json:"clusters"`
	Findings      []Finding         `json:"findings"`
}

// RenderedCluster is one member's objects.
type RenderedCluster struct {
	Name    string           `json:"name"`
	Objects []map[string]any `json:"objects"`
	// Notes says what is left out, and what could turn out otherwise.
	Notes []string `json:"notes,omitempty"`
}
