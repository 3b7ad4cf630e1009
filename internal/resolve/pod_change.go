package resolve

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// ExistingPods is a workload's pods in one cluster at the start.
type ExistingPods struct {
	Class    *member.PodClass
	Template *manifest.Pods
	// Replicas is what the member was last told to run, and Pods how many pods there are for that.
	Replicas, Pods int64
	// Unstarted is how many of those pods have yet to start, on a node or not.
	Unstarted int64
	// Sent is the count that Karmada last sent, from which the member's own can differ.
	Sent int64
	// Rolled is true if the pod template changes, so that every pod is made anew.
	Rolled bool
	// Replaced is true if the new pods also differ in what they need, or in where they may go.
	Replaced bool
	// Kept is how many of the pods a StatefulSet's partition spares all the same.
	Kept int64
	// WaitsFor is a pod of an ordered StatefulSet that finds no node, and MayWaitFor one that has yet to start on its
	// node. Stuck is true if the first keeps a new template from being rolled out.
	WaitsFor, MayWaitFor *manifest.Pod
	Stuck                bool
	// Displaced is true if some are on nodes that the new ones cannot use.
	Displaced bool
	// Bound is false for pods that no binding accounts for, which Karmada leaves alone.
	Bound bool
	// Preserved is true if the pods stay when the cluster is no longer a target.
	Preserved bool

	revision revision
	// outdated is true if the pods are of an earlier template, whether or not they are replaced.
	outdated bool
	// finished is true of a Job that has ended here.
	finished bool
}

// Effective returns the replicas that a member is told to run for a share.
func (w *Workload) Effective(cluster policy.ClusterID, share int32, isTarget bool) int64 {
	work := w.Works.at(cluster)
	if work.Withheld == "" || !isTarget {
		return work.Replicas(share, isTarget)
	}
	if existing := w.Existing[cluster]; existing != nil {
		return existing.Replicas
	}
	return 0
}

// PodChange is what a new binding does to one cluster's pods.
type PodChange struct {
	Cluster        policy.ClusterID
	Add, Remove    int64
	Added, Removed *member.PodClass
}

// None reports whether no pod comes or goes.
func (c PodChange) None() bool { return c.Add == 0 && c.Remove == 0 }

// AsCounted is the change as a summary sees it: like pods that replace each other cancel out.
func (c PodChange) AsCounted() PodChange {
	both := min(c.Add, c.Remove)
	if both > 0 && slices.Equal(c.Added.Counted, c.Removed.Counted) {
		c.Add -= both
		c.Remove -= both
	}
	return c
}

// Deduct returns a summary that has seen the change.
func (c PodChange) Deduct(summary policy.Summary) policy.Summary {
	c = c.AsCounted()
	if c.Remove > 0 {
		summary = summary.Deduct(c.Removed.Counted, -c.Remove)
	}
	if c.Add > 0 {
		summary = summary.Deduct(c.Added.Counted, c.Add)
	}
	return summary
}

// PodChange works out the pods to add and remove for a share. Both move one way as the share grows.
func (w *Workload) PodChange(cluster policy.ClusterID, share int32, isTarget bool) PodChange {
	work := w.Works.at(cluster)
	c := PodChange{Cluster: cluster, Added: work.Class}
	if work.Class == nil || isTarget && work.Withheld != "" {
		return c
	}
	var wanted int64
	if !work.Idle {
		wanted = work.Replicas(share, isTarget)
	}
	switch existing := w.Existing[cluster]; {
	case existing == nil || !isTarget && (!existing.Bound || existing.Preserved):
		c.Add = wanted
	case existing.Replaced:
		kept := min(existing.Kept, wanted)
		c.Add = wanted - kept
		c.Remove = existing.Pods - kept
		c.Removed = existing.Class
	default:
		c.Add = max(0, wanted-existing.Replicas)
		c.Remove = max(0, existing.Pods-wanted)
		c.Removed = existing.Class
	}
	return c
}

// PodChangeIn returns what an outcome does to one cluster.
func (w *Workload) PodChangeIn(cluster policy.ClusterID, o *policy.Outcome) PodChange {
	share, isTarget := o.Share(cluster)
	return w.PodChange(cluster, share, isTarget)
}

// PodChanges lists what an outcome does to each cluster that it affects.
func (w *Workload) PodChanges(o *policy.Outcome) []PodChange {
	if w.Works.usual.Class == nil {
		return nil
	}
	changes := make([]PodChange, 0, len(o.Targets))
	for _, t := range o.Targets {
		changes = append(changes, w.PodChange(t.Cluster, t.Replicas, true))
	}
	for _, old := range w.Spec.Targets {
		if _, stays := o.Share(old.Cluster); !stays {
			changes = append(changes, w.PodChange(old.Cluster, 0, false))
		}
	}
	return slices.DeleteFunc(changes, PodChange.None)
}

// PodsThatCannotStart counts the pods in a cluster that lack a ConfigMap or a Secret after a change.
// Those that have started go on without it.
func (w *Workload) PodsThatCannotStart(change PodChange) int64 {
	if w.Works.at(change.Cluster).CannotStart == "" {
		return 0
	}
	pods := change.Add
	if existing := w.Existing[change.Cluster]; existing != nil {
		pods += max(0, existing.Unstarted-change.Remove) // a controller removes those first
	}
	return pods
}
