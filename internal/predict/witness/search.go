package witness

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// counterexampleSearch tries runs until every query is answered or its budget is spent.
type counterexampleSearch struct {
	prediction *predict.Prediction
	fleet      *resolve.Fleet
	stages     predict.Stages
	limits     budget.Witness

	open []*openQuery
	// byCluster has the open queries about each cluster's pods or use.
	byCluster map[*resolve.Cluster][]*openQuery
	// failed is true once some query has a counterexample.
	failed bool

	// movers has the workloads whose scheduling can change something. net has just those.
	movers  []*resolve.Workload
	net     func() *model.Net
	pending *podfit.PendingSearch
	random  *rand.Rand
	// runsLeft is the work that is left, counted in plain runs. replaysLeft is how many may shorten the counterexamples.
	runsLeft    float64
	replaysLeft int
	// pairsInRun is the work of a plain run, and randomRuns is how many random ones have been fired.
	pairsInRun, randomRuns int
}

func newCounterexampleSearch(p *predict.Prediction, open []*openQuery, failed bool) *counterexampleSearch {
	stages, limits := p.Stages(), p.Options.Budget.Witness
	s := &counterexampleSearch{
		prediction: p,
		fleet:      p.Fleet,
		stages:     stages,
		limits:     limits,
		open:       open,
		byCluster:  map[*resolve.Cluster][]*openQuery{},
		failed:     failed,
		movers:     stages.Bounds.Movers(),
		pending:    stages.Pods.NewPendingSearch(limits.Markings),
		random:     rand.New(rand.NewPCG(limits.Seed[0], limits.Seed[1])),
	}
	for _, q := range open {
		if q.Binding == nil {
			s.byCluster[q.Cluster] = append(s.byCluster[q.Cluster], q)
		}
	}
	s.replaysLeft = directed.RunsWithin(limits, p.Fleet, s.movers)
	s.runsLeft = float64(s.replaysLeft) * limits.PlainRunsPerRun
	s.pairsInRun = directed.PairsInRun(p.Fleet, s.movers)
	s.net = sync.OnceValue(func() *model.Net {
		return stages.Bounds.Model().ForRuns(s.movers, stages.Bounds.SensitiveTo)
	})
	return s
}

func (s *counterexampleSearch) run(ctx context.Context) {
	expected := s.withOutcomes(s.prediction.Expected)
	expected.isExpected = true
	s.inspect(ctx, expected, nil)
	for _, c := range s.fleet.Clusters {
		if s.asksAbout(c) {
			s.tryTies(ctx, c)
			s.tryFinalLoads(ctx, c)
		}
	}
	// Without a workload that is sensitive to order, those were all the runs there are.
	varies := func(w *resolve.Workload) bool {
		return s.stages.Bounds.Sensitive(w) || w.InitialOutcomes[0].Remainder != nil
	}
	if !slices.ContainsFunc(s.movers, varies) {
		return
	}
	s.pending.TakeWork() // those runs are tried whatever the budget
	// Random runs come first, as they find the likelier counterexamples.
	forRandom := s.runsLeft * randomPart
	s.tryRandomRuns(ctx, s.runsLeft-forRandom)
	s.tryDirectedRuns(ctx, forRandom)
	s.tryRandomRuns(ctx, max(0, s.runsLeft-lastRandomFactor*forRandom))
}

const (
	// randomPart is the part of the work for the random runs before the directed ones. As much is kept for those after,
	// which get up to lastRandomFactor times that if the directed ones leave it.
	randomPart, lastRandomFactor = 1.0 / 12, 4
	// randomRunCost is how many plain runs one with random refreshes counts for.
	randomRunCost = 3
)

func (s *counterexampleSearch) tryRandomRuns(ctx context.Context, keep float64) {
	for s.mayRun(ctx, keep) {
		q := s.open[s.random.IntN(len(s.open))]
		s.inspect(ctx, s.randomRun(q.Query), nil)
		s.charge(randomRunCost * s.pairsInRun)
		s.randomRuns++
	}
}

