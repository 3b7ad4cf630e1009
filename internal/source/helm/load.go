package helm

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// maxDependencyDepth ends a cycle of charts that name each other.
const maxDependencyDepth = 16

// Reference names a chart in a repository.
type Reference struct {
	Repository, Name string
	// Version is a range, and may be empty.
	Version string
	// NeededBy is the directory of the chart that depends on it, if any.
	NeededBy string
}

// Unavailable says that the chart is not here, and how to supply it.
func (r Reference) Unavailable() error {
	name := strings.TrimSpace(r.Name + " " + r.Version)
	return built.Unavailablef("the chart %s is not here, and nothing is fetched. Give a local copy with "+
		"--repository %s=PATH", name, cmp.Or(built.WithoutCredentials(r.Repository), "URL"))
}

// In returns the chart if a path is it, or is a directory with it under its name or as an archive. Otherwise it
// returns "". Of several versions in the range it takes the last by name.
func (r Reference) In(path string) string {
	archives, _ := filepath.Glob(filepath.Join(path, r.Name+"-*"))
	slices.Reverse(archives)
	for _, candidate := range slices.Concat([]string{path, filepath.Join(path, r.Name)}, archives) {
		about := metadataOf(candidate)
		if about == nil || about.Name != r.Name {
			continue
		}
		if r.Version == "" || chartutil.IsCompatibleRange(r.Version, about.Version) {
			return candidate
		}
	}
	return ""
}

// metadataOf returns the Chart.yaml of a directory or an archive, or nil.
func metadataOf(path string) *chart.Metadata {
	if strings.HasSuffix(path, ".tgz") {
		if c, err := loader.LoadFile(path); err == nil {
			return c.Metadata
		}
		return nil
	}
	about, _ := chartutil.LoadChartfile(filepath.Join(path, ChartFile)) // Render reports a fault
	return about
}

// IsLibrary reports whether a chart only lends templates to others.
func IsLibrary(dir string) bool {
	about := metadataOf(dir)
	return about != nil && strings.EqualFold(about.Type, "library")
}

// LocalDependencies returns the directories of the charts that a chart names by a file:// address.
func LocalDependencies(dir string) (dirs []string) {
	about := metadataOf(dir)
	if about == nil {
		return nil
	}
	for _, d := range about.Dependencies {
		if local := localPath(dir, d); local != "" {
			dirs = append(dirs, local)
		}
	}
	return dirs
}

func localPath(dir string, d *chart.Dependency) string {
	if d == nil {
		return ""
	}
	relative, isLocal := strings.CutPrefix(d.Repository, "file://")
	if !isLocal || filepath.IsAbs(relative) {
		return ""
	}
	return filepath.Join(dir, relative)
}

// loadedChart is a chart with those of its dependencies that are here.
type loadedChart struct {
	chart *chart.Chart
	files []string
	// digests stands for the names and contents of all files. templateDigests leaves out values and documentation.
	digests, templateDigests []string
	missing                  []missingChart
	// stale has a gap for each packaged dependency that differs from the directory that it was made from.
	stale     []built.Gap
	find      func(Reference) string
	isIgnored func(path string) bool
}

// missingChart is a dependency that would have to be downloaded.
type missingChart struct {
	reference Reference
	// dependency is where Helm notes whether it is enabled.
	dependency *chart.Dependency
	// isDirect is true if the release's own chart names it.
	isDirect bool
}

func (r *Renderer) load(release Release) (*loadedChart, error) {
	l := &loadedChart{find: release.Find, isIgnored: r.IsIgnored}
	var err error
	l.chart, err = l.add(release.Chart, 0)
	return l, err
}

