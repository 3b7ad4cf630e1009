package coverage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// objectState is what is known of a changed object, or of one of its fields.
type objectState struct {
	state  result.Treatment
	reason string
}

var judged = objectState{state: result.Judged}

func unknown(format string, args ...any) objectState {
	return objectState{result.Unknown, fmt.Sprintf(format, args...)}
}

// objectAccountant gives the changed objects their treatments.
type objectAccountant struct {
	*accountant
	// workloads has those of the head, and those that the change deletes.
	workloads   map[manifest.Key]*resolve.Workload
	dependents  *dependents
	definitions manifest.Definitions
	// doubts has, by object, an advisory that leaves the check undecided.
	doubts map[string]result.Finding
	// propagatedDeployers has, by object, the app that deploys it, if Karmada propagates that app's own object.
	propagatedDeployers map[manifest.Key]string
}

func (a *accountant) accountForObjects(ctx context.Context) (objects []result.ChangedObject) {
	if a.outcome.Head == nil {
		return nil
	}
	o := &objectAccountant{
		accountant: a,
		workloads:  map[manifest.Key]*resolve.Workload{},
		doubts:     map[string]result.Finding{},
	}
	o.dependents = newDependents(a.outcome.Head)
	o.definitions = manifest.DefinitionsIn(a.outcome.Head.Fleet.State.Set)
	for _, side := range []*predict.Prediction{a.outcome.Base, a.outcome.Head} {
		for i := 0; side != nil && i < len(side.Fleet.Workloads); i++ {
			o.workloads[side.Fleet.Workloads[i].Key] = side.Fleet.Workloads[i]
		}
	}
	o.propagatedDeployers = o.findPropagatedDeployers()
	a.findings = slices.Concat(a.findings, a.findFailingInterpreters(), a.findUnknownOverrideFields(ctx),
		a.findMemberAutoscalers())
	for _, f := range a.findings {
		rule := finding.Rule(f.Rule)
		if finding.IsDoubt(f) && (rule == finding.NotModelled || rule == finding.UnknownField) {
			o.doubts[f.Object] = f
		}
	}
	for i := range a.objects {
		changed := o.account(&a.objects[i])
		a.states[a.objects[i].header().Key] = changed
		objects = append(objects, changed)
	}
	o.findMovedOpaque()
	return objects
}

func (a *objectAccountant) account(o *changedObject) result.ChangedObject {
	h := o.header()
	changed := result.ChangedObject{Object: h.String(), File: h.File, Edit: editOf(o.before != nil, o.after != nil)}
	whole := a.stateOfKind(o)
	if changed.Edit == result.Modified && h.JSON != nil {
		changed.Fields, whole = a.accountForFields(o, whole)
	}
	changed.State, changed.Reason = whole.state, whole.reason
	doubt, doubted := a.doubts[changed.Object]
	if !doubted && whole.state == result.Unknown {
		doubt, doubted = notModelled(h, whole.reason), true
		a.findings = append(a.findings, doubt)
	}
	if doubted {
		changed.State = a.treatmentOf(doubt)
		changed.Reason = cmp.Or(changed.Reason, doubt.Message)
	}
	return changed
}

func notModelled(h *manifest.Header, reason string) result.Finding {
	const format = "%s. If that is safe, waive it in the rules file: ignore: [{rule: %s, object: [%s], reason: ...}]"
	message := fmt.Sprintf(format, reason, finding.NotModelled, h)
	return finding.New(finding.NotModelled, h.String(), h.Source, message)
}

// stateOfKind is the treatment of an object that is added or deleted, and of the body of one that is modified.
func (a *objectAccountant) stateOfKind(o *changedObject) objectState {
	h := o.header()
	t, isTemplate := cmp.Or(o.after, o.before).(*manifest.Template)
	w := a.workloads[h.Key]
	if app := a.propagatedDeployers[h.Key]; app != "" {
		return unknown("it comes of %s, which Karmada sends to the members, so its pods are not counted", app)
	}
	if a.isRendered(h) && (!isPropagated(w) || classOf(h) != deploys) {
		return judged // by what comes of it
	}
	if !isTemplate || t.Pods != nil || t.Class != nil || w != nil && w.PodsKnown() {
		return judged
	}
	if (manifest.AdmitsPods(h.Key) || a.isModelledAutoscaler(t)) && isPropagated(w) {
		return judged
	}
	if owner := a.dependents.renderedBy(h); owner != "" {
		return unknown("%s takes values from it, and what that deploys is not rendered", owner)
	}
	switch class := classOf(h); {
	case class == deploys:
		return unknown("what this %s deploys is not rendered, so nothing is known of its pods", h.Kind)
	case class == controls:
		return unknown("a %s can scale, change or refuse workloads, which is not modelled", h.Kind)
	case class == needed && o.after == nil && a.dependents.deletedWith(h) != "":
		return unknown("it is deleted, and %s goes with it, which is not modelled", a.dependents.deletedWith(h))
	case resolve.IsNeededKind(h.Key) && a.dependents.isRequired(h):
		return judged
	case class == inert || class == needed || class == storage && o.before == nil:
		return objectState{result.NoEffect, fmt.Sprintf("a %s makes no pods", h.Kind)}
	case !isPropagated(w):
		return objectState{result.NoEffect, "no policy sends it to a member"}
	case class == opaque && makesNoPods(a.definitions[h.GroupKind()], o):
		return objectState{result.NoEffect, "neither it nor its CRD has a sign of pods"}
	case class == opaque && o.after == nil && manifest.IsCustomGroup(h.Group):
		return judged // whatever pods it had go with it
	}
	return unknown("a %s can bear on pods in the members that get it, and how is not modelled", h.Kind)
}

