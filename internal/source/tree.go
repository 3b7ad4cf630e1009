package source

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/source/gitops"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// Options says how to read paths.
type Options struct {
	MaxFileBytes int64
	// Exclude has globs for the files and directories to leave out of a directory.
	Exclude []string
	// Reserved has paths that are read for another purpose, and so are left out of a directory that holds them.
	Reserved []string
	Stdin    io.Reader
	// CheckYAML refuses text that is past a limit, before kustomize parses it.
	CheckYAML func(text []byte) error
	// ListAll also lists the files that are not read, so that a change can be accounted for.
	ListAll bool
	// Untracked reports whether git ignores a path, so that it is no part of any change. It may be nil.
	Untracked func(path string) bool
	Render    RenderOptions
}

// Tree is the files under some paths.
type Tree struct {
	options          Options
	workingDirectory string
	// paths starts with those that were given, and given counts them. The rest are what those depend on.
	paths []Path
	given int
	// Files is in lexical order for each path. Building kustomizations adds those that they read elsewhere.
	Files []*File
	// byActual has the files by their absolute place on disk.
	byActual map[string]*File
	// failures has a document for each path that could not be read.
	failures []Document
	// kustomizations has those that were found under each path, in the order of paths.
	kustomizations [][]*kustomization
	documents      []Document

	// base or head is the other side of a change, if there is one.
	base, head   *Tree
	sameNames    bool
	locateInBase func(name string) string

	renderers *renderers
	rendering *Rendering
	// apps has all that were followed, wherever they go.
	apps []*App
	// refusal is set if it is not known which apps go to Karmada.
	refusal error
	// repository is set once something is rendered. rootIndex is the position of its top among paths.
	repository *gitops.Workspace
	realRoot   string
	rootIndex  int
}

// StdinName stands for standard input in messages.
const StdinName = "<stdin>"

// Walk lists the files under some paths. It reads only the kustomization files.
func Walk(paths []Path, options Options) *Tree {
	t := &Tree{
		options:        options,
		paths:          slices.Clone(paths),
		given:          len(paths),
		renderers:      newRenderers(options),
		byActual:       map[string]*File{},
		kustomizations: make([][]*kustomization, len(paths)),
	}
	t.workingDirectory, _ = os.Getwd() // without one, relative paths still compare equal to each other
	for i := range paths {
		t.addPath(i)
	}
	if options.ListAll {
		t.addChartDependencies()
	}
	return t
}

// addPath lists the files of one path, which may be a directory, a file, a pipe or standard input.
func (t *Tree) addPath(index int) {
	p := t.paths[index]
	if p.Name == "-" {
		read := func() ([]byte, error) { return readText(t.options.Stdin, 0, t.options.MaxFileBytes) }
		t.Files = append(t.Files, &File{Name: StdinName, Text: sync.OnceValues(read), path: index})
		return
	}
	w := t.newWalker(index)
	info, err := os.Stat(p.Name)
	switch {
	case err != nil:
		w.fail(p.Name, err)
	case !info.IsDir() && kustomize.IsFile(p.Name):
		t.paths[index].Kustomize = true
		w.addKustomization(filepath.Dir(p.Name))
	case p.Kustomize:
		w.addKustomization(p.Name)
		if info.IsDir() && t.options.ListAll {
			w.walk(p.Name, NotBuilt, "")
		}
	case info.IsDir():
		w.walk(p.Name, Manifest, chartAbove(p.Name))
	case info.Mode().IsRegular():
		w.addFile(p.Name, Manifest, chartAbove(p.Name))
	default: // a pipe can be read only once
		pipe := w.addFile(p.Name, Manifest, "")
		pipe.Text = sync.OnceValues(pipe.Text)
		pipe.Actual = ""
	}
}

// absolute is filepath.Abs, with one lookup of the working directory for a whole walk.
func (t *Tree) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(t.workingDirectory, path)
}

func (t *Tree) readFile(name string) ([]byte, error) { return ReadFile(name, t.options.MaxFileBytes) }