// mayRun reports whether another run is of use, and leaves so many for later.
func (s *counterexampleSearch) mayRun(ctx context.Context, keep float64) bool {
	return s.runsLeft > keep && len(s.open) > 0 && ctx.Err() == nil
}

// charge takes the work of a run off the budget, with that of placing its pods.
func (s *counterexampleSearch) charge(work int) {
	cost := float64(work+s.pending.TakeWork()) / float64(s.pairsInRun)
	if s.failed {
		cost *= float64(s.limits.CostOnceFailed)
	}
	s.runsLeft -= cost
}

func (s *counterexampleSearch) asksAbout(c *resolve.Cluster) bool { return len(s.byCluster[c]) > 0 }

// withOutcomes returns the run in input order with no refresh, in which each mover has a given outcome.
func (s *counterexampleSearch) withOutcomes(outcome func(*resolve.Workload) *policy.Outcome) runResult {
	firings := make([]model.Firing, len(s.movers))
	for i, w := range s.movers {
		firings[i] = model.Firing{Kind: model.Propagate, Workload: w, Outcome: outcome(w)}
	}
	return s.resultOf(firings)
}

// resultOf is for some firings that are known to be possible. The other workloads end as in the expected run.
func (s *counterexampleSearch) resultOf(firings []model.Firing) runResult {
	bindings := slices.Clone(s.stages.Expected.Bindings)
	for _, f := range firings {
		if f.Kind == model.Propagate {
			bindings[f.Workload.Index] = f.Outcome
		}
	}
	return runResult{firings: firings, bindings: bindings}
}

// tryTies has every tie fall a cluster's way, with no refresh that need not happen.
func (s *counterexampleSearch) tryTies(ctx context.Context, c *resolve.Cluster) {
	m := s.stages.Bounds.Model()
	if m.Timing == model.Settled || m.HoldsRoom() || slices.ContainsFunc(s.movers, (*resolve.Workload).Coupled) {
		s.inspect(ctx, s.replay(nil, c), c)
		return
	}
	// Nothing that the scheduler sees changes, so the net need not be fired.
	run := s.withOutcomes(func(w *resolve.Workload) *policy.Outcome { return favour(w.InitialOutcomes, c) })
	if !slices.Equal(run.bindings, s.stages.Expected.Bindings) {
		s.inspect(ctx, run, c)
	}
}

// favour picks the outcome that gives a cluster the most, or the first if the cluster is nil.
func favour(outcomes []*policy.Outcome, c *resolve.Cluster) *policy.Outcome {
	best := outcomes[0]
	if c == nil {
		return best
	}
	for _, o := range outcomes[1:] {
		share, _ := o.Share(c.ID)
		if most, _ := best.Share(c.ID); share > most {
			best = o
		}
	}
	if remainder := best.Remainder; remainder != nil && slices.Contains(remainder.Clusters[remainder.Spare:], c.ID) {
		winners := slices.Clone(remainder.Clusters[:remainder.Spare])
		winners[len(winners)-1] = c.ID
		return best.WonBy(winners)
	}
	return best
}

// tryFinalLoads follows exploration to each load that it found for a cluster.
func (s *counterexampleSearch) tryFinalLoads(ctx context.Context, c *resolve.Cluster) {
	for _, final := range s.stages.Search.FinalLoads(c.ID) {
		if !s.asksAbout(c) || ctx.Err() != nil {
			return
		}
		mayLeavePending := s.stages.Pods.MayLeavePending(c, final.Load)
		growth := s.fleet.Growth(c, final.Load)
		for _, q := range slices.Clone(s.byCluster[c]) {
			promising := q.Use == nil && mayLeavePending || q.Use != nil && q.Use(growth)
			if promising && !q.isAnswered() {
				s.inspect(ctx, s.resultOf(final.Path(q.Workload)), c)
			}
		}
	}
}
