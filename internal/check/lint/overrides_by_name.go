package lint

import (
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// unnamedCluster stands for the clusters of a policy that names none. No real cluster can have this name.
const unnamedCluster = "any cluster that no override names"

// overridesBrokenByName reports the patches that fail where a cluster's name is enough to tell. It leaves out the
// workloads of any override that goes by a cluster's labels or fields, since that may add what a later patch needs.
func (l *linter) overridesBrokenByName() {
	var byName, byLabels []*manifest.Override
	for _, o := range manifest.All[*manifest.Override](l.fleet.State.Set) {
		switch {
		case o.Deleting:
		case slices.ContainsFunc(o.Rules, needsMoreThanName):
			byLabels = append(byLabels, o)
		default:
			byName = append(byName, o)
		}
	}
	if byName == nil {
		return
	}
	clusters := l.clustersByName()
	decidable, undecidable := override.NewSet(clusters, byName), override.NewSet(clusters, byLabels)
	for _, w := range l.fleet.Workloads {
		if w.Template == nil || w.Claim.Policy == nil || undecidable.For(w.Header) != nil {
			continue
		}
		if chain := decidable.For(w.Header); chain != nil {
			l.brokenChain(w, chain, clusters)
		}
	}
}

func needsMoreThanName(rule policyv1.RuleWithCluster) bool {
	target := rule.TargetCluster
	return target != nil && (target.LabelSelector != nil || target.FieldSelector != nil)
}

// clustersByName returns a cluster with nothing but a name for each one that a policy sends workloads to.
func (l *linter) clustersByName() *policy.Fleet {
	var names []string
	for _, p := range manifest.All[*manifest.Policy](l.fleet.State.Set) {
		names = append(names, namedTargets(p)...)
	}
	slices.Sort(names)
	input := policy.FleetInput{Karmada: l.fleet.Config.Karmada, Budget: l.fleet.Config.Budget}
	for _, name := range slices.Compact(names) {
		cluster := &manifest.Cluster{}
		cluster.Name = name
		input.Clusters = append(input.Clusters, cluster)
	}
	return policy.NewFleet(input)
}

// namedTargets returns the clusters that a policy's first choice names, or else unnamedCluster.
func namedTargets(p *manifest.Policy) []string {
	affinity := p.Spec.Placement.ClusterAffinity
	if groups := p.Spec.Placement.ClusterAffinities; len(groups) > 0 {
		affinity = &groups[0].ClusterAffinity
	}
	if affinity == nil || len(affinity.ClusterNames) == 0 {
		return []string{unnamedCluster}
	}
	isExcluded := func(name string) bool { return slices.Contains(affinity.ExcludeClusters, name) }
	return slices.DeleteFunc(slices.Clone(affinity.ClusterNames), isExcluded)
}

// brokenChain reports the first patch that fails for a workload, with every cluster in which it does.
func (l *linter) brokenChain(w *resolve.Workload, chain *override.Chain, clusters *policy.Fleet) {
	content := w.Template.AsStored()
	var first *override.Failure
	var names []string
	for _, name := range namedTargets(w.Claim.Policy) {
		id, _ := clusters.Find(name)
		_, _, failure := chain.Apply(content, id)
		if first == nil {
			first = failure
		}
		if failure != nil && failure.Error() == first.Error() {
			names = append(names, name)
		}
	}
	if first != nil {
		l.brokenOverride(w, first, names)
	}
}
