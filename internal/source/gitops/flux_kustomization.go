package gitops

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// fluxKustomization is the spec of a Kustomization.
type fluxKustomization struct {
	fluxTarget
	fluxPatches
	SourceRef               objectReference `json:"sourceRef"`
	Path                    string          `json:"path"`
	Prune                   bool            `json:"prune"`
	DeletionPolicy          string          `json:"deletionPolicy"`
	NamePrefix              string          `json:"namePrefix"`
	NameSuffix              string          `json:"nameSuffix"`
	Components              []string        `json:"components"`
	IgnoreMissingComponents bool            `json:"ignoreMissingComponents"`
	PostBuild               postBuild       `json:"postBuild"`
}

// fluxPatches is what a Kustomization and a HelmRelease's post renderer both add to a kustomization.
type fluxPatches struct {
	Patches []types.Patch `json:"patches"`
	Images  []types.Image `json:"images"`
	// The rest is from Flux's beta versions.
	StrategicMerge []json.RawMessage `json:"patchesStrategicMerge"`
	JSON6902       []struct {
		Target *types.Selector `json:"target"`
		Patch  json.RawMessage `json:"patch"`
	} `json:"patchesJson6902"`
}

func (p fluxPatches) addTo(k *types.Kustomization) {
	// kustomize applies the old forms before and after the others.
	for _, patch := range p.StrategicMerge {
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch)})
	}
	k.Patches = append(k.Patches, p.Patches...)
	for _, patch := range p.JSON6902 {
		k.Patches = append(k.Patches, types.Patch{Patch: string(patch.Patch), Target: patch.Target})
	}
	for _, image := range p.Images {
		mergeImage(k, image)
	}
}

// mergeImage changes an image's entry. It keeps the old name or the old version, unless there is a new one.
func mergeImage(k *types.Kustomization, image types.Image) {
	i := slices.IndexFunc(k.Images, func(old types.Image) bool { return old.Name == image.Name })
	if i < 0 {
		k.Images = append(k.Images, image)
		return
	}
	old := &k.Images[i]
	old.NewName = cmp.Or(image.NewName, old.NewName)
	if image.NewTag != "" || image.Digest != "" {
		old.NewTag, old.Digest = image.NewTag, image.Digest
	}
}

func (w *Workspace) renderKustomization(app *App, refs references) {
	var spec fluxKustomization
	if app.Err = decodeSpec(app.Origin.JSON, &spec); app.Err != nil {
		return
	}
	app.Destination = spec.destinationOf(app)
	app.Namespace = spec.TargetNamespace
	app.mayHoldApps = true
	app.Prunes = spec.Prune
	app.Cascades = spec.DeletionPolicy != "Orphan" && (spec.Prune || cmp.Or(spec.DeletionPolicy, "MirrorPrune") != "MirrorPrune")

	variables := spec.PostBuild.variables(refs)
	source, err := refs.source(spec.SourceRef)
	if err == nil {
		app.Objects, err = w.buildFlux(app, &spec, source)
	}
	if err != nil {
		app.fail(err, spec, source, variables.values, w.ContentsOf(app.Read))
		return
	}
	app.fail(variables.substitute(app))
	spec.label(app, nil)
}

func (w *Workspace) buildFlux(app *App, spec *fluxKustomization, source fluxSource) ([]built.Object, error) {
	top, err := w.topOf(app, source)
	if err != nil {
		return nil, err
	}
	dir, err := existingPath(top, spec.Path)
	if err != nil || w.Skips(dir) {
		return nil, err
	}
	target := kustomize.Target{Dir: dir, LoadAnywhere: true}
	if !kustomize.HasFile(dir) {
		generated := types.Kustomization{Resources: w.resourcesIn(dir, w.newSourceIgnore(top, source))}
		if generated.Resources == nil && spec.Components == nil {
			return nil, nil
		}
		text, _ := yaml.Marshal(generated) // it has only strings
		target.Added = map[string][]byte{konfig.DefaultKustomizationFileName(): text}
	}
	target.Edit = func(k *types.Kustomization) {
		k.Namespace = cmp.Or(spec.TargetNamespace, k.Namespace)
		k.NamePrefix = cmp.Or(spec.NamePrefix, k.NamePrefix)
		k.NameSuffix = cmp.Or(spec.NameSuffix, k.NameSuffix)
		spec.addTo(k)
		addComponents(k, dir, spec.Components, spec.IgnoreMissingComponents)
	}
	return w.build(app, target)
}

// resourcesIn lists what Flux puts in the kustomization that it writes for a directory without one: every YAML file,
// and every directory that has a kustomization in place of its files.
func (w *Workspace) resourcesIn(dir string, ignored *sourceIgnore) (resources []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil //nolint:nilerr // what cannot be listed cannot be built either
		}
		path := filepath.Join(dir, name)
		isLeftOut := w.Skips(path) || ignored.matches(path, entry.IsDir())
		isResource := strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
		if entry.IsDir() {
			isResource = kustomize.HasFile(path)
		}
		if isResource && !isLeftOut {
			resources = append(resources, name)
		}
		if entry.IsDir() && (isResource || isLeftOut) {
			return fs.SkipDir
		}
		return nil
	})
	return resources
}
