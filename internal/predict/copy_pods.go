package predict

import (
	"slices"
	"sort"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// CopyPods says what a run makes of the pods of autoscaled workloads, and of the copies that do not just run
// their shares.
func (p *Prediction) CopyPods(final FinalMarking) map[control.Copy]control.CopyPods {
	autoscaled := map[manifest.Key]bool{}
	for _, autoscaler := range manifest.All[*manifest.Autoscaler](p.Fleet.State.Set) {
		autoscaled[autoscaler.Target()] = true
	}
	bindings := final.marking.Bindings()
	sorter := podSorter{
		prediction: p,
		final:      final,
		isExpected: slices.EqualFunc(bindings, p.expected.Bindings, (*policy.Outcome).Same),
		admitted:   map[policy.ClusterID][]member.Batch{},
	}
	all := map[control.Copy]control.CopyPods{}
	for _, w := range p.Fleet.Workloads {
		for _, target := range bindings[w.Index].Targets {
			unplaced := sorter.pending(w, target.Cluster)
			pending := max(unplaced, podsThatCannotStart(w, target.Cluster, bindings[w.Index]))
			replicas := w.Effective(target.Cluster, target.Replicas, true)
			if pending == 0 && replicas == int64(target.Replicas) && !autoscaled[w.Key] {
				continue
			}
			c := p.Fleet.Clusters[target.Cluster]
			pods := sorter.sortPending(w, c, unplaced)
			pods.Starting += pending - unplaced
			pods.Replicas = replicas
			pods.Ready = running(w, c.ID, target.Replicas, true, pending)
			if autoscaled[w.Key] {
				pods.Requests = c.ContainerRequests(w)
			}
			all[control.Copy{Key: w.Key, Cluster: c.Name}] = pods
		}
	}
	return all
}

// podSorter tells apart the pods that the net leaves pending. Some of them are never created.
type podSorter struct {
	prediction *Prediction
	final      FinalMarking
	isExpected bool
	// admitted has, by cluster, the pods that exist without a node, and so use up quotas.
	admitted map[policy.ClusterID][]member.Batch
}

// pending counts the pods that neither preemption nor new nodes help. That is known exactly only for the expected run.
func (s podSorter) pending(w *resolve.Workload, cluster policy.ClusterID) int64 {
	if s.isExpected {
		return s.prediction.pods.Pending(w, cluster)
	}
	return min(s.final.Pending(w, cluster), s.prediction.MaxPending(w, cluster))
}

// sortPending counts those of a copy's pending pods that exist.
func (s podSorter) sortPending(w *resolve.Workload, c *resolve.Cluster, pending int64) control.CopyPods {
	work := w.Works.For(c.ID)
	if pending == 0 || work.Class == nil {
		return control.CopyPods{}
	}
	if !work.Class.Refused() {
		return control.CopyPods{Unschedulable: s.admit(c, work.Class, pending)}
	}
	switch lacks := lackedKinds(w, c.ID); {
	case lacks == nil || slices.ContainsFunc(lacks, isNeededForAdmission) || w.BreaksSecurityIn(c.ID):
		return control.CopyPods{}
	case slices.Contains(lacks, "PersistentVolumeClaim"):
		return control.CopyPods{Unschedulable: pending}
	}
	return control.CopyPods{Starting: pending}
}

// admit returns how many more pods of a class a cluster's quotas let be created.
func (s podSorter) admit(c *resolve.Cluster, class *member.PodClass, wanted int64) int64 {
	if c.Admission.Quotas == nil {
		return wanted
	}
	nodes := s.final.marking.Nodes(c.ID)
	count := int64(sort.Search(int(wanted), func(created int) bool {
		existing := slices.Concat(s.admitted[c.ID], []member.Batch{{Class: class, Count: int64(created)}})
		return c.Member.WhyRefused(class, nodes, existing) != ""
	}))
	s.admitted[c.ID] = append(s.admitted[c.ID], member.Batch{Class: class, Count: count})
	return count
}

// lackedKinds returns the kinds of the objects that a workload's pods need, and that a cluster surely lacks.
func lackedKinds(w *resolve.Workload, cluster policy.ClusterID) (kinds []string) {
	for _, need := range w.Needs {
		if need.Lack.Certain() && !need.Reference.ToPull && slices.Contains(need.Clusters, cluster) {
			kinds = append(kinds, need.Reference.Kind)
		}
	}
	return kinds
}

// isNeededForAdmission is false for what a pod is created without, and then waits for.
func isNeededForAdmission(kind string) bool {
	return kind != "ConfigMap" && kind != "Secret" && kind != "PersistentVolumeClaim"
}
