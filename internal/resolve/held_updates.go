package resolve

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// This file has what keeps a member's controller from replacing pods: a pause or a partition.

// addOutdated takes, as what a member had before, the earlier template that a prediction has left its pods with.
func (r *renderings) addOutdated(w *Workload) {
	for id, object := range w.inMembers {
		if object.Outdated == nil || r.now.usual.pods == nil {
			continue
		}
		before := *cmp.Or(r.before, &r.now)
		special := map[policy.ClusterID]*renderedTemplate{}
		maps.Copy(special, before.special)
		special[id] = &renderedTemplate{pods: object.Outdated, followsShare: before.usual.followsShare}
		before.special = special
		r.before = &before
		if r.rolled == nil {
			r.rolled = map[policy.ClusterID]bool{}
		}
		r.rolled[id] = true
	}
}

// paceUpdates applies pauses and partitions, and lets go of the updates that they held back until now.
func (c *copies) paceUpdates() {
	w := c.workload
	if w.Works.usual.Pods.Update.Paused || w.Works.special != nil {
		for _, id := range w.FeasibleClusters {
			c.pause(id)
		}
	}
	for id, existing := range c.existing {
		update := w.Works.For(id).Pods.Update
		if !existing.Bound || update.Keeps {
			continue
		}
		if existing.Template.Update.Paused || c.resumesDispatching(id) {
			c.replaceIfPodsDiffer(id, existing)
		}
		if update.Partition > 0 || existing.Template.Update.Partition > 0 {
			c.partition(id, existing)
		}
	}
}

// pause has a paused Deployment scale the ReplicaSet that it has. Without one it gets no pod.
func (c *copies) pause(id policy.ClusterID) {
	w, existing := c.workload, c.existing[id]
	if pods := w.Works.For(id).Pods; pods == nil || !pods.Update.Paused {
		return
	}
	hasNoPods := existing != nil && existing.Pods > 0 && c.fleet.Clusters[id].PodsKnown && len(c.pods[id]) == 0
	if hasNoPods && existing.Template.Update.Paused {
		delete(c.existing, id)
	}
	switch {
	case c.existing[id] == nil && len(c.pods[id]) == 0:
		w.Works.edit(id, func(work *Work) { work.NotStarted = true })
	case existing != nil && existing.outdated:
		w.keepTemplate(id, existing)
	}
}

// keepTemplate has a member go on making pods of the template that it had.
func (w *Workload) keepTemplate(id policy.ClusterID, existing *ExistingPods) {
	existing.Rolled = false
	existing.Replaced = false
	w.Works.edit(id, func(work *Work) {
		work.Class = existing.Class
		work.Pods = withUpdate(existing.Template, work.Pods.Update)
	})
}

func withUpdate(pods *manifest.Pods, update manifest.Update) *manifest.Pods {
	changed := *pods
	changed.Update = update
	return &changed
}

func (c *copies) resumesDispatching(id policy.ClusterID) bool {
	p, cluster := c.workload.Claim.Policy, c.fleet.Clusters[id].Name
	if p == nil {
		return false
	}
	was, _ := p.Before.(*manifest.Policy)
	return suspendsDispatching(was, cluster) && !suspendsDispatching(p, cluster)
}

// replaceIfPodsDiffer starts a rollout if the pods' requests show that they are of another template than the work's.
func (c *copies) replaceIfPodsDiffer(id policy.ClusterID, existing *ExistingPods) {
	class := c.workload.Works.For(id).Class
	differs := func(group PodGroup) bool {
		return !slices.Equal(member.Request(c.fleet.Space, &group.Pod.Spec), class.Request)
	}
	if slices.ContainsFunc(c.pods[id], differs) {
		existing.Rolled = true
		existing.Replaced = true
	}
}

// partition replaces only a StatefulSet's pods from the partition up.
// If the template stays, those are the ones that the last partition spared.
func (c *copies) partition(id policy.ClusterID, existing *ExistingPods) {
	w := c.workload
	before, now := existing.Template.Update.Partition, w.Works.For(id).Pods.Update.Partition
	var outdated int64
	switch {
	case before > 0 && !c.fleet.rolledTargets(w)[id]:
		outdated = min(before, existing.Pods)
		c.replaceIfPodsDiffer(id, existing)
	case existing.Rolled:
		outdated = existing.Pods
	}
	replaced := max(0, outdated-now)
	existing.Kept = existing.Pods - replaced
	existing.Rolled = replaced > 0
	existing.Replaced = existing.Replaced && existing.Rolled
	if existing.outdated && now >= w.Works.at(id).Replicas(w.Spec.Replicas, true) && !existing.Rolled {
		w.keepTemplate(id, existing)
	}
}
