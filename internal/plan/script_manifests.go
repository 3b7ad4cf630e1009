package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/render"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// manifestWriter says how a script gets each object.
type manifestWriter struct {
	readings []manifest.Reading
	// secrets is nil if they may be shown.
	secrets *render.Secrets
}

// The batches of a wave, each of which is one kubectl apply.
const (
	// containers are what other objects are in or of.
	containers = iota
	// policies come before templates, since the first policy to claim one keeps it.
	policies
	dependencies
	workloads
	batchCount
)

func batchOf(o manifest.Object) int {
	template, isTemplate := o.(*manifest.Template)
	switch kind := o.Head().Kind; {
	case kind == "Namespace" || kind == "CustomResourceDefinition":
		return containers
	case !isTemplate:
		return policies
	case template.Pods == nil:
		return dependencies
	}
	return workloads
}

func (mw *manifestWriter) batches(objects []manifest.Object) ([][]result.Manifest, error) {
	batches := make([][]result.Manifest, batchCount)
	for _, o := range objects {
		m, err := mw.manifestOf(o)
		if err != nil {
			return nil, err
		}
		batches[batchOf(o)] = append(batches[batchOf(o)], m)
	}
	return slices.DeleteFunc(batches, func(batch []result.Manifest) bool { return batch == nil }), nil
}

func (mw *manifestWriter) manifestOf(o manifest.Object) (result.Manifest, error) {
	h := o.Head()
	m := result.Manifest{Target: targetOf(h)}
	if h.Generated {
		return m, fmt.Errorf("%s: kubectl apply needs a name, and %s has only a generateName", h.Source, h)
	}
	if t, isTemplate := o.(*manifest.Template); isTemplate && t.CountOwner == manifest.CountLive {
		return m, fmt.Errorf("%s: kubectl apply would not keep the live count of %s, as --live-replicas takes it to; "+
			"use -o patch with Argo CD", h.Source, h)
	}
	if mw.secrets != nil && mw.secrets.AreIn(h) {
		return mw.fromSource(m, h)
	}
	content := h.Content()
	if h.Namespace != "" {
		manifest.Dig(content, "metadata")["namespace"] = h.Namespace
	}
	// The items of a typed List have neither.
	content["apiVersion"], content["kind"] = h.APIVersion, h.Kind
	text, err := yaml.Marshal(content)
	m.Text = string(text)
	return m, err
}

// fromSource points to the file or the kustomization that an object comes from.
func (mw *manifestWriter) fromSource(m result.Manifest, h *manifest.Header) (result.Manifest, error) {
	for _, reading := range mw.readings {
		if slices.ContainsFunc(reading.Objects, func(o manifest.Object) bool { return o.Head().Key == h.Key }) {
			m.Kustomization = kustomizationOf(reading)
		}
	}
	if m.Kustomization != "" {
		return m, nil
	}
	if info, err := os.Stat(h.File); err != nil || !info.Mode().IsRegular() {
		return m, fmt.Errorf("%s has the values of a Secret, and is in no file that the script could read them from; "+
			"save the manifests to a file, or give --show-secrets", h)
	}
	m.File = h.File
	return m, nil
}

// kustomizationOf returns the directory that was built for a document, or "". Of the kustomizations that went into the
// build, that one includes the others, and so depends on the most files.
func kustomizationOf(reading manifest.Reading) (built string) {
	most := -1
	for _, input := range reading.Document.Inputs {
		if !kustomize.IsFile(input.Name) {
			continue
		}
		dir := filepath.Dir(input.Name)
		if count := len(kustomize.Dependencies(dir, os.ReadFile)); count > most {
			built, most = dir, count
		}
	}
	return built
}
