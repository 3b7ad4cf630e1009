package bounds

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Prove returns bounds that hold in every run. uncertainty is by cluster, and may be nil.
//
// Widening from the first outcomes finds the tightest bounds that reproduce themselves, and is sound only once it has.
// Where that would take too long, narrowing from the widest is sound after every round.
func Prove(ctx context.Context, m *model.Model, uncertainty []*UsageUncertainty) (*Table, error) {
	workloads := m.Fleet.Workloads
	p := &prover{
		table:    &Table{model: m, uncertainty: uncertainty, possible: make([]PossibleOutcomes, len(workloads))},
		narrowed: make([]bool, len(workloads)),
	}
	var open []*resolve.Workload
	pairs := 1
	for _, w := range workloads {
		if p.table.meetsChange(w) && !p.table.BeyondEstimates(w) {
			open = append(open, w)
			pairs += len(w.FeasibleClusters)
		}
	}
	parallel.Each(ctx, len(workloads), func(i int) {
		if w := workloads[i]; p.table.BeyondEstimates(w) {
			p.setBounds(w, p.table.boundsWhateverHappens(w))
		} else {
			p.setDirect(w)
		}
	})
	if len(open) == 0 || ctx.Err() != nil {
		return p.table, ctx.Err()
	}
	limits := m.Fleet.Config.Budget
	rounds := min(limits.WideningPairs/pairs, limits.MaxWideningRounds)
	if rounds < limits.MinWideningRounds || !p.widen(ctx, open, rounds) {
		p.narrow(ctx, open, min(limits.MinNarrowingRounds+limits.NarrowingPairs/pairs, limits.MaxNarrowingRounds))
	}
	p.tighten(ctx, open)
	return p.table, ctx.Err()
}

// meetsChange reports whether the estimates that a workload reads can differ from the first ones.
func (t *Table) meetsChange(w *resolve.Workload) bool {
	estimatesChange := t.model.Timing != model.Burst || t.model.HoldsRoom() || t.uncertainty != nil
	return w.ReadsCapacity() && (estimatesChange || w.OutcomesIncomplete())
}

// BeyondEstimates is true of a workload that can vary in ways that ranges of estimates do not describe.
func (t *Table) BeyondEstimates(w *resolve.Workload) bool {
	return w.Coupled() || t.meetsChange(w) && (w.Groups != nil || w.Spec.Demand.Set != nil)
}

// boundsWhateverHappens is for a workload that the rounds do not cover.
func (t *Table) boundsWhateverHappens(w *resolve.Workload) policy.Bounds {
	bounds := w.Unit.Widest()
	if !t.meetsChange(w) {
		bounds.SensitiveTo = nil
		if !w.HasAffinity() { // a quota can refuse an outcome, and cannot alter it
			view := policy.View{Estimates: t.model.Fleet.InitialEstimates(nil, w, w.Unit)}
			bounds = exactly(w, w.Unit.Outcomes(view, w.Ties), Direct).Bounds
		}
	}
	if w.UnderQuota() {
		bounds.Cover(w.FeasibleClusters, w.Spec.Unchanged(policy.QuotaExceeded, ""))
	}
	return bounds
}

// prover fills in a table.
type prover struct {
	table *Table
	// narrowed is true, by workload, once its bounds are better than the widest.
	narrowed []bool
}

func (p *prover) setDirect(w *resolve.Workload) {
	*p.table.Of(w) = exactly(w, w.InitialOutcomes, Direct)
}

func (p *prover) setBounds(w *resolve.Workload, bounds policy.Bounds) {
	*p.table.Of(w) = PossibleOutcomes{Bounds: bounds, Method: Bounded}
}

// update sets a workload's bounds, and reports whether that changes any range or status.
func (p *prover) update(w *resolve.Workload, bounds policy.Bounds) (changed bool) {
	old := p.table.Of(w)
	changed = !slices.Equal(bounds.Ranges, old.Ranges) || bounds.Statuses != old.Statuses
	p.setBounds(w, bounds)
	return changed
}

func (p *prover) widen(ctx context.Context, open []*resolve.Workload, rounds int) (stable bool) {
	for _, w := range open {
		p.table.Of(w).Method = Bounded
	}
	for ; !stable; rounds-- {
		if rounds == 0 {
			return false
		}
		stable = true
		for i, bounds := range p.round(ctx, open) {
			if len(bounds.SensitiveTo) > 0 {
				bounds.Include(p.table.Of(open[i]).Bounds)
				stable = !p.update(open[i], bounds) && stable
			}
		}
	}
	for _, w := range open {
		if len(p.table.SensitiveTo(w)) == 0 {
			p.setDirect(w)
		}
	}
	return true
}

func (p *prover) narrow(ctx context.Context, open []*resolve.Workload, rounds int) {
	open = slices.Clone(open) // the rounds shorten it
	parallel.Each(ctx, len(open), func(i int) { p.setBounds(open[i], open[i].Unit.Widest()) })
	for changed := ctx.Err() == nil; changed && rounds > 0; rounds-- {
		changed = false
		for i, bounds := range p.round(ctx, open) {
			w := open[i]
			if len(bounds.SensitiveTo) == 0 {
				p.setDirect(w)
				changed = true
				continue
			}
			bounds.Within(p.table.Of(w).Bounds)
			changed = p.update(w, bounds) || changed
			p.narrowed[w.Index] = true
		}
		open = slices.DeleteFunc(open, func(w *resolve.Workload) bool { return p.table.Of(w).Exact() })
	}
}

// round bounds each open workload against what all the others can do. It returns nil if ctx has ended.
func (p *prover) round(ctx context.Context, open []*resolve.Workload) []policy.Bounds {
	deltas := p.table.usageDeltas(ctx)
	next := make([]policy.Bounds, len(open))
	parallel.With(ctx, len(open), func(scratch *estimateBounder, i int) {
		w := open[i]
		estimates := scratch.ranges(deltas, w)
		// In an overfull fleet every estimate can reach zero, round after round.
		if p.narrowed[w.Index] && total(estimates.Low) == 0 && estimates.MaxTotalDrop >= total(estimates.Start) {
			next[i] = p.table.Of(w).Bounds
		} else {
			next[i] = w.Unit.Bound(estimates, w.Ties)
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	return next
}

func total(estimates []int32) (sum int64) {
	for _, e := range estimates {
		sum += int64(e)
	}
	return sum
}
