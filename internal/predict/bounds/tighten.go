package bounds

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// tighten narrows proven bounds by what resource models add: a pod costs its node only so many replicas, and all
// competitors together have only so many pods.
func (p *prover) tighten(ctx context.Context, open []*resolve.Workload) {
	t, limits := p.table, p.table.model.Fleet.Config.Budget
	open = slices.DeleteFunc(slices.Clone(open), func(w *resolve.Workload) bool { return t.Of(w).Exact() })
	if t.uncertainty != nil || t.model.HoldsRoom() || !worthTightening(t.model.Fleet, open) {
		return
	}
	deltas := t.usageDeltas(ctx)
	if ctx.Err() != nil {
		return
	}
	c := newContest(deltas, open)
	t.contest = c
	rounds := limits.TighteningSteps / c.work
	c.narrowFully(ctx, t, &rounds)
	c.ruleOutFullNodes(ctx, t, &rounds)
	c.ruleOutShortages(ctx, t, &rounds)
	c.ruleOutRefusals(ctx, t, &rounds)
	for _, w := range open {
		if len(t.SensitiveTo(w)) == 0 {
			p.setDirect(w)
		}
	}
}

// worthTightening reports whether some of the workloads read resource models, and they are few enough.
func worthTightening(fleet *resolve.Fleet, open []*resolve.Workload) (byModels bool) {
	limits, steps := fleet.Config.Budget, 0
	for _, w := range open {
		for _, id := range w.FeasibleClusters {
			c := fleet.Clusters[id]
			byModels = byModels || c.View.Models != nil
			steps += stepsPerPair + len(c.Start.Nodes)
		}
	}
	return byModels && steps <= limits.TighteningSteps/limits.MinTighteningRounds
}

// narrowFully narrows until nothing changes. It counts down the rounds that it takes.
func (c *contest) narrowFully(ctx context.Context, t *Table, rounds *int) {
	for changed := true; changed && *rounds > 0 && ctx.Err() == nil; *rounds-- {
		changed = c.narrow(ctx, t, c.newSupply(t, nil), nil)
	}
}

// narrow bounds each reader once against a supply, and reports whether that changes any range or status.
func (c *contest) narrow(ctx context.Context, t *Table, s *supply, p *premise) bool {
	changed := make([]bool, len(c.readers))
	parallel.With(ctx, len(c.readers), func(scratch *dropBounder, i int) {
		r := c.readers[i]
		if len(t.SensitiveTo(r.Workload)) == 0 {
			return
		}
		ranges := scratch.ranges(s, r, s.othersExtra(r))
		changed[i] = t.narrowTo(r.Workload, r.Unit.Bound(ranges, r.Ties))
		if p != nil && s.inCrowded[r.competitor] > 0 && r.Works.FollowShares() {
			p.together[r.competitor] = min(p.together[r.competitor], r.Unit.MostTogether(ranges, p.clusters))
		}
	})
	return slices.Contains(changed, true)
}

// narrowTo takes in other bounds that hold for a workload, and reports whether that changes any range or status.
func (t *Table) narrowTo(w *resolve.Workload, bounds policy.Bounds) (changed bool) {
	old := t.Of(w)
	bounds.Within(old.Bounds)
	changed = !slices.Equal(bounds.Ranges, old.Ranges) || bounds.Statuses != old.Statuses
	old.Bounds = bounds
	return changed
}

// leastProgress is the part of a premise's excess that a round must remove for another one to follow.
const leastProgress = 0.02

// suppose returns bounds that hold in the runs that meet a premise, or nil if it finds that there is none.
// It counts down the rounds that it takes.
func (c *contest) suppose(ctx context.Context, proven *Table, p *premise, rounds *int) *Table {
	t := proven.clone()
	p.together = slices.Repeat([]int32{math.MaxInt32}, len(c.competitors))
	s := c.newSupply(t, p)
	for progress := true; progress && s.excess >= 0 && *rounds > 0; *rounds-- {
		before := s.excess
		c.narrow(ctx, t, s, p)
		s = c.newSupply(t, p)
		progress = s.excess < before*(1-leastProgress)
	}
	if s.excess < 0 {
		return nil
	}
	return t
}

