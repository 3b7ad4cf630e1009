package predict

import (
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Pending returns a workload's pods that the expected run leaves pending in a cluster.
func (p *Prediction) Pending(w *resolve.Workload, cluster policy.ClusterID) int64 {
	return max(p.pods.Pending(w, cluster), podsThatCannotStart(w, cluster, p.Expected(w)))
}

// podsThatCannotStart counts a workload's pods that an outcome leaves in a cluster without a ConfigMap or a Secret.
func podsThatCannotStart(w *resolve.Workload, cluster policy.ClusterID, o *policy.Outcome) int64 {
	if w.Needs == nil {
		return 0
	}
	return w.PodsThatCannotStart(w.PodChangeIn(cluster, o))
}

// MaxPending bounds a workload's pods that can be left pending in a cluster: for lack of room, in a stalled rollout, or
// because other pods have taken their places.
func (p *Prediction) MaxPending(w *resolve.Workload, cluster policy.ClusterID) int64 {
	return inCluster(w, cluster, p.pods.MaxPending)
}

// MaxUnschedulable bounds a workload's pods for which a cluster can lack room in the end.
func (p *Prediction) MaxUnschedulable(w *resolve.Workload, cluster policy.ClusterID) int64 {
	return inCluster(w, cluster, p.pods.MaxUnschedulable)
}

// OnlyIfPreempted reports whether a workload's pods in a cluster can be pending only as victims of preemption.
func (p *Prediction) OnlyIfPreempted(w *resolve.Workload, cluster policy.ClusterID) bool {
	return inCluster(w, cluster, p.pods.OnlyIfPreempted)
}

// MaxAdded bounds a workload's pods that any run creates in a cluster.
func (p *Prediction) MaxAdded(w *resolve.Workload, cluster policy.ClusterID) int64 {
	return inCluster(w, cluster, p.table.AtMost).Add
}

// Relief returns what preemption and scale-up can do for a workload in a cluster.
func (p *Prediction) Relief(w *resolve.Workload, cluster policy.ClusterID) Relief {
	return inCluster(w, cluster, p.pods.Relief)
}

// inCluster asks a question that goes by slot. For a cluster that the workload cannot go to, the answer is zero.
func inCluster[T any](w *resolve.Workload, cluster policy.ClusterID, ask func(*resolve.Workload, int) T) (answer T) {
	if slot, feasible := w.Slot(cluster); feasible {
		return ask(w, slot)
	}
	return answer
}

// MayBePending reports whether any of a workload's pods can be left pending.
func (p *Prediction) MayBePending(w *resolve.Workload) bool {
	for slot := range w.FeasibleClusters {
		if p.pods.MaxPending(w, slot) > 0 {
			return true
		}
	}
	return false
}

// MayNeedOtherZone reports whether a workload's new pods may fit only outside the zones that its pods run in, while the
// input does not say where their volumes are.
func (p *Prediction) MayNeedOtherZone(w *resolve.Workload, cluster policy.ClusterID) bool {
	return p.pods.MayNeedOtherZone(w, cluster)
}

// Stall reports whether a workload's rollout may stall in a cluster.
func (p *Prediction) Stall(w *resolve.Workload, cluster policy.ClusterID) (stall Stall, may bool) {
	return p.pods.Stall(w, cluster)
}

// Rolls reports whether the expected run replaces a workload's pods in some cluster.
func (p *Prediction) Rolls(w *resolve.Workload) bool {
	return slices.ContainsFunc(p.Expected(w).Targets, func(t policy.Target) bool {
		existing := w.Existing[t.Cluster]
		return existing != nil && existing.Rolled && existing.Pods > 0 && w.Works.For(t.Cluster).Withheld == ""
	})
}

// WhyJobNeverFits says why a cluster could not run one Job of a CronJob even if it were empty, or returns "".
func (p *Prediction) WhyJobNeverFits(w *resolve.Workload, c *resolve.Cluster) string {
	return podfit.WhyJobNeverFits(p.Fleet, w, c)
}

type pendingKey struct {
	cluster policy.ClusterID
	class   *member.PodClass
}

// pendingClass is the class of a workload's pods that the expected run leaves pending in a cluster.
func (p *Prediction) pendingClass(w *resolve.Workload, c *resolve.Cluster) *member.PodClass {
	final := p.expected.Marking
	if final.PendingPods(c.ID, w.NewPod()) > 0 || final.PendingPods(c.ID, w.OldPod()) == 0 {
		return p.Fleet.ClassOf(c, w.NewPod())
	}
	return p.Fleet.ClassOf(c, w.OldPod())
}

// PendingInFullPool reports whether the pods that the expected run leaves pending in a cluster wait only because that
// is a pool whose resources have run out. The caller knows that some are pending.
func (p *Prediction) PendingInFullPool(w *resolve.Workload, cluster policy.ClusterID) bool {
	c := p.Fleet.Clusters[cluster]
	final := p.expected.Marking
	if !c.Member.Pool || final.PendingOf(w, cluster) == 0 {
		return false
	}
	return c.Member.PoolIsFull(p.pendingClass(w, c), final.Nodes(cluster))
}

// PendingRefused reports whether the expected run leaves pods pending in a cluster that its admission refuses.
// No preemption helps those.
func (p *Prediction) PendingRefused(w *resolve.Workload, c *resolve.Cluster) bool {
	final := p.expected.Marking
	return final.PendingOf(w, c.ID) > 0 && c.Member.WhyRefused(p.pendingClass(w, c), final.Nodes(c.ID), nil) != ""
}

// WhyPending says what the pods lack that the expected run leaves pending in a cluster.
func (p *Prediction) WhyPending(w *resolve.Workload, cluster policy.ClusterID) string {
	c, final := p.Fleet.Clusters[cluster], p.expected.Marking
	if podsThatCannotStart(w, cluster, p.Expected(w)) > p.pods.Pending(w, cluster) {
		return w.Works.For(cluster).CannotStart
	}
	if why := p.pods.WhyPending(w, cluster); why != "" {
		return c.Start.WithInjected(why, w)
	}
	class := p.pendingClass(w, c)
	once := sync.OnceValue(func() string { return c.Member.WhyNot(class, final.Nodes(cluster)) })
	shared, _ := p.reasons.LoadOrStore(pendingKey{cluster, class}, once)
	return c.Start.WithInjected(shared.(func() string)(), w)
}

// CountPending counts, by workload and member, which of some real pods have no node.
// Each member with any pod of a workload has an entry.
func (p *Prediction) CountPending(pods []*manifest.Pod) map[*resolve.Workload]map[string]int64 {
	owners := p.Fleet.NewOwners(pods)
	counts := map[*resolve.Workload]map[string]int64{}
	for _, pod := range pods {
		w := owners.Find(pod)
		if counts[w] == nil {
			counts[w] = map[string]int64{}
		}
		var pending int64
		if pod.Spec.NodeName == "" && !pod.Deleting {
			pending = 1
		}
		counts[w][pod.Member] += pending
	}
	return counts
}
