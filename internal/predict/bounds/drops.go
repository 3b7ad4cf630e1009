package bounds

import (
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// dropBounder turns a supply of pods into the range of estimates that one reader can meet. Its fields are scratch
// space.
type dropBounder struct {
	result policy.EstimateRanges
	// slots is by cluster, and has 1 more than the slot, or 0.
	slots []int
	// clusters is by slot.
	clusters []clusterDrop
}

// clusterDrop follows one cluster through the steps of its losses.
type clusterDrop struct {
	// least and most are the volume that it can get in the current measure, and spent is what its steps have cost.
	least, most, spent float64
	// byLeast and byMost are the replicas that it loses to those volumes, in all measures.
	byLeast, byMost float64
}

// mostSlotsLookedAtClosely is the most clusters for which every share gets the dearest arguments.
const mostSlotsLookedAtClosely = 24

// othersExtra returns the most extra pods that the other competitors can add to a reader's clusters together.
func (s *supply) othersExtra(r *reader) volume {
	own := s.pods[r.competitor].extraIn(r.Workload, s.sets[r.set], s.crowded)
	total := slices.Clone(s.extraInSets[r.set])
	total.add(s.competitors[r.competitor].size, -s.unreserved(r.competitor, own))
	return total
}

// volumeIn returns the least and the most that a reader's competitors are taken to add to the cluster in a slot.
func (s *supply) volumeIn(r *reader, slot, measure int) (least, extra float64) {
	cluster, pods := r.FeasibleClusters[slot], &s.pods[r.competitor]
	size := s.competitors[r.competitor].size[measure]
	ownExtra := min(pods.extra[slot], pods.spare)
	if !s.crowded[cluster] {
		ownExtra = s.unreserved(r.competitor, ownExtra)
	}
	return s.least[cluster][measure] - size*pods.least[slot], s.extra[cluster][measure] - size*ownExtra
}

// ranges returns a result that is valid until the next call. extra is as othersExtra returns it, or less.
func (b *dropBounder) ranges(s *supply, r *reader, extra volume) policy.EstimateRanges {
	b.slots = append(b.slots[:0], make([]int, len(s.fleet.Clusters))...)
	b.clusters = append(b.clusters[:0], make([]clusterDrop, len(r.FeasibleClusters))...)
	for slot, cluster := range r.FeasibleClusters {
		b.slots[cluster] = slot + 1
	}
	var drop float64
	for measure := range r.losses.steps {
		drop += b.spend(s, r, measure, max(0, extra[measure]))
	}
	b.result = policy.EstimateRanges{
		Low: b.result.Low[:0], High: r.high, Start: b.result.Start[:0], Closely: b.result.Closely[:0],
	}
	for slot, id := range r.FeasibleClusters {
		low, start := r.low[slot], r.low[slot]
		if fits := r.losses.fits[id]; fits != notCovered {
			// The first summary may be read, and its free pod slots cap every estimate.
			summary, lost := s.fleet.Clusters[id].View.Summary, b.clusters[slot]
			least, more := s.volumeIn(r, slot, resources.Pods)
			limit := min(int64(r.first[slot]), summary.Free[resources.Pods]-roundedDown(least+more))
			low = max(low, policy.ClampEstimate(min(limit, fits-roundedDown(lost.byMost))))
			start = max(low, policy.ClampEstimate(min(limit, fits-roundedDown(lost.byLeast))))
			if s.crowded[id] {
				start = low
			} else if start > low {
				drop += max(0, lost.byLeast-float64(roundedDown(lost.byLeast)))
			}
		}
		b.result.Low = append(b.result.Low, low)
		b.result.Start = append(b.result.Start, start)
		b.result.Closely = append(b.result.Closely, s.crowded[id] || len(r.FeasibleClusters) <= mostSlotsLookedAtClosely)
	}
	b.result.MaxTotalDrop = roundedDown(drop)
	return b.result
}

// roundedDown allows for errors of floating point.
func roundedDown(amount float64) int64 {
	const margin = 1e-4
	return int64(min(math.Floor(amount*roundingMargin+margin), resources.Unlimited))
}

// spend goes through the steps of one measure. It returns the most that some extra volume can add to the losses of the
// clusters that are not crowded.
func (b *dropBounder) spend(s *supply, r *reader, measure int, extra float64) (drop float64) {
	steps := r.losses.steps[measure]
	if len(steps) == 0 {
		return 0
	}
	for slot, cluster := range r.FeasibleClusters {
		least, more := s.volumeIn(r, slot, measure)
		if !s.crowded[cluster] {
			more = min(more, extra)
		}
		c := &b.clusters[slot]
		c.least, c.most, c.spent = least, (least+more)*roundingMargin, 0
	}
	for i := range steps {
		step := &steps[i]
		if b.slots[step.cluster] == 0 {
			continue
		}
		c := &b.clusters[b.slots[step.cluster]-1]
		if c.spent >= c.most || step.needs > c.most {
			continue
		}
		byLeast, byMost := step.partPaidBy(c.least-c.spent), step.partPaidBy(c.most-c.spent)
		c.byLeast += byLeast * step.loss
		c.byMost += byMost * step.loss
		c.spent += step.cost
		if extra > 0 && !s.crowded[step.cluster] {
			part := min(byMost-byLeast, extra/step.cost)
			drop += part * step.loss
			extra -= part * step.cost
		}
	}
	return drop
}

func (s *lossStep) partPaidBy(volume float64) float64 {
	switch {
	case volume >= s.cost:
		return 1
	case volume > 0:
		return volume / s.cost
	}
	return 0
}
