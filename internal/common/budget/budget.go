// Package budget names every limit on work that can change an answer.
//
// No limit makes an answer wrong. Past one, outcomes give way to proven bounds, or a check is undecided. All of them
// count work and never time, so that a loaded machine gives the same bytes as an idle one.
package budget

import (
	"math"
	"time"
)

// DefaultMarkings lets one search run for about a second.
const DefaultMarkings = 1_000_000

// Budget is the limits for one command. Users set Markings, with --max-markings, and [For] derives the rest.
type Budget struct {
	// Markings limits the search of one component of the net. Beyond it, workloads get bounds.
	Markings int
	// MinSearchWork and MaxSearchWork bound the work of one search, since some markings take far longer than others.
	MinSearchWork, MaxSearchWork int
	// CommandWork is the work that a command aims to stay within. What its prediction leaves of that goes to odds, or to
	// the predictions with which it tries things out.
	CommandWork int
	// LoadMarkings limits a second, larger search of a component, which also follows the pods of crowded clusters.
	// It starts only if the first had at most MarkingsBeforeLoads.
	LoadMarkings, MarkingsBeforeLoads int
	// ClustersPerMarking is how many clusters a marking may have and still count as one.
	ClustersPerMarking float64
	// SizeGuess says whether a search starts at all.
	SizeGuess SizeGuess
	// RemainderResults is the most results of one random remainder that are looked at one by one.
	RemainderResults int
	// OrderedEvictions is the most evictions of one workload whose every order is tried.
	OrderedEvictions int

	// Widening gives the tightest bounds, and is tried if WideningPairs allows it MinWideningRounds.
	// A pair is one workload in one cluster, for one round.
	WideningPairs, MinWideningRounds, MaxWideningRounds int
	// Narrowing takes over otherwise. It runs MinNarrowingRounds, and as many more as NarrowingPairs allows.
	NarrowingPairs, MinNarrowingRounds, MaxNarrowingRounds int
	// TighteningSteps limits the further rounds under resource models, and again those that ask whether a cluster can
	// overflow. A step is one loss that one workload can meet. None starts unless MinTighteningRounds are allowed.
	TighteningSteps, MinTighteningRounds int
	// PodBatches is how many sizes of pod the bounds tell apart. Fewer make them wider.
	PodBatches int

	// PlacementMarkings limits the searches for pending pods. The crowded clusters share it, each getting at most one
	// of MinPlacementShares.
	PlacementMarkings, MinPlacementShares int
	// PlacementOverestimate is the power of the number of nodes by which a count of placements is taken to be too high,
	// since full nodes and equal nodes merge markings.
	PlacementOverestimate float64
	// NodesPerMarking is how many nodes a marking may have and still count as one.
	NodesPerMarking int
	// PreemptionMarkings limits the search for the pods that stay pending even after preemption and scale-up.
	PreemptionMarkings int
	// PreemptionSteps is how many nodes and pods may be looked at to choose the victims of preemption in one cluster.
	PreemptionSteps int
	// PreemptionOrderSteps is the same for going through every order of placing and preempting in one cluster.
	PreemptionOrderSteps int
	// ScoredPodsPerNode is how many pods for each node are scored one by one. Beyond it they are placed in lots.
	ScoredPodsPerNode int64

	// StallRanges is how many ranges of a rollout's stages are bounded, StallMarkings limits the search of one stage,
	// and StallWitnessMarkings the searches for a run that shows a stall in one cluster.
	StallRanges, StallMarkings, StallWitnessMarkings int

	// Witness limits the search for runs that break a rule.
	Witness Witness
	// Runs are directed at the ends of ranges if at most TightWorkloads have bounds, and get one in TightPart of
	// the runs that Witness allows.
	TightWorkloads, TightPart int
	// SeekMarkings limits the searches for the ends that those runs miss. They start only in components that look no
	// larger than SeekSize.
	SeekMarkings, SeekSize int
	// One in ShortagePart of the runs that Witness allows is the most that is directed at one way for one
	// workload to fall short in a failure.
	ShortagePart int

	// JointWorkloads and JointMarkings limit the search for how all the bindings of a scenario's step can end together.
	JointWorkloads, JointMarkings int
	// Branches is the most states that a scenario carries, and BranchObjects the most objects in all of them.
	Branches, BranchObjects int
	// MergedBindings is the most bindings of one workload that are kept apart once one state stands for others.
	MergedBindings int
	// MergedPairs is the most pairs of a workload and a cluster for which a round works out what those bindings meet.
	// RefinedPairs is the most for which it then predicts again with what it has found, up to Refinements times.
	MergedPairs, RefinedPairs, Refinements int
	// RepeatsPerInstant stops controllers that undo each other's work from doing so for ever at one time.
	RepeatsPerInstant int
	// RoundsPerBranch is how many firings of cron rules a wait may have before it carries fewer branches.
	RoundsPerBranch int
	// FailoverHorizon is the simulated time that a sweep gives failover.
	FailoverHorizon time.Duration
	// SweepBranchFactor is how many scenarios' worth of branches all the failures of a sweep share.
	SweepBranchFactor int
	// FailureCombinations is the most sets of failed domains that a sweep or a rule tries.
	FailureCombinations int

	// MinAdviceCandidates and MaxAdviceCandidates limit the edits that advise tries, by the size of the input.
	MinAdviceCandidates, MaxAdviceCandidates int
	// AdviceWork and AdviceWorkPerObject for each object, divided by the work of one prediction, is the number of
	// candidates. The second lets an input that takes long to read have as long a search.
	AdviceWork, AdviceWorkPerObject int
	// MinAdviceMarkings limits each search for one candidate. One that may yet pass gets AdviceMarkings, until all
	// together have taken AdviceSearchWork.
	AdviceMarkings, AdviceSearchWork, MinAdviceMarkings int
	// AdviceSample is how many of the policies or workloads with failures stand for the others, if they are many.
	AdviceSample int
	// AdviceSuspects is the most policies with failures whose edits are tried in every combination.
	AdviceSuspects int
	// AdviceBatch is how many random candidates are drawn at once. After AdviceIdleBatches without a new one, the
	// random search ends.
	AdviceBatch, AdviceIdleBatches int
	// AdvicePairedPolicies is the most policies among which two fields of one policy are edited together.
	AdvicePairedPolicies int
	// AdviceClusters is the most clusters of a policy that are excluded, admitted or weighted one by one.
	AdviceClusters int
	// AdviceSplits is the most lists of static weights that are tried for one policy.
	AdviceSplits int
	// AdviceSingleReplicas is how many replicas advise places one by one to find weights. More go in batches.
	AdviceSingleReplicas int32

	// CapacityPairs is the most workloads times clusters for which capacity confirms each count by predictions.
	CapacityPairs int
	// CapacityCompetitors is the most workloads that each such prediction schedules together. More settle first.
	CapacityCompetitors int
	// capacity tries from MinCapacityTrials to MaxCapacityTrials choices of nodes, as far as CommandWork allows.
	MinCapacityTrials, MaxCapacityTrials int

	// ScriptInstructions stops an interpreter's Lua script that does not end.
	ScriptInstructions int
}

