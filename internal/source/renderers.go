package source

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/gitops"
	"github.com/karmadapn/karmadapn/internal/source/gitref"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// RenderOptions says how to render charts, and what Argo CD and Flux deploy.
type RenderOptions struct {
	// Destinations names those that are Karmada. Without any, the apps are looked at.
	Destinations []string
	// Copies has, by address, the local paths of other repositories.
	Copies map[string]string
	// ReleaseName, Namespace, ValuesFiles and Set are for the charts that nothing deploys.
	ReleaseName, Namespace string
	ValuesFiles, Set       []string
	// Cluster may be nil.
	Cluster func() helm.Cluster
}

// renderers remembers what it has rendered, so the two sides of a change share one.
type renderers struct {
	disk      built.Disk
	helm      *helm.Renderer
	kustomize *kustomize.Builder
}

func newRenderers(o Options) *renderers {
	disk := built.Disk{
		Read:  func(name string) ([]byte, error) { return ReadFile(name, o.MaxFileBytes) },
		Check: o.CheckYAML,
	}
	charts := &helm.Renderer{Disk: disk, Cluster: o.Render.Cluster, IsIgnored: o.Untracked}
	if charts.Cluster == nil {
		charts.Cluster = func() helm.Cluster { return helm.Cluster{} }
	}
	return &renderers{disk, charts, &kustomize.Builder{Disk: disk, Helm: charts}}
}

// Runaway returns the error of templates that could not be stopped. The run cannot go on then.
func (t *Tree) Runaway() error { return t.renderers.helm.Watchdog.Runaway() }

// workspace returns the repository as this tree has it. It is set up only for a tree that renders something.
func (t *Tree) workspace(ctx context.Context) *gitops.Workspace {
	if t.repository != nil {
		return t.repository
	}
	head := cmp.Or(t.head, t)
	workingTree := head.top()
	w := &gitops.Workspace{
		Root:      t.locate(workingTree),
		Remotes:   sync.OnceValue(func() []string { return gitref.Remotes(ctx, workingTree) }),
		Copies:    map[string]string{},
		Skips:     t.skips,
		Disk:      t.renderers.disk,
		Helm:      t.renderers.helm,
		Kustomize: t.renderers.kustomize,
	}
	root := Path{Name: w.Root}
	if w.Root != workingTree {
		w.WorkingTree = workingTree
		root.Origin = workingTree
	}
	for address, path := range t.options.Render.Copies {
		w.Copies[address] = t.locate(path)
	}
	for _, f := range t.Files {
		if t.isApplied(f) && IsManifestName(f.Name) && f.Actual != "" && f.Use != Excluded {
			w.Files = append(w.Files, f.Actual)
		}
	}
	t.repository = w
	t.realRoot = kustomize.Real(w.Root)
	t.rootIndex = len(t.paths)
	t.paths = append(t.paths, root)
	return w
}

// top returns the top of the repository that holds the paths, written as they are: absolute or relative.
func (t *Tree) top() string {
	first := "."
	if i := slices.IndexFunc(t.paths[:t.given], func(p Path) bool { return !p.Stored && p.Name != "-" }); i >= 0 {
		first = t.paths[i].Name
	}
	top := repository.Root(repository.Absolute(first))
	if top == "" {
		return "."
	}
	relative, err := filepath.Rel(repository.Absolute("."), top)
	if err != nil || filepath.IsAbs(first) {
		return top
	}
	return relative
}

// locate returns where this side of a change has a path of the working tree.
func (t *Tree) locate(name string) string {
	if t.head == nil {
		return name
	}
	return t.locateInBase(name)
}

// skips reports whether a path, or a directory above it in the repository, is excluded or reserved.
func (t *Tree) skips(path string) bool {
	w := t.newWalker(t.rootIndex)
	for name := t.inRoot(path); name != "" && name != w.path.Name; name = t.inRoot(filepath.Dir(name)) {
		if w.reserved(name) || t.Excludes(name) {
			return true
		}
	}
	return false
}

// inRoot writes a path as one below the top of the repository. It returns "" for one that is outside.
func (t *Tree) inRoot(path string) string {
	root := t.repository.Root
	for _, top := range []string{t.absolute(root), t.realRoot} {
		if relative, inside := repository.Below(top, t.absolute(path)); inside {
			return filepath.Join(root, relative)
		}
	}
	return ""
}

// fileAt returns the file at a path, and lists it if it is elsewhere in the repository. It returns nil for one that no
// change can touch: it is outside the repository, or git ignores it.
func (t *Tree) fileAt(path string) *File {
	if f := t.byActual[t.absolute(path)]; f != nil {
		return f
	}
	name := t.inRoot(path)
	if name == "" {
		return nil
	}
	if f := t.byActual[t.absolute(name)]; f != nil {
		return f
	}
	if _, err := os.Stat(name); err != nil || t.options.Untracked != nil && t.options.Untracked(name) {
		return nil
	}
	return t.newWalker(t.rootIndex).addFile(name, Other, "")
}

// withTargets adds the files that the links among some paths lead to.
func withTargets(paths []string) []string {
	all := slices.Clip(paths)
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			all = append(all, built.FilesBelow(kustomize.Real(path))...)
		}
	}
	return all
}

// filesAt is fileAt for several paths, and for what they link to. It gives each file once.
func (t *Tree) filesAt(paths []string) (files []*File) {
	seen := map[*File]bool{nil: true}
	for _, path := range withTargets(paths) {
		if f := t.fileAt(path); !seen[f] {
			seen[f] = true
			files = append(files, f)
		}
	}
	return files
}

// isApplied is false for a file of the state.
func (t *Tree) isApplied(f *File) bool { return !t.paths[f.path].Stored && f.Use != Reserved }
