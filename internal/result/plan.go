package result

// Plan is a change split into waves, with the verdict on applying it so.
type Plan struct {
	SchemaVersion int     `json:"schemaVersion"`
	Verdict       Verdict `json:"verdict"`
	// Waves are applied in order, each once the last has settled and the summaries have refreshed.
	// If no order was found, there is one wave with the whole change.
	Waves []Wave `json:"waves"`
	// Fewest is true if the check passes, and it is proven that it cannot in fewer waves.
	Fewest bool `json:"fewest"`
	// NoOrderHelps says why the check passes in no order, if that is proven.
	NoOrderHelps string `json:"noOrderHelps,omitempty"`
	// WaveDelaySeconds is the ARGOCD_SYNC_WAVE_DELAY that the waves need.
	WaveDelaySeconds int64     `json:"waveDelaySeconds,omitzero"`
	Assumptions      []string  `json:"assumptions"`
	Findings         []Finding `json:"findings"`
	// Check is the whole result that the verdict comes from.
	Check *Check `json:"-"`
}

// Wave is the objects that are applied together, each as Kind/namespace/name.
type Wave struct {
	// Workloads has those that are applied, and those that the wave's policies move.
	Workloads []string `json:"workloads"`
	// Others has the policies, overrides and whatever else is applied.
	Others  []string `json:"others,omitempty"`
	Deleted []string `json:"deleted,omitempty"`
}

// PlanOf returns a plan with the verdict of a check, and no waves yet.
func PlanOf(c *Check) *Plan {
	return &Plan{
		SchemaVersion: SchemaVersion,
		Verdict:       c.Verdict,
		Waves:         []Wave{},
		Assumptions:   c.Assumptions,
		Findings:      c.Findings,
		Check:         c,
	}
}