// SizeGuess has the constants of a guess at a component's markings. They were fitted to searches of random fleets.
// A wrong guess costs time or exactness, never truth.
type SizeGuess struct {
	// PerSensitiveWorkload multiplies the guess for each kind of workload whose outcome depends on order.
	PerSensitiveWorkload float64
	// SummaryExponent discounts the changes that a summary may have seen, since seldom do all reach it.
	SummaryExponent float64
	// FirstFitExponent takes its place for model nodes without Nodes, which also show the order of those changes.
	FirstFitExponent float64
	// NodeExponent discounts the arrangements of pods on nodes, since many do not fit.
	NodeExponent float64
}

// Witness limits the search for a run that breaks a rule. Without such a run, a check is undecided and not failed.
type Witness struct {
	Seed [2]uint64
	// Runs is the most random runs. A large fleet gets Work divided by its pairs to the power of WorkExponent, as each
	// run there costs what a prediction does.
	Runs, Work, WorkExponent float64
	// PlainRunsPerRun turns those into the work that check may do, in runs that only schedule each workload. Refreshing,
	// choosing an order and placing pods are charged besides.
	PlainRunsPerRun float64
	// CostOnceFailed is how many runs one counts for once some rule is known to be broken, as more only add detail.
	CostOnceFailed int
	// Markings limits the searches for an order of placing pods.
	Markings int
	// ShortenedFirings is the longest run that is replayed without each of its firings, to shorten its trace.
	ShortenedFirings int
}

