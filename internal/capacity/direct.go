package capacity

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// calculation works out what becomes of one workload's counts in a fleet at rest, without a prediction. The workload
// is then the only one to be scheduled, so its outcomes are those of the scheduler on the summaries as they are, and
// its new pods have each cluster's room to themselves.
type calculation struct {
	fleet *resolve.Fleet
	w     *resolve.Workload
	rooms *rooms
	// outcomes gives those of a count.
	outcomes func(replicas int32) []*policy.Outcome
	// room is by slot, and negative until it is needed.
	room []int64
}

// newCalculation takes the workload as it grows, and as it is now with its outcome.
func newCalculation(
	fleet *resolve.Fleet, growing *resolve.Workload, rooms *rooms, now *resolve.Workload, current *policy.Outcome,
) *calculation {
	rescaled := fleet.Rescaler(growing)
	outcomes := func(replicas int32) []*policy.Outcome {
		if replicas == now.Spec.Replicas && now.Unit == nil { // nothing has the scheduler look at it
			return []*policy.Outcome{current}
		}
		return rescaled(replicas)
	}
	room := slices.Repeat([]int64{-1}, len(growing.FeasibleClusters))
	return &calculation{fleet: fleet, w: growing, rooms: rooms, outcomes: outcomes, room: room}
}

// isComplete reports whether room is all that the workload's new pods depend on.
func (c *calculation) isComplete() bool {
	w := c.w
	if w.Needs != nil || w.Groups != nil || w.Evictions != nil || w.Works.Usual().Pods != nil && w.Works.Usual().Pods.Volumes {
		return false
	}
	return !mayPreempt(c.fleet, w) && !slices.ContainsFunc(w.FeasibleClusters, func(id policy.ClusterID) bool {
		cluster, work := c.fleet.Clusters[id], w.Works.For(id)
		hasOtherPods := c.rooms.mayGoToWaitingPods(c.fleet, cluster) || cluster.Start.Volumes[w] != nil
		return work.Class == nil || !work.FollowsShare() || work.Withheld != "" || work.Class.DependsOnOtherPods() ||
			hasOtherPods || c.fleet.Config.ScaleUpNodes[cluster.Name] != nil
	})
}

func mayPreempt(fleet *resolve.Fleet, w *resolve.Workload) bool {
	return slices.ContainsFunc(w.FeasibleClusters, func(id policy.ClusterID) bool {
		class := w.Works.For(id).Class
		return class != nil && class.CanPreempt(fleet.Clusters[id].Start.LowestPriority)
	})
}

// guess is right where Karmada fills every cluster to its estimate.
func (c *calculation) guess() counts {
	if !slices.ContainsFunc(c.outcomes(anyCount), isRefused) {
		return counts{accepted: anyCount, runs: int64(c.w.Spec.Replicas)}
	}
	total := heldInAll(c.w)
	for _, estimate := range c.fleet.InitialEstimates(nil, c.w, c.w.Unit) {
		total += int64(estimate)
	}
	total = min(total, anyCount-1)
	return counts{accepted: total, runs: total}
}

// heldInAll sums the replicas in a workload's binding.
func heldInAll(w *resolve.Workload) (replicas int64) {
	for _, t := range w.Spec.Targets {
		replicas += int64(t.Replicas)
	}
	return replicas
}

func isRefused(o *policy.Outcome) bool { return o.Status != policy.Scheduled }

func (c *calculation) try(replicas int32) verdict {
	outcomes := c.outcomes(replicas)
	if i := slices.IndexFunc(outcomes, isRefused); i >= 0 {
		return verdict{refusal: outcomes[i]}
	}
	for _, o := range outcomes {
		for _, t := range o.Targets {
			_, most := o.Range(t.Cluster)
			change := c.w.PodChange(t.Cluster, most, true)
			// A smaller share takes away the pods that wait first.
			stillWaiting := max(0, c.fleet.Clusters[t.Cluster].Start.Load.Pending.Of(c.w.OldPod())-change.Remove)
			if added := change.Add + stillWaiting; added > 0 && added > c.roomIn(t.Cluster) {
				unknown := !c.fleet.Clusters[t.Cluster].Measures(c.w.Works.For(t.Cluster).Class)
				return verdict{lacksRoom: true, cluster: t.Cluster, added: added, unproven: unknown}
			}
		}
	}
	return verdict{}
}

// onlyBounds reports whether a verdict rests on the room that a pod's rules leave, which may be larger than is proven.
func (c *calculation) onlyBounds(v verdict) bool {
	if !v.lacksRoom {
		return false
	}
	cluster, class := c.fleet.Clusters[v.cluster], c.w.Works.For(v.cluster).Class
	if class == nil || cluster.Member.Pool {
		return false
	}
	byNode, _ := fitsByResources(cluster, class)
	return c.roomIn(v.cluster) < byNode
}

func (c *calculation) roomIn(cluster policy.ClusterID) int64 {
	slot, _ := c.w.Slot(cluster)
	if c.room[slot] < 0 {
		c.room[slot] = c.rooms.of(c.fleet.Clusters[cluster], c.w.Works.For(cluster).Class)
	}
	return c.room[slot]
}
