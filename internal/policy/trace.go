package policy

// Attempt records the scheduler's work on one affinity group.
type Attempt struct {
	Group string
	// Objections is by cluster, and empty where the filters pass it.
	Objections []string
	// Regions is set under a region constraint.
	Regions []RegionScore
	// Selected is in the scheduler's order of preference, where it has one.
	Selected  []int32
	Divisions []Division
	Status    Status
	Message   string
}

// RegionScore is how a region fared in selection.
type RegionScore struct {
	Name     string
	Clusters int
	Score    int64
	Chosen   bool
}

// Division records one sharing out of replicas.
type Division struct {
	// Tier is 0 for the primary clusters, then each overflow group.
	Tier   int32
	Mode   Mode
	Amount int32
	Parts  []Part
}

// Part is one cluster in a Division. It ends with Kept plus Given.
type Part struct {
	Cluster     int32
	Weight      int64
	Kept, Given int32
}

// Trace is Schedule, with a record of each group that was tried.
func (j *Job) Trace(view View, tie Tie) (*Outcome, []*Attempt) {
	var attempts []*Attempt
	return j.schedule(view, tie, &attempts), attempts
}

func (a *Attempt) refused(r *refusal) {
	if a != nil {
		a.Status, a.Message = r.status, r.message
	}
}

func (a *Attempt) selected(selected []candidate) {
	for i := 0; a != nil && i < len(selected); i++ {
		a.Selected = append(a.Selected, selected[i].cluster)
	}
}

func (a *Attempt) divided(tier int32, mode Mode, amount int32, parties []party) {
	if a == nil {
		return
	}
	d := Division{Tier: tier, Mode: mode, Amount: amount}
	for _, p := range parties {
		d.Parts = append(d.Parts, Part{p.cluster, p.weight, mode.kept(p), p.seats})
	}
	a.Divisions = append(a.Divisions, d)
}
