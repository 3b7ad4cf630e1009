package policy

import (
	"iter"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
)

// filterResult is what the filters leave.
type filterResult struct {
	// FeasibleClusters lists, in order, the clusters that can end up as targets.
	// Estimates and bounds are given by slot, which is a position in this list.
	FeasibleClusters []ClusterID
	// attempts has the groups that will be tried, each with only the clusters that passed.
	attempts []affinityGroup
	// heldBySlot has the binding's replicas in each cluster, or notATarget. It is nil if there are no targets.
	heldBySlot []int32
}

const notATarget = -1

// Slot returns the position in FeasibleClusters of a cluster that is in it.
func (r *filterResult) Slot(cluster ClusterID) int {
	slot, _ := slices.BinarySearch(r.FeasibleClusters, cluster)
	return slot
}

// FilteredGroups yields, for each affinity group that the scheduler can try, the clusters that pass the filters.
func (r *filterResult) FilteredGroups() iter.Seq[[]ClusterID] {
	return func(yield func([]ClusterID) bool) {
		for _, group := range r.attempts {
			clusters := make([]ClusterID, len(group.matches))
			for i, match := range group.matches {
				clusters[i] = match.cluster
			}
			if !yield(clusters) {
				return
			}
		}
	}
}

// filterCacheKey is all that the filters read of a binding that has never been scheduled.
type filterCacheKey struct {
	api        apiKind
	isWorkload bool
}

type cachedFilterResult struct {
	key    filterCacheKey
	result filterResult
}

// Filter filters the clusters for one binding.
func (p *CompiledPlacement) Filter(spec Spec) *SchedulingUnit {
	u := &SchedulingUnit{Spec: spec, CompiledPlacement: p}
	hasHistory := len(spec.Targets) > 0 || len(spec.Evicted) > 0 || spec.Group != ""
	if hasHistory {
		u.filterResult = u.runFilters()
		return u
	}

	p.mutex.Lock()
	defer p.mutex.Unlock()
	key := filterCacheKey{apiKind{spec.APIVersion, spec.Kind}, spec.IsWorkload()}
	for _, cached := range p.filterCache {
		if cached.key == key {
			u.filterResult = cached.result
			return u
		}
	}
	u.filterResult = u.runFilters()
	p.filterCache = append(p.filterCache, cachedFilterResult{key, u.filterResult})
	return u
}

// runFilters filters each group that can be tried.
func (u *SchedulingUnit) runFilters() filterResult {
	var result filterResult
	filters := u.newFilters()
	isRejected := func(match affinityMatch) bool { return !filters.check(match).Passes() }
	for _, group := range u.groups[u.firstGroup():] {
		// All bindings of the policy share the matches, so they are copied before any is removed.
		if slices.ContainsFunc(group.matches, isRejected) {
			group.matches = slices.DeleteFunc(slices.Clone(group.matches), isRejected)
		}
		result.attempts = append(result.attempts, group)
	}
	result.FeasibleClusters = u.feasibleClusters(result.attempts)
	if len(u.Targets) > 0 {
		result.heldBySlot = slices.Repeat([]int32{notATarget}, len(result.FeasibleClusters))
		for _, target := range u.Targets {
			result.heldBySlot[result.Slot(target.Cluster)] = target.Replicas
		}
	}
	return result
}

// feasibleClusters returns the clusters that passed the filters, and the targets, which a failed attempt keeps.
func (u *SchedulingUnit) feasibleClusters(attempts []affinityGroup) []ClusterID {
	var clusters []ClusterID
	for _, target := range u.Targets {
		clusters = append(clusters, target.Cluster)
	}
	if u.EvictionOrderMatters() {
		// The scheduler may read these clusters' estimates between two evictions.
		for _, target := range u.Leaving {
			clusters = append(clusters, target.Cluster)
		}
	}
	for _, group := range attempts {
		clusters = slices.Grow(clusters, len(group.matches))
		for _, match := range group.matches {
			clusters = append(clusters, match.cluster)
		}
	}
	slices.Sort(clusters)
	return slices.Compact(clusters)
}

// firstGroup is where scheduling starts: at the group last used. Karmada does not go back to earlier ones by itself.
func (u *SchedulingUnit) firstGroup() int {
	if u.Fresh && u.fleet.Karmada.Has(karmadaconfig.RescheduleRestartsGroups) {
		return 0
	}
	return u.groupIndex(u.Group)
}
