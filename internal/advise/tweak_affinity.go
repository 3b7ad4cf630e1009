package advise

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// clusterTest picks some clusters.
type clusterTest func(cluster policy.ClusterID) bool

// affinityTweaks returns the tweaks that exclude clusters.
func (e *editablePolicy) affinityTweaks() []tweak {
	var admitted []policy.ClusterID
	for _, cluster := range e.prediction.Fleet.Clusters {
		if e.workloads[0].Placement.Admits(cluster.ID) {
			admitted = append(admitted, cluster.ID)
		}
	}
	var tweaks []tweak
	var done [][]policy.ClusterID
	// exclude adds a tweak, unless that would exclude no cluster, all of them, or the same as an earlier one.
	exclude := func(cost int, kind tweakKind, why string, excluded clusterTest) {
		clusters := slices.DeleteFunc(slices.Clone(admitted), func(c policy.ClusterID) bool { return !excluded(c) })
		isSame := func(earlier []policy.ClusterID) bool { return slices.Equal(earlier, clusters) }
		if len(clusters) == 0 || len(clusters) == len(admitted) || slices.ContainsFunc(done, isSame) {
			return
		}
		done = append(done, clusters)
		names := e.prediction.Fleet.Scheduler.Names(clusters)
		text := "exclude " + result.Enumerate(names, "clusters") + why
		tweaks = append(tweaks, tweak{cost: cost, kind: kind, text: text, apply: addToAffinities("exclude", names)})
	}

	reasons := e.reasonsToAvoid()
	for _, reason := range reasons {
		exclude(repairCost, reason.kind, ": "+reason.text, reason.holds)
	}
	if len(tweaks) > 1 {
		exclude(repairAllCost, excludeAllUnfit, ", each for one of those reasons", func(c policy.ClusterID) bool {
			return slices.ContainsFunc(reasons, func(reason reasonToAvoid) bool { return reason.holds(c) })
		})
	}

	mayBeFull := e.clustersWithPendingPods()
	exclude(narrowCost, specificToPolicy, ": pods can lack room there", func(c policy.ClusterID) bool {
		return mayBeFull[c]
	})
	if near := e.nearerHalf(admitted); len(near) > 0 {
		exclude(narrowCost, excludeFurtherHalf, ": further from users than the rest", func(c policy.ClusterID) bool {
			return !slices.Contains(near, c)
		})
	}

	if len(admitted) > e.limits.AdviceClusters {
		return tweaks
	}
	for _, one := range admitted {
		exclude(narrowCost, specificToPolicy, "", func(c policy.ClusterID) bool { return c == one })
		if len(admitted) > 2 { // of two clusters, excluding one already leaves only the other
			why := ", leaving only " + e.prediction.Fleet.Clusters[one].Name
			exclude(pinCost, specificToPolicy, why, func(c policy.ClusterID) bool { return c != one })
		}
	}
	return tweaks
}

// admission is a tweak that adds clusters to a policy's list of names.
type admission struct {
	tweak
	clusters []policy.ClusterID
}

// admissions adds each cluster that the user allows, and then all of them. An affinity by labels or fields is left
// alone, since a name cannot be added to it.
func (e *editablePolicy) admissions() (all []admission) {
	written := e.policy.Spec.Placement.ClusterAffinity
	if written == nil || len(written.ClusterNames) == 0 {
		return nil
	}
	var leftOut []policy.ClusterID
	for _, cluster := range e.prediction.Fleet.Clusters {
		isFit := cluster.Ready() && !cluster.View.Missing && !e.forbiddenByRule(cluster.ID)
		if isFit && e.allowed.mayAdd(cluster) && !slices.Contains(written.ClusterNames, cluster.Name) {
			leftOut = append(leftOut, cluster.ID)
		}
	}
	admit := func(cost int, clusters ...policy.ClusterID) {
		names := e.prediction.Fleet.Scheduler.Names(clusters)
		text := "admit " + result.Enumerate(names, "clusters") + ", which its author left out"
		all = append(all, admission{tweak{cost: cost, text: text, apply: addToAffinities("clusterNames", names)}, clusters})
	}
	for _, cluster := range leftOut[:min(len(leftOut), e.limits.AdviceClusters)] {
		admit(widenCost, cluster)
	}
	if len(leftOut) > 1 {
		admit(widenAllCost, leftOut...)
	}
	return all
}

