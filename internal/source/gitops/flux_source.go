package gitops

import (
	"cmp"
	"maps"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// fluxSource is the spec of a GitRepository, a HelmRepository, an OCIRepository or a HelmChart.
type fluxSource struct {
	URL string `json:"url"`
	Ref struct {
		Branch string `json:"branch"`
		Tag    string `json:"tag"`
		SemVer string `json:"semver"`
		Name   string `json:"name"`
		Commit string `json:"commit"`
		Digest string `json:"digest"`
	} `json:"ref"`
	Ignore  string `json:"ignore"`
	Include []any  `json:"include"`
	chartSpec
}

func (r references) source(reference objectReference) (fluxSource, error) {
	var source fluxSource
	object, err := r.find(reference)
	if err == nil {
		err = decodeSpec(object.JSON, &source)
	}
	return source, err
}

// topOf returns where the files of a source are.
func (w *Workspace) topOf(app *App, source fluxSource) (string, error) {
	top, err := w.repository(source.URL)
	if err != nil {
		return "", err
	}
	if source.Include != nil {
		return "", built.Unavailablef("its source includes other repositories, which is not modelled")
	}
	ref := source.Ref
	app.noteRevision(cmp.Or(ref.Digest, ref.Commit, ref.Name, ref.SemVer, ref.Tag, ref.Branch))
	return top, nil
}

// fluxTarget is the fields that say where a Kustomization or a HelmRelease goes.
type fluxTarget struct {
	TargetNamespace string `json:"targetNamespace"`
	KubeConfig      struct {
		SecretRef    objectReference `json:"secretRef"`
		ConfigMapRef objectReference `json:"configMapRef"`
	} `json:"kubeConfig"`
	CommonMetadata built.Metadata `json:"commonMetadata"`
}

// destinationOf names a remote cluster by the object with its kubeconfig. Any other app stays where it is deployed.
func (t fluxTarget) destinationOf(app *App) string {
	own := inCluster
	if app.Parent != nil {
		own = app.Parent.Destination
	}
	return cmp.Or(t.KubeConfig.SecretRef.Name, t.KubeConfig.ConfigMapRef.Name, own)
}

// label adds commonMetadata, and the labels by which Flux knows its objects. Policies can select by them.
func (t fluxTarget) label(app *App, more map[string]string) {
	labels := map[string]string{app.Group() + "/name": app.Metadata.Name, app.Group() + "/namespace": app.Metadata.Namespace}
	maps.Copy(labels, t.CommonMetadata.Labels)
	maps.Copy(labels, more)
	for i, object := range app.Objects {
		app.Objects[i] = built.WithMetadata(object, labels, t.CommonMetadata.Annotations)
	}
}
