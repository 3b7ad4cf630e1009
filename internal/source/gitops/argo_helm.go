package gitops

import (
	"cmp"
	"fmt"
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
	for _, name := range options.ValueFiles {
		texts, err := r.readValueFiles(source, top, dir, name)
		if err == nil && texts == nil && !options.IgnoreMissingValueFiles {
			err = fmt.Errorf("the values file %s does not exist", name)
		}
		faults = append(faults, err)
		for _, text := range texts {
			merge(text, name)
		}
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
		texts, err := r.readValueFiles(source, top, dir, p.Path)
		if err == nil && texts == nil {
			err = fmt.Errorf("the file %s does not exist", p.Path)
		}
		if err == nil {
			err = helm.SetLiteral(values, p.Name, string(texts[0]))
		}
		faults = append(faults, err)
	}
	return values, cmp.Or(faults...)
}

// readValueFiles returns the texts of the files that a name or a glob stands for.
func (r argoRenderer) readValueFiles(source argoSource, top, dir, name string) (texts [][]byte, err error) {
	ref, rest, _ := strings.Cut(name, "/")
	for _, other := range r.sources {
		if other.Ref == "" || ref != "$"+other.Ref {
			continue
		}
		r.app.noteRevision(other.TargetRevision)
		if top, err = r.repository(other.RepoURL); err != nil {
			return nil, err
		}
		dir, name = top, rest
	}
	if dir == "" || strings.Contains(name, "://") || strings.HasSuffix(dir, ".tgz") {
		return nil, built.Unavailablef("the values file %s is not here, and nothing is fetched",
			built.WithoutCredentials(name))
	}
	pattern, err := pathIn(top, dir, r.expand(source, name))
	if err != nil {
		return nil, err
	}
	paths := []string{pattern}
	if !exists(pattern) {
		paths, _ = doublestar.FilepathGlob(pattern) // a name that is no valid glob matches nothing
	}
	for _, path := range paths {
		text, err := r.read(r.app, path)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// escapeCommas keeps a parameter's value whole, as Argo CD does, unless it is a list in braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
}
