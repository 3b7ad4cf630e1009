package coverage

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
)

// dependents finds what still refers to an object once a change is applied.
type dependents struct {
	head *predict.Prediction
	// required is true of the objects that some pods need.
	required func() map[manifest.Key]bool
	// renderers has, by kind and name, an object that takes values from a ConfigMap or a Secret.
	renderers func() map[string]string
}

func newDependents(head *predict.Prediction) *dependents {
	d := &dependents{head: head}
	d.required = sync.OnceValue(d.indexRequired)
	d.renderers = sync.OnceValue(d.indexRenderers)
	return d
}

func (d *dependents) indexRequired() map[manifest.Key]bool {
	index := map[manifest.Key]bool{}
	for _, w := range d.head.Fleet.Workloads {
		for _, r := range w.References {
			index[r.In(w.Key.Namespace)] = true
		}
	}
	return index
}

// isRequired reports whether some pods need an object.
func (d *dependents) isRequired(h *manifest.Header) bool { return d.required()[h.Key] }

// deletedWith names a workload that goes when a Namespace or a CRD does, or returns "".
func (d *dependents) deletedWith(h *manifest.Header) string {
	for _, w := range d.head.Fleet.Workloads {
		inNamespace := h.Kind == "Namespace" && w.Key.Namespace == h.Name
		defined := h.Kind == "CustomResourceDefinition" && manifest.Dig(h.Content(), "spec", "names")["kind"] == w.Key.Kind
		if inNamespace || defined {
			return w.String()
		}
	}
	return ""
}

func (d *dependents) indexRenderers() map[string]string {
	index := map[string]string{}
	for _, o := range d.head.Fleet.State.Set.Objects {
		if !deploysUnseen(o) {
			continue
		}
		spec := manifest.Dig(o.Head().Content(), "spec")
		for _, from := range []any{spec["valuesFrom"], manifest.Dig(spec, "postBuild")["substituteFrom"]} {
			for _, reference := range manifest.Items(from) {
				index[fmt.Sprint(reference["kind"], "/", reference["name"])] = o.Head().String()
			}
		}
	}
	return index
}

// renderedBy names an object that takes values from h, or returns "".
func (d *dependents) renderedBy(h *manifest.Header) string { return d.renderers()[h.Kind+"/"+h.Name] }

// Dependency is a path that an object has rendered, from the top of a repository.
type Dependency struct {
	Path, Object string
	// IsAltered is true if the object patches what it finds there, so that the files alone do not say what is deployed.
	IsAltered bool
}

// alteringFields are those by which Argo CD and Flux change the objects of a directory.
var alteringFields = []string{
	"kustomize", "plugin", "patches", "patchesStrategicMerge", "patchesJson6902", "components", "postBuild",
}

func alters(spec manifest.Fields) bool {
	for key, value := range spec {
		inner := append(manifest.Items(value), manifest.Dig(spec, key))
		if slices.Contains(alteringFields, key) || slices.ContainsFunc(inner, alters) {
			return true
		}
	}
	return false
}

// Dependencies lists the directories and values files that are named by what is not rendered. They may be in another
// repository; taking them to be in this one can only add doubt.
func Dependencies(set *manifest.Set) (all []Dependency) {
	specs := map[string]manifest.Fields{}
	for _, o := range set.Objects {
		if deploysUnseen(o) {
			specs[o.Head().String()] = manifest.Dig(o.Head().Content(), "spec")
		}
	}
	for _, app := range renderingOf(set).Apps {
		var content manifest.Fields
		if app.Gaps != nil && app.Objects == nil && json.Unmarshal(app.Origin.JSON, &content) == nil {
			specs[app.String()] = manifest.Dig(content, "spec")
		}
	}
	for _, object := range slices.Sorted(maps.Keys(specs)) {
		for _, name := range pathsIn(specs[object], "") {
			// The top of another repository says nothing about the files of this one.
			isAltered := alters(specs[object]) && path.Join("/", name) != "/"
			// What follows a parameter or a wildcard can be anything.
			if i := strings.IndexAny(name, "{*"); i >= 0 {
				name = path.Dir(name[:i] + "x")
			}
			name = path.Clean(strings.TrimPrefix(name, "/"))
			if filepath.IsLocal(name) {
				all = append(all, Dependency{name, object, isAltered})
			}
		}
	}
	return all
}

// pathsIn finds the paths in a spec, at any depth. A values file counts from dir, the path of its source.
func pathsIn(spec manifest.Fields, dir string) (paths []string) {
	if own, isText := spec["path"].(string); isText {
		dir = own
		paths = append(paths, own)
	}
	if chart, isText := spec["chart"].(string); isText && strings.Contains(chart, "/") {
		paths = append(paths, chart)
	}
	for _, key := range slices.Sorted(maps.Keys(spec)) {
		if key == "valueFiles" || key == "valuesFiles" {
			paths = append(paths, valuesFiles(spec[key], dir)...)
		} else if key != "values" && key != "valuesObject" { // a chart's values can have any keys
			for _, inner := range append(manifest.Items(spec[key]), manifest.Dig(spec, key)) {
				paths = append(paths, pathsIn(inner, dir)...)
			}
		}
	}
	return paths
}

func valuesFiles(list any, dir string) (paths []string) {
	items, _ := list.([]any)
	for _, item := range items {
		name := fmt.Sprint(item)
		if strings.HasPrefix(name, "$") || strings.HasPrefix(name, "/") { // $values/ is the top of another source
			_, name, _ = strings.Cut(name, "/")
		} else {
			name = path.Join(dir, name)
		}
		paths = append(paths, name)
	}
	return paths
}