// reasonToAvoid is a reason for a policy's workloads to stay out of a cluster.
type reasonToAvoid struct {
	kind  tweakKind
	text  string
	holds clusterTest
}

func (e *editablePolicy) reasonsToAvoid() []reasonToAvoid {
	p := e.prediction
	notReady := func(c policy.ClusterID) bool { return !p.Fleet.Clusters[c].Ready() }
	tooFar := func(c policy.ClusterID) bool {
		return slices.ContainsFunc(e.workloads, func(w *resolve.Workload) bool { return p.Fleet.TooFar(w, c) })
	}
	unknownLatency := func(c policy.ClusterID) bool {
		return slices.ContainsFunc(e.workloads, func(w *resolve.Workload) bool { return p.Fleet.LatencyUnknown(w, c) })
	}
	return []reasonToAvoid{
		{kind: excludeNotReady, text: "not Ready", holds: notReady},
		{kind: excludeTooFar, text: "too far from users", holds: tooFar},
		{kind: excludeUnknownLatency, text: "no latency is known", holds: unknownLatency},
		{kind: excludeForbidden, text: "against a rule", holds: e.forbiddenByRule},
	}
}

// clustersWithPendingPods returns the clusters where some run leaves pods of the policy's workloads pending.
func (e *editablePolicy) clustersWithPendingPods() map[policy.ClusterID]bool {
	clusters := map[policy.ClusterID]bool{}
	for _, w := range e.workloads {
		for _, cluster := range w.FeasibleClusters {
			if !clusters[cluster] && e.prediction.MaxPending(w, cluster) > 0 {
				clusters[cluster] = true
			}
		}
	}
	return clusters
}

// nearerHalf returns the half with the lowest latency, rounded up, of those clusters that have a figure.
func (e *editablePolicy) nearerHalf(clusters []policy.ClusterID) []policy.ClusterID {
	p := e.prediction
	var measured []policy.ClusterID
	for _, c := range clusters {
		if _, known := p.Options.Latency.ToCluster(p.Fleet.Clusters[c].Name); known {
			measured = append(measured, c)
		}
	}
	slices.SortStableFunc(measured, func(a, b policy.ClusterID) int {
		toA, _ := p.Options.Latency.ToCluster(p.Fleet.Clusters[a].Name)
		toB, _ := p.Options.Latency.ToCluster(p.Fleet.Clusters[b].Name)
		return cmp.Compare(toA, toB)
	})
	return measured[:(len(measured)+1)/2]
}

// addToAffinities returns an edit that adds cluster names to one list in each affinity of a placement.
func addToAffinities(field string, names []string) func(placement manifest.Fields) {
	return func(placement manifest.Fields) {
		for _, affinity := range affinitiesOf(placement) {
			list, _ := affinity[field].([]any)
			for _, name := range names {
				if !slices.Contains(list, any(name)) {
					list = append(list, name)
				}
			}
			affinity[field] = list
		}
	}
}

// affinitiesOf returns a placement's affinity groups with their overflows, or else its one affinity.
// If it has neither, it is given an empty affinity.
func affinitiesOf(placement manifest.Fields) []manifest.Fields {
	var affinities []manifest.Fields
	for _, group := range manifest.Items(placement["clusterAffinities"]) {
		affinities = append(affinities, group)
		affinities = append(affinities, manifest.Items(group["overflowAffinities"])...)
	}
	if len(affinities) > 0 {
		return affinities
	}
	if manifest.Dig(placement, "clusterAffinity") == nil {
		placement["clusterAffinity"] = manifest.Fields{}
	}
	return []manifest.Fields{manifest.Dig(placement, "clusterAffinity")}
}
