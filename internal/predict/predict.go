// Package predict says what holds over every run of a fleet's net, and gives one expected run.
//
// Exploring the whole net is feasible only for a few workloads. So [Prepared.Predict] takes shortcuts, each of which
// the tests in this package hold to the whole net:
//
//  1. Package bounds proves most workloads insensitive to order, and gives the others ranges.
//  2. Package podfit finds the clusters in which pods may be left pending.
//  3. Package search explores each independent part of the net that is small enough.
//  4. The expected run is fired: input order, ties to the first name, and no refresh that need not happen.
//  5. Package podfit bounds the pending pods, with preemption, scale-up and rolling updates.
//
// The result is a [Prediction], which never changes. It is all that a capability such as check or diff sees.
// [Prediction.Next] gives the state that the expected run leaves, from which the pipeline can start again.
package predict

import (
	"context"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/latency"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/predict/search"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Options says what to predict for.
type Options struct {
	Karmada karmadaconfig.Config
	Timing  Timing
	Budget  budget.Budget
	// FollowUse has the search track what is assigned to every cluster, and not only to those that may overflow.
	FollowUse bool
	// Restarted is true if the scheduler looks at every binding, as after an upgrade or a change to a cluster.
	Restarted bool
	// AlreadyApplied is true if the manifests may have made the members' pods, even those without a binding.
	AlreadyApplied bool
	// UnderFullLoad has each member's autoscaler ask for its maxReplicas.
	UnderFullLoad bool
	// Latency may be nil.
	Latency *latency.Table
	// ScaleUpNodes has, by cluster name, the nodes that an autoscaler can add.
	ScaleUpNodes map[string][]*manifest.Node
	// Provided has patterns, as package selector reads them, of the objects that every member has without Karmada.
	Provided []string

	// overrideCache is set in a prediction's options, so that the predictions that are made with those share it.
	overrideCache *resolve.OverrideCache
}

// DefaultOptions returns the options of a plain predict.
func DefaultOptions() Options {
	return Options{Karmada: karmadaconfig.Default(), Timing: model.Any, Budget: budget.Default()}
}

// Prepared is a state that has been resolved, and about which nothing has been predicted yet.
type Prepared struct {
	Options Options
	// Input is the state as it was given. The fleet's is that state once taints have evicted what they will.
	Input *state.State
	Fleet *resolve.Fleet

	model *model.Model
	// upper is set if taints act on the input before it is scheduled.
	upper *control.Page
}

// Prepare resolves a state.
func Prepare(ctx context.Context, input *state.State, options Options) (*Prepared, error) {
	options.overrideCache = options.overrideCache.For(options.Karmada)
	p := &Prepared{Options: options, Input: input}
	evicted := input
	if !input.OnTimeline() {
		p.upper, evicted = control.Evicted(options.Karmada, input)
	}
	fleet, err := resolve.Resolve(ctx, evicted, resolve.Config{
		Karmada:        options.Karmada,
		Budget:         options.Budget,
		Restarted:      options.Restarted || p.upper != nil,
		AlreadyApplied: options.AlreadyApplied,
		UnderFullLoad:  options.UnderFullLoad,
		Latency:        options.Latency,
		ScaleUpNodes:   options.ScaleUpNodes,
		Provided:       options.Provided,
		OverrideCache:  options.overrideCache,
	})
	if err != nil {
		return nil, err
	}
	p.Fleet = fleet
	p.model = &model.Model{Fleet: fleet, Timing: options.Timing}
	budget.Spend(ctx, p.PlainWork())
	return p, nil
}

// Prediction is what holds over every run, and one expected run.
type Prediction struct {
	// Prepared is what it was made from. Options, Input and Fleet are the same as there.
	Prepared *Prepared
	Options  Options
	Input    *state.State
	Fleet    *resolve.Fleet

	model    *model.Model
	table    *bounds.Table
	search   *search.Result
	pods     *podfit.Result
	expected podfit.Expected
	// work is what its searches have cost.
	work int

	growth func() []resources.Vector
	// placingWork is [odds.PlacingWork], worked out once.
	placingWork func() (work int, isAffordable bool)
	// reasons has, for each pendingKey, a function that finds the reason once.
	reasons sync.Map
	// runningRanges has a *runningRange for each workload that has been asked about.
	runningRanges sync.Map
}

// Predict prepares a state and predicts it.
func Predict(ctx context.Context, input *state.State, options Options) (*Prediction, error) {
	prepared, err := Prepare(ctx, input, options)
	if err != nil {
		return nil, err
	}
	return prepared.Predict(ctx, nil)
}

// Predict finds every outcome where that is feasible, and bounds the rest.
// With uncertainty, which is by cluster and may be nil, the result holds for every state so near to this one.
func (in *Prepared) Predict(ctx context.Context, uncertainty []*UsageUncertainty) (*Prediction, error) {
	ctx, meter := budget.Metered(ctx)
	table, err := bounds.Prove(ctx, in.model, uncertainty)
	if err != nil {
		return nil, err
	}
	// Counting says which clusters may overflow, and only there does the search follow pods.
	podBounds := podfit.Estimate(ctx, table)
	followsLoad := func(c *resolve.Cluster) bool { return in.Options.FollowUse || podBounds.AtRisk(c) }
	// searched.Table takes the place of table from here on.
	searched := search.Explore(ctx, table, followsLoad)
	tighterPodBounds := podBounds.Refine(ctx, searched)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	final := runAsExpected(ctx, searched.Table, func(c *resolve.Cluster) bool {
		return tighterPodBounds.AtRisk(c) || c.Member.Latency != nil
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	bindings := final.Bindings()
	loads := sync.OnceValue(func() []*resolve.Load {
		return in.Fleet.Loads(in.Fleet.Workloads, bindings, in.Fleet.Scheduler.All())
	})
	expected := podfit.Expected{Marking: final, Bindings: bindings, Loads: loads}
	p := &Prediction{
		Prepared: in,
		Options:  in.Options,
		Input:    in.Input,
		Fleet:    in.Fleet,
		model:    in.model,
		table:    searched.Table,
		search:   searched,
		pods:     tighterPodBounds.Complete(ctx, expected),
		expected: expected,
	}
	p.work = meter.Spent()
	p.growth = sync.OnceValue(p.sumGrowth)
	p.placingWork = sync.OnceValues(func() (int, bool) { return odds.PlacingWork(p.table, p.pods) })
	return p, ctx.Err()
}

// runAsExpected schedules the workloads in input order, lets the clusters settle, and returns the final marking.
// A cluster in which every pod is sure to get a node needs no nodes.
func runAsExpected(ctx context.Context, table *bounds.Table, needsNodes func(*resolve.Cluster) bool) model.Marking {
	m := table.Model()
	run := m.Expected(table.SensitiveTo, needsNodes).NewRun()
	for _, w := range m.Fleet.Workloads {
		if ctx.Err() == nil {
			run.ScheduleAsExpected(w)
		}
	}
	run.SettleAll(ctx)
	return run.Marking
}

// Stages is what a prediction was made from. It is for package witness, which looks for runs; capabilities do not use
// it.
type Stages struct {
	Bounds   *bounds.Table
	Search   *search.Result
	Pods     *podfit.Result
	Expected podfit.Expected
}

// Stages returns the results of the steps.
func (p *Prediction) Stages() Stages { return Stages{p.table, p.search, p.pods, p.expected} }
