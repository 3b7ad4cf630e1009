package timeline

import (
	"context"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Advance fires a step, which may be nil, in every branch, and then lets some time pass.
func (t *Timeline) Advance(ctx context.Context, step *control.Step, wait time.Duration) error {
	// Not earlier: the report on a step needs the last round of every branch, and those can differ.
	t.dropEqualBranches()

	limit := max(1, t.MaxBranches/len(t.branches))
	ends := make([][]*branch, len(t.branches))
	errs := make([]error, len(t.branches))
	parallel.Each(ctx, len(t.branches), func(i int) {
		ends[i], errs[i] = t.advanceBranch(ctx, t.branches[i], step, wait, limit)
	})
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	t.branches = slices.Concat(ends...)
	return nil
}

func (t *Timeline) advanceBranch(
	ctx context.Context, b *branch, step *control.Step, wait time.Duration, limit int,
) ([]*branch, error) {
	if step != nil {
		if err := b.page.Perform(*step); err != nil {
			return nil, err
		}
	}
	b.page.React()
	until := b.page.Now().Add(wait)
	// Every branch has a round for each firing of a cron rule, so a long wait can afford fewer branches.
	rounds := limit * t.budget.RoundsPerBranch
	limit = min(limit, max(1, rounds/max(1, b.page.CronFirings(until, rounds))))
	return t.run(ctx, b, until, limit, 0)
}

// run schedules, and goes on until a time. It returns at most limit branches, the expected one first.
// repeats is how many rounds in a row have led to b without any time passing.
func (t *Timeline) run(ctx context.Context, b *branch, until time.Time, limit, repeats int) ([]*branch, error) {
	var ends []*branch
	for b != nil {
		successors, err := t.schedule(ctx, b, max(1, limit-len(ends)), repeats == 0)
		if err != nil {
			return nil, err
		}
		scheduledAt := b.page.Now()
		b = nil
		for i, next := range successors {
			needsRound := next.waitForScheduler(until)
			nextRepeats := repeats + 1
			if next.page.Now().After(scheduledAt) {
				nextRepeats = 0
			}
			switch {
			case !needsRound || nextRepeats > t.budget.RepeatsPerInstant:
				next.page.Tick(until)
				next.livelocked = needsRound
				ends = append(ends, next)
			case i == len(successors)-1:
				// The outer loop follows the last successor, so that a long wait is no deep recursion.
				b = next
				repeats = nextRepeats
			default:
				share := max(1, (limit-len(ends))/(len(successors)-i))
				later, err := t.run(ctx, next, until, share, nextRepeats)
				if err != nil {
					return nil, err
				}
				ends = append(ends, later...)
			}
		}
	}
	return ends, nil
}

// waitForScheduler lets time pass until the scheduler has something to do.
// It returns false if that does not happen by the given time.
func (b *branch) waitForScheduler(until time.Time) bool {
	scheduledAt := b.page.Now()
	for {
		nextTimer := b.page.React()
		if queued, _ := b.page.Queued(); queued {
			return true
		}
		due := b.merged.nextRound()
		if !due.IsZero() && !due.After(until) && due.Equal(earliest(due, nextTimer)) {
			b.page.Tick(due)
			b.page.React()
			return true
		}
		if nextTimer.IsZero() || nextTimer.After(until) {
			break
		}
		b.page.Tick(nextTimer)
	}
	b.page.Tick(until)
	// A refused workload is retried within minutes, against summaries that have refreshed.
	// And what serves depends on how far the eviction queue has got.
	return scheduledAt.Before(until) && (b.last.mayRetry() || b.merged.mayRetry() || b.last.Page.EvictionQueueLasts() > 0)
}

// mayRetry reports whether the round can leave a refusal that Karmada retries by itself.
func (r Round) mayRetry() bool {
	return slices.ContainsFunc(r.Prediction.Fleet.Workloads, func(w *resolve.Workload) bool {
		return slices.ContainsFunc(r.Prediction.Possible(w).Statuses.List(), policy.Status.Retried)
	})
}

// dropEqualBranches drops each branch whose marking and merged bounds are those of an earlier one, since it has the
// same future. The expected branch stays first.
func (t *Timeline) dropEqualBranches() {
	if len(t.branches) < 2 {
		return
	}
	var distinct []*branch
	byKey := map[uint64][]*branch{}
	for _, b := range t.branches {
		key := b.page.Key()
		i := slices.IndexFunc(byKey[key], func(kept *branch) bool {
			return kept.merged == b.merged && kept.page.Equal(b.page)
		})
		if i < 0 {
			byKey[key] = append(byKey[key], b)
			distinct = append(distinct, b)
		} else if t.OnMerged != nil {
			t.OnMerged(b.page.History, byKey[key][i].page.History)
		}
	}
	t.branches = distinct
}
