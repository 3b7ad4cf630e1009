package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// stage is every way in which the waves so far can have ended.
type stage struct {
	// number counts those waves, and done has their objects.
	number int
	done   Wave
	// branches starts with that of the expected run.
	branches []*branch
}

// round is one wave in one branch.
type round struct {
	from       *branch
	prediction *predict.Prediction
}

// firstStage returns the stage before any wave.
func (c *Change) firstStage(ctx context.Context) *stage {
	start := newBranch(func(deleted map[manifest.Key]bool) *state.State { return c.start(ctx, deleted) })
	return &stage{done: Wave{}, branches: []*branch{start}}
}

// predict applies a wave in one branch.
func (c *Change) predict(ctx context.Context, s *stage, from *branch, wave Wave) (round, error) {
	deleted, _ := c.deletedIn(wave)
	applied, problems := from.stateWithout(deleted).Apply(c.appliedIn(wave, s.number == 0))
	if problems != nil {
		return round{}, problems
	}
	options := c.AtOnce.Options
	options.Budget = budget.For(options.Budget.Waves().Markings)
	options.Restarted = options.Restarted && s.number == 0
	prepared, err := predict.Prepare(ctx, applied, options)
	if err != nil {
		return round{}, err
	}
	p, err := prepared.Predict(ctx, from.use.uncertainty(prepared.Fleet))
	return round{from: from, prediction: p}, err
}

// follow applies some waves in turn, and calls visit with the rounds of each, the expected one first.
func (c *Change) follow(ctx context.Context, waves []Wave, visit func(*stage, Wave, []round)) error {
	s := c.firstStage(ctx)
	for i, wave := range waves {
		var rounds []round
		for _, from := range s.branches {
			r, err := c.predict(ctx, s, from, wave)
			if err != nil {
				return err
			}
			rounds = append(rounds, r)
		}
		visit(s, wave, rounds)
		if i < len(waves)-1 {
			s = c.nextStage(ctx, s, wave, rounds)
		}
	}
	return ctx.Err()
}

// nextStage returns every way in which a wave can end.
func (c *Change) nextStage(ctx context.Context, s *stage, wave Wave, rounds []round) *stage {
	next := &stage{number: s.number + 1, done: maps.Clone(s.done)}
	maps.Copy(next.done, wave)
	_, deleted := c.deletedIn(wave)
	limits := c.AtOnce.Options.Budget.Waves()
	for _, r := range rounds {
		next.branches = append(next.branches, r.branches(ctx, next.number, deleted, limits.Endings)...)
	}
	next.branches = fewerBranches(next.branches, limits)
	return next
}

// branches returns a branch for each way in which a round can end. If those are more than limit, or not known, it
// returns one that stands for them all.
func (r round) branches(ctx context.Context, wave int, deleted []manifest.Object, limit int) []*branch {
	p := r.prediction
	endings, complete := p.AllFinalBindings(ctx, limit)
	active := activeIn(p)
	var varying []*resolve.Workload
	for _, w := range p.Fleet.Workloads {
		if p.Causes(w) != nil {
			varying = append(varying, w)
		}
	}
	var branches []*branch
	for _, ending := range endings {
		b := newBranch(func(alsoDeleted map[manifest.Key]bool) *state.State {
			gone := keysOf(deleted)
			maps.Copy(gone, alsoDeleted)
			return p.Settle(ctx, ending, complete).Next(gone)
		})
		b.inherit(r.from)
		for _, w := range active {
			b.use.add(p, wave, w, ending[w.Index])
		}
		for _, w := range varying {
			b.placements[w.Key] = fmt.Sprint(ending[w.Index].Status, p.Fleet.DescribeTargets(ending[w.Index].Targets))
			if !complete {
				b.unsure[w.Key] = true
				addsTheMost := isNewAndDivided(w) && ending[w.Index].Status == policy.Scheduled
				b.mayHoldMore = b.mayHoldMore || hasPods(w) && !addsTheMost
				b.use.allowOtherOutcomes(p, wave, w)
			}
		}
		branches = append(branches, b)
	}
	return branches
}

// isExact reports whether every state that the waves can leave has a branch with the same use of each cluster.
func (s *stage) isExact() bool {
	return !slices.ContainsFunc(s.branches, func(b *branch) bool { return b.use.isUncertain() })
}

func keysOf(objects []manifest.Object) map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, o := range objects {
		keys[o.Head().Key] = true
	}
	return keys
}
