package resolve

import (
	"cmp"
	"fmt"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
)

// Reason is why the scheduler acts on a workload, or why it does not.
type Reason struct {
	Code ReasonCode
	// Text is for people. Nothing may be decided by it.
	Text string
}

// ReasonCode classifies a Reason.
type ReasonCode int

// The reasons.
const (
	// UpToDate is a binding that nothing has the scheduler look at.
	UpToDate ReasonCode = iota
	// NewBinding and Triggered are the two reasons to schedule.
	NewBinding
	Triggered
	// Unclaimed is a template that no policy selects.
	Unclaimed
	// NoPlacement is a binding that follows the workloads which need it.
	NoPlacement
	// HeldBack is a template whose policy does not reach its binding yet.
	HeldBack
	// OtherScheduler is a binding that is not for Karmada's own scheduler.
	OtherScheduler
	// SchedulingSuspended is a binding that says so.
	SchedulingSuspended
	// NotRetried is a binding for which no cluster fitted, and that nothing has queued since.
	NotRetried
	// RequestsRefused is a binding whose new requests a federated quota refuses.
	RequestsRefused
)

// Schedules reports whether the scheduler acts.
func (r Reason) Schedules() bool { return r.Code == NewBinding || r.Code == Triggered }

// bindingUpdate is what the detector does to a binding.
type bindingUpdate struct {
	// placement is the binding's afterwards, or nil.
	placement *manifest.Placement
	// fromTemplate is true if the replicas and requests are read off the template anew.
	fromTemplate bool
	// status is Scheduled if the scheduler may look at the binding. Otherwise reason says why not.
	status policy.Status
	reason Reason
}

func (d *detector) updateBinding(w *Workload) bindingUpdate {
	p := w.Claim.Policy
	if isUnclaimed(w) {
		return bindingUpdate{fromTemplate: true, status: policy.NoPolicy, reason: Reason{Unclaimed, d.whyUnclaimed(w)}}
	}
	if p == nil {
		return untouchedBinding(w.Binding)
	}
	if why := d.whyHeldBack(w); why != "" {
		return heldBinding(w.Binding, why)
	}
	if why := d.refusals[w]; why != "" {
		placement := &p.Spec.Placement
		if w.Binding != nil {
			placement = cmp.Or(w.Binding.Spec.Placement, placement)
		}
		return bindingUpdate{placement: placement, status: policy.QuotaExceeded, reason: Reason{RequestsRefused, why}}
	}
	return forScheduler(w.Binding, &p.Spec.Placement, p.Spec.SchedulerName)
}

// isUnclaimed reports whether no policy selects a template. A frozen binding still has the label of its claim, so the
// scheduler replaces what is evicted from it.
func isUnclaimed(w *Workload) bool {
	if w.Template == nil {
		return false
	}
	if w.Claim.Reason == claim.Frozen && len(w.Claim.Matches) == 0 {
		return w.Spec.Evicted == nil || w.Edited()
	}
	return w.Claim.Policy == nil
}

// untouchedBinding is a binding that the detector leaves as it is.
func untouchedBinding(b *manifest.Binding) bindingUpdate {
	return forScheduler(b, b.Spec.Placement, b.Spec.SchedulerName)
}

// heldBinding is a binding, or nil, that its policy does not reach. The scheduler goes by what it already says.
func heldBinding(b *manifest.Binding, why string) bindingUpdate {
	update := bindingUpdate{fromTemplate: b == nil, status: policy.Suspended, reason: Reason{HeldBack, why}}
	if b == nil {
		return update
	}
	update.placement = b.Spec.Placement
	if untouchedBinding(b).status == policy.Scheduled {
		update.status = policy.Scheduled
	}
	return update
}

