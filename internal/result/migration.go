package result

// Migration is a plan of moves that lowers the imbalance.
type Migration struct {
	SchemaVersion int      `json:"schemaVersion"`
	Assumptions   []string `json:"assumptions"`
	// Before and After are the imbalance L, and History its earlier values.
	Before  float64   `json:"before"`
	After   float64   `json:"after"`
	History []float64 `json:"history,omitempty"`
	// Triggered is true if a plan was called for, and Reason says why or why not.
	Triggered bool   `json:"triggered"`
	Reason    string `json:"reason"`
	// Method is exhaustive, which is optimal; greedy, which a local search has then improved; or none.
	Method  string       `json:"method"`
	Moves   []Move       `json:"moves"`
	Servers []ServerLoad `json:"servers"`
	Patch
	Findings []Finding `json:"findings"`
}

// Move takes replicas from one cluster or node to another.
type Move struct {
	Workload string `json:"workload"`
	From     string `json:"from"`
	To       string `json:"to"`
	Replicas int64  `json:"replicas"`
}

// ServerLoad is the load of a cluster or node.
type ServerLoad struct {
	Name   string  `json:"name"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}
