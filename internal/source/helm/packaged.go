package helm

import (
	"fmt"
	"path/filepath"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// hasIgnoredArchive reports whether a dependency is packaged only in the working tree. A controller makes its own.
func (l *loadedChart) hasIgnoredArchive(r Reference) bool {
	archives, _ := filepath.Glob(filepath.Join(r.NeededBy, "charts", r.Name+"-*.tgz")) // a bad pattern matches nothing
	return l.isIgnored != nil && slices.ContainsFunc(archives, l.isIgnored)
}

// compareWithSource notes a gap if a packaged dependency differs from its directory. Helm, Argo CD and Flux all use the
// package, but a pipeline may make it again first.
func (l *loadedChart) compareWithSource(packaged *chart.Chart, dir string) {
	l.files = append(l.files, Files(dir)...)
	source, err := loader.Load(dir)
	if err == nil && contentsOf(source) == contentsOf(packaged) {
		return
	}
	gap := built.Gap{Cause: fmt.Sprintf(
		"the copy of %s in charts/ differs from its source. Run helm dependency update", packaged.Name())}
	if err == nil {
		gap.Fingerprint = contentsOf(source)
	}
	l.stale = append(l.stale, gap)
}

// contentsOf stands for a chart's own values and templates.
func contentsOf(c *chart.Chart) string {
	templates := map[string][]byte{}
	for _, t := range c.Templates {
		templates[t.Name] = t.Data
	}
	return built.Fingerprint(c.Values, templates)
}
