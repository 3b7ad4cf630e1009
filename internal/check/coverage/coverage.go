// Package coverage accounts for everything in a change, so that a check passes only what it has understood.
//
// Each changed file, object and field gets one of four treatments: it is judged, it is known to have no effect on pods,
// the user has excluded it, or it is unknown. Unknown is the default. Whatever is unknown becomes a finding that leaves
// the check undecided, and that names the way out.
//
// [Compare] works from the files alone. [Change.Account] also needs the predictions, since an object matters only if
// it reaches a member.
package coverage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// Sides is what was read of a change.
type Sides struct {
	// Base is nil if there is nothing to compare with. Then everything in Head is added.
	Base, Head *manifest.Set
	// State is what the control plane holds. It may be nil.
	State *manifest.Set
	// Description says what the base is.
	Description string
	// Inexact is true if that is not quite what was asked for.
	Inexact bool
	Files   []source.Change
	Gaps    []Gap
	// Unpruned has the objects that leave the files, and that their controller leaves running. Head has them too.
	Unpruned []Unpruned
}

// Gap is a path that may have changed in a way that could not be seen.
type Gap struct{ Path, Cause string }

// Change is the files and objects that differ between two sides.
type Change struct {
	sides   Sides
	objects []changedObject
	byKey   map[manifest.Key]*changedObject
	files   map[string]source.Change
	// before and after have, by file name, the documents that each file went into.
	before, after map[string][]*manifest.Reading
}

// changedObject is one object before and after. One of the two may be nil.
type changedObject struct{ before, after manifest.Object }

func (o *changedObject) header() *manifest.Header { return cmp.Or(o.after, o.before).Head() }

// Compare finds the objects that differ.
func Compare(sides Sides) *Change {
	c := &Change{sides: sides, byKey: map[manifest.Key]*changedObject{}, files: map[string]source.Change{}}
	base := cmp.Or(sides.Base, &manifest.Set{})
	before, after := base.ByKey(), sides.Head.ByKey()
	for _, o := range sides.Head.Objects {
		if was := before[o.Head().Key]; !manifest.Same(o, was) {
			c.objects = append(c.objects, changedObject{before: was, after: o})
		}
	}
	for _, o := range base.Objects {
		if after[o.Head().Key] == nil {
			c.objects = append(c.objects, changedObject{before: o})
		}
	}
	for i := range c.objects {
		c.byKey[c.objects[i].header().Key] = &c.objects[i]
	}
	for _, f := range sides.Files {
		c.files[f.File().Name] = f
	}
	c.before, c.after = readingsByFile(base), readingsByFile(sides.Head)
	return c
}

// readingsByFile gives each file the objects that start out in it. A file in which none does, such as a patch, gets
// all those of the kustomizations that read it.
func readingsByFile(set *manifest.Set) map[string][]*manifest.Reading {
	byFile := map[string][]*manifest.Reading{}
	for i := range set.Readings {
		if f := set.Readings[i].Document.File; f != nil && !kustomize.IsFile(f.Name) {
			byFile[f.Name] = append(byFile[f.Name], &set.Readings[i])
		}
	}
	origins := maps.Clone(byFile)
	// The objects of one build follow each other, and share their list of inputs.
	for from := 0; from < len(set.Readings); {
		inputs := set.Readings[from].Document.Inputs
		var build []*manifest.Reading
		for ; from < len(set.Readings) && (build == nil || sameList(inputs, set.Readings[from].Document.Inputs)); from++ {
			build = append(build, &set.Readings[from])
		}
		for _, f := range inputs {
			if origins[f.Name] == nil || build[0].Document.IsFailedBuild() {
				byFile[f.Name] = append(byFile[f.Name], build...)
			}
		}
	}
	return byFile
}

func sameList(a, b []*source.File) bool { return len(a) > 0 && len(b) > 0 && &a[0] == &b[0] }

// HasObjects reports whether any object differs.
func (c *Change) HasObjects() bool { return len(c.objects) > 0 }

// Outcome is what became of a change. All of it may be left out if no object differs.
type Outcome struct {
	// Base is nil if there is nothing to compare with.
	Base, Head *predict.Prediction
	Touched    Touched
	// Advisories has the findings that hold whatever the run, and that the change brings.
	Advisories []result.Finding
	// LiveReplicas picks the workloads whose count in the files is ignored.
	LiveReplicas func(*manifest.Header) bool
	// Rules has the user's severities and waivers.
	Rules *check.RuleSet
}

// Account gives each file and object its treatment. It returns the advisories too, with one for everything
// that is unknown.
func (c *Change) Account(ctx context.Context, outcome Outcome) (*result.Coverage, []result.Finding) {
	a := &accountant{Change: c, outcome: outcome, states: map[manifest.Key]result.ChangedObject{}}
	a.base = newSide(outcome.Base, true)
	a.head = newSide(outcome.Head, false)
	// The account says better than the reader's notices which of the files that were not read are part of the change.
	a.findings = slices.DeleteFunc(slices.Clone(outcome.Advisories), func(f result.Finding) bool {
		return finding.Rule(f.Rule) == finding.Unread && finding.IsDoubt(f) || finding.Rule(f.Rule) == finding.Rendering
	})
	a.accountForRendering()
	account := &result.Coverage{Base: c.sides.Description, Inexact: c.sides.Inexact}
	account.Objects = a.accountForObjects(ctx)
	account.Files = a.accountForFiles()
	slices.SortStableFunc(account.Files, func(x, y result.ChangedFile) int { return cmp.Compare(x.File, y.File) })
	return account, a.findings
}

// accountant gathers one account.
type accountant struct {
	*Change
	outcome    Outcome
	base, head side
	states     map[manifest.Key]result.ChangedObject
	findings   []result.Finding
	// inChangedGap has the treatments of the files that go into something which changes and is not rendered.
	inChangedGap map[string]fileState
}

// treatmentOf returns what a doubt amounts to: unknown, unless the user's rules decide without it.
func (a *accountant) treatmentOf(doubt result.Finding) result.Treatment {
	if a.outcome.Rules != nil && a.outcome.Rules.DecidesWithout(doubt) {
		return result.Excluded
	}
	return result.Unknown
}

// gravest returns the treatment that says more: unknown, then judged, then excluded, then no effect.
func gravest(a, b result.Treatment) result.Treatment {
	order := []result.Treatment{result.NoEffect, result.Excluded, result.Judged, result.Unknown}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

func editOf(hadBefore, hasAfter bool) result.Edit {
	switch {
	case !hadBefore:
		return result.Added
	case !hasAfter:
		return result.Deleted
	}
	return result.Modified
}
