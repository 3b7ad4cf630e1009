package gitops

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"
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
}

func (p fluxPatches) addTo(k *types.Kustomization) {
	k.Patches = append(k.Patches, p.Patches...)
	for _, image := range p.Images {
		setImage(k, image)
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
		generated := types.Kustomization{Resources: w.resourcesIn(dir, w.ignoredIn(top, source))}
		if generated.Resources == nil {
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
func (w *Workspace) resourcesIn(dir string, ignored gitignore.IgnoreMatcher) (resources []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return nil //nolint:nilerr // what cannot be listed cannot be built either
		}
		path := filepath.Join(dir, name)
		isLeftOut := w.Skips(path) || ignored.Match(path, entry.IsDir())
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

// ignoredByDefault has the YAML files that Flux leaves out of a repository, unless the source has its own list.
const ignoredByDefault = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n" +
	"cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml"

func (w *Workspace) ignoredIn(top string, source fluxSource) gitignore.IgnoreMatcher {
	own, _ := w.Disk.Read(filepath.Join(top, ".sourceignore")) // most repositories have none
	patterns := []string{".git/", string(own), *cmp.Or(source.Ignore, new(ignoredByDefault))}
	return gitignore.NewGitIgnoreFromReader(top, strings.NewReader(strings.Join(patterns, "\n")))
}
