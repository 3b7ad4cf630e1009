package resolve

import (
	"bytes"
	"context"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
)

// copies is what the members have of one workload.
type copies struct {
	fleet    *Fleet
	workload *Workload
	// pods has the input's pods that its controllers count.
	pods map[policy.ClusterID][]PodGroup
	// existing becomes Workload.Existing.
	existing map[policy.ClusterID]*ExistingPods
}

// findInMembers gives each workload the members' objects of its name.
func (f *Fleet) findInMembers() {
	for _, object := range manifest.All[*manifest.MemberObject](f.State.Set) {
		key := object.Key
		key.Member = ""
		w, c := f.workloadsByKey()[key], f.Cluster(object.Member)
		if w == nil || c == nil || object.Deleting {
			continue
		}
		if w.inMembers == nil {
			w.inMembers = map[policy.ClusterID]*manifest.MemberObject{}
		}
		w.inMembers[c.ID] = object
	}
}

// followCopies works out what each member makes of its works, and corrects the pods that the bindings account for.
func (f *Fleet) followCopies(ctx context.Context, assigned []map[policy.ClusterID]*ExistingPods) []copies {
	all := make([]copies, len(f.Workloads))
	for i, w := range f.Workloads {
		all[i] = copies{fleet: f, workload: w, existing: assigned[i]}
	}
	f.findPods(ctx, all)
	for i := range all {
		all[i].findUnbound()
	}
	// Whether an autoscaler reaches a member is known only now.
	autoscalers := f.memberAutoscalers()
	for i := range all {
		if c := &all[i]; c.workload.Works.usual.Class != nil {
			c.keepDescheduled()
			c.readBoundCopies()
			c.finishJob()
			c.setCounts(ctx, autoscalers[c.workload.Key])
			c.paceUpdates()
			assigned[i] = c.existing
		}
	}
	return all
}

func (f *Fleet) findPods(ctx context.Context, all []copies) {
	owners := f.NewOwners(manifest.All[*manifest.Pod](f.State.Set))
	owned := make([]map[*Workload][]PodGroup, len(f.Clusters))
	parallel.Each(ctx, len(f.Clusters), func(id int) {
		owned[id] = map[*Workload][]PodGroup{}
		for _, group := range f.Clusters[id].pods {
			if w := owners.Find(group.Pod); w != nil && !group.Pod.Deleting {
				owned[id][w] = append(owned[id][w], group)
			}
		}
	})
	for id := range owned {
		for w, pods := range owned[id] {
			c := &all[w.Index]
			if c.pods == nil {
				c.pods = map[policy.ClusterID][]PodGroup{}
			}
			c.pods[policy.ClusterID(id)] = pods
		}
	}
}

// keepDescheduled gives each copy the count that it had before the descheduler lowered its share.
func (c *copies) keepDescheduled() {
	w := c.workload
	for name, taken := range w.Progress.Descheduled {
		cluster := c.fleet.Cluster(name)
		if cluster == nil || c.existing[cluster.ID] == nil {
			continue
		}
		share, _ := w.Held(cluster.ID)
		c.existing[cluster.ID].setCount(w.Works.at(cluster.ID).Replicas(share+taken, true))
	}
}

// readBoundCopies trusts a member's object over the binding, which tells only what the member was meant to get.
func (c *copies) readBoundCopies() {
	w := c.workload
	for id, object := range w.inMembers {
		switch existing := c.existing[id]; {
		case existing == nil || !existing.Bound:
		case object.NeverStarted:
			delete(c.existing, id)
		case object.Replicas != nil:
			existing.setCount(*object.Replicas)
		}
	}
	if w.PreservesCopies() {
		for _, existing := range c.existing {
			existing.Preserved = true
		}
	}
}

func (e *ExistingPods) setCount(replicas int64) {
	e.Replicas = replicas
	e.Pods = replicas
}

// PreservesCopies reports whether a member keeps its copy when the work is deleted, by a move as by a deletion.
// The works have the binding's flag, and can get the policy's new one before the scheduler acts. So either counts.
func (w *Workload) PreservesCopies() bool {
	if w.Binding != nil && ptr.Deref(w.Binding.Spec.PreserveResourcesOnDeletion, false) {
		return true
	}
	return w.Claim.Policy != nil && ptr.Deref(w.Claim.Policy.Spec.PreserveResourcesOnDeletion, false)
}

// listedCount counts the workload's pods in a cluster. A list with only pending pods need not be complete.
func (c *copies) listedCount(id policy.ClusterID) (count int64, known bool) {
	pods := c.pods[id]
	hasNode := func(group PodGroup) bool { return group.Pod.Spec.NodeName != "" }
	return countPods(pods), len(pods) > 0 && c.fleet.Clusters[id].PodsKnown || slices.ContainsFunc(pods, hasNode)
}

// finishJob lets a Job stay finished where it has run. Any other cluster gets it without its status, and runs it again.
func (c *copies) finishJob() {
	w := c.workload
	hadFinished := isFinished(w.storedVersion())
	if hadFinished || isFinished(w.Template) {
		w.Works.usual.Idle = true
		for _, id := range w.FeasibleClusters {
			// Without a binding, nothing tells where it has run.
			hasRun := w.Binding == nil || c.existing[id] != nil
			w.Works.edit(id, func(work *Work) { work.Idle = hasRun || work.Pods.Suspended })
		}
	}
	for id, existing := range c.existing {
		object := w.inMembers[id]
		if hadFinished || object != nil && object.Finished {
			existing.setCount(0)
			existing.finished = true
			w.Works.edit(id, func(work *Work) { work.Idle = true })
		}
	}
}

func isFinished(t *manifest.Template) bool { return t != nil && t.Pods != nil && t.Pods.Finished }

// metadataIn returns one label or annotation of an object as a cluster gets it. field names the one or the other.
func metadataIn(h *manifest.Header, overrides *override.Set, cluster policy.ClusterID, field, key string) string {
	values := h.Labels
	if field == "annotations" {
		values = h.Annotations
	}
	chain := overrides.For(h)
	if chain == nil || h.JSON == nil {
		return values[key]
	}
	// A JSON pointer escapes the slash, so only what follows that is sure to be in the override.
	name := []byte(path.Base(key))
	mentionsKey := func(rule override.Rule) bool { return bytes.Contains(rule.Policy.JSON, name) }
	if !slices.ContainsFunc(chain.Rules(cluster), mentionsKey) {
		return values[key]
	}
	content, _, _ := chain.Apply(h.Content(), cluster) // a failure withholds the work
	value, _ := manifest.ValueAt(content, "metadata", field, key).(string)
	return value
}
