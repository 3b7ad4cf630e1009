package advise

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// strategyTweaks returns the tweaks that change how replicas are shared among the clusters.
func (e *editablePolicy) strategyTweaks(usable []policy.ClusterID) []tweak {
	divided := slices.DeleteFunc(slices.Clone(e.workloads), func(w *resolve.Workload) bool {
		return w.CopiedWhole() || w.Spec.Replicas == 0
	})
	if len(divided) == 0 {
		return nil
	}
	written := e.policy.Spec.Placement.Strategy()
	hasCopy := func(w *resolve.Workload) bool { return !noCopyFits(e.prediction, w) }
	var tweaks []tweak
	add := func(cost int, kind tweakKind, strategy manifest.Strategy, weights []policy.Target) {
		if strategy == written && strategy != manifest.StaticWeights {
			return
		}
		t := e.strategyTweak(cost, kind, strategy, weights)
		switch {
		case strategy == manifest.Duplicated || written == manifest.Duplicated && slices.ContainsFunc(divided, hasCopy):
			t.needs = allowPodCount
		case strategy == manifest.StaticWeights && written != manifest.StaticWeights && e.hasAutoscaled:
			t.needs = allowPinAutoscaled
		}
		if t.needs == "" || e.allowed.has(t.needs) {
			tweaks = append(tweaks, t)
		}
	}
	add(strategyCost, useDynamicWeights, manifest.DynamicWeights, nil)
	add(strategyCost, useAggregated, manifest.Aggregated, nil)
	add(narrowCost, useEqualWeights, manifest.StaticWeights, nil)
	balancing := e.balancingWeights(divided, usable)
	if balancing != nil {
		add(narrowCost, useBalancingWeights, manifest.StaticWeights, balancing)
	}
	for _, split := range splits(usable, largest(divided).Spec.Replicas, e.limits) {
		if written == manifest.StaticWeights && slices.Equal(split, balancing) {
			continue
		}
		add(splitCost, specificToPolicy, manifest.StaticWeights, split)
	}
	add(widenCost, specificToPolicy, manifest.Duplicated, nil)
	return tweaks
}

// strategyTweak sets a strategy. The given cost is that of a change from one way of dividing replicas to another.
func (e *editablePolicy) strategyTweak(
	cost int, kind tweakKind, strategy manifest.Strategy, weights []policy.Target,
) tweak {
	text := "use " + strategy.String()
	if weights != nil {
		text += " " + e.prediction.Fleet.DescribeTargets(weights)
	} else if strategy == manifest.StaticWeights {
		text = "use equal static weights"
	}

	written := e.policy.Spec.Placement.Strategy()
	switch {
	case strategy == written: // only the weights change, which costs less
		cost -= narrowCost - reweighCost
	case strategy == manifest.Duplicated:
		text += " in place of " + written.String() + ", so that each cluster runs the full count"
	case written == manifest.Duplicated:
		cost += widenCost
		text += " in place of Duplicated, so that the clusters share the count and fewer pods run"
	default:
		text += " in place of " + written.String()
	}

	shares := e.prediction.Shares(weights)
	return tweak{
		cost:         cost,
		kind:         kind,
		text:         text,
		apply:        func(placement manifest.Fields) { patch.SetStrategy(placement, strategy, shares) },
		listsWeights: weights != nil,
	}
}

// balancingWeights puts each replica of some workloads in the cluster that is then least loaded and has room, and
// returns the counts as weights. It returns nil if a cluster has no summary, or nothing fits.
func (e *editablePolicy) balancingWeights(workloads []*resolve.Workload, clusters []policy.ClusterID) []policy.Target {
	servers := make([]migrate.Server, len(clusters))
	for i, c := range clusters {
		capacity, free := totalsWithout(e.prediction, e.prediction.Fleet.Clusters[c], workloads)
		if free == nil {
			return nil
		}
		servers[i] = migrate.Server{Capacity: capacity, Free: free}
	}
	counts := make([]int32, len(clusters))
	for _, w := range workloads {
		batch := 1 + w.Spec.Replicas/e.limits.AdviceSingleReplicas
		for left := w.Spec.Replicas; left > 0; left -= batch {
			i := leastLoaded(servers, clusters, w, batch)
			if i < 0 {
				break
			}
			servers[i].Free.Add(w.Works.For(clusters[i]).Class.Request, -int64(batch))
			counts[i] += batch
		}
	}
	var weights []policy.Target
	for i, c := range clusters {
		if counts[i] > 0 {
			weights = append(weights, policy.Target{Cluster: c, Replicas: counts[i]})
		}
	}
	return weights
}

// leastLoaded returns the position of the least loaded cluster with room for some pods of a workload, or -1.
func leastLoaded(servers []migrate.Server, clusters []policy.ClusterID, w *resolve.Workload, pods int32) int {
	loads := migrate.Even.Loads(servers)
	best := -1
	for i, c := range clusters {
		class := w.Works.For(c).Class
		if class == nil || servers[i].Free.Fits(class.Request) < int64(pods) {
			continue
		}
		if best < 0 || loads[i] < loads[best] {
			best = i
		}
	}
	return best
}

// splits lists every way to share replicas among clusters. Where those are too many it shares fewer replicas,
// which as weights still stand for ratios.
func splits(clusters []policy.ClusterID, replicas int32, limits budget.Budget) [][]policy.Target {
	if len(clusters) == 0 || len(clusters) > limits.AdviceClusters {
		return nil
	}
	total := int32(1)
	ways := len(clusters)
	for total < replicas && len(clusters) > 1 {
		// There are C(n+k-1, n) ways to share n replicas among k clusters. This is the step from n to n+1.
		ways = ways * (int(total) + len(clusters)) / (int(total) + 1)
		if ways > limits.AdviceSplits {
			break
		}
		total++
	}
	return appendSplits(nil, nil, clusters, total)
}

// appendSplits appends each way to complete a split by sharing the replicas that are left among some clusters.
func appendSplits(
	all [][]policy.Target, split []policy.Target, clusters []policy.ClusterID, left int32,
) [][]policy.Target {
	if left == 0 {
		return append(all, split)
	}
	if len(clusters) == 0 {
		return all
	}
	for share := left; share > 0; share-- {
		longer := append(slices.Clip(split), policy.Target{Cluster: clusters[0], Replicas: share})
		all = appendSplits(all, longer, clusters[1:], left-share)
	}
	return appendSplits(all, split, clusters[1:], left)
}
