package lint

import (
	"fmt"
	"maps"
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// policies reports the fields of propagation policies that do nothing, and the clusters that they name in vain.
func (l *linter) policies() {
	for _, pp := range manifest.All[*manifest.Policy](l.fleet.State.Set) {
		l.resourceSelectors(pp)
		l.spreadConstraints(pp)
		l.fallbackGroups(pp)
		l.replicaScheduling(pp)
		l.fieldsThatNeedEviction(pp)
		l.fieldsThatNeedGates(pp)
		l.affinities(pp)
		if suspension := pp.Spec.Suspension; suspension != nil && suspension.DispatchingOnClusters != nil {
			l.unknownClusters(&pp.Header, "suspension", suspension.DispatchingOnClusters.ClusterNames)
		}
	}
}

// ineffective reports a field of a policy that does nothing.
func (l *linter) ineffective(s subject, pp *manifest.Policy, field, format string, args ...any) {
	l.addAbout(s, finding.IneffectiveField, pp, pp.FieldSource(field), format, args...)
}

func (l *linter) resourceSelectors(pp *manifest.Policy) {
	const field = "resourceSelectors"
	for _, s := range pp.Spec.ResourceSelectors {
		switch {
		case s.LabelSelector == nil:
		case s.Name != "":
			l.ineffective(about(selectorBesideName, s.Name), pp, field,
				"the labelSelector beside the name %q does nothing: a name is all that Karmada matches", s.Name)
		default:
			l.labelSelector(pp, field, s.LabelSelector, "selects nothing")
		}
	}
}

// labelSelector reports a selector that cannot be parsed.
func (l *linter) labelSelector(pp *manifest.Policy, field string, s *metav1.LabelSelector, consequence string) {
	_, err := metav1.LabelSelectorAsSelector(s)
	if err == nil {
		return
	}
	values := append([]string{field}, invalidRequirements(s)...)
	l.ineffective(about(invalidSelector, values...), pp, field,
		"a labelSelector in %s cannot be parsed, so it %s: %v", field, consequence, err)
}

// invalidRequirements lists the parts of a selector that cannot be parsed, so that an edit of the rest is nothing new.
func invalidRequirements(s *metav1.LabelSelector) []string {
	var parts []metav1.LabelSelector
	for _, name := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		parts = append(parts, metav1.LabelSelector{MatchLabels: map[string]string{name: s.MatchLabels[name]}})
	}
	for i := range s.MatchExpressions {
		parts = append(parts, metav1.LabelSelector{MatchExpressions: s.MatchExpressions[i : i+1]})
	}
	var invalid []string
	for _, part := range parts {
		if _, err := metav1.LabelSelectorAsSelector(&part); err != nil {
			invalid = append(invalid, part.String())
		}
	}
	return invalid
}

func (l *linter) spreadConstraints(pp *manifest.Policy) {
	const field = "spreadConstraints"
	placement := &pp.Spec.Placement
	if len(placement.SpreadConstraints) > 0 && policy.IgnoresSpread(placement) {
		l.ineffective(about(spreadUnderStaticWeights), pp, field,
			"spreadConstraints do nothing under static weights, beyond dropping clusters that lack the field; "+
				"use dynamic weights or Aggregated")
		return
	}
	for _, constraint := range placement.SpreadConstraints {
		switch constraint.SpreadByField {
		case policyv1.SpreadByFieldZone, policyv1.SpreadByFieldProvider:
			l.ineffective(about(spreadGroupsNotCounted, string(constraint.SpreadByField)), pp, field,
				"minGroups and maxGroups of the %s constraint do nothing: Karmada only drops clusters that have "+
					"no %[1]s. It counts clusters and regions", constraint.SpreadByField)
		case "":
			l.ineffective(about(spreadByLabel), pp, field,
				"spreadByLabel is accepted but not implemented; spread by cluster or region")
		}
	}
}

func (l *linter) fallbackGroups(pp *manifest.Policy) {
	groups := pp.Spec.Placement.ClusterAffinities
	strategy := pp.Spec.Placement.Strategy()
	if len(groups) < 2 || strategy.ByCapacity() {
		return
	}
	primary := groups[0].AffinityName
	fallback := groups[1].AffinityName
	l.ineffective(about(fallbackIgnoresRoom, fmt.Sprint(strategy), primary, fallback), pp, "clusterAffinities",
		"under %s Karmada ignores room, so the fallback group %q is used only if the clusters of %q are all "+
			"filtered out, never because they are full", strategy, fallback, primary)
}

