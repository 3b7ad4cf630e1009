package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
)

// IsFile reports whether a file's name makes it a kustomization.
func IsFile(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// Result is a built kustomization.
type Result struct {
	Objects []built.Object
	Gaps    []built.Gap
	// Read has the real path of every file that went into it, even if the build failed.
	Read []string
}

// Target is a directory to build, and what a GitOps controller does to it first.
type Target struct {
	Dir string
	// Edit, if set, changes the directory's kustomization.
	Edit func(*types.Kustomization)
	// Added has the texts of files that are not on disk, by their names in Dir.
	Added map[string][]byte
	// LoadAnywhere lets a kustomization list files outside its directory.
	LoadAnywhere bool
	// FindChart is for helmCharts, as helm.Release.Find.
	FindChart func(helm.Reference) string
}

// Builder builds kustomizations. It is safe for concurrent use.
type Builder struct {
	Disk built.Disk
	Helm *helm.Renderer

	mutex sync.Mutex
	// earlier has the finished builds of each recipe.
	earlier map[string][]*remembered
}

// oneBuild is held during a build, since kustomize keeps its OpenAPI schema in package variables.
var oneBuild sync.Mutex

// Build builds a directory as kubectl kustomize --enable-helm does, with no plugins and no network.
func (b *Builder) Build(target Target) (Result, error) {
	recipe := b.recipeOf(target)
	if result, same := b.recall(recipe, target.Dir); same {
		return result, nil
	}
	files := newBuildFileSystem(b, target)
	result, err := files.build()
	if err == nil && files.chartFiles == nil && !files.throughLink {
		b.remember(recipe, files, result)
	}
	return result, err
}

func (f *buildFileSystem) build() (Result, error) {
	options := krusty.MakeDefaultOptions()
	if f.target.LoadAnywhere {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	oneBuild.Lock()
	defer oneBuild.Unlock()
	resources, err := f.run(options)
	result := Result{Gaps: f.gaps, Read: slices.Concat(slices.Sorted(maps.Keys(f.texts)), f.chartFiles)}
	if err != nil || f.refusal != nil { // a build stops at the first fault, before it has read the rest
		result.Read = append(result.Read, Dependencies(f.target.Dir, f.builder.Disk.Read)...)
		return result, cmp.Or(f.refusal, f.explain(err))
	}
	for _, r := range resources.Resources() {
		object, err := objectOf(r, f.target.Dir, f)
		if err != nil {
			return result, err
		}
		result.Objects = append(result.Objects, object)
	}
	return result, nil
}

// run calls kustomize. That writes its warnings about deprecated fields straight to os.Stderr, which the rest of
// karmadapn never uses by that name.
func (f *buildFileSystem) run(options *krusty.Options) (resmap.ResMap, error) {
	stderr := os.Stderr
	os.Stderr = nil
	defer func() { os.Stderr = stderr }()
	return krusty.MakeKustomizer(options).Run(f, f.root)
}

// explain words an error of kustomize, which may be nil.
func (f *buildFileSystem) explain(err error) error {
	if err == nil {
		return nil
	}
	message := f.withoutSecrets(strings.ReplaceAll(err.Error(), f.root, f.target.Dir))
	if strings.Contains(message, "is not in or below") {
		return built.Unavailablef("it lists a file outside its directory; pipe it in: " +
			"kubectl kustomize --load-restrictor LoadRestrictionsNone DIR | karmadapn predict -f -")
	}
	return fmt.Errorf("kustomize: %s", message)
}

// HasFile reports whether a directory has a kustomization.
func HasFile(dir string) bool { return FileIn(dir) != "" }

// FileIn returns the path of a directory's kustomization, or "".
func FileIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// objectOf turns a built resource's origin annotation into a file and a line, and takes the annotation off.
func objectOf(r *resource.Resource, dir string, files *buildFileSystem) (built.Object, error) {
	object := built.Object{File: dir, Line: 1}
	if origin, _ := r.GetOrigin(); origin != nil {
		from := origin.Path + origin.ConfiguredIn // one is empty
		object.File = filepath.Join(dir, from)
		object.Line = files.startLine(from, r)
		if origin, isRendered := files.templates[filepath.Join(files.root, from)]; isRendered {
			relative, _ := filepath.Rel(files.root, origin) // both are absolute
			object.File = filepath.Join(dir, relative)
		}
	}
	if err := r.SetOrigin(nil); err != nil {
		return built.Object{}, err
	}
	text, err := r.MarshalJSON()
	if err != nil {
		return built.Object{}, fmt.Errorf("kustomize: %s %s: %s", r.GetKind(), r.GetName(), files.withoutSecrets(err.Error()))
	}
	object.JSON = text
	return object, nil
}

// Real returns a path's absolute form without links, as far as it exists.
func Real(path string) string {
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		path = actual
	}
	absolute, _ := filepath.Abs(path) // fails only without a working directory
	return absolute
}
