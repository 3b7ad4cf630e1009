package timeline

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// usageUncertainty is how far a cluster's use, in any of the merged branches, can be from that in the carried one.
// It is in quantities and not vectors, since each round's model numbers its resources anew.
type usageUncertainty struct {
	more, fewer corev1.ResourceList
	// largest is the most that one of the uncertain pods asks for.
	largest corev1.ResourceList
}

// usageBounds is the uncertainty of each cluster's use, in the terms of one round's model.
type usageBounds struct {
	fleet *resolve.Fleet
	// byCluster is nil where the use is certain.
	byCluster []*predict.UsageUncertainty
}

// usageIn returns the uncertainty that the earlier rounds have left. merged may be nil.
func (merged *mergedBounds) usageIn(prepared *predict.Prepared) *usageBounds {
	fleet := prepared.Fleet
	usage := &usageBounds{fleet: fleet, byCluster: make([]*predict.UsageUncertainty, len(fleet.Clusters))}
	if merged == nil {
		return usage
	}
	for cluster, c := range fleet.Clusters {
		if u, uncertain := merged.usage[c.Name]; uncertain {
			usage.byCluster[cluster] = &predict.UsageUncertainty{
				More:    fleet.Space.Vector(u.more),
				Fewer:   fleet.Space.Vector(u.fewer),
				Largest: fleet.Space.Vector(u.largest),
			}
		}
	}
	return usage
}

// usageDuring also allows for what the dropped branches schedule in a round. The prediction covers each workload's
// first outcome by itself, so only the difference from that counts.
func (merged *mergedBounds) usageDuring(prepared *predict.Prepared, followed []*rescheduling) *usageBounds {
	usage := merged.usageIn(prepared)
	for _, r := range followed {
		if r != nil && r.ranges != nil && (r.acts || r.w.Unit != nil) {
			usage.allowDifferences(r.w, r.was, r.ranges, sharesOf(r.w.InitialOutcomes[0].Targets))
		}
	}
	return usage
}

// withUncertainPods returns bounds that also allow for some more or fewer pods.
func (merged *mergedBounds) withUncertainPods(prepared *predict.Prepared, uncertain []PodUncertainty) *mergedBounds {
	if len(uncertain) == 0 {
		return merged
	}
	usage := merged.usageIn(prepared)
	for _, pods := range uncertain {
		usage.allowPods(pods.Workload, pods.Cluster, pods.More, pods.Fewer)
	}
	wider := *merged
	wider.usage = usage.byName()
	return &wider
}

// byName is the inverse of usageIn.
func (usage *usageBounds) byName() map[string]usageUncertainty {
	space := usage.fleet.Space
	byName := map[string]usageUncertainty{}
	for cluster, u := range usage.byCluster {
		if u != nil {
			byName[usage.fleet.Clusters[cluster].Name] = usageUncertainty{
				more:    space.List(u.More),
				fewer:   space.List(u.Fewer),
				largest: space.List(u.Largest),
			}
		}
	}
	return byName
}

func (usage *usageBounds) equal(other *usageBounds) bool {
	return reflect.DeepEqual(usage.byCluster, other.byCluster)
}

// allowDifferences allows for how far a workload's pods can be from those of one binding, as far as that is more than
// was allowed for before the round.
func (usage *usageBounds) allowDifferences(
	w *resolve.Workload, was *mergedWorkload, bindings []bindingRange, carried []shareRange,
) {
	before := usage.differences(w, was.bindings, was.carried.shares)
	if w.Edited() && replacesPods(w) { // the new pods may be larger
		clear(before)
	}
	for cluster, now := range usage.differences(w, bindings, carried) {
		usage.allowPods(w, policy.ClusterID(cluster), now.more-before[cluster].more, now.fewer-before[cluster].fewer)
	}
}

// podDifference is how many more and fewer pods a cluster can have than in the carried branch.
type podDifference struct{ more, fewer int64 }

// differences is by cluster.
func (usage *usageBounds) differences(
	w *resolve.Workload, bindings []bindingRange, carried []shareRange,
) []podDifference {
	differences := make([]podDifference, len(usage.fleet.Clusters))
	pods := func(s shareRange, replicas int32) int64 {
		if w.Works.FollowShares() { // spares copying the work
			return int64(replicas)
		}
		work := w.Works.For(s.cluster)
		return work.Replicas(replicas, true)
	}
	for i := range bindings {
		b := &bindings[i]
		for _, share := range b.shares {
			d := &differences[share.cluster]
			d.more = max(d.more, pods(share, share.Max))
		}
		for _, own := range carried {
			fewer := pods(own, own.Max)
			if share, mayBeTarget := b.in(own.cluster); mayBeTarget && b.alwaysTargets(share) {
				fewer -= pods(share, share.Min)
			}
			differences[own.cluster].fewer = max(differences[own.cluster].fewer, fewer)
		}
	}
	for _, own := range carried {
		d := &differences[own.cluster]
		d.more = max(0, d.more-pods(own, own.Max))
	}
	return differences
}

// allowAnyDelivery allows that the members get a workload's shares at different times in different branches.
func (usage *usageBounds) allowAnyDelivery(w *resolve.Workload, bindings []bindingRange) {
	for cluster, d := range usage.differences(w, bindings, nil) {
		usage.allowPods(w, policy.ClusterID(cluster), d.more, d.more)
	}
}

// allowPods notes that a cluster may have some more or fewer of a workload's pods.
func (usage *usageBounds) allowPods(w *resolve.Workload, cluster policy.ClusterID, more, fewer int64) {
	if more <= 0 && fewer <= 0 {
		return
	}
	pod := w.Works.For(cluster).Class
	if pod == nil {
		return
	}
	if usage.byCluster[cluster] == nil {
		space := usage.fleet.Space
		usage.byCluster[cluster] = &predict.UsageUncertainty{More: space.Zero(), Fewer: space.Zero(), Largest: space.Zero()}
	}
	u := usage.byCluster[cluster]
	for r := range u.More {
		size := max(pod.Request[r], pod.Counted[r])
		u.More[r] = resources.Sum(u.More[r], resources.Product(size, max(0, more)))
		u.Fewer[r] = resources.Sum(u.Fewer[r], resources.Product(size, max(0, fewer)))
		u.Largest[r] = max(u.Largest[r], size)
	}
}
