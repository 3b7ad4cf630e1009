package bounds

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// usageDelta is the most that scheduling can do to one cluster's summary.
type usageDelta struct {
	// taken and freed are the most in any one run. fixed is the part of taken that exact workloads account for.
	taken, freed, fixed resources.Vector
	// held is what overcommit protection can hold besides.
	held resources.Vector
	// largest is at least as large as any one pod.
	largest resources.Vector
	// mayBeRoomier is true if the model nodes may have more room than the state says.
	mayBeRoomier bool
	// churn is set where nodes matter, and regrading where they are graded.
	churn     churn
	regrading *regrading
}

// churn is the pods that can change a cluster's nodes without changing its totals.
type churn struct {
	arriving, departing int64
	taken, freed        resources.Vector
}

// usageDeltas is what all workloads can do to the fleet, by the bounds of one round.
type usageDeltas struct {
	table *Table
	// in is by cluster.
	in []usageDelta
	// movable is the most pods that the inexact workloads can add in all clusters together, which is less than the sum
	// of each cluster's most. own has each workload's part of it.
	movable, own []member.Batch
}

func (t *Table) usageDeltas(ctx context.Context) *usageDeltas {
	fleet := t.model.Fleet
	d := &usageDeltas{table: t, own: make([]member.Batch, len(fleet.Workloads))}
	for _, c := range fleet.Clusters {
		d.in = append(d.in, newUsageDelta(fleet.Space, t.Uncertainty(c.ID)))
	}
	counts := map[*member.PodClass]int64{}
	for _, w := range fleet.Workloads {
		own := d.add(w)
		d.own[w.Index] = own
		if own.Count > 0 {
			counts[own.Class] += own.Count
		}
	}
	for class, count := range counts {
		d.movable = append(d.movable, member.Batch{Class: class, Count: count})
	}
	slices.SortFunc(d.movable, func(x, y member.Batch) int { return slices.Compare(x.Class.Counted, y.Class.Counted) })
	d.movable = mergeBatches(d.movable, fleet.Config.Budget.PodBatches)
	parallel.Each(ctx, len(fleet.Clusters), func(id int) {
		c, delta := fleet.Clusters[id], &d.in[id]
		if c.NodesMatter() {
			delta.addChurn(fleet, c)
		}
		if c.Graded() {
			delta.regrading = newRegrading(c, delta)
		}
	})
	return d
}

func newUsageDelta(space *resources.Space, uncertainty *UsageUncertainty) usageDelta {
	d := usageDelta{
		taken:   space.Zero(),
		freed:   space.Zero(),
		fixed:   space.Zero(),
		held:    space.Zero(),
		largest: space.Zero(),
	}
	if uncertainty != nil {
		copy(d.taken, uncertainty.More)
		copy(d.fixed, uncertainty.More)
		copy(d.freed, uncertainty.Fewer)
		copy(d.largest, uncertainty.Largest)
		d.mayBeRoomier = !uncertainty.Fewer.IsZero()
	}
	return d
}

func (d *usageDelta) addChurn(fleet *resolve.Fleet, c *resolve.Cluster) {
	d.churn = churn{taken: fleet.Space.Zero(), freed: fleet.Space.Zero()}
	move := func(class *member.PodClass, arriving, departing int64) {
		d.churn.taken.Add(class.Counted, arriving)
		d.churn.freed.Add(class.Counted, departing)
		d.churn.arriving += arriving
		d.churn.departing += departing
		if c.HasEstimator {
			d.largest.Raise(class.Request)
		}
	}
	for _, p := range c.Start.Load.Pending {
		move(fleet.ClassOf(c, p.Pod), p.Count, 0)
	}
	for _, p := range c.Start.Load.Leaving {
		move(fleet.ClassOf(c, p.Pod), 0, p.Count)
	}
	for _, w := range c.Start.Residents {
		if existing := w.Existing[c.ID]; existing.Replaced {
			move(existing.Class, existing.Pods, existing.Pods)
			move(w.Works.For(c.ID).Class, 0, 0)
		}
	}
}

