package resolve

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
)

// RetainReplicasLabel has Karmada leave the count of a Deployment to each member.
const RetainReplicasLabel = "resourcetemplate.karmada.io/retain-replicas"

// setCounts applies what decides a member's count besides Karmada: retention, and the member's autoscaler.
func (c *copies) setCounts(ctx context.Context, autoscalers autoscalersByCluster) {
	w, f := c.workload, c.fleet
	if !w.isScalable() || autoscalers == nil && !f.mayRetain(w) {
		return
	}
	for _, id := range w.FeasibleClusters {
		work, autoscaler := w.Works.For(id), autoscalers[id]
		work.Retains = f.retainsIn(ctx, w.Template, f.Overrides, id)
		work.Autoscaler = autoscaler.after
		if f.Config.UnderFullLoad && work.MayScaleUp() {
			work.Autoscaler = new(*work.Autoscaler)
			work.Autoscaler.Min = work.Autoscaler.Max
		}
		if existing := c.existing[id]; existing != nil {
			if existing.Bound {
				existing.setCount(c.countAtStart(ctx, id, autoscaler.before))
			}
			if work.Retains {
				work.Retained = new(existing.Replicas)
			}
		}
		if work != w.Works.For(id) {
			w.Works.set(id, work)
		}
	}
}

// isScalable is false of the kinds that have no scale subresource.
func (w *Workload) isScalable() bool {
	kind := w.Key.Kind
	return !w.Works.usual.Pods.PerNode && kind != "Job" && kind != "CronJob" && kind != "Pod"
}

// mayRetain spares most workloads a look at each cluster.
func (f *Fleet) mayRetain(w *Workload) bool {
	h := w.Header
	hadLabel := h.Before != nil && h.Before.Head().Labels[RetainReplicasLabel] != ""
	return hadLabel || h.Labels[RetainReplicasLabel] != "" || f.overridesRetention || f.Interpreters.HasRetention(h)
}

// retainsIn reports whether Karmada keeps a member's count when it updates its copy of a template, which may be nil.
func (f *Fleet) retainsIn(
	ctx context.Context, t *manifest.Template, overrides *override.Set, id policy.ClusterID,
) bool {
	if t == nil {
		return false
	}
	if f.Interpreters.HasRetention(&t.Header) { // it takes the place of Karmada's own rule
		return f.Interpreters.RetainsReplicas(ctx, t)
	}
	isDeployment := t.Group == appsv1.GroupName && t.Kind == "Deployment"
	return isDeployment && metadataIn(&t.Header, overrides, id, "labels", RetainReplicasLabel) == "true"
}

// countAtStart returns the count of a member's copy, from the best source that the input has.
func (c *copies) countAtStart(ctx context.Context, id policy.ClusterID, autoscaler *manifest.MemberAutoscaler) int64 {
	w, f := c.workload, c.fleet
	if object := w.inMembers[id]; object != nil && object.Replicas != nil {
		return *object.Replicas
	}
	sent := c.existing[id].Replicas
	retained := f.retainsIn(ctx, cmp.Or(w.storedVersion(), w.Template), f.StoredOverrides, id)
	if !retained {
		return max(sent, autoscaler.Limit(sent))
	}
	if count, known := c.listedCount(id); known {
		return count
	}
	if count, known := reportedCount(w.Binding, f.Clusters[id].Name); known {
		return count
	}
	return autoscaler.Limit(sent)
}

// reportedCount returns the replicas that a member has last reported to a binding.
func reportedCount(b *manifest.Binding, cluster string) (count int64, known bool) {
	for _, item := range manifest.Items(manifest.ValueAt(b.Content(), "status", "aggregatedStatus")) {
		replicas, reported := manifest.ValueAt(item, "status", "replicas").(float64)
		if item["clusterName"] == cluster && reported && replicas >= 0 && replicas <= math.MaxInt32 {
			return int64(replicas), true
		}
	}
	return 0, false
}

// overridesMentionRetention reports whether an override may add or remove the label.
func (f *Fleet) overridesMentionRetention() bool {
	return slices.ContainsFunc(manifest.All[*manifest.Override](f.State.Set), func(o *manifest.Override) bool {
		return bytes.Contains(o.JSON, []byte("retain-replicas"))
	})
}
