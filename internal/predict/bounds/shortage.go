package bounds

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// shortage is what a reader's refusal needs of the pods in some of its clusters.
type shortage struct {
	*reader
	// impossible is true if no pods that the bounds allow would do.
	impossible bool
	// toFill has the clusters that keep room for it unless a node is filled. premises has what else must hold.
	toFill   []policy.ClusterID
	premises []*premise
	// surplus is how many times over the bounds allow the scarcest of those pods.
	surplus float64
}

// ruleOutShortages shows that readers are scheduled, since no run leaves all those clusters short of room that a
// refusal needs to be. It starts with the likeliest refusal, and stops at the first that stays possible.
func (c *contest) ruleOutShortages(ctx context.Context, t *Table, rounds *int) {
	s := c.newSupply(t, nil)
	var shortages []shortage
	var scratch dropBounder
	for _, r := range c.readers {
		if !t.Of(r.Workload).Statuses.AnyRefused() || r.InitialOutcomes[0].Status != policy.Scheduled {
			continue
		}
		// A sum of estimates that wraps round is refused too.
		if needs, known := r.Unit.Shortage(); known && total(r.high) <= math.MaxInt32 {
			shortages = append(shortages, scratch.shortage(s, r, needs))
		}
	}
	slices.SortStableFunc(shortages, func(x, y shortage) int { return cmp.Compare(y.surplus, x.surplus) })
	givenUp := false
	for _, short := range shortages {
		if !short.impossible && (givenUp || c.canBringAbout(ctx, t, short, rounds)) {
			givenUp = true
			continue
		}
		var scheduled policy.Statuses
		scheduled.Add(policy.Scheduled)
		t.Of(short.Workload).Statuses = scheduled
	}
}

func (c *contest) canBringAbout(ctx context.Context, proven *Table, short shortage, rounds *int) bool {
	// It has no pods in the runs that refuse it.
	t := proven.clone()
	t.Of(short.Workload).Ranges = make([]policy.ReplicaRange, len(short.FeasibleClusters))
	t.Of(short.Workload).SensitiveTo = nil
	if short.toFill != nil && !c.canFillNodes(ctx, t, short.toFill, rounds) {
		return false
	}
	for _, p := range short.premises {
		if t = c.suppose(ctx, t, p, rounds); t == nil {
			return false
		}
	}
	return true
}

func (b *dropBounder) shortage(s *supply, r *reader, needs policy.Shortage) shortage {
	short := shortage{reader: r, surplus: math.Inf(1)}
	ranges := b.ranges(s, r, s.othersExtra(r))
	var lows, starts int64
	for _, slot := range needs.Slots {
		short.impossible = short.impossible || ranges.Low[slot] >= r.Spec.Replicas
		lows += int64(ranges.Low[slot])
		starts += int64(ranges.Start[slot])
	}
	if short.impossible || max(lows, starts-ranges.MaxTotalDrop) > needs.Total {
		return shortage{reader: r, impossible: true}
	}
	short.toFill, short.premises = b.toLeaveShort(s, r, needs)
	short.premises = slices.DeleteFunc(short.premises, func(p *premise) bool { return p.least <= 0 })
	for _, p := range short.premises {
		short.surplus = min(short.surplus, s.surplus(s.pods, p))
	}
	if short.toFill != nil {
		short.surplus = min(short.surplus, s.surplus(s.pods, s.fillingPremises(s.pods, short.toFill)[0]))
	}
	return short
}

// toLeaveShort returns the clusters in which a shortage needs a full node, and what else it needs. It leaves out the
// clusters in which anything but the models can bring that about. It reads what ranges has left of the same reader.
func (b *dropBounder) toLeaveShort(
	s *supply, r *reader, needs policy.Shortage,
) (toFill []policy.ClusterID, premises []*premise) {
	var firstFit, graded []policy.ClusterID
	for _, slot := range needs.Slots {
		id := r.FeasibleClusters[slot]
		least, more := s.volumeIn(r, int(slot), resources.Pods)
		fits := r.losses.fits[id]
		switch {
		case fits == notCovered || s.otherLimit(r, int(slot), least+more) < int64(r.Spec.Replicas):
		case !s.clusters[id].Graded():
			firstFit = append(firstFit, id)
		default:
			graded = append(graded, id)
			if s.clusters[id].canBeFilled() && fits-roundedDown(b.clusters[slot].byMost) >= int64(r.Spec.Replicas) {
				toFill = append(toFill, id)
			}
		}
	}
	byShare := len(s.largestNode)
	p := &premise{
		clusters: newClusterSet(s.fleet, firstFit...),
		weigh:    func(class *member.PodClass) float64 { return class.Counted.ShareOf(s.largestNode) },
		least:    r.leastVolume(r.losses.steps[byShare], firstFit, needs.Total),
	}
	return toFill, append(s.gradePremises(r, graded, needs.Total), p)
}

