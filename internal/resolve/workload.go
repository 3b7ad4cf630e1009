package resolve

import (
	"slices"
	"time"

	workv1 "github.com/karmada-io/api/work/v1alpha2"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Workload is a template that Karmada schedules, or might have been meant to.
type Workload struct {
	// Index is its position in Fleet.Workloads.
	Index int
	Key   manifest.Key
	// Header is the template's, or as much of it as the binding tells.
	Header *manifest.Header
	// Template is nil if only the binding is in the input. Binding is nil if there is none yet.
	Template *manifest.Template
	Binding  *manifest.Binding
	// Progress is how far Karmada has got with the binding.
	Progress state.Progress

	// The detector sets these.

	Claim claim.Claim
	// Hold says why the policy does not reach the binding, which the scheduler may still move. It is "" if it does.
	Hold string
	// Reading is what an interpreter makes of the template. It is nil for a kind that has none.
	Reading *interpret.Reading
	// Spec is the binding as the scheduler gets it, and Request the parts of it that only a binding spells out.
	Spec    policy.Spec
	Request Request
	// Current is the binding's placement at the start.
	Current *policy.Outcome
	// Evictions has the copies that are on their way out of a cluster.
	Evictions []policy.Target
	// Placement is nil if there is none to follow.
	Placement *policy.CompiledPlacement
	// Unit is nil if the scheduler leaves the binding alone. Reason says why it does or does not.
	Unit   *policy.SchedulingUnit
	Reason Reason
	// FeasibleClusters lists, in order, the clusters that are or can become targets.
	FeasibleClusters []policy.ClusterID
	// Ties has the ways in which a tie can be broken: one if the UID is known.
	Ties []policy.Tie
	// MaxLatency is 0 unless the latency file gives it a limit.
	MaxLatency time.Duration
	readError  error

	// Each of these is set by a later stage.

	// Groups has the affinity groups and the quota that it shares with other workloads.
	Groups []*Group
	// EstimatorPod is what a scheduler estimator is asked about: the template's pod, before overrides.
	EstimatorPod           *member.PodClass
	estimatorPriorityClass string
	// inMembers has, by cluster, the object of its name that the input shows there.
	inMembers map[policy.ClusterID]*manifest.MemberObject
	// Works is what each member receives.
	Works Works
	// Existing has its pods at the start, by cluster.
	Existing map[policy.ClusterID]*ExistingPods
	// Dependencies has what propagateDeps sends along with it, and DependencyError says why that may be incomplete.
	Dependencies    []manifest.Key
	DependencyError error
	// References has what its pods need, before overrides.
	References []manifest.Reference
	// Needs has the objects that its pods refer to, and that some cluster does not have or may not.
	Needs []Need
	// BrokenSecurity has the clusters whose Pod Security level its new pods break.
	BrokenSecurity []SecurityBreach
	// UncheckedSecurity has the clusters that enforce Pod Security on pods whose spec is not known.
	UncheckedSecurity []policy.ClusterID
	// InitialOutcomes has the outcomes if it is scheduled before anything else happens.
	InitialOutcomes []*policy.Outcome
	// changesStored reports whether the template changes the stored one. That parses both, so it remembers its answer.
	changesStored func() bool
	// sharesNameWithPods is true of an object without pods that is named like a workload with pods.
	sharesNameWithPods bool
}

// Request is what Karmada reads off a template, besides the replicas and their size.
type Request struct {
	// Counted is true if Karmada knows where this kind keeps its replicas.
	Counted bool
	// Changes is true if the template now requests something else than the binding says.
	Changes bool
	// Requirements and Components are set for a kind other than Kubernetes's own.
	Requirements *workv1.ReplicaRequirements
	Components   []workv1.Component
}

func (w *Workload) String() string { return w.Key.String() }

// ReadsCapacity reports whether the scheduler may change the binding in a way that depends on what it sees.
func (w *Workload) ReadsCapacity() bool { return w.Unit != nil && w.Unit.ReadsCapacity() }

// OutcomesIncomplete reports whether it has more evictions than every order of them can be tried for.
func (w *Workload) OutcomesIncomplete() bool { return w.Unit != nil && w.Unit.OutcomesIncomplete() }

// CopiedWhole reports whether it is of a kind in which Karmada finds no replicas to divide.
func (w *Workload) CopiedWhole() bool {
	return !w.Spec.IsWorkload() && !w.Request.Counted || w.Spec.Demand.Set != nil
}

// Held returns the replicas that the existing binding has in a cluster, and whether that is a target at all.
func (w *Workload) Held(cluster policy.ClusterID) (replicas int32, isTarget bool) {
	return w.Current.Share(cluster)
}

// IsIn reports whether a cluster is a target of the existing binding.
func (w *Workload) IsIn(cluster policy.ClusterID) bool {
	_, isTarget := w.Held(cluster)
	return isTarget
}

// Reaches reports whether a cluster is a target in every run, and whether it can be in any.
// If that depends on room or on other workloads, it is only known that each feasible cluster can be.
func (w *Workload) Reaches(cluster policy.ClusterID) (always, ever bool) {
	if w.ReadsCapacity() || w.Coupled() {
		_, feasible := w.Slot(cluster)
		return false, feasible
	}
	always = true
	for _, o := range w.InitialOutcomes {
		_, isTarget := o.Share(cluster)
		always = always && isTarget
		ever = ever || isTarget
	}
	return always, ever
}

// ClustersLeft lists the clusters that have a copy at the start, and whose works an outcome deletes.
func (w *Workload) ClustersLeft(o *policy.Outcome) (clusters []policy.ClusterID) {
	for _, t := range slices.Concat(w.Spec.Targets, w.Spec.Leaving) {
		if _, stays := o.Share(t.Cluster); !stays {
			clusters = append(clusters, t.Cluster)
		}
	}
	return clusters
}

// Slot returns a cluster's position in FeasibleClusters, by which bounds and estimates are listed.
func (w *Workload) Slot(cluster policy.ClusterID) (slot int, feasible bool) {
	return slices.BinarySearch(w.FeasibleClusters, cluster)
}

// InterpreterError says why its interpreter cannot read it or write a share into it. It is nil if all is well.
func (w *Workload) InterpreterError() error {
	if w.Works.err != nil {
		return w.Works.err
	}
	return w.readError
}

// Edited reports whether applying the template creates or changes it.
func (w *Workload) Edited() bool {
	switch h := w.Header; {
	case w.Template == nil || h.Stored:
		return false
	case h.Before != nil:
		return w.changesStored()
	case w.Binding == nil:
		return true
	}
	// With a binding and no stored template, only the count can be compared, if the binding has it.
	pods := w.Template.Pods
	return pods != nil && (!pods.Custom || w.BindingHasPods()) && pods.Replicas() != w.Binding.Spec.Replicas
}

// PodsKnown reports whether its pods are counted, here or by an interpreter.
func (w *Workload) PodsKnown() bool { return w.Reading != nil || w.Works.Usual().Pods != nil }

// MakesNoPods is true of an object such as a Service, in which neither Karmada nor the input shows any pod.
func (w *Workload) MakesNoPods() bool {
	hasPodTemplate := w.Template != nil && (w.Template.Pods != nil || w.Template.CronPods != nil)
	return !hasPodTemplate && !w.PodsKnown() && !w.BindingHasPods()
}

// HasReplicas reports whether it asks for a number of pods, whether Karmada divides or copies it.
func (w *Workload) HasReplicas() bool {
	if w.Spec.Replicas > 0 || w.Template == nil || w.Template.Pods == nil {
		return w.Spec.Replicas > 0
	}
	pods := w.Template.Pods
	return w.CopiedWhole() && w.Claim.Policy != nil && !pods.PerNode && pods.Replicas() > 0
}

// BindingHasPods reports whether Karmada found replicas or requests when it last read the template.
func (w *Workload) BindingHasPods() bool {
	if w.Binding == nil {
		return false
	}
	spec := &w.Binding.Spec
	return spec.Replicas > 0 || spec.ReplicaRequirements != nil || len(spec.Components) > 0
}

// dividedByBinding is true of a custom workload that an interpreter reads for Karmada and cannot read here.
func (w *Workload) dividedByBinding() bool {
	if w.Template == nil || w.Template.Pods == nil || !w.Template.Pods.Custom {
		return false
	}
	return w.Reading == nil && w.BindingHasPods() && len(w.Binding.Spec.Components) == 0
}

// storedTemplate returns the template that it updates, or nil if there is none or a snapshot has dropped its pods.
func (w *Workload) storedTemplate() *manifest.Template {
	t, _ := w.Header.Before.(*manifest.Template)
	if t != nil && t.Pods == nil && w.Template.Pods != nil && t.Trimmed() {
		return nil
	}
	return t
}

// RunningCountUnknown reports whether a copied workload is applied over copies whose number of pods nothing tells.
func (f *Fleet) RunningCountUnknown(w *Workload) bool {
	if w.Template == nil || w.Template.Pods == nil || w.Template.Pods.PerNode || !w.CopiedWhole() {
		return false
	}
	if w.Header.Stored || w.storedTemplate() != nil {
		return false
	}
	return slices.ContainsFunc(w.FeasibleClusters, func(id policy.ClusterID) bool {
		return w.IsIn(id) && !f.Clusters[id].PodsKnown
	})
}