func isPropagated(w *resolve.Workload) bool {
	return w != nil && (w.Claim.Policy != nil || w.Binding != nil)
}

// accountForFields returns the treatment of each changed field, and the gravest of them.
func (a *objectAccountant) accountForFields(o *changedObject, body objectState) ([]result.ChangedField, objectState) {
	var fields []result.ChangedField
	whole := objectState{result.NoEffect, "no field that bears on pods changes"}
	for _, f := range changedFields(o.before.Head(), o.after.Head()) {
		s := a.stateOfField(o, f, body)
		i := slices.IndexFunc(fields, func(other result.ChangedField) bool { return other.Field == f.String() })
		if i < 0 {
			fields = append(fields, result.ChangedField{Field: f.String(), State: s.state})
		} else {
			fields[i].State = gravest(fields[i].State, s.state)
		}
		if gravest(whole.state, s.state) != whole.state {
			whole = s
		}
	}
	return fields, whole
}

func (a *objectAccountant) stateOfField(o *changedObject, f changedField, body objectState) objectState {
	h := o.header()
	_, isTemplate := o.after.(*manifest.Template)
	switch {
	case a.propagatedDeployers[h.Key] != "":
		return body
	case h.Kind == "Namespace" && f.under("metadata", "labels"):
		return judged // they say where it goes, and which pods it admits
	case f.under("metadata", "labels") && (!isTemplate || isPropagated(a.workloads[h.Key])):
		return judged // policies select by them
	case f.under("metadata"):
		return objectState{state: result.NoEffect}
	case manifest.PodPath(h.Group, h.Kind) != nil:
		return a.stateOfWorkloadField(o, f)
	case body.state == result.Unknown:
		return unknown("%s changes: %s", f, body.reason)
	}
	return body
}

func (a *objectAccountant) stateOfWorkloadField(o *changedObject, f changedField) objectState {
	h := o.header()
	t, isTemplate := o.after.(*manifest.Template)
	hasPods := isTemplate && t.Pods != nil
	rating := manifest.RateField(h.Group, h.Kind, f.path)
	switch live := a.outcome.LiveReplicas; {
	case !isPropagated(a.workloads[h.Key]):
		return judged // as a workload that no policy selects
	case mayBeImmutable(o.before.Head(), f):
		return unknown("%s can be updated only in some cases, so the API server may refuse this change", f)
	case f.String() == "spec.replicas" && f.value == nil && !hasPods && (live == nil || !live(h)):
		return unknown("spec.replicas is removed, which kubectl apply takes as a change to 1. That is not modelled; " +
			"--live-replicas says that the live count is kept")
	case rating == manifest.NotModelled && !f.isDefault():
		return unknown("%s changes, and is not modelled", f)
	case rating == manifest.NoEffect && !f.under(manifest.PodTemplatePath...):
		return objectState{state: result.NoEffect}
	}
	return judged // any change to the pod template starts a rollout
}

// findFailingInterpreters reports the workloads that the change touches, and whose pods could not be read.
func (a *accountant) findFailingInterpreters() []result.Finding {
	var findings []result.Finding
	for _, w := range a.head.prediction.Fleet.Workloads {
		isOld := w.Header.Stored && a.base.prediction == nil || !a.outcome.Touched.Has(w.String())
		if w.InterpreterError() != nil && isPropagated(w) && !isOld {
			why := fmt.Sprintf("its pods are not known, as %v", w.InterpreterError())
			findings = append(findings, notModelled(w.Header, why))
		}
	}
	return findings
}

// findMovedOpaque finds the unchanged objects of unknown effect that the change sends to other members.
func (a *objectAccountant) findMovedOpaque() {
	for _, w := range a.outcome.Head.Fleet.Workloads {
		_, doubted := a.doubts[w.String()]
		if w.Template == nil || doubted || a.states[w.Key].State == result.Unknown || !a.outcome.Touched.moved[w.Key] {
			continue
		}
		if s := a.stateOfKind(&changedObject{after: w.Template}); s.state == result.Unknown {
			a.findings = append(a.findings, notModelled(w.Header, "the change alters where or how it is sent: "+s.reason))
		}
	}
}
