package budget

// Waves limits the work on a change that is applied in waves.
type Waves struct {
	// Markings is for one wave in one branch, and Endings is the most of its endings that are listed.
	Markings, Endings int
	// Up to FewBranches, each ending of a wave is carried on. Up to Branches, each distinct use of the clusters is.
	FewBranches, Branches int
	// The search for waves may make MinPlanPredictions even when it has no work left, as long as they take no more than
	// MostExtraPlanWork.
	MinPlanPredictions, MostExtraPlanWork int
}

// Waves returns the limits for waves that go with a budget.
func (b Budget) Waves() Waves {
	return Waves{
		Markings:           max(1, b.Markings/64),
		Endings:            256,
		FewBranches:        8,
		Branches:           48,
		MinPlanPredictions: 64,
		MostExtraPlanWork:  8 * b.CommandWork,
	}
}
