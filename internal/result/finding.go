package result

import "slices"

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Finding is something that the user should know about an object.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Object   string   `json:"object"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Message  string   `json:"message"`
	// Trace is a sequence of events that leads to it, where order matters.
	Trace []string `json:"trace,omitempty"`
	// Undecided marks what could be neither shown nor ruled out.
	Undecided bool `json:"undecided,omitzero"`
	// Probability is the share of so many sampled Runs that show it. Only what depends on the run has them.
	Probability *float64 `json:"probability,omitempty"`
	Runs        int      `json:"runs,omitzero"`
	// Blocks is true if it keeps a check from passing.
	Blocks bool `json:"-"`
	// Group, if set, is the same for findings that a person would mend in the same way.
	Group string `json:"-"`
}

// TooManyRuns is the Group of the findings that bounds allow, and that no run was found for.
const TooManyRuns = "too many runs"

// Verdict is how a check ends.
type Verdict string

// The verdicts.
const (
	Passed    Verdict = "passed"
	Failed    Verdict = "failed"
	Undecided Verdict = "undecided"
	Invalid   Verdict = "invalid"
)

// Check is the result of judging every run.
type Check struct {
	SchemaVersion int     `json:"schemaVersion"`
	Verdict       Verdict `json:"verdict"`
	// Workloads is how many were judged.
	Workloads   int       `json:"workloads"`
	Assumptions []string  `json:"assumptions"`
	Findings    []Finding `json:"findings"`
	// Coverage accounts for every file and object of the change.
	Coverage *Coverage `json:"coverage,omitempty"`
	// SettingsFile and RulesFile name the files in force, if any.
	SettingsFile string `json:"settingsFile,omitempty"`
	RulesFile    string `json:"rulesFile,omitempty"`
	// Rules describes each rule that was applied, and FailOn is the least severity that fails.
	Rules  map[string]string `json:"-"`
	FailOn Severity          `json:"-"`
	// WithoutPods is how many of the Workloads are objects such as Services.
	WithoutPods int `json:"-"`
	// Linted is set if the files were judged alone.
	Linted *Linted `json:"-"`
	// Prediction, if set, works out what was judged.
	Prediction func() *Prediction `json:"-"`
	// Diff is set if there is a base. It works out what the change moves when it is applied all at once.
	Diff func() (*Diff, error) `json:"-"`
	// InWaves is true if the change was judged in its sync waves.
	InWaves bool `json:"-"`
}

// Linted counts what lint has read besides the workloads.
type Linted struct{ Policies int }

// Reaches reports whether s is at least as severe as threshold. Nothing reaches an unknown one.
func (s Severity) Reaches(threshold Severity) bool {
	order := []Severity{Error, Warning, Note}
	return slices.Index(order, s) <= slices.Index(order, threshold)
}
