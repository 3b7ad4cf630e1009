package plan

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// doubts reports where a round depends on more of an earlier binding than the room that its pods take, while its
// branch stands for states in which that binding differs.
func (r round) doubts(rules *check.RuleSet) (findings []result.Finding) {
	if len(r.from.unsure) == 0 {
		return nil
	}
	p := r.prediction
	// Most workloads read nothing but room, and comparing each with each would take minutes on a large change.
	isActive := map[*resolve.Workload]bool{}
	var readers []*resolve.Workload
	for _, w := range activeIn(p) {
		isActive[w] = true
		if mayReadBindings(p, w) {
			readers = append(readers, w)
		}
	}
	readsAll := rules.ReadsAllBindings(p)
	for _, earlier := range p.Fleet.Workloads {
		if !r.from.unsure[earlier.Key] {
			continue
		}
		reads := func(w *resolve.Workload) bool { return readsBinding(p, w, earlier) }
		if readsAll || isActive[earlier] || slices.ContainsFunc(readers, reads) {
			findings = append(findings, finding.New(finding.NotModelled, earlier.String(), earlier.Header.Source,
				"an earlier wave can place it in too many ways to follow, and a later one depends on where it is. "+
					"Put it into a later wave"))
		}
	}
	return findings
}

// mayReadBindings is false if readsBinding is false for every other workload.
func mayReadBindings(p *predict.Prediction, w *resolve.Workload) bool {
	isOther := func(peer *resolve.Workload) bool { return peer != w }
	if slices.ContainsFunc(w.WithPeers(), isOther) || len(w.References) > 0 {
		return true
	}
	return slices.ContainsFunc(w.FeasibleClusters, func(id policy.ClusterID) bool {
		return readsOtherPods(p, w, id, w.Key.Namespace)
	})
}

// readsOtherPods reports whether more than their room matters to w of the pods that a namespace has in a cluster.
func readsOtherPods(p *predict.Prediction, w *resolve.Workload, id policy.ClusterID, namespace string) bool {
	class := w.Works.For(id).Class
	if class == nil {
		return false
	}
	isOwnQuota := func(q *manifest.Quota) bool { return q.Namespace == w.Key.Namespace }
	shareQuota := namespace == w.Key.Namespace && slices.ContainsFunc(p.Fleet.Clusters[id].Admission.Quotas, isOwnQuota)
	return shareQuota || class.Rules != nil || len(p.Relief(w, id).Victims) > 0
}

// readsBinding reports whether what becomes of w can depend on where exactly an earlier workload is.
func readsBinding(p *predict.Prediction, w, earlier *resolve.Workload) bool {
	if slices.Contains(w.WithPeers(), earlier) {
		return true
	}
	for _, reference := range w.References {
		key := reference.In(w.Key.Namespace)
		if slices.Contains(earlier.Dependencies, key) && !slices.Contains(w.Dependencies, key) {
			return true
		}
	}
	for _, id := range w.FeasibleClusters {
		if earlier.Works.For(id).Class != nil && readsOtherPods(p, w, id, earlier.Key.Namespace) {
			return true
		}
	}
	return false
}
