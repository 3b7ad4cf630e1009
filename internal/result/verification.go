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
	// Odds sums up the workloads' scores: it adds their counts, and has the means of the rest.
	Odds *OddsScore `json:"odds,omitempty"`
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
	// Odds scores the odds, which do not know its real UID.
	Odds *OddsScore `json:"odds,omitempty"`
	// Impossible says what the prediction ruled out.
	Impossible []string `json:"impossible,omitempty"`
}

// OddsScore says how well odds foretold what was observed.
type OddsScore struct {
	// Probability is that of the observed outcome.
	Probability float64 `json:"probability"`
	// Counts is how many clusters could get replicas, and LikelyCounts how many of them got a number in the likely range.
	Counts       int `json:"counts"`
	LikelyCounts int `json:"countsInLikelyRange"`
	// Brier is 0 if the observed outcome was given for certain, and 2 if another was.
	// ExpectedBrier is what it would be on average if the odds were just right.
	Brier         float64 `json:"brierScore"`
	ExpectedBrier float64 `json:"expectedBrierScore"`
}
