package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// limit says what goes wrong with the first count that does not run. It is nil if every count does.
func (c *calculation) limit(beyond verdict) *result.CapacityLimit {
	switch {
	case beyond.runs():
		return nil
	case beyond.lacksRoom:
		return c.limitOfRoom(beyond)
	case beyond.refusal.Status == policy.QuotaExceeded:
		why := cmp.Or(beyond.refusal.Message, "a FederatedResourceQuota runs out")
		return &result.CapacityLimit{Cause: result.LimitQuota, Why: why}
	case beyond.refusal.Status == policy.NoClusterFit || !c.w.ReadsCapacity():
		why := cmp.Or(beyond.refusal.Message, "Karmada does not schedule it ("+beyond.refusal.Status.String()+")")
		return &result.CapacityLimit{Cause: result.LimitNotScheduled, Why: why}
	}
	return c.limitOfEstimates()
}

// limitOfEstimates is for a count that Karmada refuses because it sees too little room.
func (c *calculation) limitOfEstimates() *result.CapacityLimit {
	scheduler, demand := c.fleet.Scheduler, c.w.Spec.Demand
	var estimated, byTotals int64
	byModels := false
	limitedBy := c.fleet.Space.Zero() // counts clusters
	for slot, estimate := range c.fleet.InitialEstimates(nil, c.w, c.w.Unit) {
		view := c.fleet.Clusters[c.w.FeasibleClusters[slot]].View
		estimated += int64(estimate)
		byTotals += int64(policy.ClampEstimate(view.Summary.Free.Fits(demand.Request)))
		byModels = byModels || scheduler.ByModels(view, demand)
		limitedBy[scheduler.Limit(view, view.Summary, demand)]++
	}
	limit := &result.CapacityLimit{
		Cause:    result.LimitFull,
		Clusters: scheduler.Names(c.w.FeasibleClusters),
		Resource: string(c.fleet.Space.Name(slices.Index(limitedBy, slices.Max(limitedBy)))),
		Why:      "Karmada sees no room for more",
	}
	switch {
	case byModels && estimated < byTotals:
		limit.Cause = result.LimitModels
		limit.Why = fmt.Sprintf("resource models see room for %d more; the totals hold %d", estimated, byTotals)
	case estimated < byTotals:
		limit.Cause = result.LimitEstimator
		limit.Why = fmt.Sprintf("the estimators see room for %d more; the totals hold %d", estimated, byTotals)
	case len(c.w.Placement.Placement.SpreadConstraints) > 0 || len(c.w.Placement.Placement.ClusterAffinities) > 1:
		limit.Why = "Karmada sees no room for more in the clusters that the policy can use together"
	}
	return limit
}

// limitOfRoom is for a count that Karmada accepts, and that a cluster cannot run.
func (c *calculation) limitOfRoom(beyond verdict) *result.CapacityLimit {
	cluster := c.fleet.Clusters[beyond.cluster]
	limit := &result.CapacityLimit{Cause: result.LimitOther, Clusters: []string{cluster.Name}}
	class := c.w.Works.For(cluster.ID).Class
	if _, feasible := c.w.Slot(cluster.ID); !feasible || class == nil {
		limit.Why = beyond.whyPending
		return limit
	}
	if !cluster.Measures(class) {
		limit.Why = "the input does not say how much room it has"
		return limit
	}
	room := c.roomIn(cluster.ID)
	byNode, totals := fitsByResources(cluster, class)
	byTotals, resource := totals.Limit(class.Request)
	quota := cluster.Member.WhyRefused(class, cluster.Start.Nodes, []member.Batch{{Class: class, Count: room}})
	switch {
	case beyond.added <= room:
		limit.Why = cmp.Or(beyond.whyPending, "other workloads can take the room first")
	case quota != "":
		limit.Cause = result.LimitQuota
		limit.Why = quota
	case room < byNode || totals.IsZero():
		limit.Cause = result.LimitPodRules
		limit.Why = cmp.Or(beyond.whyPending, "the pods' own rules leave no node for more")
	case byNode < byTotals:
		limit.Cause = result.LimitFragmentation
		limit.Resource = string(c.fleet.Space.Name(resource))
		limit.Why = fmt.Sprintf("the nodes take %d more pods, though the totals hold %d", byNode, byTotals)
	default:
		limit.Resource = string(c.fleet.Space.Name(resource))
		limit.Cause, limit.Why = c.whyOverfilled(cluster)
	}
	return limit
}

// whyOverfilled says why Karmada sends a cluster more pods than it has room for.
func (c *calculation) whyOverfilled(cluster *resolve.Cluster) (result.LimitCause, string) {
	switch {
	case c.w.Placement.Strategy == manifest.Duplicated:
		return result.LimitDuplicated, "each cluster gets a whole copy, whatever its room"
	case !c.w.ReadsCapacity():
		return result.LimitStaticWeights, "static weights ignore room"
	case cluster.Start.Load.Pending.Of(c.w.OldPod()) > 0:
		return result.LimitOverestimate, "it has been sent more pods than fit, and some wait"
	}
	return result.LimitOverestimate, "Karmada sees more room than there is"
}

// fitsByResources counts the pods that fit node by node, and sums what is free, on the nodes that a class may use.
func fitsByResources(c *resolve.Cluster, class *member.PodClass) (byNode int64, totals resources.Vector) {
	totals = make(resources.Vector, len(class.Request))
	eligible := c.Member.Eligible(class)
	for _, node := range c.Start.Nodes {
		if eligible[node.Node] {
			byNode = resources.Sum(byNode, max(0, node.Free.Fits(class.Request)))
			totals.Add(node.Free, 1)
		}
	}
	return byNode, totals
}
