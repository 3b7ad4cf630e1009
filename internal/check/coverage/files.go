package coverage

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

const (
	renderIt  = "Render both sides and give them to -f and --base, or leave it out with --exclude"
	excludeIt = "If it has no bearing on pods, leave it out with --exclude"
)

// fileState is what is known of a file.
type fileState struct {
	state  result.Treatment
	reason string
	// wayOut is set for a file that was not read, and so needs a finding of its own.
	wayOut string
}

func noEffect(reason string) fileState { return fileState{state: result.NoEffect, reason: reason} }

func unread(reason, wayOut string) fileState { return fileState{result.Unknown, reason, wayOut} }

func (a *accountant) accountForFiles() (files []result.ChangedFile) {
	add := func(name string, edit result.Edit, s fileState) {
		if s.wayOut != "" {
			f := finding.New(finding.Unread, "", manifest.Source{File: name}, s.reason+". "+s.wayOut)
			a.findings = append(a.findings, f)
			s.state = a.treatmentOf(f)
		}
		files = append(files, result.ChangedFile{File: name, Edit: edit, State: s.state, Reason: s.reason})
	}
	hasRenderer := a.hasRenderer()
	for _, change := range a.sides.Files {
		edit := editOf(change.Before != nil, change.After != nil)
		if change.Moved {
			edit = result.Renamed
		}
		add(change.File().Name, edit, a.stateOfFile(change, hasRenderer))
	}
	for _, gap := range a.sides.Gaps {
		add(gap.Path, result.Modified, unread(gap.Cause, excludeIt))
	}
	return files
}

func (a *accountant) stateOfFile(change source.Change, hasRenderer bool) fileState {
	f := change.File()
	readings := a.readingsOf(change)
	if i := slices.IndexFunc(readings, func(r *manifest.Reading) bool { return r.Unrendered }); i >= 0 {
		return unrenderedState(change, readings[i])
	}
	if h := a.manifestInState(change); h != nil {
		return unread(fmt.Sprintf("the change puts %s into the state, which is not judged, though it lies among the "+
			"manifests", h), "Move it out of the state, or move the state out of the paths of -f")
	}
	if s, isInGap := a.inChangedGap[f.Name]; isInGap {
		return s
	}
	objects, hasObjects := a.stateOfObjects(readings)
	isRenderedOtherwise := f.IsAltered || f.Use == source.BuildInput && f.Chart != "" && f.NeededBy != ""
	switch {
	case isRenderedOtherwise && !isDocumentation(f.Name) && !sameData(change):
		return unread(fmt.Sprintf("%s deploys from it, and that is not rendered", f.NeededBy), renderIt)
	case hasObjects && objects.state != result.NoEffect:
		return objects
	case f.Use == source.Excluded:
		return fileState{state: result.Excluded, reason: "it matches --exclude"}
	case f.Use == source.Reserved:
		return noEffect("it is the state or one of karmadapn's own files, and is not applied")
	case f.Use == source.NotDeployed:
		return noEffect("nothing deploys it to Karmada")
	case f.Use == source.NotBuilt:
		return noEffect("the kustomization does not read it")
	case f.Use == source.BuildInput && sameData(change):
		return noEffect("only comments or layout change")
	case f.Use == source.BuildInput && !hasObjects:
		return noEffect("it changes nothing that is built")
	case f.Use == source.BuildInput:
		return objects
	case slices.ContainsFunc(readings, func(r *manifest.Reading) bool { return r.LeftOut }):
		return unlistedState(change)
	case slices.ContainsFunc(readings, func(r *manifest.Reading) bool { return r.Problems != nil }):
		return noEffect("what could not be read in the base is unchanged or gone")
	case hasObjects && !slices.ContainsFunc(readings, func(r *manifest.Reading) bool { return r.Skipped > 0 }):
		return objects
	case hasObjects && a.sides.Base == nil:
		return objects
	case slices.ContainsFunc(readings, func(r *manifest.Reading) bool { return r.HasHooks && r.Skipped == 0 }):
		return noEffect("it has only Helm tests")
	}
	return stateOfOtherFile(change, hasRenderer)
}

