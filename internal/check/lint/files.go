package lint

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Files returns the advisories that hold whatever the clusters are. The fleet comes from resolve.Detect, and read is
// the manifests as the reader gave them.
func Files(fleet *resolve.Fleet, read *manifest.Set) []result.Finding {
	hasProblems := slices.ContainsFunc(read.Readings, func(r manifest.Reading) bool { return len(r.Problems) > 0 })
	isWhole := !hasProblems && len(read.Rendering.Gaps) == 0
	l := &linter{
		fleet:         fleet,
		knowsClusters: isWhole && manifest.All[*manifest.Cluster](fleet.State.Set) != nil,
		uncovered:     uncoveredWorkloads(fleet, isWhole),
	}
	l.notices()
	l.updates()
	l.ineffectiveControllers()
	l.policies()
	l.overrides()
	l.quotas()
	// Where names repeat, a selector may be meant for the object that was not kept.
	if sortProblems(read).repeats == nil {
		l.selectors()
	}
	// What was not read may be the policy that wins, the patch that comes first, or the missing target.
	if isWhole {
		l.claims()
		l.overridesBrokenByName()
		l.autoscalersWithoutTarget()
	}
	findings := findingsOf(l.advisories)
	for i, f := range findings {
		findings[i].Group = groupOf(f)
	}
	return findings
}

// uncoveredWorkloads returns the workloads without a policy for which none of the input's can have been meant.
// Policies are often kept apart from workloads, and a repository may also hold what Karmada never gets.
func uncoveredWorkloads(fleet *resolve.Fleet, isWhole bool) map[*resolve.Workload]bool {
	namespaces, kinds := map[string]bool{}, map[string]bool{}
	for _, p := range manifest.All[*manifest.Policy](fleet.State.Set) {
		for _, selector := range p.Spec.ResourceSelectors {
			if selector.Namespace != "" {
				namespaces[selector.Namespace] = true
			} else {
				kinds[selector.Kind] = true
			}
		}
	}
	uncovered := map[*resolve.Workload]bool{}
	for _, w := range fleet.Workloads {
		isCovered := isWhole && (namespaces[w.Key.Namespace] || kinds[w.Key.Kind])
		uncovered[w] = w.Claim.Policy == nil && w.Binding == nil && !isCovered
	}
	return uncovered
}

// autoscalersWithoutTarget says nothing of an input that keeps all its workloads somewhere else.
func (l *linter) autoscalersWithoutTarget() {
	hasPods := func(w *resolve.Workload) bool { return w.Template != nil && w.Template.Pods != nil }
	if !slices.ContainsFunc(l.fleet.Workloads, hasPods) {
		return
	}
	for _, w := range l.fleet.Workloads {
		l.scalesNothing(w)
	}
}
