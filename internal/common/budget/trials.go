package budget

// Trials limits the searches of the many predictions with which capacity tries counts of replicas or of nodes.
type Trials struct {
	// Markings is what the trials of nodes may visit together. One of them has PlacementMarkings for its pending pods.
	Markings, PlacementMarkings int
	// Once that is spent, each has Cheap for its budget.
	Cheap Budget
}

// MarkingsPerWork is about how many markings take as long as one unit of CapacityWork or of PlanWork.
const MarkingsPerWork = 2

// Trials returns the limits for capacity that go with a budget.
func (b Budget) Trials() Trials {
	cheap := b.WithMarkings(b.Markings / 1000)
	cheap.TighteningSteps /= 100
	return Trials{Markings: b.Markings / 8, PlacementMarkings: b.PlacementMarkings / 8, Cheap: cheap}
}

// WithMarkings returns a budget for the same failures, in which one search may visit another number of markings.
func (b Budget) WithMarkings(markings int) Budget {
	other := For(max(1, markings))
	other.FailureCombinations = b.FailureCombinations
	return other
}