// add loads a chart, and gives it the dependencies that helm dependency build would.
func (l *loadedChart) add(path string, depth int) (*chart.Chart, error) {
	if depth > maxDependencyDepth {
		return nil, errors.New("its dependencies form a cycle")
	}
	c, err := loader.Load(path)
	if err != nil {
		return nil, err
	}
	l.noteFiles(path, c)
	shipped := slices.Clone(c.Dependencies())
	for _, d := range c.Metadata.Dependencies {
		reference := Reference{Repository: d.Repository, Name: d.Name, Version: d.Version, NeededBy: path}
		local := localPath(path, d)
		packaged := slices.IndexFunc(shipped, reference.matches)
		hasSource := local != "" && metadataOf(local) != nil
		switch {
		case hasSource && packaged >= 0 && !l.hasIgnoredArchive(reference):
			l.compareWithSource(shipped[packaged], local)
			continue
		case hasSource:
			c.SetDependencies(slices.DeleteFunc(c.Dependencies(), reference.matches)...)
		case slices.ContainsFunc(c.Dependencies(), reference.matches):
			continue
		default:
			local = l.find(reference)
		}
		if local == "" {
			l.missing = append(l.missing, missingChart{reference, d, depth == 0})
			continue
		}
		dependency, err := l.add(local, depth+1)
		if err != nil {
			return nil, fmt.Errorf("the dependency %s: %w", d.Name, err)
		}
		c.AddDependency(dependency)
	}
	return c, nil
}

// matches reports whether a loaded chart is the one that is meant. Helm does not check the version of one in charts/
// that has no repository.
func (r Reference) matches(c *chart.Chart) bool {
	anyVersion := r.Version == "" || r.Repository == "" || strings.HasPrefix(r.Repository, "file://")
	return c.Name() == r.Name && (anyVersion || chartutil.IsCompatibleRange(r.Version, c.Metadata.Version))
}

func (l *loadedChart) noteFiles(path string, c *chart.Chart) {
	readsFiles := false
	for _, f := range c.Raw {
		digest := fmt.Sprintf("%s %x", f.Name, sha256.Sum256(f.Data))
		l.digests = append(l.digests, digest)
		if strings.Contains("/"+f.Name, "/templates/") || strings.HasSuffix(f.Name, ".tgz") {
			l.templateDigests = append(l.templateDigests, digest)
			readsFiles = readsFiles || bytes.Contains(f.Data, []byte(".Files"))
		}
	}
	l.files = append(l.files, Files(path)...)
	for _, f := range c.Files {
		// A second values file may be given to Helm by something that is not known, so it does not count as read.
		if readsFiles && !strings.HasSuffix(path, ".tgz") && !strings.Contains(f.Name, "values") {
			l.files = append(l.files, filepath.Join(path, f.Name))
		}
	}
}

// chartParts are the files and directories that mean something to Helm.
var chartParts = []string{
	ChartFile, "Chart.lock", "requirements.yaml", "requirements.lock", "values.yaml", "values.schema.json",
	".helmignore", "templates", "charts", "crds",
}

// Files lists the files that make up a chart.
func Files(path string) (files []string) {
	if strings.HasSuffix(path, ".tgz") {
		return []string{path}
	}
	for _, part := range chartParts {
		files = append(files, built.FilesBelow(filepath.Join(path, part))...)
	}
	return files
}

// gapsOfMissing returns a gap for each missing dependency that the values enable.
func (l *loadedChart) gapsOfMissing(values common.Values) (gaps []built.Gap) {
	for _, m := range l.missing {
		if m.isDirect && !m.dependency.Enabled {
			continue
		}
		var own any = values
		if m.isDirect {
			own = []any{values[cmp.Or(m.dependency.Alias, m.reference.Name)], values["global"]}
		}
		fingerprint := built.Fingerprint(m.dependency, lockedVersion(l.chart, m.reference.Name), own)
		gaps = append(gaps, built.Gap{Cause: m.reference.Unavailable().Error(), Fingerprint: fingerprint})
	}
	return gaps
}

// lockedVersion returns the version that Chart.lock gives a dependency, or "".
func lockedVersion(c *chart.Chart, name string) string {
	if c.Lock == nil {
		return ""
	}
	for _, d := range c.Lock.Dependencies {
		if d != nil && d.Name == name {
			return d.Version
		}
	}
	return ""
}
