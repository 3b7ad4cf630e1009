package budget

// Trials limits the searches of the many predictions with which capacity tries counts of replicas or of nodes.
type Trials struct {
	// SearchWork is what the searches in the trials of nodes may take together.
	SearchWork int
	// PlacementMarkings is what one of them has for its pending pods.
	PlacementMarkings int
	// Once that is spent, each has Cheap for its budget.
	Cheap Budget
}

// Trials returns the limits for capacity that go with a budget.
func (b Budget) Trials() Trials {
	cheap := b.WithMarkings(b.Markings / 1000)
	cheap.TighteningSteps /= 100
	return Trials{SearchWork: b.Markings / 3, PlacementMarkings: b.PlacementMarkings / 8, Cheap: cheap}
}

// WithMarkings returns a budget for the same failures, in which one search may visit another number of markings.
func (b Budget) WithMarkings(markings int) Budget {
	other := For(max(1, markings))
	other.FailureCombinations = b.FailureCombinations
	return other
}
