package result

// Advice is what a search of policy edits has found.
type Advice struct {
	SchemaVersion int      `json:"schemaVersion"`
	Assumptions   []string `json:"assumptions"`
	// Before is the input as it is.
	Before Standing `json:"before"`
	Search Search   `json:"search"`
	// Objectives names what was optimised, in the order given.
	Objectives []string `json:"objectives"`
	// Recommendations has those that no other beats on every objective.
	// It is empty if no edit is needed, or none helps.
	Recommendations []Recommendation `json:"recommendations"`
	// Missing is set if no edit that was tried leaves room for everything.
	Missing []Shortage `json:"missing,omitempty"`
	// WouldHelp has the flags with which an edit makes the check pass, if none does without them.
	WouldHelp []string `json:"wouldHelp,omitempty"`
	// Mended is true if no failure is left that an edit of a policy could prevent, once the first recommendation,
	// if any, is applied.
	Mended bool `json:"mended"`
}

// Standing is how a set of policies does.
type Standing struct {
	Verdict Verdict `json:"verdict"`
	// Scores is by objective, for the expected run. Lower is better.
	Scores   map[string]float64 `json:"scores"`
	Findings []Finding          `json:"findings"`
}

// Search says how edits were looked for.
type Search struct {
	// Method is exhaustive, local, or none if no search was needed or none could help.
	Method string `json:"method"`
	Tried  int    `json:"tried"`
	Budget int    `json:"budget"`
	Seed   uint64 `json:"seed"`
}

// Recommendation is some edits, and what is predicted once they are made.
type Recommendation struct {
	Standing
	Patch
	Workloads []WorkloadDiff `json:"workloads"`
	Clusters  []ClusterUse   `json:"clusters"`
}

// Shortage is capacity that some clusters lack between them.
type Shortage struct {
	Clusters  []string          `json:"clusters"`
	Pods      int64             `json:"pods"`
	Resources map[string]string `json:"resources"`
	Workloads []string          `json:"workloads"`
	// Add has the new nodes whose totals would cover it, if the size of a node is known.
	Add *NodeAddition `json:"add,omitempty"`
	// Why is set if the totals would do, and the nodes or Karmada's estimate do not.
	Why string `json:"why,omitempty"`
}