// forScheduler says whether Karmada's scheduler may look at a binding, or nil, with some placement.
func forScheduler(b *manifest.Binding, placement *manifest.Placement, scheduler string) bindingUpdate {
	update := bindingUpdate{placement: placement, fromTemplate: true, status: policy.Suspended}
	switch {
	case placement == nil:
		update.status = policy.NoPolicy
		update.reason = Reason{NoPlacement, "it has no placement of its own, and follows the workloads that need it"}
	case cmp.Or(scheduler, manifest.DefaultScheduler) != manifest.DefaultScheduler:
		update.reason = Reason{OtherScheduler, fmt.Sprintf("it is for the scheduler %q, not Karmada's own", scheduler)}
	case schedulingSuspended(b):
		update.reason = Reason{SchedulingSuspended, "scheduling is suspended on its binding"}
	default:
		update.status = policy.Scheduled
	}
	return update
}

func schedulingSuspended(b *manifest.Binding) bool {
	return b != nil && b.Spec.Suspension != nil && ptr.Deref(b.Spec.Suspension.Scheduling, false)
}

func (d *detector) whyUnclaimed(w *Workload) string {
	switch {
	case claim.IsReservedNamespace(w.Key.Namespace):
		return "Karmada never propagates from the namespace " + w.Key.Namespace
	case d.fleet.Claims.SkipsNamespace(w.Key.Namespace):
		return "Karmada skips the namespace " + w.Key.Namespace +
			"; if yours does not, set --skipped-propagating-namespaces"
	case w.Claim.Reason == claim.Reserved:
		return "Karmada never propagates such an object"
	case len(w.Spec.Targets) > 0:
		return "no policy selects it any more; its pods stay where they are, unmanaged"
	}
	return "no policy selects it"
}

// whyHeldBack says why the claiming policy does not reach the binding, or returns "".
func (d *detector) whyHeldBack(w *Workload) string {
	p := w.Claim.Policy
	if w.Claim.Reason == claim.Frozen {
		return fmt.Sprintf("%s no longer selects it, and its binding is frozen until that policy next changes", p)
	}
	if w.readError != nil {
		return w.readError.Error()
	}
	if awaited, waits := d.awaitedObject(p); waits {
		return fmt.Sprintf("its policy waits for %s, which is not in the input", awaited)
	}
	if w.AwaitsActivation() && !hasPlacementOf(w.Binding, p) {
		return "its policy is Lazy, and takes effect when the workload itself next changes"
	}
	return ""
}

// AwaitsActivation reports whether a Lazy policy leaves the binding as it is. Besides an edit, the removal of an
// earlier claim counts as a change of the template. Preemption replaces a claim in one write, and does not count.
func (w *Workload) AwaitsActivation() bool {
	p := w.Claim.Policy
	if p == nil || p.Spec.ActivationPreference != policyv1.LazyActivation {
		return false
	}
	handedOver := w.Claim.Reason == claim.Best && w.Claim.Was.Name != ""
	return !handedOver && !w.Edited()
}

// dependentOverrides lists the overrides that a policy waits for.
func dependentOverrides(p *manifest.Policy) (keys []manifest.Key) {
	kind := "OverridePolicy"
	if p.Namespace == "" {
		kind = "ClusterOverridePolicy"
	}
	for _, name := range p.Spec.DependentOverrides {
		keys = append(keys, manifest.Key{Group: manifest.PolicyGroup, Kind: kind, Namespace: p.Namespace, Name: name})
	}
	return keys
}

// awaitedObject returns an override or a priority class that a policy needs, and that does not exist.
func (d *detector) awaitedObject(p *manifest.Policy) (key manifest.Key, waits bool) {
	for _, key := range dependentOverrides(p) {
		if d.fleet.objects[key] == nil {
			return key, true
		}
	}
	priority := p.Spec.SchedulePriority
	if priority == nil || !d.fleet.Config.Karmada.On(karmadaconfig.PriorityScheduling) {
		return key, false
	}
	key = manifest.Key{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: priority.PriorityClassName}
	_, builtIn := systemPriorityClasses[key.Name]
	return key, !builtIn && d.fleet.objects[key] == nil
}

func hasPlacementOf(b *manifest.Binding, p *manifest.Policy) bool {
	return b != nil && b.Spec.Placement != nil && manifest.SamePlacement(b.Spec.Placement, &p.Spec.Placement)
}