func (l *linter) replicaScheduling(pp *manifest.Policy) {
	const field = "replicaScheduling"
	scheduling := pp.Spec.Placement.ReplicaScheduling
	if scheduling == nil {
		return
	}
	strategy := pp.Spec.Placement.Strategy()
	hasWeights := scheduling.WeightPreference != nil
	switch {
	case strategy == manifest.Duplicated && (hasWeights || scheduling.ReplicaDivisionPreference != ""):
		l.ineffective(about(weightsUnderDuplicated), pp, field,
			"replicaDivisionPreference and weightPreference do nothing under Duplicated; "+
				"set replicaSchedulingType: Divided")
	case strategy == manifest.Aggregated && hasWeights:
		l.ineffective(about(weightsUnderAggregated), pp, field, "weightPreference does nothing under Aggregated")
	case strategy == manifest.DynamicWeights && len(scheduling.WeightPreference.StaticWeightList) > 0:
		l.ineffective(about(staticBesideDynamicWeights), pp, field,
			"staticWeightList does nothing beside dynamicWeight")
	}
}

// fieldsThatNeedEviction reports failover and timed tolerations in a control plane that never evicts.
func (l *linter) fieldsThatNeedEviction(pp *manifest.Policy) {
	missing := l.fleet.Config.Karmada.EvictionLacks()
	if missing == "" {
		return
	}
	const needsTaint = "An outage adds only a NoSchedule taint, " +
		"so something such as a ClusterTaintPolicy must also add a NoExecute one"
	isTimed := func(t corev1.Toleration) bool { return t.TolerationSeconds != nil }
	switch {
	case pp.Spec.Failover != nil && pp.Spec.Failover.Cluster != nil:
		l.ineffective(about(evictionOff, "failover"), pp, "failover",
			"cluster failover does nothing without %s. %s", missing, needsTaint)
	case slices.ContainsFunc(pp.Spec.Placement.ClusterTolerations, isTimed):
		l.ineffective(about(evictionOff, "clusterTolerations"), pp, "clusterTolerations",
			"tolerationSeconds does nothing without %s. %s", missing, needsTaint)
	}
}

func (l *linter) fieldsThatNeedGates(pp *manifest.Policy) {
	needsGate := func(field string, gate karmadaconfig.Gate) {
		if !l.fleet.Config.Karmada.On(gate) {
			l.ineffective(about(gateOff, field), pp, field, "%s does nothing without the feature gate %s", field, gate)
		}
	}
	if pp.Spec.Preemption == policyv1.PreemptAlways {
		needsGate("preemption", karmadaconfig.Preemption)
	}
	if pp.Spec.Placement.WorkloadAffinity != nil {
		needsGate("workloadAffinity", karmadaconfig.WorkloadAffinity)
	}
	if pp.Spec.SchedulePriority != nil {
		needsGate("schedulePriority", karmadaconfig.PriorityScheduling)
	}
	if pp.Spec.PropagateDeps {
		needsGate("propagateDeps", karmadaconfig.PropagateDeps)
	}
}

// affinities looks at every place where a placement picks clusters.
func (l *linter) affinities(pp *manifest.Policy) {
	placement := &pp.Spec.Placement
	if placement.ClusterAffinity != nil {
		l.affinity(pp, "clusterAffinity", placement.ClusterAffinity)
	}
	for _, term := range placement.ClusterAffinities {
		l.affinity(pp, "clusterAffinities", &term.ClusterAffinity)
		for _, overflow := range term.OverflowAffinities {
			l.affinity(pp, "clusterAffinities", &overflow.ClusterAffinity)
		}
	}
	if scheduling := placement.ReplicaScheduling; scheduling != nil && scheduling.WeightPreference != nil {
		for _, weight := range scheduling.WeightPreference.StaticWeightList {
			l.affinity(pp, "replicaScheduling", &weight.TargetCluster)
		}
	}
}

func (l *linter) affinity(pp *manifest.Policy, field string, affinity *policyv1.ClusterAffinity) {
	l.unknownClusters(&pp.Header, field, namedClusters(affinity))
	if affinity.LabelSelector != nil && len(affinity.LabelSelector.MatchExpressions) > 0 {
		l.labelSelector(pp, field, affinity.LabelSelector, "matches no cluster")
	}
}

func namedClusters(affinity *policyv1.ClusterAffinity) []string {
	return slices.Concat(affinity.ClusterNames, affinity.ExcludeClusters)
}
