package gitops

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
)

type argoHelm struct {
	ReleaseName             string      `json:"releaseName"`
	Namespace               string      `json:"namespace"`
	ValueFiles              []string    `json:"valueFiles"`
	IgnoreMissingValueFiles bool        `json:"ignoreMissingValueFiles"`
	Values                  string      `json:"values"`
	ValuesObject            helm.Values `json:"valuesObject"`
	Parameters              []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	SkipCRDs             bool     `json:"skipCrds"`
	SkipSchemaValidation bool     `json:"skipSchemaValidation"`
	KubeVersion          string   `json:"kubeVersion"`
	APIVersions          []string `json:"apiVersions"`
}

func (r argoRenderer) renderRemoteChart(source argoSource) ([]built.Object, error) {
	reference := helm.Reference{Repository: source.RepoURL, Name: source.Chart, Version: source.TargetRevision}
	if path := r.FindChart(reference); path != "" {
		return r.renderChart(source, path, path)
	}
	_, _ = r.valuesOf(source, "", "") // this notes the local files that the gap depends on
	return nil, reference.Unavailable()
}

// renderChart renders the chart at path, in the repository whose top is top.
func (r argoRenderer) renderChart(source argoSource, top, path string) ([]built.Object, error) {
	values, err := r.valuesOf(source, top, path)
	if err != nil {
		r.app.Read = append(r.app.Read, helm.Files(path)...)
		return nil, err
	}
	options := cmp.Or(source.Helm, &argoHelm{})
	return r.render(r.app, helm.Release{
		Chart:       path,
		Name:        cmp.Or(options.ReleaseName, r.app.Metadata.Name),
		Namespace:   cmp.Or(options.Namespace, r.app.Namespace, "default"),
		Values:      values,
		SkipCRDs:    options.SkipCRDs,
		SkipSchema:  options.SkipSchemaValidation,
		KubeVersion: options.KubeVersion,
		APIVersions: options.APIVersions,
	})
}

// valuesOf merges a source's values in Argo CD's order: files, inline values, and parameters. dir is empty if the
// chart is not here. It goes on after a fault, so that every file is noted as read.
func (r argoRenderer) valuesOf(source argoSource, top, dir string) (helm.Values, error) {
	options := cmp.Or(source.Helm, &argoHelm{})
	values := helm.Values{}
	var faults []error
	merge := func(text []byte, name string) {
		merged, err := helm.MergeText(values, text)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", name, err))
			return
		}
		values = merged
	}
	paths, err := r.valueFilesOf(source, top, dir)
	faults = append(faults, err)
	for _, path := range paths {
		text, err := r.read(r.app, path)
		faults = append(faults, err)
		merge(text, filepath.Base(path))
	}
	if options.ValuesObject != nil {
		values = helm.Merge(values, options.ValuesObject)
	} else {
		merge([]byte(options.Values), "helm.values")
	}
	for _, asText := range []bool{false, true} { // Helm applies --set-string after --set
		for _, p := range options.Parameters {
			if p.ForceString == asText {
				faults = append(faults, helm.Set(values, p.Name+"="+escapeCommas(r.expand(source, p.Value)), asText))
			}
		}
	}
	for _, p := range options.FileParameters {
		faults = append(faults, r.setFile(values, p.Name, source, top, dir, p.Path))
	}
	return values, cmp.Or(faults...)
}

// setFile does what --set-file does.
func (r argoRenderer) setFile(values helm.Values, key string, source argoSource, top, dir, name string) error {
	path, err := r.locateValues(source, top, dir, name)
	if err != nil {
		return err
	}
	text, err := r.read(r.app, path)
	if err != nil {
		return err
	}
	return helm.SetLiteral(values, key, string(text))
}

// valueFilesOf returns a source's values files in order. Each counts once, and one that is listed by name does not
// count where a glob matches it.
func (r argoRenderer) valueFilesOf(source argoSource, top, dir string) (paths []string, fault error) {
	options := cmp.Or(source.Helm, &argoHelm{})
	patterns := make([]string, len(options.ValueFiles))
	for i, name := range options.ValueFiles {
		var err error
		patterns[i], err = r.locateValues(source, top, dir, name)
		fault = cmp.Or(fault, err)
	}
	for i, pattern := range patterns {
		if pattern == "" {
			continue
		}
		matches := []string{pattern}
		if !exists(pattern) {
			matches, _ = doublestar.FilepathGlob(pattern) // a name that is no valid glob matches nothing
		}
		if len(matches) == 0 && !options.IgnoreMissingValueFiles {
			fault = cmp.Or(fault, fmt.Errorf("the values file %s does not exist", options.ValueFiles[i]))
		}
		for _, path := range matches {
			if !slices.Contains(paths, path) && (path == pattern || !slices.Contains(patterns, path)) {
				paths = append(paths, path)
			}
		}
	}
	return paths, fault
}

// locateValues returns the path or the glob on disk that a name stands for. It may start with another source's $ref.
func (r argoRenderer) locateValues(source argoSource, top, dir, name string) (path string, err error) {
	ref, rest, _ := strings.Cut(name, "/")
	for _, other := range r.sources {
		if other.Ref == "" || ref != "$"+other.Ref {
			continue
		}
		r.app.noteRevision(other.TargetRevision)
		if top, err = r.repository(other.RepoURL); err != nil {
			return "", err
		}
		dir, name = top, rest
	}
	if dir == "" || strings.Contains(name, "://") || strings.HasSuffix(dir, ".tgz") {
		return "", built.Unavailablef("the values file %s is not here, and nothing is fetched",
			built.WithoutCredentials(name))
	}
	return pathIn(top, dir, r.expand(source, name))
}

// escapeCommas keeps a parameter's value whole, as Argo CD does, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
}
