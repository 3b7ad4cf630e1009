package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// idleTarget leaves a name that no cluster has to unknown-cluster.
func (l *linter) idleTarget(o *manifest.Override, target *policyv1.ClusterAffinity) {
	fleet := l.fleet
	isUnknown := func(name string) bool { return fleet.Cluster(name) == nil || fleet.Cluster(name).View.Missing }
	if target == nil || slices.ContainsFunc(target.ClusterNames, isUnknown) || len(fleet.Scheduler.Match(target)) > 0 {
		return
	}
	l.idle(about(noTargetCluster, describeTarget(target)), o,
		"the targetCluster with %s matches no cluster, so its rule changes nothing. %s",
		describeTarget(target), l.labelsOfClusters(target))
}

func describeTarget(target *policyv1.ClusterAffinity) string {
	var parts []string
	if target.LabelSelector != nil {
		parts = append(parts, "the labels "+metav1.FormatLabelSelector(target.LabelSelector))
	}
	if target.FieldSelector != nil {
		for _, e := range target.FieldSelector.MatchExpressions {
			parts = append(parts, fmt.Sprintf("%s %s %v", e.Key, e.Operator, e.Values))
		}
	}
	if target.ClusterNames != nil {
		parts = append(parts, fmt.Sprintf("clusterNames %v", target.ClusterNames))
	}
	if target.ExcludeClusters != nil {
		parts = append(parts, fmt.Sprintf("exclude %v", target.ExcludeClusters))
	}
	return strings.Join(parts, " and ")
}

// labelsOfClusters says what the clusters have in place of the first label that a target asks for in vain.
func (l *linter) labelsOfClusters(target *policyv1.ClusterAffinity) string {
	const general = "Correct it, or remove the rule"
	if target.LabelSelector == nil {
		return general
	}
	for _, name := range slices.Sorted(maps.Keys(target.LabelSelector.MatchLabels)) {
		values := map[string]bool{}
		for _, c := range manifest.All[*manifest.Cluster](l.fleet.State.Set) {
			if value, labelled := c.Labels[name]; labelled {
				values[value] = true
			}
		}
		if len(values) == 0 {
			return "No Cluster has the label " + name + "; add it, or correct the rule"
		}
		if !values[target.LabelSelector.MatchLabels[name]] {
			return "The label " + name + " has " + result.Enumerate(slices.Sorted(maps.Keys(values)), "values")
		}
	}
	return general
}
