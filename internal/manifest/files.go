package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/karmadapn/karmadapn/internal/kustomize"
)

// Path is a file, a directory or "-" to be read, and what its objects are.
type Path struct {
	Name string
	// Stored marks what the control plane holds, as opposed to what is to be applied.
	Stored bool
	// Member names the member cluster that the objects are in, if any.
	Member string
	// Root, if set, is a copy of the path Origin. Messages name Origin in its place.
	Root, Origin string
	// Kustomize marks a directory that is to be built.
	Kustomize bool

	// line, if set, stands for every line of an object that was built.
	line int
	// unlisted marks a file beside a kustomization that does not list it.
	unlisted bool
}

func (p Path) shown() string {
	if relative, err := filepath.Rel(p.Root, p.Name); p.Root != "" && err == nil {
		return filepath.Join(p.Origin, relative)
	}
	return p.Name
}

// file is one stream of documents.
type file struct {
	Path
	// actual is where it is on disk, if it is.
	actual string
	open   func() ([]byte, error)
}

const stdinName = "<stdin>"

// finder lists the files under some paths, in lexical order.
type finder struct {
	*Reader
	files    []file
	problems Problems
	notices  []Notice
	// kustomizations has those that were met under the current path.
	kustomizations []Path
	// visited holds the directories of the current path, which a link may lead back to.
	visited map[string]bool
}

func (f *finder) add(p Path) {
	if p.Name == "-" {
		p.Name = stdinName
		f.files = append(f.files, file{Path: p, open: func() ([]byte, error) { return f.readAll(f.Stdin, 0) }})
		return
	}
	info, err := os.Stat(p.Name)
	switch {
	case err != nil:
		f.fail(p.Name, err)
	case !info.IsDir() && kustomize.IsFile(p.Name):
		p.Name = filepath.Dir(p.Name)
		f.build(p)
	case p.Kustomize:
		f.build(p)
	case info.IsDir():
		from := len(f.files)
		f.visited, f.kustomizations = map[string]bool{}, nil
		if f.walk(p, p.Name); f.kustomizations != nil {
			f.buildTree(from)
		}
	default:
		f.addFile(p)
	}
}

func (f *finder) addFile(p Path) {
	actual := p.Name
	p.Name = p.shown()
	f.files = append(f.files, file{p, actual, func() ([]byte, error) { return f.ReadFile(actual) }})
}

func (f *finder) walk(dir Path, root string) {
	actual, err := filepath.EvalSymlinks(dir.Name)
	if err == nil {
		actual, err = filepath.Abs(actual)
	}
	if err != nil || f.visited[actual] {
		f.fail(dir.Name, err)
		return
	}
	f.visited[actual] = true
	entries, err := os.ReadDir(dir.Name)
	f.fail(dir.Name, err)
	for _, entry := range entries {
		child := dir
		child.Name = filepath.Join(dir.Name, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && !f.excluded(child, root) {
			f.visit(child, entry.Type(), root)
		}
	}
}

func (f *finder) visit(p Path, mode fs.FileMode, root string) {
	if mode&fs.ModeSymlink != 0 {
		info, err := os.Stat(p.Name)
		if err != nil {
			if IsManifestName(p.Name) {
				f.fail(p.Name, errors.New("the link leads nowhere"))
			}
			return
		}
		mode = info.Mode()
	}
	switch {
	case mode.IsDir():
		f.walk(p, root)
	case !mode.IsRegular():
	case kustomize.IsFile(p.Name):
		f.kustomizations = append(f.kustomizations, p)
	case IsManifestName(p.Name):
		f.addFile(p)
	case slices.Contains(templateSuffixes, filepath.Ext(p.Name)):
		f.noteTemplate(p)
	}
}

// IsManifestName reports whether a directory's file of that name is read.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// excluded matches each glob against the path as given, the path below root
// and the base name, so that it works whichever the user had in mind.
func (f *finder) excluded(p Path, root string) bool {
	if len(f.Exclude) == 0 {
		return false
	}
	relative, _ := filepath.Rel(root, p.Name) // the name was joined onto root
	path := p.shown()
	for _, glob := range f.Exclude {
		for _, name := range []string{path, relative, filepath.Base(path)} {
			if doublestar.MatchUnvalidated(filepath.ToSlash(filepath.Clean(glob)), filepath.ToSlash(name)) {
				return true
			}
		}
	}
	return false
}

func (f *finder) fail(name string, err error) {
	if err != nil {
		f.problems = append(f.problems, fileProblem(name, err))
	}
}

func fileProblem(name string, err error) Problem {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Problem{Source: Source{File: name}, Cause: err.Error()}
}

// ReadFile reads a file that is within the size limit.
func (l Limits) ReadFile(name string) ([]byte, error) {
	in, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	return l.readAll(in, info.Size())
}

func (l Limits) readAll(in io.Reader, size int64) ([]byte, error) {
	if size <= l.FileBytes {
		data, err := readText(io.LimitReader(in, l.FileBytes+1), size)
		if err != nil || int64(len(data)) <= l.FileBytes {
			return data, err
		}
	}
	return nil, fmt.Errorf("larger than the limit of %d bytes; raise it with --max-file-size", l.FileBytes)
}
