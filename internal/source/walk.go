package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// walker lists the files under one path.
type walker struct {
	tree *Tree
	// index is the position of path among the tree's paths.
	index int
	path  Path
	// visited holds the directories that have been listed, which a link may lead back to.
	visited map[string]bool
}

func (t *Tree) newWalker(index int) *walker {
	return &walker{tree: t, index: index, path: t.paths[index], visited: map[string]bool{}}
}

// walk lists a directory. Unless use is Manifest, nothing in it is read, and every file has that use.
func (w *walker) walk(dir string, use Use, chart string) {
	actual := kustomize.Real(dir)
	if w.visited[actual] {
		return
	}
	if use == Manifest { // a link from a place that is not read must not hide a directory that is
		w.visited[actual] = true
	}
	entries, err := os.ReadDir(dir)
	if err != nil && use == Manifest {
		w.fail(dir, err)
	}
	if chart == "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == helm.ChartFile }) {
		chart = dir
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		childUse := w.useOf(name, use)
		if childUse == Manifest || w.listsUnread(name) {
			w.visit(name, entry.Type(), childUse, chart)
		}
	}
}

// useOf returns the use of an entry in a directory that has some use.
func (w *walker) useOf(name string, parent Use) Use {
	switch {
	case parent == Excluded || parent == Reserved:
		return parent
	case w.reserved(name):
		return Reserved
	case w.excluded(name):
		return Excluded
	case parent == Manifest && strings.HasPrefix(filepath.Base(name), "."):
		return Hidden
	}
	return parent
}

// listsUnread reports whether to list a file or directory that is not read, so that a change to it can be seen.
func (w *walker) listsUnread(name string) bool {
	if !w.tree.options.ListAll || filepath.Base(name) == ".git" {
		return false
	}
	untracked := w.tree.options.Untracked
	return untracked == nil || !untracked(name)
}

// visit lists one entry of a directory. A link counts as its target, but no link is followed into a directory that
// is not read.
func (w *walker) visit(name string, mode fs.FileMode, use Use, chart string) {
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(name)
		if err != nil && use == Manifest && IsManifestName(name) {
			w.fail(name, errors.New("the link leads nowhere"))
		}
		if err != nil || info.IsDir() && use != Manifest {
			return
		}
		mode = info.Mode()
	}
	switch {
	case mode.IsDir():
		w.walk(name, use, chart)
	case !mode.IsRegular(): // a socket or a device holds no manifests
	case use != Manifest:
		w.addFile(name, use, chart)
	case kustomize.IsFile(name):
		w.addKustomization(filepath.Dir(name))
		w.addFile(name, BuildInput, chart)
	case IsManifestName(name):
		w.addFile(name, Manifest, chart)
	case !w.tree.options.ListAll || w.listsUnread(name):
		w.addFile(name, Other, chart)
	}
}

// addFile lists a file. One that an earlier path has led to is listed again only if it is now to be read.
func (w *walker) addFile(name string, use Use, chart string) *File {
	key := w.tree.absolute(name)
	known := w.tree.byActual[key]
	if known != nil && use != Manifest {
		return known
	}
	if known != nil && known.Use != Manifest {
		w.tree.Files = slices.DeleteFunc(w.tree.Files, func(f *File) bool { return f == known })
	}
	limit := w.tree.options.MaxFileBytes
	f := &File{Name: w.path.shown(name), Actual: name, Use: use, path: w.index}
	f.Text = func() ([]byte, error) { return ReadFile(name, limit) }
	if chart != "" {
		f.Chart = w.path.shown(chart)
	}
	w.tree.Files = append(w.tree.Files, f)
	w.tree.byActual[key] = f
	return f
}

func (w *walker) fail(name string, err error) {
	w.tree.failures = append(w.tree.failures, w.failure(name, err))
}

// failure returns a document whose text is an error, so that the reader reports it with the other problems.
func (w *walker) failure(name string, err error) Document {
	d := Document{Path: w.path, Text: func() ([]byte, error) { return nil, err }}
	d.Name = w.path.shown(name)
	return d
}
