package source

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// kustomization is a directory with a kustomization file.
type kustomization struct {
	// dir is as it was reached, and actual is without links.
	dir, actual string
	outline     kustomize.Outline
	// unlisted is true if it is part of a kustomization on the other side of a change, and is not on this side.
	unlisted bool
}

func (w *walker) addKustomization(dir string) {
	k := &kustomization{
		dir:     dir,
		actual:  kustomize.Real(dir),
		outline: kustomize.ReadOutline(dir, w.tree.readFile),
	}
	w.tree.kustomizations[w.index] = append(w.tree.kustomizations[w.index], k)
}

// buildAll builds the kustomizations under one path, and settles the use of the files that were found there.
func (t *Tree) buildAll(ctx context.Context, index int, walked []*File) []Document {
	all := t.kustomizations[index]
	if len(all) == 0 {
		return nil
	}
	b := builder{walker: t.newWalker(index), byRealPath: map[string]*File{}}
	for _, f := range walked {
		b.byRealPath[kustomize.Real(f.Actual)] = f
		if f.Use == Manifest && !f.isTemplate() && t.isBesideKustomization(f) { // until a build reads it
			f.Use = Unlisted
		}
	}
	var documents []Document
	for _, k := range t.standalone(index) {
		file := b.byRealPath[kustomize.Real(kustomize.FileIn(k.dir))]
		if file == nil && t.repository != nil {
			file = t.fileAt(kustomize.FileIn(k.dir))
		}
		if file == nil || !file.isClaimed {
			documents = append(documents, b.documentsOf(ctx, k)...)
		}
	}
	return documents
}

// isBesideKustomization reports whether a file is in or below the directory of a kustomization under the same path.
func (t *Tree) isBesideKustomization(f *File) bool {
	if len(t.kustomizations[f.path]) == 0 {
		return false
	}
	actual := kustomize.Real(f.Actual)
	return slices.ContainsFunc(t.kustomizations[f.path], func(k *kustomization) bool { return Within(actual, k.actual) })
}

// standalone returns the kustomizations under one path that are built on their own, unless an app deploys them.
func (t *Tree) standalone(index int) []*kustomization {
	all := t.kustomizations[index]
	included := includedPaths(all)
	return slices.DeleteFunc(slices.Clone(all), func(k *kustomization) bool {
		isPart := included[k.actual] || k.outline.Component || k.unlisted
		return isPart && !t.paths[index].Kustomize
	})
}

func (t *Tree) build(ctx context.Context, k *kustomization) (kustomize.Result, error) {
	find := func(reference helm.Reference) string { return t.workspace(ctx).FindChart(reference) }
	return t.renderers.kustomize.Build(kustomize.Target{Dir: k.dir, FindChart: find})
}

// includedPaths returns the real paths on which some kustomizations build.
func includedPaths(all []*kustomization) map[string]bool {
	included := map[string]bool{}
	for _, k := range all {
		for _, path := range k.outline.Includes {
			included[path] = true
		}
	}
	return included
}

// builder builds the kustomizations under one path.
type builder struct {
	*walker
	byRealPath map[string]*File
}

// documentsOf returns a document for each object of a kustomization, or one that says why it cannot be built.
func (b builder) documentsOf(ctx context.Context, k *kustomization) []Document {
	result, err := b.tree.build(ctx, k)
	var inputs []*File
	for _, actual := range result.Read {
		inputs = append(inputs, b.input(k, actual))
	}
	if err != nil {
		d := b.failure(k.dir, err)
		d.Inputs = inputs
		return []Document{d}
	}
	b.tree.addGaps(result.Gaps, b.path.shown(kustomize.FileIn(k.dir)), inputs)
	var documents []Document
	for _, o := range result.Objects {
		d := Document{Path: b.path, Line: o.Line, File: b.byRealPath[kustomize.Real(o.File)], Inputs: inputs}
		d.Name = b.path.shown(o.File)
		d.IsRendered = d.File != nil && d.File.isTemplate()
		d.Text = func() ([]byte, error) { return o.JSON, nil }
		documents = append(documents, d)
	}
	return documents
}

// input records that a file goes into a kustomization. It may lie outside the given paths.
func (b builder) input(k *kustomization, actual string) *File {
	f := b.byRealPath[actual]
	if f == nil {
		relative, _ := filepath.Rel(k.actual, actual) // both are absolute
		name := filepath.Join(k.dir, relative)
		if kustomize.Real(name) != actual { // the kustomization was reached through a link
			name = actual
		}
		f = b.addFile(name, BuildInput, "")
		b.byRealPath[actual] = f
	}
	if f.path == b.index || f.Use != Manifest { // another path may name it as a manifest too
		f.Use = BuildInput
	}
	return f
}