// Default returns the budget of a command without --max-markings.
func Default() Budget { return For(DefaultMarkings) }

// For returns the budget in which one search may visit so many markings.
func For(markings int) Budget {
	return Budget{
		Markings:            markings,
		MinSearchWork:       20_000,
		MaxSearchWork:       800_000,
		CommandWork:         max(markings, DefaultMarkings),
		LoadMarkings:        markings / 8,
		MarkingsBeforeLoads: int(16 * math.Sqrt(float64(markings))),
		ClustersPerMarking:  6,
		SizeGuess: SizeGuess{
			PerSensitiveWorkload: 1.5, SummaryExponent: 0.8, FirstFitExponent: 1.1, NodeExponent: 0.75,
		},
		RemainderResults: 5000,
		OrderedEvictions: 4,

		WideningPairs:      150_000,
		MinWideningRounds:  4,
		MaxWideningRounds:  64,
		NarrowingPairs:     60_000,
		MinNarrowingRounds: 2,
		MaxNarrowingRounds: 16,
		PodBatches:         64,

		TighteningSteps:     100_000_000,
		MinTighteningRounds: 32,

		PlacementMarkings:     markings / 4,
		MinPlacementShares:    4,
		PlacementOverestimate: 3,
		NodesPerMarking:       8,
		PreemptionMarkings:    markings / 32,
		PreemptionSteps:       10_000_000,
		PreemptionOrderSteps:  markings,
		ScoredPodsPerNode:     256,

		StallRanges:          64,
		StallMarkings:        markings / 256,
		StallWitnessMarkings: markings / 32,

		Witness: Witness{
			Seed:             [2]uint64{1, 2},
			Runs:             3000,
			Work:             2e7,
			WorkExponent:     1.5,
			PlainRunsPerRun:  3,
			CostOnceFailed:   12,
			Markings:         markings / 8,
			ShortenedFirings: 200,
		},

		TightWorkloads: 200,
		TightPart:      20,
		SeekMarkings:   markings / 64,
		SeekSize:       int(min(64*float64(markings), math.MaxInt32)),
		ShortagePart:   8,

		JointWorkloads:      10,
		JointMarkings:       markings / 8,
		Branches:            256,
		BranchObjects:       16_000,
		MergedBindings:      64,
		MergedPairs:         markings / 4,
		RefinedPairs:        markings / 32,
		Refinements:         2,
		RepeatsPerInstant:   16,
		RoundsPerBranch:     4,
		FailoverHorizon:     time.Hour,
		SweepBranchFactor:   4,
		FailureCombinations: 20_000,

		MinAdviceCandidates:  4,
		MaxAdviceCandidates:  4000,
		AdviceWork:           700_000,
		AdviceWorkPerObject:  30,
		AdviceMarkings:       markings / 32,
		AdviceSearchWork:     markings / 3,
		MinAdviceMarkings:    markings / 4000,
		AdviceSample:         16,
		AdviceSuspects:       3,
		AdviceBatch:          8,
		AdviceIdleBatches:    20,
		AdvicePairedPolicies: 200,
		AdviceClusters:       8,
		AdviceSplits:         66,
		AdviceSingleReplicas: 200,

		CapacityPairs:       4000,
		CapacityCompetitors: 4,
		MinCapacityTrials:   12,
		MaxCapacityTrials:   400,

		ScriptInstructions: 20_000_000,
	}
}

// ForExpectedRun returns a budget for a prediction of which only the expected run is read. It spends next to nothing on
// the other runs.
func (b Budget) ForExpectedRun() Budget {
	least := b.WithMarkings(1)
	least.TighteningSteps = 0
	return least
}
