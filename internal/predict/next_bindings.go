package predict

import (
	"fmt"
	"maps"
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	workv1 "github.com/karmada-io/api/work/v1alpha2"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// addWorkload writes a workload's template and binding as Karmada leaves them.
func (b *stateBuilder) addWorkload(w *resolve.Workload) {
	if b.deleted[w.Key] {
		if w.Binding != nil {
			b.rewritten[w.Binding.Key] = nil
			delete(b.next.Progress, w.Binding.Key)
		}
		return
	}
	if w.Template != nil {
		t := manifest.Copy(w.Template)
		t.Annotations = withClaim(t.Annotations, w.Claim.Policy)
		if t.Pods != nil && w.Works.Usual().Idle && !t.Pods.Suspended {
			t.Pods = new(*t.Pods)
			t.Pods.Finished = !b.runsAgain(w)
		}
		b.rewritten[w.Key] = t
	}
	if w.Binding == nil && w.Unit == nil {
		return
	}
	binding, progress := b.binding(w)
	b.next.Progress[binding.Key] = progress
	if w.Binding != nil {
		b.rewritten[binding.Key] = binding
	} else {
		b.created = append(b.created, binding)
	}
}

// withClaim returns annotations that name a policy, which may be nil, as the one that has claimed the object.
func withClaim(annotations map[string]string, p *manifest.Policy) map[string]string {
	claimed := map[string]string{}
	maps.Copy(claimed, annotations)
	delete(claimed, policyv1.PropagationPolicyNameAnnotation)
	delete(claimed, policyv1.ClusterPropagationPolicyAnnotation)
	switch {
	case p == nil:
	case p.Namespace == "":
		claimed[policyv1.ClusterPropagationPolicyAnnotation] = p.Name
	default:
		claimed[policyv1.PropagationPolicyNameAnnotation] = p.Name
		claimed[policyv1.PropagationPolicyNamespaceAnnotation] = p.Namespace
	}
	return claimed
}

func (b *stateBuilder) binding(w *resolve.Workload) (*manifest.Binding, state.Progress) {
	outcome := b.bindings[w.Index]
	binding := bindingToEdit(w)
	binding.Annotations = withClaim(binding.Annotations, w.Claim.Policy)
	// The end of an eviction task queues the binding again.
	requeued := b.dropPurgedTasks(w, binding)
	progress := state.Progress{Settled: !requeued, Tie: w.Progress.Tie, Rebalance: w.Progress.Rebalance}
	progress.Removed = w.Progress.Removed
	if outcome.Status == policy.NoClusterFit && !requeued && b.fleet.State.OnTimeline() {
		progress.NoFit = outcome.Message
	}
	progress.Pending = b.unlistedPending(w, outcome)
	progress.Starting = b.startingPods(w, outcome)
	if b.final.keepsTies && progress.Tie == state.TieOpen {
		progress.Tie = tieOf(w, outcome)
	}
	if w.Reason.Code == resolve.OtherScheduler || w.Reason.Code == resolve.SchedulingSuspended {
		progress.Settled = false // graceful eviction waits for a scheduler that does not come
	}
	if w.Placement == nil || outcome.Status == policy.Suspended {
		return binding, progress
	}
	if w.Hold == "" {
		b.writeAsDetector(w, &binding.Spec)
	}
	if w.Unit == nil {
		progress.Settled = progress.Settled && outcome.Status != policy.NoClusterFit
		return binding, progress
	}
	if outcome.Status.Refused() {
		progress.Settled = false
	}
	if outcome.Status == policy.Scheduled {
		binding.Spec.RescheduleTriggeredAt = nil
		progress.Rebalance = false
	}
	// A refusal keeps what the scheduler has written between two evictions.
	movedEarlier := w.Unit.EvictionOrderMatters() && !outcome.Same(w.Spec.Unchanged(outcome.Status, outcome.Message))
	if outcome.Status == policy.Scheduled || outcome.Status == policy.NoClusterFit || movedEarlier {
		b.writeAsScheduler(w, outcome, binding)
	}
	return binding, progress
}

// unlistedPending counts a workload's pending pods in the clusters for which addPods writes none.
func (b *stateBuilder) unlistedPending(w *resolve.Workload, outcome *policy.Outcome) (pending map[string]int64) {
	for _, target := range outcome.Targets {
		c := b.fleet.Clusters[target.Cluster]
		if c.Member.Pool || c.PodsKnown {
			continue
		}
		count := b.final.Pending(w, c.ID) + b.final.heldByClaims(w, c)
		if count == 0 {
			continue
		}
		if pending == nil {
			pending = map[string]int64{}
		}
		pending[c.Name] = count
	}
	return pending
}

// startingPods counts, by cluster, a workload's pods that wait on their nodes.
func (b *stateBuilder) startingPods(w *resolve.Workload, outcome *policy.Outcome) map[string]int64 {
	if w.Needs == nil {
		return nil
	}
	starting := map[string]int64{}
	for _, target := range outcome.Targets {
		if count := b.final.Starting(w, target.Cluster, outcome); count > 0 {
			starting[b.fleet.Clusters[target.Cluster].Name] = count
		}
	}
	return starting
}

func bindingToEdit(w *resolve.Workload) *manifest.Binding {
	if w.Binding != nil {
		return manifest.Copy(w.Binding)
	}
	template := w.Key
	key := manifest.Key{
		Group:     manifest.WorkGroup,
		Kind:      "ResourceBinding",
		Namespace: template.Namespace,
		Name:      fmt.Sprintf("%s-%s.%s", template.Name, template.Kind, template.Group),
	}
	binding := &manifest.Binding{Header: manifest.Header{Key: key, Source: w.Header.Source, Stored: true}}
	binding.Spec.Resource = workv1.ObjectReference{
		APIVersion: w.Header.APIVersion,
		Kind:       template.Kind,
		Namespace:  template.Namespace,
		Name:       template.Name,
	}
	return binding
}

func (b *stateBuilder) dropPurgedTasks(w *resolve.Workload, binding *manifest.Binding) (droppedAny bool) {
	tasks := binding.Spec.GracefulEvictionTasks
	binding.Spec.GracefulEvictionTasks = slices.DeleteFunc(slices.Clone(tasks), func(t workv1.GracefulEvictionTask) bool {
		c := b.fleet.Cluster(t.FromCluster)
		return c != nil && b.isPurged(w, c) && !slices.Contains(w.Progress.Removed, c.Name)
	})
	return len(binding.Spec.GracefulEvictionTasks) < len(tasks)
}

func (b *stateBuilder) isPurged(w *resolve.Workload, c *resolve.Cluster) bool {
	return b.purged[workloadCopy{w, c.ID}]
}

func (b *stateBuilder) writeAsDetector(w *resolve.Workload, spec *manifest.BindingSpec) {
	spec.Placement = w.Placement.Placement
	spec.Replicas = w.Spec.Replicas
	if p := w.Claim.Policy; p != nil {
		spec.PreserveResourcesOnDeletion = p.Spec.PreserveResourcesOnDeletion
		if !w.AwaitsActivation() {
			spec.Failover = p.Spec.Failover
			spec.PropagateDeps = p.Spec.PropagateDeps
		}
	}
	spec.Components = w.Request.Components
	spec.WorkloadAffinityGroups = new(w.AffinityGroupNames())
	spec.ReplicaRequirements = nil
	if w.Spec.Demand.Stated {
		request := b.fleet.Space.List(w.Spec.Demand.Request)
		delete(request, corev1.ResourcePods)
		spec.ReplicaRequirements = &workv1.ReplicaRequirements{ResourceRequest: request}
	}
}

func (b *stateBuilder) writeAsScheduler(w *resolve.Workload, outcome *policy.Outcome, binding *manifest.Binding) {
	binding.Applied = w.Placement.Placement
	binding.Status.Group = outcome.Group
	binding.Spec.Clusters = make([]workv1.TargetCluster, len(outcome.Targets))
	for i, t := range outcome.Targets {
		binding.Spec.Clusters[i] = workv1.TargetCluster{Name: b.fleet.Clusters[t.Cluster].Name, Replicas: t.Replicas}
	}
}

// tieOf returns how a workload's tie fell in an outcome, or TieOpen if the outcome does not tell.
func tieOf(w *resolve.Workload, o *policy.Outcome) state.Tie {
	i := slices.Index(w.InitialOutcomes, o)
	oneForEachTie := len(w.Ties) == 2 && len(w.InitialOutcomes) == 2 && !w.Unit.EvictionOrderMatters()
	switch {
	case i < 0 || !oneForEachTie:
		return state.TieOpen
	case w.Ties[i] == policy.FirstName:
		return state.FirstNameWins
	}
	return state.LastNameWins
}
