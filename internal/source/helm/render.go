package helm

import (
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/templating"
)

// ChartFile makes a directory a chart.
const ChartFile = "Chart.yaml"

// Release is one installation of a chart.
type Release struct {
	// Chart is a directory or an archive.
	Chart string `json:"-"`
	// Name is the chart's if it is empty.
	Name, Namespace string
	Values          Values
	// Defaults, if set, replaces the chart's values.yaml.
	Defaults             Values
	SkipCRDs, SkipSchema bool
	// KubeVersion and APIVersions, if set, replace and add to the renderer's capabilities.
	KubeVersion string
	APIVersions []string
	// Find returns a local copy of a chart that is in some repository, or "".
	Find func(Reference) string `json:"-"`
}

// Result is a rendered release.
type Result struct {
	Objects []built.Object
	Gaps    []built.Gap
	// Read has the files of the chart and of its dependencies, even if it could not be rendered.
	Read []string
}

// Renderer renders releases. It is safe for concurrent use.
type Renderer struct {
	// Watchdog is for all the templates of a run, those of ApplicationSets too.
	Watchdog templating.Watchdog
	Disk     built.Disk
	// Cluster says what the API server offers. It is called only if there is a chart.
	Cluster func() Cluster
	// IsIgnored reports whether git ignores a path. It may be nil.
	IsIgnored func(path string) bool

	// rendered has, by the fingerprint of a release, a function that renders it once.
	rendered sync.Map
	start    sync.Once
	server   *common.Capabilities
}

// Render renders a release.
func (r *Renderer) Render(release Release) (Result, error) {
	r.start.Do(func() {
		log.SetOutput(io.Discard) // Helm's warnings quote values, which may be secret
		r.server = r.Cluster().capabilities()
	})
	loaded, err := r.load(release)
	if err != nil {
		return Result{Read: Files(release.Chart)},
			fmt.Errorf("helm: the chart %s: %s", filepath.Base(release.Chart), withoutValues(err))
	}
	result := Result{Read: loaded.files}

	fingerprint := built.Fingerprint(loaded.digests, release)
	renderOnce := sync.OnceValues(func() (Result, error) {
		render := func() (Result, error) { return r.render(loaded, release) }
		return templating.Watch(&r.Watchdog, filepath.Base(release.Chart), render)
	})
	shared, _ := r.rendered.LoadOrStore(fingerprint, renderOnce)
	output, err := shared.(func() (Result, error))()
	if err != nil {
		return result, err
	}
	result.Gaps = slices.Concat(output.Gaps, loaded.stale)
	for _, object := range output.Objects {
		object.File, object.Line = locate(release.Chart, object), 1
		result.Objects = append(result.Objects, object)
	}
	return result, nil
}

// render returns objects whose files are the names of their templates, so that another copy of the chart can use them.
func (r *Renderer) render(loaded *loadedChart, release Release) (Result, error) {
	c := loaded.chart
	if strings.EqualFold(c.Metadata.Type, "library") {
		return Result{}, fmt.Errorf("helm: %s is a library, which cannot be installed", c.Name())
	}
	if release.Defaults != nil {
		c.Values = release.Defaults
	}
	if err := chartutil.ProcessDependencies(c, release.Values); err != nil {
		return Result{}, fmt.Errorf("helm: %w", err)
	}
	top, err := r.renderValues(c, release)
	if err != nil {
		return Result{}, fmt.Errorf("helm: %w", err)
	}
	values := top["Values"].(common.Values)
	result := Result{Gaps: loaded.gapsOfMissing(values)}
	inputs := built.Fingerprint(loaded.templateDigests, values, release.Name, release.Namespace)

	texts, err := execute(c, top, nothingFound)
	if err != nil && result.Gaps != nil { // the missing chart may define what the templates use
		return Result{}, built.Unavailable{Cause: result.Gaps[0].Cause}
	}
	if err != nil {
		return Result{}, fmt.Errorf("helm: %s", strings.Join(strings.Fields(withoutSecrets(err, c, values)), " "))
	}
	if !release.SkipCRDs {
		for _, crd := range c.CRDObjects() {
			texts[filepath.ToSlash(crd.Filename)] = string(crd.File.Data)
		}
	}
	result.Objects, err = r.objectsIn(texts, c)
	if err != nil {
		return Result{}, err
	}
	if name := r.templateWhoseLookupMatters(c, top, texts); name != "" {
		cause := fmt.Sprintf("the template %s uses lookup, so its text depends on what is in the cluster", name)
		result.Gaps = append(result.Gaps, built.Gap{Cause: cause, Fingerprint: inputs})
	}
	return result, nil
}

// renderValues returns what a template sees as its dot.
func (r *Renderer) renderValues(c *chart.Chart, release Release) (common.Values, error) {
	capabilities, err := withOverrides(r.server, release)
	if err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	if options.Name == "" {
		options.Name = c.Name()
	}
	const skipSchema = true // Helm's own validator downloads what a schema refers to
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c, release.Values, options, capabilities, skipSchema)
	if err != nil || release.SkipSchema {
		return top, err
	}
	return top, validate(c, top["Values"].(common.Values))
}

// objectsIn splits the output of each template into objects.
func (r *Renderer) objectsIn(texts map[string]string, c *chart.Chart) ([]built.Object, error) {
	var all []built.Object
	total := 0
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		total += len(texts[name])
		if total > templating.MaxBytes {
			return nil, fmt.Errorf("helm: the templates make more than the limit of %d bytes", templating.MaxBytes)
		}
		objects, err := r.Disk.Split(strings.TrimPrefix(name, c.Name()+"/"), []byte(texts[name]))
		if err != nil {
			return nil, fmt.Errorf("helm: the output of %s is not valid: %s", name, withoutValues(err))
		}
		all = append(all, objects...)
	}
	return all, nil
}

// locate returns the template of an object on disk. One that is in an archive or in another directory is not found.
func locate(chartPath string, object built.Object) string {
	for _, name := range []string{object.File, ChartFile} {
		file := filepath.Join(chartPath, name)
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return chartPath
}
