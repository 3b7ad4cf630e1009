package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// Workspace is the repository on one side of a change, and the means to render it.
type Workspace struct {
	// Root is the top of the repository. WorkingTree is that of the working tree, if Root is a copy of a commit.
	Root, WorkingTree string
	// Remotes returns the addresses that mean this repository.
	Remotes func() []string
	// Copies has, by address, the local paths of other repositories, of git or of charts.
	Copies map[string]string
	// Skips reports whether the user leaves a path out.
	Skips func(path string) bool
	// Files has the YAML files in which to look for a Flux source, a ConfigMap or a Secret that no app deploys.
	Files []string

	Disk      built.Disk
	Helm      *helm.Renderer
	Kustomize *kustomize.Builder
}

var addressParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^/]*@)?([^/:]*)(?::\d+/|[:/])?(.*?)(?:\.git)?/*$`)
})

// sameAddress reports whether two addresses name one repository, whatever their protocol, user and port.
func sameAddress(a, b string) bool {
	plain := func(address string) string {
		return addressParts().ReplaceAllString(strings.ToLower(strings.TrimSpace(address)), "$1/$2")
	}
	return a != "" && plain(a) == plain(b)
}

// copyOf returns the local path that the user gave for an address, or "".
func (w *Workspace) copyOf(address string) string {
	for _, known := range slices.Sorted(maps.Keys(w.Copies)) {
		if sameAddress(address, known) {
			return w.Copies[known]
		}
	}
	return ""
}

// repository returns the top of a git repository on disk.
func (w *Workspace) repository(address string) (string, error) {
	if local := w.copyOf(address); local != "" {
		return local, nil
	}
	if slices.ContainsFunc(w.Remotes(), func(remote string) bool { return sameAddress(address, remote) }) {
		return w.Root, nil
	}
	shown := cmp.Or(built.WithoutCredentials(address), "URL")
	return "", built.Unavailablef("%s is not a remote of this repository, and nothing is fetched. "+
		"Give a local copy with --repository %[1]s=PATH", shown)
}

// FindChart returns a local copy of a chart that is in a chart repository, or "".
func (w *Workspace) FindChart(reference helm.Reference) string {
	for _, address := range []string{reference.Repository, reference.Repository + "/" + reference.Name} {
		if local := w.copyOf(address); local != "" {
			return reference.In(local)
		}
	}
	// helm dependency build leaves archives in the working tree that no commit has.
	relative, err := filepath.Rel(w.Root, reference.NeededBy)
	if w.WorkingTree == "" || reference.NeededBy == "" || err != nil {
		return ""
	}
	return reference.In(filepath.Join(w.WorkingTree, relative, "charts"))
}

// pathIn returns a path of a repository on disk. It counts from dir or, with a leading slash, from the top.
// The controllers refuse one that leaves the repository.
func pathIn(top, dir, name string) (string, error) {
	if strings.HasPrefix(name, "/") {
		dir = top
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	relative, err := filepath.Rel(kustomize.Real(top), repository.Real(path))
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("the path %s leads out of the repository", name)
	}
	return path, nil
}

// existingPath is pathIn from the top, for a path that has to be there.
func existingPath(top, name string) (string, error) {
	path, err := pathIn(top, top, name)
	if err == nil && !exists(path) {
		return "", fmt.Errorf("the repository has no path %s", name)
	}
	return path, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// render adds a Helm release to an app, and returns its objects.
func (w *Workspace) render(app *App, release helm.Release) ([]built.Object, error) {
	release.Find = w.FindChart
	result, err := w.Helm.Render(release)
	app.Read = append(app.Read, result.Read...)
	app.Gaps = append(app.Gaps, result.Gaps...)
	return result.Objects, err
}

// build is render for a kustomization.
func (w *Workspace) build(app *App, target kustomize.Target) ([]built.Object, error) {
	target.FindChart = w.FindChart
	result, err := w.Kustomize.Build(target)
	app.Read = append(app.Read, result.Read...)
	app.Gaps = append(app.Gaps, result.Gaps...)
	return result.Objects, err
}

// read reads a file that goes into an app.
func (w *Workspace) read(app *App, name string) ([]byte, error) {
	app.Read = append(app.Read, name)
	return w.Disk.Read(name)
}

// objectsIn parses some manifests. The reader reports one that cannot be read or parsed.
func (w *Workspace) objectsIn(manifests ...string) (objects []built.Object) {
	for _, name := range manifests {
		text, _ := w.Disk.Read(name)
		inFile, _ := w.Disk.Split(name, text)
		objects = append(objects, inFile...)
	}
	return objects
}
