package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Timeline is every branch that the steps so far have led to, the expected one first.
type Timeline struct {
	// MaxBranches is the most branches that are carried. Beyond it, one stands for the others.
	MaxBranches int
	// ExpectedOnly carries the expected run and nothing of the others, so that no bound holds.
	ExpectedOnly bool
	// Direct, if set, picks the run of each round that takes the place of the expected one. It needs ExpectedOnly.
	Direct func(*predict.Prediction) predict.FinalBindings
	// End, if set, is a time after which only the statuses are read. The last round then leaves no marking.
	End time.Time
	// OnScheduled, if set, is called with each marking that a round leaves, maybe from several goroutines.
	OnScheduled func(*control.Page)
	// OnMerged, if set, is called with the last events of a branch that is dropped and of the equal one that is kept.
	OnMerged func(dropped, kept *control.Event)

	options predict.Options
	budget  budget.Budget
	// boundsPods is true if the bounds also hold where other pods are left pending than in a branch, which has them
	// placed in input order.
	boundsPods bool
	start      time.Time
	branches   []*branch
}

// branch is one marking that the upper page can be in.
type branch struct {
	page *control.Page
	// last is the round that led to it.
	last Round
	// merged is nil unless it stands for other branches too.
	merged *mergedBounds
	// livelocked is true if its controllers kept undoing each other's work.
	livelocked bool
}

// New returns a timeline of one branch, in which nothing has been scheduled yet.
func New(prepared *predict.Prepared, controllers control.Options) *Timeline {
	t := withoutBranches(prepared, controllers.Start)
	t.branches = []*branch{{page: control.New(prepared.Input, controllers)}}
	return t
}

// Resume returns a timeline whose first round is a prediction that has already been made. It is meant to be forked so
// many times, and all the forks together search about as much as one prediction may.
func Resume(ctx context.Context, p *predict.Prediction, controllers control.Options, forks int) *Timeline {
	t := withoutBranches(p.Prepared, controllers.Start)
	t.boundsPods = true
	forks = max(1, forks)
	t.options.Budget = budget.For(max(1, t.options.Budget.Markings/forks))
	branchesPerFork := t.budget.SweepBranchFactor * t.MaxBranches / forks
	t.MaxBranches = max(1, min(t.MaxBranches, branchesPerFork))

	first := Round{Prediction: p, Page: control.New(p.Fleet.State, controllers)}
	now := &moment{prepared: p.Prepared, page: first.Page, prediction: p, boundsPods: true}
	t.branches = first.branches(ctx, now, nil, t.MaxBranches)
	return t
}

// minBranches lets even the largest fleet carry both sides of one tie.
const minBranches = 2

func withoutBranches(prepared *predict.Prepared, start time.Time) *Timeline {
	limits := prepared.Options.Budget
	affordable := min(limits.Branches, limits.BranchObjects/len(prepared.Fleet.State.Set.Objects))
	return &Timeline{MaxBranches: max(minBranches, affordable), options: prepared.Options, budget: limits, start: start}
}

// PodUncertainty says that a cluster may have some more or fewer of a workload's pods than a branch shows.
type PodUncertainty struct {
	Workload    *resolve.Workload
	Cluster     policy.ClusterID
	More, Fewer int64
}

// Fork returns an independent timeline with only some of the objects. uncertain names workloads and clusters of m,
// and must be empty unless [Timeline.OneBranchStandsForAll].
func (t *Timeline) Fork(
	prepared *predict.Prepared, keep func(manifest.Object) bool, uncertain []PodUncertainty,
) *Timeline {
	fork := *t
	fork.branches = make([]*branch, len(t.branches))
	for i, b := range t.branches {
		fork.branches[i] = &branch{page: b.page.Only(keep), merged: b.merged.withUncertainPods(prepared, uncertain)}
	}
	return &fork
}

// Start returns the simulated time at which the timeline began.
func (t *Timeline) Start() time.Time { return t.start }

// Pages returns the marking of each branch.
func (t *Timeline) Pages() []*control.Page {
	pages := make([]*control.Page, len(t.branches))
	for i, b := range t.branches {
		pages[i] = b.page
	}
	return pages
}

// ExpectedPage returns the marking of the expected branch.
func (t *Timeline) ExpectedPage() *control.Page { return t.branches[0].page }

// ExpectedRound returns the round that led to the expected branch.
func (t *Timeline) ExpectedRound() Round { return t.branches[0].last }

// Rounds returns the rounds that led to the branches, each once.
func (t *Timeline) Rounds() []Round {
	var rounds []Round
	for _, b := range t.branches {
		if !slices.Contains(rounds, b.last) {
			rounds = append(rounds, b.last)
		}
	}
	return rounds
}

// Bounded reports whether the last rounds leave out some branches, which only bounds cover.
func (t *Timeline) Bounded() bool {
	return slices.ContainsFunc(t.branches, func(b *branch) bool { return b.last.mergedBefore != nil })
}

// OneBranchStandsForAll reports whether there is a single branch, and bounds cover others that were dropped.
func (t *Timeline) OneBranchStandsForAll() bool {
	return len(t.branches) == 1 && t.branches[0].merged != nil
}

// Livelocked reports whether, in some branch, the controllers kept undoing each other's work in the last step.
func (t *Timeline) Livelocked() bool {
	return slices.ContainsFunc(t.branches, func(b *branch) bool { return b.livelocked })
}
