package coverage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/gitops"
)

// Unpruned is an object that stays, though the change takes it out of the files.
type Unpruned struct {
	Object *manifest.Header
	Why    string
}

// renderingOf returns what came of a set's charts and apps. The set may be nil.
func renderingOf(set *manifest.Set) *source.Rendering {
	if set == nil || set.Rendering == nil {
		return &source.Rendering{}
	}
	return set.Rendering
}

// deploysUnseen reports whether an object has a controller apply files in a way that is not followed.
func deploysUnseen(o manifest.Object) bool {
	h := o.Head()
	return classOf(h) == deploys && !gitops.IsFollowed(h.Group, h.Kind) && h.Group != "source.toolkit.fluxcd.io"
}

// isRendered reports whether an object is an app, or something that an app has used.
func (c *Change) isRendered(h *manifest.Header) bool {
	reference := h.Kind + "/" + h.Name
	isUsed := renderingOf(c.sides.Base).References[reference] || renderingOf(c.sides.Head).References[reference]
	return gitops.IsFollowed(h.Group, h.Kind) || isUsed && classOf(h) == deploys
}

// accountForRendering reports each app, chart or kustomization in which the change alters what is not rendered.
func (a *accountant) accountForRendering() {
	a.inChangedGap = map[string]fileState{}
	reported := map[string]bool{}
	for _, gap := range a.changedGaps() {
		if subject := cmp.Or(gap.Object, gap.File); !reported[subject] {
			reported[subject] = true
			a.addGap(gap)
		}
	}
	for _, n := range a.sides.Head.Notices {
		// A gap that the change touches has a finding of its own.
		if n.Kind == manifest.Rendered && !reported[cmp.Or(n.Object, n.File)] {
			a.findings = append(a.findings, finding.New(finding.Rendering, n.Object, n.Source, n.Cause))
		}
	}
	for _, kept := range a.sides.Unpruned {
		message := "it leaves the files, and is taken to stay as it is: " + kept.Why
		a.findings = append(a.findings, finding.New(finding.NotPruned, kept.Object.String(), kept.Object.Source, message))
	}
}

func (a *accountant) addGap(gap source.Gap) {
	rule := finding.NotModelled
	if gap.Object == "" {
		rule = finding.Unread
	}
	message := "what it deploys is not known in full: " + gap.Cause
	doubt := finding.New(rule, gap.Object, manifest.Source{File: gap.File, Line: gap.Line}, message)
	a.findings = append(a.findings, doubt)
	reason := fmt.Sprintf("it goes into %s, which is not rendered in full", cmp.Or(gap.Object, gap.File))
	for _, f := range gap.Inputs {
		if change, isChanged := a.files[f.Name]; isChanged && !isDocumentation(f.Name) && !sameData(change) {
			a.inChangedGap[f.Name] = fileState{state: a.treatmentOf(doubt), reason: reason}
		}
	}
}

// changedGaps returns the gaps that only one side has. Following another revision is one too, since both sides are
// rendered from the files at hand.
func (c *Change) changedGaps() (changed []source.Gap) {
	base, head := renderingOf(c.sides.Base), renderingOf(c.sides.Head)
	onlyIn := func(gaps, others []source.Gap) {
		for _, gap := range gaps {
			isTwin := func(other source.Gap) bool { return other.Object == gap.Object && other.Fingerprint == gap.Fingerprint }
			if !slices.ContainsFunc(others, isTwin) {
				changed = append(changed, gap)
			}
		}
	}
	onlyIn(head.Gaps, base.Gaps)
	onlyIn(base.Gaps, head.Gaps)

	revisions := map[string][]string{}
	for _, app := range base.Apps {
		revisions[app.String()+app.WrittenIn] = app.Revisions
		revisions[app.String()] = app.Revisions
	}
	for _, app := range head.Apps {
		before, existed := revisions[app.String()+app.WrittenIn]
		if !existed {
			before, existed = revisions[app.String()]
		}
		if existed && !slices.Equal(before, app.Revisions) {
			gap := source.Gap{Object: app.String(), File: app.WrittenIn, Line: app.Origin.Line, Inputs: app.Inputs}
			gap.Cause = "it follows another revision now, and only the files at hand are rendered. " +
				"Render both revisions, and give them to -f and --base"
			changed = append(changed, gap)
		}
	}
	return changed
}

// findPropagatedDeployers finds the objects of the apps that Karmada sends to its members. A controller in each member
// deploys those, and Karmada never sees them.
func (a *objectAccountant) findPropagatedDeployers() map[manifest.Key]string {
	deployers := map[manifest.Key]string{}
	propagated := map[string]bool{}
	for key, w := range a.workloads {
		if gitops.IsFollowed(key.Group, key.Kind) && isPropagated(w) {
			propagated[key.Kind+"/"+key.Name] = true
		}
	}
	if len(propagated) == 0 {
		return deployers
	}
	for _, r := range slices.Concat(cmp.Or(a.sides.Base, &manifest.Set{}).Readings, a.sides.Head.Readings) {
		for app := r.Document.App; app != nil; app = app.Parent {
			for i := 0; propagated[app.Kind+"/"+app.Metadata.Name] && i < len(r.Objects); i++ {
				deployers[r.Objects[i].Head().Key] = app.String()
			}
		}
	}
	return deployers
}
