package lint

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// The causes of autoscaler-conflict.
const (
	undoneByKarmada cause = "undoneByKarmada"
	twoAutoscalers  cause = "twoAutoscalers"
	neverScaled     cause = "neverScaled"
)

// countRetained reports a new count that Karmada sends, and that a member does not take.
func (l *linter) countRetained(w *resolve.Workload) {
	p := l.prediction
	sent := func(id policy.ClusterID) int64 {
		share, _ := p.Expected(w).Share(id)
		work := w.Works.For(id)
		return work.Sent(share)
	}
	clusters := l.targetsWhere(w, func(id policy.ClusterID, work resolve.Work) bool {
		share, isTarget := p.Expected(w).Share(id)
		if !isTarget || work.Retained == nil || work.Withheld != "" {
			return false
		}
		return sent(id) != w.Existing[id].Sent && sent(id) != work.Replicas(share, true)
	})
	if clusters == nil {
		return
	}
	first := clusters[0]
	l.add(finding.CountRetained, w, w.Header.FieldSource("replicas"),
		"its new count does not reach %s, since Karmada retains each member's own: %s runs %d and not %d. "+
			"Scale it in the member, or %s", l.enumerate(clusters), p.Fleet.Clusters[first].Name,
		w.Effective(first, 0, true), sent(first), howToStopRetaining(w))
}

func howToStopRetaining(w *resolve.Workload) string {
	if isDeployment(w.Key) {
		return "remove the label " + resolve.RetainReplicasLabel
	}
	return "stop retaining replicas in its interpreter"
}

func isDeployment(key manifest.Key) bool {
	return key.Group == appsv1.GroupName && key.Kind == "Deployment"
}

// federatedAutoscalers returns the FederatedHPAs by the workload that they scale.
func (l *linter) federatedAutoscalers() map[manifest.Key]*manifest.Autoscaler {
	byTarget := map[manifest.Key]*manifest.Autoscaler{}
	for _, a := range manifest.All[*manifest.Autoscaler](l.fleet.State.Set) {
		byTarget[a.Target()] = a
	}
	return byTarget
}

// autoscalerConflict reports a count that both Karmada and a member set. federated may be nil.
func (l *linter) autoscalerConflict(w *resolve.Workload, federated *manifest.Autoscaler) {
	if federated != nil {
		l.federatedConflict(w, federated)
		return
	}
	clusters := l.targetsWhere(w, func(id policy.ClusterID, work resolve.Work) bool {
		if work.Autoscaler == nil || work.Retains || work.Withheld != "" {
			return false
		}
		shares, a := l.prediction.Range(w, id), work.Autoscaler
		agree := a.Min == a.Max && work.Sent(shares.Min) == a.Min && work.Sent(shares.Max) == a.Min
		return !agree && work.Replicas(shares.Max, true) > 0
	})
	// Without the template, its labels are unknown.
	if clusters == nil || w.Template == nil {
		return
	}
	fix := "Give it the label " + resolve.RetainReplicasLabel + `: "true"`
	if !isDeployment(w.Key) {
		fix = "Retain its replicas with a ResourceInterpreterCustomization"
	}
	a := w.Works.For(clusters[0]).Autoscaler
	l.addAbout(about(undoneByKarmada, l.names(clusters)...), finding.AutoscalerConflict, w, w.Header.Source,
		"HorizontalPodAutoscaler %s scales it from %d to %d in %s, and Karmada puts back its share each time. "+
			"%s, or use a FederatedHPA", a.Name, a.Min, a.Max, l.enumerate(clusters), fix)
}

func (l *linter) federatedConflict(w *resolve.Workload, federated *manifest.Autoscaler) {
	scaled := l.targetsWhere(w, func(_ policy.ClusterID, work resolve.Work) bool { return work.Autoscaler != nil })
	if scaled != nil {
		l.addAbout(about(twoAutoscalers, l.names(scaled)...), finding.AutoscalerConflict, w, w.Header.Source,
			"both %s and, in %s, HorizontalPodAutoscaler %s set its count. Remove one of them",
			federated, l.enumerate(scaled), w.Works.For(scaled[0]).Autoscaler.Name)
		return
	}
	retaining := l.targetsWhere(w, func(_ policy.ClusterID, work resolve.Work) bool { return work.Retains })
	if retaining != nil {
		l.addAbout(about(neverScaled), finding.AutoscalerConflict, w, w.Header.Source,
			"what %s decides does not reach %s, since Karmada retains each member's own count. To let it, %s",
			federated, l.enumerate(retaining), howToStopRetaining(w))
	}
}

// scalesNothing reports a propagated HorizontalPodAutoscaler whose workload is not in the input.
func (l *linter) scalesNothing(w *resolve.Workload) {
	if w.Template == nil || w.Template.Autoscaler == nil || w.Header.Stored {
		return
	}
	target := w.Template.Autoscaler.Target
	isTarget := func(other *resolve.Workload) bool { return other.Key == target }
	if l.fleet.Object(target) == nil && !slices.ContainsFunc(l.fleet.Workloads, isTarget) {
		l.add(finding.SelectsNothing, w, w.Header.Source,
			"it scales %s, which is not in the input. Check its scaleTargetRef", target)
	}
}
