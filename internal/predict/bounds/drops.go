package bounds

import (
	"cmp"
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
	// fullNodes has what it takes, beyond the pods that are sure to come, to stop Karmada's count in each cluster.
	fullNodes []lossStep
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

// otherLimit returns the least that anything but the models can make of an estimate, once a cluster has so many more
// pods. The first summary may be read, and the free pod slots cap every estimate.
func (s *supply) otherLimit(r *reader, slot int, pods float64) int64 {
	summary := s.fleet.Clusters[r.FeasibleClusters[slot]].View.Summary
	return min(int64(r.first[slot]), summary.Free[resources.Pods]-roundedDown(pods))
}

func (b *dropBounder) reset(s *supply, r *reader) {
	b.slots = append(b.slots[:0], make([]int, len(s.fleet.Clusters))...)
	b.clusters = append(b.clusters[:0], make([]clusterDrop, len(r.FeasibleClusters))...)
	for slot, cluster := range r.FeasibleClusters {
		b.slots[cluster] = slot + 1
	}
}

// ranges returns a result that is valid until the next call. extra is as othersExtra returns it, or less.
func (b *dropBounder) ranges(s *supply, r *reader, extra volume) policy.EstimateRanges {
	b.reset(s, r)
	var drop float64
	for measure := range r.losses.steps {
		drop += b.spend(s, r, measure, max(0, extra[measure]))
	}
	b.result = policy.EstimateRanges{
		Low: b.result.Low[:0], High: r.high, Start: b.result.Start[:0], Closely: b.result.Closely[:0],
	}
	b.fullNodes = b.fullNodes[:0]
	var bySlots float64
	for slot, id := range r.FeasibleClusters {
		low, start := r.low[slot], r.low[slot]
		if fits := r.losses.fits[id]; fits != notCovered {
			lost := b.clusters[slot]
			least, more := s.volumeIn(r, slot, resources.Pods)
			if !s.crowded[id] {
				more = min(more, max(0, extra[resources.Pods]))
			}
			lowest := s.otherLimit(r, slot, least+more)
			mayBeFilled := s.clusters[id].canBeFilled() && roundedDown(least+more) >= s.clusters[id].toFill
			if !mayBeFilled {
				low = max(low, policy.ClampEstimate(min(lowest, fits-roundedDown(lost.byMost))))
			}
			start = max(low, policy.ClampEstimate(min(s.otherLimit(r, slot, least), fits-roundedDown(lost.byLeast))))
			if s.crowded[id] {
				start = low
			} else if start > low {
				drop += max(0, lost.byLeast-float64(roundedDown(lost.byLeast)))
				bySlots += float64(max(0, int64(start)-lowest))
			}
			if mayBeFilled && start > low {
				cost := max(negligible, float64(s.clusters[id].toFill)-least)
				b.fullNodes = append(b.fullNodes, lossStep{cluster: id, cost: cost, loss: float64(start - low)})
			}
		}
		b.result.Low = append(b.result.Low, low)
		b.result.Start = append(b.result.Start, start)
		b.result.Closely = append(b.result.Closely, s.crowded[id] || len(r.FeasibleClusters) <= mostSlotsLookedAtClosely)
	}
	// Where the free pod slots cap an estimate, each extra pod takes one off it.
	pods := max(0, extra[resources.Pods])
	b.result.MaxTotalDrop = roundedDown(drop + min(bySlots, pods) + mostLostToFullNodes(b.fullNodes, pods))
	return b.result
}

// mostLostToFullNodes bounds the losses that some pods can pay for, where each is paid in full or not at all. They are no
// more than the steepest give if a part may be paid, nor than so many of the largest as there are of the cheapest.
func mostLostToFullNodes(steps []lossStep, pods float64) float64 {
	var byParts, byCount float64
	sortSteepestFirst(steps)
	const margin = 1e-3 // for errors of floating point, and for the costs that are negligible
	left := pods + margin
	for i := range steps {
		byParts += steps[i].loss * steps[i].partPaidBy(left)
		left -= steps[i].cost
	}
	slices.SortFunc(steps, func(a, b lossStep) int { return cmp.Compare(a.cost, b.cost) })
	count := 0
	for left = pods + margin; count < len(steps) && steps[count].cost <= left; count++ {
		left -= steps[count].cost
	}
	slices.SortFunc(steps, func(a, b lossStep) int { return cmp.Compare(b.loss, a.loss) })
	for _, step := range steps[:count] {
		byCount += step.loss
	}
	return min(byParts, byCount)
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
