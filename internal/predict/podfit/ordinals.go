package podfit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// ordinalFit is how the pods fare that their own claims set apart from the rest of a workload. The net takes all of a
// workload's pods to be alike, so this comes on top of what it finds.
type ordinalFit struct {
	// most bounds those that can be left pending, and expected counts all the workload's in the expected run.
	most, expected int64
	why            string
	// needsOtherZone is true if some may not fit in their present zones, and the input lacks their volumes.
	needsOtherZone bool
}

// ordinalsOf picks the Ordinals to go by, or returns nil.
type ordinalsOf func(*resolve.Volumes) *resolve.Ordinals

func knownOrdinals(v *resolve.Volumes) *resolve.Ordinals   { return v.Ordinals }
func withinSameZones(v *resolve.Volumes) *resolve.Ordinals { return cmp.Or(v.InSameZones, v.Ordinals) }

func hasVolumes(c *resolve.Cluster) bool { return len(c.Start.Volumes) > 0 }

func (r *Result) fitOrdinals(c *resolve.Cluster, heaviest bounds.LoadBound) map[*resolve.Workload]ordinalFit {
	s, fits := r.solver, map[*resolve.Workload]ordinalFit{}
	heaviest.Load = r.heaviestByOwner(c)
	for w, volumes := range c.Start.Volumes {
		fit := ordinalFit{most: s.boundOrdinals(c, heaviest, w, knownOrdinals)}
		if fit.most > 0 {
			fit.expected, fit.why = s.placeOrdinals(c, r.expectedLoad(c).Load, w, false)
		}
		fit.needsOtherZone = volumes.InSameZones != nil && s.boundOrdinals(c, heaviest, w, withinSameZones) > 0
		fits[w] = fit
	}
	return fits
}

// MayNeedOtherZone reports whether a workload's new pods may fit only outside the zones that its pods run in, while the
// input does not say where their volumes are.
func (r *Result) MayNeedOtherZone(w *resolve.Workload, cluster policy.ClusterID) bool {
	return r.ordinals[cluster][w].needsOtherZone
}

// splitByOrdinal takes the pods that have Ordinals out of some that wait, and returns them with their own classes.
func (s *solver) splitByOrdinal(
	c *resolve.Cluster, pending resolve.PodCounts, pick ordinalsOf,
) (rest resolve.PodCounts, split []ownedPods) {
	counts := map[*resolve.Workload]int64{}
	var owners []*resolve.Workload
	for _, p := range pending {
		w := s.fleet.Owner(p.Pod)
		if volumes := c.Start.Volumes[w]; volumes == nil || pick(volumes) == nil {
			rest = append(rest, p)
			continue
		}
		owners = append(owners, w)
		counts[w] += p.Count
	}
	for _, w := range slices.Compact(owners) {
		for _, batch := range pick(c.Start.Volumes[w]).Next(counts[w]) {
			split = append(split, ownedPods{workload: w, class: batch.Class, count: batch.Count})
		}
	}
	return rest, split
}

// boundOrdinals counts the most pods of a workload that their claims can keep from running.
func (s *solver) boundOrdinals(
	c *resolve.Cluster, load bounds.LoadBound, w *resolve.Workload, pick ordinalsOf,
) (most int64) {
	usual := w.Works.For(c.ID).Class
	view := s.viewFor(c, usual)
	pending, nodes, mayLeave := s.afterLeaving(view.cluster, s.withoutVictims(view, load))
	rest, split := s.splitByOrdinal(c, pending, pick)
	own := byClass(slices.DeleteFunc(slices.Clone(split), func(pods ownedPods) bool { return pods.workload != w }))
	delete(own, usual)
	for class, count := range own {
		batches := s.batchesBefore(c, rest, split, w, class)
		i := slices.IndexFunc(batches, func(batch member.Batch) bool { return batch.Class == class })
		if class.Nodes == usual.Nodes { // the net has found whether there are nodes for them
			most += min(count, view.cluster.Member.MaxOverQuota(batches, nodes)[i])
		} else {
			counts := maxUnschedulable(batches[i].Class, view.cluster.Member, batches, nodes, mayLeave, load.Uncertainty)
			most += min(count, counts[i])
		}
	}
	return most
}

// batchesBefore returns the pods that can come before a workload's last pod of some class, with that pod.
// Its higher ordinals are created later.
func (s *solver) batchesBefore(
	c *resolve.Cluster, rest resolve.PodCounts, split []ownedPods, w *resolve.Workload, class *member.PodClass,
) (batches []member.Batch) {
	counts := Unschedulable{}
	reached := false
	for _, pods := range slices.Backward(split) {
		reached = reached || pods.workload == w && pods.class == class
		if reached || pods.workload != w {
			counts[pods.class] += pods.count
		}
	}
	for _, batch := range s.fleet.Batches(c, rest) {
		counts[batch.Class] += batch.Count
	}
	for _, each := range slices.SortedFunc(maps.Keys(counts), byID) {
		batches = append(batches, member.Batch{Class: each, Count: counts[each]})
	}
	return batches
}

// placeOrdinals places a load's other pods, and then those with Ordinals in input order or with one workload last.
// It returns how many of that workload's are left pending, and why.
func (s *solver) placeOrdinals(
	c *resolve.Cluster, load resolve.Load, w *resolve.Workload, last bool,
) (pending int64, why string) {
	view := s.viewFor(c, w.Works.For(c.ID).Class)
	load = s.withoutVictims(view, bounds.LoadBound{Load: load}).Load
	waiting, _, _ := s.afterLeaving(view.cluster, bounds.LoadBound{Load: load})
	rest, split := s.splitByOrdinal(c, waiting, knownOrdinals)
	for i, p := range load.Pending { // those that are withdrawn stay in the load
		load.Pending[i].Count -= waiting.Of(p.Pod) - rest.Of(p.Pod)
	}
	load.Pending = load.Pending.Summed()
	nodes := slices.Clone(s.placeAsExpected(view.cluster, load).Nodes(c.ID))
	if last {
		ownLast := func(a, b ownedPods) int { return order.FalseFirst(a.workload == w, b.workload == w) }
		slices.SortStableFunc(split, ownLast)
	}
	for _, pods := range split {
		for node, count := range view.cluster.Member.ScheduleByScore(pods.class, pods.count, nodes, s.limits) {
			nodes[node] = nodes[node].With(pods.class, count)
			pods.count -= count
		}
		if pods.workload == w && pods.count > 0 {
			pending += pods.count
			why = cmp.Or(why, view.cluster.Member.WhyNot(pods.class, nodes))
		}
	}
	return pending, why
}
