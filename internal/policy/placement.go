package policy

import (
	"cmp"
	"slices"
	"sync"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// CompiledPlacement is a placement whose affinities and weights have been matched against one fleet.
type CompiledPlacement struct {
	Placement *manifest.Placement
	Strategy  manifest.Strategy

	fleet  *Fleet
	groups []affinityGroup
	spread spreadConstraints

	// Bindings that have never been scheduled share one filter result for each kind. mutex guards it.
	// Most placements meet one kind, for which a map would take ten times the memory.
	mutex       sync.Mutex
	filterCache []cachedFilterResult
}

// affinityGroup is one entry of clusterAffinities, or the only clusterAffinity.
type affinityGroup struct {
	name string
	// matches has the clusters that the affinity matches, in order.
	matches     []affinityMatch
	hasOverflow bool
}

// affinityMatch is a cluster that a group matches. There is one for every policy and cluster, so it is kept small.
type affinityMatch struct {
	cluster ClusterID
	tier    int32 // 0 for the primary clusters, then each overflow affinity
	weight  int64 // from staticWeightList
}

// spreadConstraints is the constraints that selection acts on. If region is set, cluster is too.
type spreadConstraints struct {
	active          bool
	cluster, region *policyv1.SpreadConstraint
}

// Compile matches a placement against the fleet.
func (f *Fleet) Compile(placement *manifest.Placement) *CompiledPlacement {
	p := &CompiledPlacement{
		Placement: placement,
		Strategy:  placement.Strategy(),
		fleet:     f,
		spread:    spreadConstraintsOf(placement),
	}
	for i := range placement.ClusterAffinities {
		p.groups = append(p.groups, f.newAffinityGroup(&placement.ClusterAffinities[i]))
	}
	if p.groups == nil {
		p.groups = []affinityGroup{{matches: appendMatches(nil, f.Match(placement.ClusterAffinity), 0)}}
	}
	if p.Strategy == manifest.StaticWeights && placement.ReplicaScheduling.WeightPreference != nil {
		p.setStaticWeights(placement.ReplicaScheduling.WeightPreference.StaticWeightList)
	}
	return p
}

func spreadConstraintsOf(placement *manifest.Placement) spreadConstraints {
	spread := spreadConstraints{active: len(placement.SpreadConstraints) > 0 && !IgnoresSpread(placement)}
	for i := range placement.SpreadConstraints {
		constraint := &placement.SpreadConstraints[i]
		switch constraint.SpreadByField {
		case policyv1.SpreadByFieldCluster:
			spread.cluster = constraint
		case policyv1.SpreadByFieldRegion:
			spread.region = constraint
		}
	}
	if spread.region != nil && spread.cluster == nil {
		spread.cluster = &policyv1.SpreadConstraint{}
	}
	return spread
}

// IgnoresSpread reports whether Karmada skips selection. It does under static weights, except with a weightPreference
// that is present and empty.
func IgnoresSpread(placement *manifest.Placement) bool {
	if placement.Strategy() != manifest.StaticWeights {
		return false
	}
	weights := placement.ReplicaScheduling.WeightPreference
	return weights == nil || len(weights.StaticWeightList) > 0
}

func (f *Fleet) newAffinityGroup(term *manifest.AffinityTerm) affinityGroup {
	matches := appendMatches(nil, f.Match(&term.ClusterAffinity), 0)
	for i := range term.OverflowAffinities {
		matches = appendMatches(matches, f.Match(&term.OverflowAffinities[i].ClusterAffinity), int32(i+1))
	}
	// A cluster belongs to the first tier that matches it.
	slices.SortStableFunc(matches, func(a, b affinityMatch) int { return cmp.Compare(a.cluster, b.cluster) })
	matches = slices.CompactFunc(matches, func(a, b affinityMatch) bool { return a.cluster == b.cluster })
	return affinityGroup{name: term.AffinityName, matches: matches, hasOverflow: len(term.OverflowAffinities) > 0}
}

func appendMatches(matches []affinityMatch, clusters []ClusterID, tier int32) []affinityMatch {
	matches = slices.Grow(matches, len(clusters))
	for _, cluster := range clusters {
		matches = append(matches, affinityMatch{cluster: cluster, tier: tier})
	}
	return matches
}

// setStaticWeights gives each cluster the largest weight among the entries that match it.
func (p *CompiledPlacement) setStaticWeights(list []policyv1.StaticClusterWeight) {
	for i := range list {
		for _, cluster := range p.fleet.Match(&list[i].TargetCluster) {
			for _, group := range p.groups {
				if match := group.find(cluster); match != nil {
					match.weight = max(match.weight, list[i].Weight)
				}
			}
		}
	}
}

// find returns nil if the group does not match the cluster.
func (g affinityGroup) find(cluster ClusterID) *affinityMatch {
	i, found := slices.BinarySearchFunc(g.matches, cluster, func(match affinityMatch, cluster ClusterID) int {
		return cmp.Compare(match.cluster, cluster)
	})
	if !found {
		return nil
	}
	return &g.matches[i]
}

// groupIndex returns the position of the group with that name, or of the first group if there is no such group.
func (p *CompiledPlacement) groupIndex(name string) int {
	for i := range p.groups {
		if p.groups[i].name == name {
			return i
		}
	}
	return 0
}

// Admits reports whether any affinity group matches a cluster.
func (p *CompiledPlacement) Admits(cluster ClusterID) bool {
	return slices.ContainsFunc(p.groups, func(group affinityGroup) bool { return group.find(cluster) != nil })
}

// CopiesEverywhere reports whether each cluster gets the whole workload whatever becomes of the others.
func (p *CompiledPlacement) CopiesEverywhere() bool {
	return p.Strategy == manifest.Duplicated && !p.spread.active && len(p.groups) == 1
}

// OnlyGrows reports whether scheduling keeps every replica that the binding has, as long as the count does not fall and
// no target is filtered out.
func (p *CompiledPlacement) OnlyGrows() bool {
	return p.Strategy.ByCapacity() && !p.spread.active && len(p.groups) == 1 && !p.groups[0].hasOverflow
}
