package gitops

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// helmRelease is the spec of a HelmRelease.
type helmRelease struct {
	fluxTarget
	Chart struct {
		Spec chartSpec `json:"spec"`
	} `json:"chart"`
	ChartRef    *objectReference  `json:"chartRef"`
	ReleaseName string            `json:"releaseName"`
	Values      helm.Values       `json:"values"`
	ValuesFrom  []objectReference `json:"valuesFrom"`
	Install     struct {
		CRDs                    string `json:"crds"`
		DisableSchemaValidation bool   `json:"disableSchemaValidation"`
	} `json:"install"`
	PostRenderers []struct {
		Kustomize fluxPatches `json:"kustomize"`
	} `json:"postRenderers"`
}

// chartSpec says which chart is meant.
type chartSpec struct {
	Chart       string          `json:"chart"`
	Version     string          `json:"version"`
	SourceRef   objectReference `json:"sourceRef"`
	ValuesFiles []string        `json:"valuesFiles"`
	// ValuesFile is from Flux's beta versions, and comes before the others.
	ValuesFile               string `json:"valuesFile"`
	IgnoreMissingValuesFiles bool   `json:"ignoreMissingValuesFiles"`
}

// locatedChart is a HelmRelease's chart on disk.
type locatedChart struct {
	spec   chartSpec
	source fluxSource
	// path is the chart, and top the directory from which its valuesFiles count.
	path, top string
}

func (w *Workspace) renderHelmRelease(app *App, refs references) {
	var spec helmRelease
	if app.Err = decodeSpec(app.Origin.JSON, &spec); app.Err != nil {
		return
	}
	app.Destination = spec.destinationOf(app)
	app.Namespace = cmp.Or(spec.TargetNamespace, app.Metadata.Namespace)
	app.Prunes, app.Cascades = true, true

	values, valuesErr := spec.values(refs)
	chart, err := w.locateChart(app, &spec, refs)
	switch {
	case err == nil && w.Skips(chart.path):
		return
	case err == nil && valuesErr == nil:
		app.Objects, err = w.install(app, &spec, chart, values)
	case err == nil:
		app.Read = append(app.Read, helm.Files(chart.path)...)
		err = valuesErr
	}
	if err != nil {
		app.fail(withoutSecrets(err, app), spec, values, chart.spec, chart.source, w.ContentsOf(app.Read))
		return
	}
	spec.label(app, map[string]string{"app.kubernetes.io/managed-by": "Helm"})
}

// withoutSecrets keeps only the place of an error in a chart that was given secret values. A template can quote them.
func withoutSecrets(err error, app *App) error {
	if app.SecretValues == nil || built.IsUnavailable(err) {
		return err
	}
	place := regexp.MustCompile(`[\w./-]*templates/[\w./-]+(:\d+)?`).FindString(err.Error())
	return fmt.Errorf("%s cannot be rendered (the cause could quote a Secret; helm template prints it)",
		cmp.Or(place, "the chart"))
}

func (w *Workspace) locateChart(app *App, spec *helmRelease, refs references) (chart locatedChart, err error) {
	chart.spec = spec.Chart.Spec
	if spec.ChartRef != nil {
		if chart.source, err = refs.source(*spec.ChartRef); err != nil {
			return chart, err
		}
		chart.spec = chart.source.chartSpec
	}
	isOCI := spec.ChartRef != nil && spec.ChartRef.Kind != "HelmChart"
	if !isOCI {
		if chart.source, err = refs.source(chart.spec.SourceRef); err != nil {
			return chart, err
		}
	}
	reference := helm.Reference{Repository: chart.source.URL, Name: chart.spec.Chart, Version: chart.spec.Version}
	switch {
	case isOCI:
		reference.Name = path.Base(chart.source.URL)
		reference.Version = cmp.Or(chart.source.Ref.SemVer, strings.TrimPrefix(chart.source.Ref.Tag, "latest"))
		app.noteRevision(chart.source.Ref.Digest)
	case chart.spec.SourceRef.Kind != "HelmRepository":
		if chart.top, err = w.topOf(app, chart.source); err == nil {
			chart.path, err = existingPath(chart.top, chart.spec.Chart)
		}
		return chart, err
	}
	chart.path = w.FindChart(reference)
	chart.top = chart.path
	if chart.path == "" {
		return chart, reference.Unavailable()
	}
	return chart, nil
}

func (w *Workspace) install(app *App, spec *helmRelease, chart locatedChart, values helm.Values) ([]built.Object, error) {
	defaults, err := w.defaultsOf(app, chart)
	if err != nil {
		app.Read = append(app.Read, helm.Files(chart.path)...)
		return nil, err
	}
	objects, err := w.render(app, helm.Release{
		Chart:      chart.path,
		Name:       spec.releaseName(app),
		Namespace:  cmp.Or(app.Namespace, "default"),
		Values:     values,
		Defaults:   defaults,
		SkipCRDs:   spec.Install.CRDs == "Skip",
		SkipSchema: spec.Install.DisableSchemaValidation,
	})
	for _, renderer := range spec.PostRenderers {
		if err == nil && objects != nil {
			objects, err = w.postRender(app, objects, renderer.Kustomize)
		}
	}
	return objects, err
}

// defaultsOf merges the valuesFiles, which take the place of the chart's values.yaml. It returns nil without any.
func (w *Workspace) defaultsOf(app *App, chart locatedChart) (defaults helm.Values, err error) {
	names := chart.spec.ValuesFiles
	if chart.spec.ValuesFile != "" {
		names = slices.Concat([]string{chart.spec.ValuesFile}, names)
	}
	for _, name := range names {
		if strings.HasSuffix(chart.top, ".tgz") {
			return nil, built.Unavailablef("its valuesFiles are in an archive. Unpack %s", filepath.Base(chart.top))
		}
		file, err := existingPath(chart.top, name)
		if err != nil && chart.spec.IgnoreMissingValuesFiles {
			continue
		}
		if err != nil {
			return nil, err
		}
		app.Read = append(app.Read, file)
		if defaults, err = helm.MergeFile(defaults, w.Disk, file); err != nil {
			return nil, err
		}
	}
	return defaults, nil
}

// releaseName is the name that Flux gives a release. It shortens one that Helm would refuse.
func (spec *helmRelease) releaseName(app *App) string {
	const longest, hashLength = 53, 12
	name := cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+app.Metadata.Name, "-"))
	if len(name) <= longest {
		return name
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	return name[:longest-hashLength-1] + "-" + hash[:hashLength]
}

// postRender patches a release's objects with kustomize. They keep their templates as their files.
func (w *Workspace) postRender(app *App, objects []built.Object, patches fluxPatches) ([]built.Object, error) {
	target := kustomize.Target{Dir: w.Root, Added: map[string][]byte{}}
	k := &types.Kustomization{}
	templates := map[string]built.Object{}
	for i, object := range objects {
		name := fmt.Sprintf(".rendered-%d.json", i)
		target.Added[name] = object.JSON
		templates[name] = object
		k.Resources = append(k.Resources, name)
	}
	patches.addTo(k)
	target.Added[konfig.DefaultKustomizationFileName()], _ = yaml.Marshal(k) // it came from JSON
	patched, err := w.build(app, target)
	for i, object := range patched {
		template := templates[filepath.Base(object.File)]
		patched[i].File, patched[i].Line = template.File, template.Line
	}
	return patched, err
}
