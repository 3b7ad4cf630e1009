package predict

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Shortage is the aim of a run: that a workload has fewer than Needed pods running outside the clusters that are Down.
type Shortage struct {
	Workload *resolve.Workload
	Needed   int64
	// Down is by cluster.
	Down []bool
	// ByRefusal aims at a refusal. Otherwise the aim is that its pods stay pending.
	ByRefusal bool
}

// RunTowards directs runs at a shortage, and returns the bindings of the one that leaves the fewest pods running. That
// may be the expected run. It may spend some part of the budget for witnesses, and returns the part that it has spent.
func (p *Prediction) RunTowards(ctx context.Context, aim Shortage, part float64) (bindings FinalBindings, spent float64) {
	movers := p.table.Movers()
	all := float64(directed.RunsWithin(p.Options.Budget.Witness, p.Fleet, movers))
	runs := int(part * all)
	if runs <= 0 || !slices.Contains(movers, aim.Workload) {
		return p.expected.Bindings, 0
	}
	s := &shortageSearch{Shortage: aim, prediction: p, movers: movers, runner: directed.NewRunner(p.table, movers)}
	s.best, s.serving = p.expected.Bindings, p.ExpectedServing(aim.Workload, aim.Down)
	goesOn := func() bool { return s.serving >= aim.Needed && s.fired < runs && ctx.Err() == nil }

	var nearest []shortageRun
	for _, goal := range s.goals() {
		if goesOn() {
			nearest = append(nearest, s.fire(ctx, directed.Plan{Goal: goal, ChooseForLast: s.leastSafe(goal)}))
		}
	}
	seed := p.Options.Budget.Witness.Seed
	random := rand.New(rand.NewPCG(seed[0], seed[1]))
	for len(nearest) > 0 && goesOn() {
		slices.SortStableFunc(nearest, func(a, b shortageRun) int { return cmp.Compare(a.miss, b.miss) })
		// The lower of two draws gives most of the runs to the goals that are nearest.
		i := min(random.IntN(len(nearest)), random.IntN(len(nearest)))
		if run := s.fire(ctx, nearest[i].plan.Varied(random)); run.miss <= nearest[i].miss {
			nearest[i] = run
		}
	}
	return s.best, float64(s.fired) / all
}

type shortageSearch struct {
	Shortage
	prediction *Prediction
	movers     []*resolve.Workload
	runner     *directed.Runner
	fired      int
	// best has the bindings of the run that has left the fewest pods running, and serving is how many.
	best    FinalBindings
	serving int64
}

// shortageRun is a run, and how far it is from its goal.
type shortageRun struct {
	plan directed.Plan
	miss float64
}

// goals crowds all the clusters that the workload can go to for a refusal. Otherwise it crowds each one in which its
// pods can be left pending, and all of those together.
func (s *shortageSearch) goals() (goals []directed.Goal) {
	p, w := s.prediction, s.Workload
	var open, atRisk []policy.ClusterID
	for _, cluster := range w.FeasibleClusters {
		if s.Down[cluster] {
			continue
		}
		open = append(open, cluster)
		if p.MaxPending(w, cluster) > 0 {
			atRisk = append(atRisk, cluster)
		}
	}
	if s.ByRefusal {
		if open == nil || !p.Possible(w).Statuses.AnyRefused() {
			return nil
		}
		return []directed.Goal{{Crowded: open, Last: w}}
	}
	for i := range atRisk {
		goals = append(goals, directed.Goal{Crowded: atRisk[i : i+1], Last: w, Unseen: true})
	}
	if len(atRisk) > 1 {
		goals = append(goals, directed.Goal{Crowded: atRisk, Last: w, Unseen: true})
	}
	return goals
}

// leastSafe picks the outcome with the fewest safe replicas.
func (s *shortageSearch) leastSafe(goal directed.Goal) model.Choice {
	return func(outcomes []*policy.Outcome) *policy.Outcome {
		return slices.MinFunc(outcomes, func(a, b *policy.Outcome) int { return cmp.Compare(s.safe(goal, a), s.safe(goal, b)) })
	}
}