// HeaviestLoadOver is HeaviestLoads for one cluster, in the runs that give it pods up to a threshold.
// reached is false if no run does. The budget is shared with so many clusters.
func (t *Table) HeaviestLoadOver(
	ctx context.Context, c *resolve.Cluster, threshold member.Threshold, sharing int,
) (load LoadBound, reached bool) {
	rounds := t.model.Fleet.Config.Budget.TighteningSteps / t.contest.work / sharing
	p := &premise{clusters: newClusterSet(t.model.Fleet, c.ID), weigh: threshold.Weigh, least: threshold.Least}
	within := t.contest.suppose(ctx, t, p, &rounds)
	if within == nil {
		return load, false
	}
	return within.HeaviestLoads(func(other *resolve.Cluster) bool { return other == c })[c.ID], true
}

// Tightened reports whether HeaviestLoadOver may be called.
func (t *Table) Tightened() bool { return t.contest != nil }

// refusalRisk is a reader that is sure to be scheduled unless its clusters get some part of the most extra volume.
type refusalRisk struct {
	*reader
	measure int
	part    float64
	// bounds holds where they get less.
	bounds policy.Bounds
}

// ruleOutRefusals shows that readers are scheduled, since no run gives their clusters the pods that a refusal needs.
// It starts with the likeliest refusal, and stops at the first that stays possible.
func (c *contest) ruleOutRefusals(ctx context.Context, t *Table, rounds *int) {
	s := c.newSupply(t, nil)
	var risks []refusalRisk
	var scratch dropBounder
	for _, r := range c.readers {
		if t.Of(r.Workload).Statuses.AnyRefused() && r.InitialOutcomes[0].Status == policy.Scheduled {
			risks = append(risks, scratch.refusalRisk(s, r))
		}
	}
	slices.SortStableFunc(risks, func(x, y refusalRisk) int { return cmp.Compare(x.part, y.part) })
	type limit struct{ set, measure int }
	provenBelow := map[limit]float64{}
	for _, risk := range risks {
		p, key := s.premiseOf(risk), limit{risk.set, risk.measure}
		if below, known := provenBelow[key]; !known || p.least < below {
			if risk.part == 0 || c.suppose(ctx, t, p, rounds) != nil {
				return
			}
			provenBelow[key] = p.least
		}
		t.narrowTo(risk.Workload, risk.bounds)
	}
}

// refusalHalvings is how often the part of the volume that a refusal needs is halved in on.
const refusalHalvings = 6

func (b *dropBounder) refusalRisk(s *supply, r *reader) refusalRisk {
	risk := refusalRisk{reader: r}
	for measure, steps := range r.losses.steps {
		extra := s.othersExtra(r)
		most := extra[measure]
		safe, unsafe := 0.0, 1.0
		for i := 0; i < refusalHalvings && len(steps) > 0 && unsafe > risk.part; i++ {
			part := (safe + unsafe) / 2
			extra[measure] = part * most
			bounds := r.Unit.Bound(b.ranges(s, r, extra), r.Ties)
			if bounds.Statuses.AnyRefused() {
				unsafe = part
				continue
			}
			safe = part
			if safe > risk.part {
				risk = refusalRisk{r, measure, part, bounds}
			}
		}
	}
	return risk
}

// premiseOf returns what must hold in any run in which a reader meets more than the volume that it is safe with.
func (s *supply) premiseOf(risk refusalRisk) *premise {
	weigh := func(class *member.PodClass) float64 { return s.sizeOf(class)[risk.measure] }
	least := risk.part * s.othersExtra(risk.reader)[risk.measure]
	set := s.sets[risk.set]
	for _, cluster := range risk.FeasibleClusters {
		least += s.fixedVolume[cluster][risk.measure]
	}
	for i, w := range s.competitors {
		for slot, cluster := range w.FeasibleClusters {
			if pods := s.pods[i].least[slot]; set[cluster] && pods > 0 {
				least += pods * weigh(w.Works.For(cluster).Class)
			}
		}
	}
	return &premise{clusters: set, weigh: weigh, least: least}
}
