package lint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// invalidName is a cause of refused-update.
const invalidName cause = "invalidName"

// updates finds what goes wrong when an object is applied to the control plane.
func (l *linter) updates() {
	for _, object := range l.fleet.State.Set.Objects {
		h := object.Head()
		if h.Refused != nil {
			l.refusedUpdate(h)
		}
		if t, isTemplate := object.(*manifest.Template); isTemplate && h.Before == nil && !h.Stored {
			l.invalidName(t)
		}
		if stored, isUpdate := h.Before.(*manifest.Cluster); isUpdate {
			l.connection(object.(*manifest.Cluster), stored)
		}
		if stored, isUpdate := h.Before.(*manifest.Template); isUpdate {
			l.countReset(object.(*manifest.Template), stored)
		}
	}
}

// updatesInMembers finds the updates that a member refuses.
func (l *linter) updatesInMembers() {
	for _, w := range l.fleet.Workloads {
		l.refusedOverrides(w)
		l.redividedCompletions(w)
	}
}

// invalidName is a finding and not bad input, since the name has no bearing on where a workload would go.
func (l *linter) invalidName(t *manifest.Template) {
	if t.Pods == nil && t.CronPods == nil || t.Generated || manifest.IsPlaceholder(t.Name) {
		return
	}
	if len(validation.IsDNS1123Subdomain(t.Name)) > 0 {
		l.addAbout(about(invalidName), finding.RefusedUpdate, t, t.Source,
			"the API server refuses to create it, since a name may have only lower-case letters, digits, - and . "+
				"and must start and end with a letter or digit. Rename it")
	}
}

func (l *linter) refusedUpdate(h *manifest.Header) {
	fields := h.Refused.Fields
	if fields == nil {
		l.addAbout(about(refusedByControlPlane), finding.RefusedUpdate, h, h.Source,
			"the API server refuses what applying it would give: %v. Mend the file. If the field is not in the file, "+
				"another writer has set it and kubectl apply keeps it; set it to null",
			h.Refused.Invalid)
		return
	}
	verb := "changed"
	if strings.HasSuffix(fields[0], ".storage") {
		verb = "lowered"
	}
	at := h.FieldSource(strings.TrimPrefix(fields[0], "spec."))
	l.addAbout(about(refusedByControlPlane), finding.RefusedUpdate, h, at,
		"%s cannot be %s once the %s exists, so the API server refuses the whole update. "+
			"Undo that, give the %[3]s a new name, or delete it before applying",
		strings.Join(fields, " and "), verb, h.Kind)
}

// countReset reports a count that applying has taken away. Otherwise the template would have kept the stored one.
func (l *linter) countReset(t, stored *manifest.Template) {
	if t.Pods == nil || stored.Pods == nil || t.Pods.Count != nil || stored.Pods.Replicas() == t.Pods.Replicas() {
		return
	}
	if stored.Pods.Count == nil {
		return // only a Job's completions differ
	}
	l.add(finding.CountReset, t, t.Source,
		"spec.%s is removed from a file that had it, so applying resets it from %d to 1. Put it back. To hand the "+
			"count to an autoscaler, first remove it with kubectl apply edit-last-applied, and pass --live-replicas",
		t.CountField(), *stored.Pods.Count)
}

// refusedOverrides reports the members in which a change of overrides alters an immutable field.
func (l *linter) refusedOverrides(w *resolve.Workload) {
	fleet := l.fleet
	var fields, clusters []string
	for _, refusal := range fleet.RefusedAfterOverrides(w) {
		if _, stays := l.prediction.Targeted(w, refusal.Cluster); stays {
			fields = append(fields, refusal.Fields...)
			clusters = append(clusters, fleet.Clusters[refusal.Cluster].Name)
		}
	}
	if clusters == nil {
		return
	}
	slices.Sort(fields)
	l.addAbout(about(refusedAfterOverrides), finding.RefusedUpdate, w, w.Header.Source,
		"its overrides change %s in %s, where the %s exists and that cannot be changed, so the update is refused "+
			"there. Undo that, or give the %[3]s a new name",
		strings.Join(slices.Compact(fields), " and "), result.Enumerate(clusters, "clusters"), w.Key.Kind)
}

// redividedCompletions reports the members that have a Job, and can get another share of its completions.
func (l *linter) redividedCompletions(w *resolve.Workload) {
	if !w.HasCompletions() {
		return
	}
	p := l.prediction
	verb := "divides"
	changes := l.completionsChanges(w, p.Expected(w), w.Ties[0])
	if changes == nil && p.Listable(w) {
		verb = "may divide"
		changes = l.anyCompletionsChanges(w)
	}
	at := w.Header.FieldSource("completions")
	if changes != nil {
		l.addAbout(about(refusedCompletions), finding.RefusedUpdate, w, at,
			"Karmada %s spec.completions again, %s. That cannot be changed once the Job exists, so the update "+
				"is refused there. Leave its placement and parallelism until it is done, or give the Job a new name",
			verb, result.Enumerate(changes, "clusters"))
	} else if !p.Listable(w) && w.Placement.Strategy != manifest.Duplicated {
		l.addAbout(about(refusedCompletions), finding.NotModelled, w, at,
			"it has too many outcomes to tell whether Karmada divides spec.completions again, which a member that "+
				"has the Job would refuse. Raise --max-markings, or give the Job a new name")
	}
}

// anyCompletionsChanges returns the changes of the first outcome that has any.
func (l *linter) anyCompletionsChanges(w *resolve.Workload) []string {
	for _, outcome := range l.prediction.Possible(w).Outcomes {
		for drawn := range outcome.Drawn() {
			for _, tie := range w.Ties {
				if changes := l.completionsChanges(w, drawn, tie); changes != nil {
					return changes
				}
			}
		}
	}
	return nil
}

func (l *linter) completionsChanges(w *resolve.Workload, o *policy.Outcome, tie policy.Tie) []string {
	fleet := l.fleet
	var changes []string
	for _, c := range fleet.RefusedCompletions(w, o, tie) {
		changes = append(changes, fmt.Sprintf("from %d to %d in %s", c.From, c.To, fleet.Clusters[c.Cluster].Name))
	}
	return changes
}

// withoutOldRefusals drops the refusals of the files that the change leaves alone, if the base had them too.
func (l *linter) withoutOldRefusals(base *predict.Prediction) {
	old := map[string]bool{}
	for _, object := range base.Fleet.State.Set.Objects {
		inBase := object.Head().Refused
		inHead := l.fleet.Object(object.Head().Key)
		if inBase != nil && inHead != nil && inHead.Head().Refused != nil {
			old[inHead.Head().String()] = manifest.Same(inHead.Head().Refused.Update, inBase.Update)
		}
	}
	l.advisories = slices.DeleteFunc(l.advisories, func(a advisory) bool {
		return a.subject == about(refusedByControlPlane) && old[a.finding.Object]
	})
}
