package lint

import (
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// overrides reports the clusters that override policies name in vain, and the patches that cannot be applied.
func (l *linter) overrides() {
	policies := manifest.All[*manifest.Override](l.fleet.State.Set)
	if len(policies) == 0 {
		return
	}
	for _, o := range policies {
		for _, rule := range o.Rules {
			if rule.TargetCluster != nil && !o.Deleting {
				l.unknownClusters(&o.Header, "overrideRules", namedClusters(rule.TargetCluster))
			}
		}
	}
	if l.prediction == nil {
		return
	}
	for _, w := range l.fleet.Workloads {
		l.brokenOverrides(w)
	}
}

// brokenOverrides reports each patch that fails in a cluster to which the workload can go.
func (l *linter) brokenOverrides(w *resolve.Workload) {
	var failures []*override.Failure
	clustersOf := map[*override.Failure][]string{}
	for _, cluster := range w.FeasibleClusters {
		failure := w.Works.For(cluster).BrokenOverride
		_, targeted := l.prediction.Targeted(w, cluster)
		if failure == nil || !targeted {
			continue
		}
		if clustersOf[failure] == nil {
			failures = append(failures, failure)
		}
		clustersOf[failure] = append(clustersOf[failure], l.fleet.Clusters[cluster].Name)
	}
	for _, failure := range failures {
		l.brokenOverride(w, failure, clustersOf[failure])
	}
}

func (l *linter) brokenOverride(w *resolve.Workload, failure *override.Failure, clusters []string) {
	// Only the patch library's error says which of a policy's patches failed.
	s := about(failedPatch, failure.Policy.String(), failure.Err.Error(), strings.Join(clusters, ","))
	l.addAbout(s, finding.BrokenOverride, w, failure.Policy.FieldSource("overrideRules"),
		"it is neither created nor updated in %s: %v", result.Enumerate(clusters, "clusters"), failure)
}