// gradePremises returns what it takes to leave some graded clusters short. A pod weighs the largest part that it takes
// of any of their resources, since a node falls a grade by whichever runs out first.
//
// A cluster in which a node can be filled may get so many pods instead. So the first premise is about the others alone,
// and in the second no pod weighs less than makes the two ways cost about the same.
func (c *contest) gradePremises(r *reader, clusters []policy.ClusterID, total int64) []*premise {
	whole := c.fleet.Space.Zero()
	for _, id := range clusters {
		for _, node := range c.clusters[id].Start.Nodes {
			whole.Add(node.Uncounted, 1)
		}
	}
	whole[resources.Pods] = 0 // no grade depends on them
	weigh := func(class *member.PodClass) float64 { return class.Counted.ShareOf(whole) }
	steps := c.stepsByShare(r, clusters, whole)

	canBeFilled := func(id policy.ClusterID) bool { return c.clusters[id].canBeFilled() }
	unfillable := slices.DeleteFunc(slices.Clone(clusters), canBeFilled)
	premises := []*premise{{
		clusters: newClusterSet(c.fleet, unfillable...), weigh: weigh, least: r.leastVolume(steps, unfillable, total),
	}}
	if len(unfillable) == len(clusters) {
		return premises
	}
	volumes, lightest := make([]float64, len(clusters)), math.Inf(1)
	for i, id := range clusters {
		volumes[i] = r.leastVolume(steps, clusters[i:i+1], total)
		if c.clusters[id].canBeFilled() && volumes[i] > 0 {
			lightest = min(lightest, volumes[i]/float64(c.clusters[id].toFill))
		}
	}
	if math.IsInf(lightest, 1) {
		return premises
	}
	either := &premise{clusters: newClusterSet(c.fleet, clusters...)}
	either.weigh = func(class *member.PodClass) float64 { return max(lightest, weigh(class)) }
	for i, id := range clusters {
		either.least += min(volumes[i], lightest*float64(c.clusters[id].toFill)/roundingMargin)
	}
	return append(premises, either)
}

// stepsByShare returns a reader's losses to grades in one measure: the largest part that a pod takes of some whole.
func (c *contest) stepsByShare(r *reader, clusters []policy.ClusterID, whole resources.Vector) (steps []lossStep) {
	const parts = 1e12 // appendEnvelope counts in whole numbers
	for _, id := range clusters {
		fitsIn := replicasByGrade(c.clusters[id].View.Models, r.Spec.Demand)
		for _, node := range c.clusters[id].nodes {
			var drops []gradeDrop
			for resource, byResource := range node.drops {
				for _, drop := range byResource {
					cost := int64(1)
					if whole[resource] > 0 {
						cost = max(cost, int64(parts*min(1, float64(drop.cost)/float64(whole[resource]))))
					}
					drops = append(drops, gradeDrop{cost, drop.grade})
				}
			}
			slices.SortStableFunc(drops, func(a, b gradeDrop) int { return cmp.Compare(a.cost, b.cost) })
			steps = appendEnvelope(steps, id, drops, fitsIn[node.grade], fitsIn)
		}
	}
	for i := range steps {
		steps[i].cost /= parts
	}
	sortSteepestFirst(steps)
	return steps
}

// leastVolume returns what it costs, by the steepest steps, to take each of some clusters below a reader's replicas, and
// all of them together down to a total.
func (r *reader) leastVolume(steps []lossStep, clusters []policy.ClusterID, total int64) (volume float64) {
	own, together := map[policy.ClusterID]float64{}, -float64(total)
	for _, id := range clusters {
		fits := float64(r.losses.fits[id])
		own[id] = max(0, fits-float64(r.Spec.Replicas-1))
		together += fits - own[id]
	}
	for _, step := range steps {
		needed, counts := own[step.cluster]
		if !counts || step.loss == 0 {
			continue
		}
		forOwn := min(step.loss, needed)
		forAll := min(step.loss-forOwn, max(0, together))
		own[step.cluster] -= forOwn
		together -= forAll
		volume += step.cost * (forOwn + forAll) / step.loss
	}
	const margin = 1e-6 // for errors of floating point, and for the steps whose cost is negligible
	return max(0, volume*(1-margin)-margin)
}
