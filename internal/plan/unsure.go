package plan

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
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
	active := activeIn(p)
	for _, earlier := range p.Fleet.Workloads {
		if !r.from.unsure[earlier.Key] {
			continue
		}
		reads := func(w *resolve.Workload) bool { return readsBinding(p, w, earlier) }
		if slices.ContainsFunc(active, reads) || rules.ReadsAllBindings(p) {
			findings = append(findings, finding.New(finding.NotModelled, earlier.String(), earlier.Header.Source,
				"an earlier wave can place it in too many ways to follow, and a later one depends on where it is. "+
					"Put it into a later wave"))
		}
	}
	return findings
}

// readsBinding reports whether what becomes of w can depend on where exactly an earlier workload is.
func readsBinding(p *predict.Prediction, w, earlier *resolve.Workload) bool {
	if slices.Contains(w.WithPeers(), earlier) || w == earlier {
		return true
	}
	for _, reference := range w.References {
		key := reference.In(w.Key.Namespace)
		if slices.Contains(earlier.Dependencies, key) && !slices.Contains(w.Dependencies, key) {
			return true
		}
	}
	for _, id := range w.FeasibleClusters {
		ours, theirs := w.Works.For(id).Class, earlier.Works.For(id).Class
		if ours == nil || theirs == nil {
			continue
		}
		shareQuota := slices.ContainsFunc(p.Fleet.Clusters[id].Admission.Quotas, func(q *manifest.Quota) bool {
			return q.Namespace == w.Key.Namespace && w.Key.Namespace == earlier.Key.Namespace
		})
		if shareQuota || ours.Rules != nil || len(p.Relief(w, id).Victims) > 0 {
			return true
		}
	}
	return false
}
