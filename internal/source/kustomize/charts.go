package kustomize

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
)

// renderedCharts is what a build knows of its helmCharts.
type renderedCharts struct {
	// chartFiles has the real paths of the charts' files.
	chartFiles []string
	gaps       []built.Gap
	// templates has, for each added file that holds a rendered object, the path of its template.
	templates map[string]string
	// namespaces has, by directory, the namespace that the kustomizations which build on it give its charts.
	namespaces map[string]string
}

// renderCharts replaces a kustomization's helmCharts with the objects that they make. kustomize would run helm.
func (f *buildFileSystem) renderCharts(dir string, k *types.Kustomization) error {
	namespace := cmp.Or(k.Namespace, f.namespaces[dir])
	for _, include := range slices.Concat(k.Resources, k.Components) {
		f.namespaces[filepath.Join(dir, include)] = namespace
	}
	home := types.HelmDefaultHome
	if k.HelmGlobals != nil {
		home = cmp.Or(k.HelmGlobals.ChartHome, home)
	}
	if !filepath.IsAbs(home) {
		home = filepath.Join(dir, home)
	}
	for _, chart := range k.HelmCharts {
		chart.Namespace = cmp.Or(chart.Namespace, namespace)
		objects, err := f.renderChart(dir, home, chart)
		if err != nil {
			return err
		}
		for _, object := range objects {
			name := fmt.Sprintf(".rendered-%d.json", len(f.templates))
			// kustomize leaves the namespace of an object with this annotation to Helm.
			marked := built.WithMetadata(object, nil, map[string]string{konfig.HelmGeneratedAnnotation: "true"})
			f.added[filepath.Join(dir, name)] = marked.JSON
			f.templates[filepath.Join(dir, name)] = object.File
			k.Resources = append(k.Resources, name)
		}
	}
	k.HelmCharts = nil
	k.HelmGlobals = nil
	return nil
}

func (f *buildFileSystem) renderChart(dir, home string, chart types.HelmChart) ([]built.Object, error) {
	path, err := f.findChart(home, chart)
	if err != nil {
		return nil, err
	}
	values, err := f.valuesOf(dir, path, chart)
	if err != nil {
		return nil, err
	}
	result, err := f.builder.Helm.Render(helm.Release{
		Chart:       path,
		Name:        cmp.Or(chart.ReleaseName, chart.NameTemplate, "release-name"),
		Namespace:   cmp.Or(chart.Namespace, "default"),
		Values:      values,
		SkipCRDs:    !chart.IncludeCRDs,
		KubeVersion: chart.KubeVersion,
		APIVersions: chart.ApiVersions,
		Find:        f.target.FindChart,
	})
	for _, name := range result.Read {
		f.chartFiles = append(f.chartFiles, Real(name))
	}
	f.gaps = append(f.gaps, result.Gaps...)
	if chart.SkipHooks {
		result.Objects = slices.DeleteFunc(result.Objects, func(o built.Object) bool {
			_, isHook := o.Head().Metadata.Annotations["helm.sh/hook"]
			return isHook
		})
	}
	return result.Objects, err
}

// findChart looks where kustomize would have pulled a chart to, and then among the user's local copies.
func (f *buildFileSystem) findChart(home string, chart types.HelmChart) (string, error) {
	if chart.Version != "" && chart.Repo != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	path := filepath.Join(home, chart.Name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	reference := helm.Reference{Repository: chart.Repo, Name: chart.Name, Version: chart.Version}
	if local := f.target.FindChart(reference); local != "" {
		return Real(local), nil
	}
	return "", fmt.Errorf("%w, or pipe it in: kubectl kustomize --enable-helm DIR | karmadapn predict -f -",
		reference.Unavailable())
}

// valuesOf merges a chart's values in kustomize's order.
func (f *buildFileSystem) valuesOf(dir, path string, chart types.HelmChart) (values helm.Values, err error) {
	var text []byte
	switch {
	case chart.ValuesMerge == "replace" && len(chart.ValuesInline) > 0:
		values = helm.Merge(nil, chart.ValuesInline)
	case remotePattern.MatchString(chart.ValuesFile):
		return nil, built.Unavailablef("its valuesFile is remote, and nothing is fetched")
	case chart.ValuesFile != "":
		text, err = f.read(filepath.Join(dir, chart.ValuesFile))
	default:
		text, _ = f.read(filepath.Join(path, "values.yaml")) // an archive has none on disk, and Helm reads it anyway
	}
	if err == nil && values == nil {
		values, err = withInlineValues(text, chart)
	}
	for _, name := range chart.AdditionalValuesFiles {
		if err == nil {
			values, err = helm.MergeFile(values, built.Disk{Read: f.read}, filepath.Join(dir, name))
		}
	}
	return values, err
}

// withInlineValues merges a values file with valuesInline. That uses up a null, which Helm then never sees.
func withInlineValues(text []byte, chart types.HelmChart) (helm.Values, error) {
	inFile, err := helm.MergeText(nil, text)
	if err != nil || len(chart.ValuesInline) == 0 {
		return inFile, err
	}
	under, _ := yaml.FromMap(inFile)            // it came from YAML
	over, _ := yaml.FromMap(chart.ValuesInline) // likewise
	if chart.ValuesMerge == "merge" {
		under, over = over, under
	}
	merged, err := merge2.Merge(over, under, yaml.MergeOptions{})
	if err != nil { // it would quote the values
		return nil, fmt.Errorf("the valuesInline of %s do not fit its values file", chart.Name)
	}
	return helm.MergeText(nil, []byte(merged.MustString()))
}