// contribution is one workload's part of one cluster's usageDelta.
type contribution struct {
	// change has the most pods that it can add, and the most that it can remove.
	change resolve.PodChange
	held   int64
}

func (t *Table) contribution(w *resolve.Workload, slot int) (c contribution) {
	if t.model.Timing != model.Burst {
		c.change = t.AtMost(w, slot)
		if w.Existing != nil {
			least := t.AtLeast(w, slot).AsCounted()
			c.change = c.change.AsCounted()
			c.change.Remove = least.Remove
			c.change.Removed = least.Removed
		}
	}
	if t.model.HoldsRoom() && t.mayHoldRoom(w) {
		c.held = int64(t.Of(w).Ranges[slot].Max)
	}
	return c
}

func (t *Table) mayHoldRoom(w *resolve.Workload) bool {
	holds := func(o *policy.Outcome) bool { return model.HeldShares(w, o) != nil }
	return w.Unit != nil && (!t.Of(w).Exact() || slices.ContainsFunc(t.Of(w).Outcomes, holds))
}

// add takes in one workload, and returns the most pods that it can add in all clusters together if it is not exact.
func (d *usageDeltas) add(w *resolve.Workload) (movable member.Batch) {
	exact := d.table.Of(w).Exact()
	estimator := d.table.model.Fleet.Config.Karmada.SchedulerEstimator
	var largestShare int64
	for slot, cluster := range w.FeasibleClusters {
		part, delta := d.table.contribution(w, slot), &d.in[cluster]
		if change := &part.change; change.Add > 0 {
			delta.taken.Add(change.Added.Counted, change.Add)
			delta.largest.Raise(change.Added.Counted)
			if estimator {
				delta.largest.Raise(change.Added.Request)
			}
			if exact {
				delta.fixed.Add(change.Added.Counted, change.Add)
			} else {
				movable = member.Batch{Class: envelope(movable.Class, change.Added), Count: movable.Count + change.Add}
				largestShare = max(largestShare, change.Add)
			}
		}
		if part.change.Remove > 0 {
			delta.freed.Add(part.change.Removed.Counted, part.change.Remove)
		}
		if part.held > 0 {
			delta.held.Add(w.Spec.Demand.Request, part.held)
			delta.largest.Raise(w.Spec.Demand.Request)
		}
	}
	if movable.Count > 0 {
		movable.Count = min(movable.Count, mostPodsInAll(w, largestShare))
	}
	return movable
}

// mostPodsInAll bounds the pods of one outcome. A refusal keeps the old targets, whose pods may be replaced.
func mostPodsInAll(w *resolve.Workload, largestShare int64) int64 {
	targets := max(w.Unit.MostTargets(), len(w.Spec.Targets))
	most := resources.Product(largestShare, int64(targets))
	if !w.Works.FollowShares() || w.Placement.Strategy == manifest.Duplicated {
		return most
	}
	return min(most, mostReplicas(w))
}

// mostReplicas bounds the sum of the shares of a workload that is divided.
func mostReplicas(w *resolve.Workload) int64 {
	var held int64
	for _, t := range w.Spec.Targets {
		held += int64(t.Replicas)
	}
	return max(held, int64(w.Spec.Replicas))
}

// mergeBatches joins neighbours into batches of pods as large as either, so that the work for each workload does not
// grow with the number of pod classes.
func mergeBatches(batches []member.Batch, limit int) []member.Batch {
	if len(batches) <= limit {
		return batches
	}
	var merged []member.Batch
	for alike := range slices.Chunk(batches, len(batches)/limit+1) {
		one := alike[0]
		for _, b := range alike[1:] {
			one = member.Batch{Class: envelope(one.Class, b.Class), Count: one.Count + b.Count}
		}
		merged = append(merged, one)
	}
	return merged
}

// envelope returns a class that a summary counts as no smaller than either.
func envelope(a, b *member.PodClass) *member.PodClass {
	if a == nil || a == b {
		return b
	}
	both := &member.PodClass{Counted: a.Counted.Clone()}
	both.Counted.Raise(b.Counted)
	return both
}
