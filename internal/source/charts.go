package source

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// chartAbove returns the Helm chart that has a path among its templates, or "".
func chartAbove(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return ""
	}
	for ; absolute != filepath.Dir(absolute); absolute = filepath.Dir(absolute) {
		path = filepath.Join(path, "..")
		if filepath.Base(absolute) != "templates" {
			continue
		}
		if _, err := os.Stat(filepath.Join(path, helm.ChartFile)); err == nil {
			return path
		}
	}
	return ""
}

// addChartDependencies lists what the charts need from outside the given paths: the rest of a chart whose templates
// were given, and the charts that one names by a file:// address.
func (t *Tree) addChartDependencies() {
	for i, p := range t.paths {
		if chart := chartAbove(p.Name); chart != "" && p.Name != "-" {
			t.newWalker(i).walk(chart, Other, chart)
		}
	}
	for i := 0; i < len(t.Files); i++ { // the list grows as dependencies are found
		f := t.Files[i]
		isLeftOut := f.Use != Manifest && f.Use != Other
		if filepath.Base(f.Actual) != helm.ChartFile || isLeftOut {
			continue
		}
		for _, dir := range helm.LocalDependencies(filepath.Dir(f.Actual)) {
			t.newWalker(f.path).walk(dir, Other, dir)
		}
	}
}

// isTemplate reports whether a file is among the templates of a chart.
func (f *File) isTemplate() bool {
	relative, _ := filepath.Rel(f.Chart, f.Name) // the file was found below the chart
	return f.Chart != "" && strings.Contains("/"+filepath.ToSlash(relative), "/templates/")
}

// looseChart is a chart under the given paths.
type looseChart struct {
	// path is its directory or its archive, and file its Chart.yaml or that archive.
	path string
	file *File
}

// charts lists the charts that can be installed on their own.
func (t *Tree) charts() (charts []looseChart) {
	isDependency := map[string]bool{}
	for _, f := range t.Files {
		dir := filepath.Dir(f.Actual)
		switch {
		case f.Use == Excluded || f.Use == Hidden || f.Use == NotBuilt || !t.isApplied(f) || f.path >= t.given:
		case strings.HasSuffix(f.Actual, ".tgz") && f.Actual == t.paths[f.path].Name:
			charts = append(charts, looseChart{f.Actual, f})
		case filepath.Base(f.Actual) == helm.ChartFile && f.Use != Other && filepath.Dir(f.Name) == filepath.Clean(f.Chart):
			charts = append(charts, looseChart{dir, f})
			for _, dependency := range helm.LocalDependencies(dir) {
				isDependency[kustomize.Real(dependency)] = true
			}
		}
	}
	return slices.DeleteFunc(charts, func(chart looseChart) bool {
		if t.Excludes(filepath.Join(chart.path, "templates")) {
			return true
		}
		return isDependency[kustomize.Real(chart.path)] || helm.IsLibrary(chart.path)
	})
}

// renderChart renders a chart with its own values, and those that the user gives.
func (t *Tree) renderChart(ctx context.Context, chart looseChart) (helm.Result, error) {
	w, o := t.workspace(ctx), t.options.Render
	values := helm.Values{}
	var valuesFiles []string
	var err error
	for _, name := range o.ValuesFiles {
		name = t.locate(name)
		valuesFiles = append(valuesFiles, name)
		_, missing := os.Stat(name)
		if isNew := t.head != nil && missing != nil; err == nil && !isNew {
			values, err = helm.MergeFile(values, w.Disk, name)
		}
	}
	for _, assignment := range o.Set {
		if err == nil {
			err = helm.Set(values, assignment, false)
		}
	}
	result := helm.Result{Read: helm.Files(chart.path)}
	if err == nil {
		result, err = w.Helm.Render(helm.Release{
			Chart: chart.path, Name: o.ReleaseName, Namespace: o.Namespace, Values: values, Find: w.FindChart,
		})
	}
	result.Read = slices.Concat(result.Read, valuesFiles)
	if built.IsUnavailable(err) {
		fingerprint := built.Fingerprint(w.ContentsOf(result.Read), o.Set)
		return helm.Result{Read: result.Read, Gaps: []built.Gap{{Cause: err.Error(), Fingerprint: fingerprint}}}, nil
	}
	return result, err
}

// chartDocuments renders the charts that nothing deploys.
func (t *Tree) chartDocuments(ctx context.Context) (documents []Document) {
	charts := slices.DeleteFunc(t.charts(), func(chart looseChart) bool {
		return chart.file.isClaimed || chart.file.Use == BuildInput
	})
	if len(charts) == 0 {
		t.passOverLibraries()
		return nil
	}
	t.workspace(ctx)
	t.rendering.HasLooseChart = true
	results := make([]helm.Result, len(charts))
	errs := make([]error, len(charts))
	parallel.Each(ctx, len(charts), func(i int) { results[i], errs[i] = t.renderChart(ctx, charts[i]) })
	for i, chart := range charts {
		inputs := t.filesAt(results[i].Read)
		for _, f := range inputs {
			if f.Use != Excluded && f.Use != Reserved {
				f.Use = BuildInput
			}
		}
		t.addGaps(results[i].Gaps, chart.file.Name, inputs)
		if errs[i] != nil {
			d := t.newWalker(chart.file.path).failure(chart.path, errs[i])
			d.Inputs = inputs
			documents = append(documents, d)
		}
		documents = append(documents, t.builtDocuments(results[i].Objects, inputs, chart.file.Name)...)
	}
	t.passOverLibraries()
	return documents
}

// passOverLibraries keeps the templates of a library that no chart here uses from being read as manifests.
func (t *Tree) passOverLibraries() {
	for _, f := range t.Files {
		if f.Use == Manifest && f.isTemplate() && helm.IsLibrary(chartAbove(f.Actual)) {
			f.Use = Other
		}
	}
}

func (t *Tree) addGaps(gaps []built.Gap, file string, inputs []*File) {
	for _, gap := range gaps {
		t.rendering.Gaps = append(t.rendering.Gaps, Gap{Gap: gap, File: file, Inputs: inputs})
	}
}