// safe counts the replicas of an outcome that run even if a goal's clusters have no room.
func (s *shortageSearch) safe(goal directed.Goal, o *policy.Outcome) (replicas int64) {
	for _, t := range o.Targets {
		switch {
		case s.Down[t.Cluster]:
		case !s.ByRefusal && slices.Contains(goal.Crowded, t.Cluster):
			held, _ := s.Workload.Held(t.Cluster)
			replicas += int64(min(held, t.Replicas))
		default:
			replicas += int64(t.Replicas)
		}
	}
	return replicas
}

// fire fires one run, and keeps its bindings if it is the best so far.
func (s *shortageSearch) fire(ctx context.Context, plan directed.Plan) shortageRun {
	p, w := s.prediction, s.Workload
	s.fired++
	run := s.runner.Fire(plan)
	bindings := slices.Clone(p.expected.Bindings)
	for _, f := range run.Firings {
		if f.Kind == model.Propagate {
			bindings[f.Workload.Index] = f.Outcome
		}
	}
	loads := p.Fleet.Loads(s.movers, bindings, w.FeasibleClusters)
	outcome := bindings[w.Index]
	if serving, counts := s.servingIn(ctx, run, outcome, loads); counts && serving < s.serving {
		s.best, s.serving = bindings, serving
	}
	if s.ByRefusal {
		return shortageRun{run.Plan, math.Abs(run.Fullness - 1)}
	}
	miss := max(0, 1-s.fullness(plan.Crowded, loads))
	if s.safe(plan.Goal, outcome) >= s.Needed {
		miss += s.pullElsewhere(run)
	}
	return shortageRun{run.Plan, miss}
}

// servingIn places the pods of each of the workload's targets in input order, and counts its own that run.
// counts is false if the run cannot stand as a witness.
func (s *shortageSearch) servingIn(
	ctx context.Context, run *directed.Run, outcome *policy.Outcome, loads []*resolve.Load,
) (serving int64, counts bool) {
	p, w := s.prediction, s.Workload
	if outcome.Status.Retried() && !s.ByRefusal {
		return 0, false // a retry may undo a refusal, so that is an aim of its own
	}
	for _, t := range outcome.Targets {
		if s.Down[t.Cluster] {
			continue
		}
		c := p.Fleet.Clusters[t.Cluster]
		var pending int64
		if load := loads[c.ID]; load != nil && p.pods.MayLeavePending(c, *load) {
			placement := p.model.PlacementByOwner(c, *load).NewRun()
			placement.SettleAll(ctx)
			pending = placement.PendingOf(w, c.ID)
		}
		refreshes := func(f model.Firing) bool { return f.Kind == model.Refresh && f.Cluster == c.ID }
		if pending > 0 && c.NodesMatter() && slices.ContainsFunc(run.Firings, refreshes) {
			return 0, false // the run has placed some of those pods in its own order, and others have gone by that
		}
		serving += running(w, c.ID, t.Replicas, true, pending)
	}
	return serving, true
}

// fullness is the largest part of any free resource that some clusters' new pods request.
func (s *shortageSearch) fullness(clusters []policy.ClusterID, loads []*resolve.Load) float64 {
	fleet := s.prediction.Fleet
	added, free := fleet.Space.Zero(), fleet.Space.Zero()
	for _, id := range clusters {
		added.Add(fleet.Growth(fleet.Clusters[id], *loads[id]), 1)
		for _, node := range fleet.Clusters[id].Start.Nodes {
			free.Add(node.Free, 1)
		}
	}
	return added.ShareOf(free)
}

// pullElsewhere is how much the roomiest other cluster has drawn the workload from the crowded ones, from 0 to 1.
func (s *shortageSearch) pullElsewhere(run *directed.Run) float64 {
	fleet := s.prediction.Fleet
	var crowded, other float64
	for _, id := range s.Workload.FeasibleClusters {
		estimate := float64(fleet.Estimate(s.Workload, fleet.Clusters[id], run.SeenByLast[id], nil))
		if slices.Contains(run.Plan.Crowded, id) {
			crowded = max(crowded, estimate)
		} else if !s.Down[id] {
			other = max(other, estimate)
		}
	}
	return other / max(1, crowded+other)
}