func (a *accountant) readingsOf(change source.Change) (readings []*manifest.Reading) {
	if change.After != nil {
		readings = a.after[change.After.Name]
	}
	if change.Before != nil {
		readings = slices.Concat(readings, a.before[change.Before.Name])
	}
	return readings
}

// stateOfObjects returns the gravest treatment among the changed objects that a file went into.
func (a *accountant) stateOfObjects(readings []*manifest.Reading) (s fileState, hasObjects bool) {
	s = noEffect("no object changes")
	for _, r := range readings {
		for _, o := range r.Objects {
			hasObjects = true
			changed, isChanged := a.states[o.Head().Key]
			if !isChanged || gravest(changed.State, s.state) != changed.State {
				continue
			}
			s = fileState{state: changed.State}
			if changed.Reason != "" {
				s.reason = changed.Object + ": " + changed.Reason
			}
		}
	}
	return s, hasObjects
}

// unrenderedState is for a template, or a file that goes into a kustomization which needs the network or Helm.
func unrenderedState(change source.Change, r *manifest.Reading) fileState {
	switch f := change.File(); {
	case r.Document.Inputs == nil && f.Chart != "":
		return unread(fmt.Sprintf("it is part of the Helm chart %s, which is not rendered", f.Chart), renderIt)
	case !r.Document.IsFailedBuild():
		return unread("it is a template, which is not rendered", renderIt)
	case isDocumentation(f.Name):
		return noEffect("it is documentation")
	case sameData(change):
		return noEffect("only comments or layout change")
	}
	reason := fmt.Sprintf("it goes into the kustomization %s, which cannot be built here", r.Document.Name)
	return unread(reason, renderIt)
}

func unlistedState(change source.Change) fileState {
	if sameData(change) {
		return noEffect("only comments or layout change")
	}
	if change.Before != nil && change.Before.Use == source.BuildInput {
		return noEffect("the change takes it out of its kustomization")
	}
	return unread("no kustomization or app beside it lists it, so it was not read",
		"List it, name it with -f if it is applied on its own, or leave it out with --exclude")
}

// hasRenderer reports whether something on either side turns files into objects in a way that is not followed.
func (a *accountant) hasRenderer() bool {
	for _, set := range []*manifest.Set{a.sides.Base, a.sides.Head} {
		if set == nil {
			continue
		}
		if slices.ContainsFunc(set.Readings, func(r manifest.Reading) bool { return r.Unrendered }) ||
			slices.ContainsFunc(set.Notices, isTemplateNotice) ||
			slices.ContainsFunc(set.Objects, deploysUnseen) || renderingOf(set).HasLooseChart {
			return true
		}
	}
	return false
}

func isTemplateNotice(n manifest.Notice) bool {
	return n.Kind == manifest.Unread && n.Cause != manifest.UnlistedCause
}

// texts returns a file before and after. A side that lacks it, or cannot read it, is empty.
func texts(change source.Change) (before, after []byte, readable bool) {
	var errBefore, errAfter error
	if change.Before != nil {
		before, errBefore = change.Before.Text()
	}
	if change.After != nil {
		after, errAfter = change.After.Text()
	}
	return before, after, errBefore == nil && errAfter == nil
}

// sameData reports whether a YAML or JSON file changes only in comments and layout.
func sameData(change source.Change) bool {
	if change.Moved || change.Before == nil || change.After == nil {
		return false
	}
	name := change.After.Name
	if !source.IsManifestName(name) && !kustomize.IsFile(name) {
		return false
	}
	before, after, readable := texts(change)
	// A template tag is filled in even inside a comment, and can then write more lines.
	tagged := bytes.Contains(before, []byte("{{")) || bytes.Contains(after, []byte("{{"))
	return readable && !tagged && manifest.SameData(before, after)
}
