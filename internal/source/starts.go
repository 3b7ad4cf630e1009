package source

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/source/gitops"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// findStarts returns the files, kustomizations and charts that hold Argo CD's or Flux's objects.
func (t *Tree) findStarts(ctx context.Context) (starts []gitops.Start) {
	chartsWithApps := map[string]bool{}
	for _, f := range t.filesWithApps(ctx) {
		switch {
		case f.isTemplate():
			chartsWithApps[f.Chart] = true
		case !t.isBesideKustomization(f):
			text, _ := f.Text()                                  // it has just been read
			objects, _ := t.renderers.disk.Split(f.Actual, text) // the reader reports a fault
			starts = append(starts, gitops.Start{File: f.Actual, Objects: objects})
		}
	}
	for _, chart := range t.charts() {
		if chartsWithApps[chart.file.Chart] {
			result, _ := t.renderChart(ctx, chart) // Documents reports a fault
			starts = append(starts, gitops.Start{File: chart.file.Actual, Objects: result.Objects, Read: result.Read})
		}
	}
	for i := range t.given {
		for _, k := range t.standalone(i) {
			if !t.paths[i].Stored && slices.ContainsFunc(kustomize.Dependencies(k.dir, t.readFile), t.mayHaveApps) {
				result, _ := t.build(ctx, k) // Documents reports a fault
				start := gitops.Start{File: kustomize.FileIn(k.dir), Objects: result.Objects, Read: result.Read}
				starts = append(starts, start)
			}
		}
	}
	return starts
}

// filesWithApps reads every manifest, and keeps its text for the reader.
func (t *Tree) filesWithApps(ctx context.Context) (found []*File) {
	hasApps := make([]bool, len(t.Files))
	parallel.Each(ctx, len(t.Files), func(i int) {
		if f := t.Files[i]; f.Use == Manifest && t.isApplied(f) {
			hasApps[i] = gitops.MayBeIn(f.readAhead())
		}
	})
	for i, f := range t.Files {
		if hasApps[i] {
			found = append(found, f)
		}
	}
	return found
}

func (t *Tree) mayHaveApps(name string) bool {
	text, _ := t.readFile(name) // the build reports a file that it cannot read
	return gitops.MayBeIn(text)
}
