package result

// Verification holds a prediction against what really happened.
type Verification struct {
	SchemaVersion int      `json:"schemaVersion"`
	Assumptions   []string `json:"assumptions"`
	// Impossible counts the workloads that ended as no predicted run does.
	Impossible int `json:"impossible"`
	// Strategies ends with the row "All".
	Strategies []Accuracy `json:"strategies"`
	Workloads  []Observed `json:"workloads"`
	// Unobserved has the workloads for which no scheduled binding was seen.
	Unobserved []Ref `json:"unobserved"`
}

// Accuracy sums up some workloads. The distances are means.
type Accuracy struct {
	Strategy  string  `json:"strategy"`
	Workloads int     `json:"workloads"`
	Expected  int     `json:"equalToExpected"`
	Among     int     `json:"amongOutcomes"`
	Cosine    float64 `json:"cosineDistance"`
	Euclidean float64 `json:"euclideanDistance"`
}

// Observed is one workload's real binding beside the expected run, given its real UID.
type Observed struct {
	Ref
	Strategy string  `json:"strategy"`
	Observed Outcome `json:"observed"`
	Expected Outcome `json:"expected"`
	Equal    bool    `json:"equalToExpected"`
	// Among is true if it is a predicted outcome or, where those are not Exact, within the bounds.
	Among     bool    `json:"amongOutcomes"`
	Exact     bool    `json:"exact"`
	Cosine    float64 `json:"cosineDistance"`
	Euclidean float64 `json:"euclideanDistance"`
	// Pending counts its pods without a node, in the members whose Pods were observed.
	Pending         int64 `json:"pending"`
	ExpectedPending int64 `json:"expectedPending"`
	// Impossible says what the prediction ruled out.
	Impossible []string `json:"impossible,omitempty"`
}
