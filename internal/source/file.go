package source

import "sync/atomic"

// Use is what a file was taken for.
type Use int

// The uses of a file.
const (
	// Manifest is YAML or JSON that is decoded as it is.
	Manifest Use = iota
	// BuildInput goes into a kustomization, a chart or an app, or would if that could be built.
	BuildInput
	// Unlisted is YAML or JSON beside a kustomization that does not list it, or in a directory of which an app deploys
	// only other files.
	Unlisted
	// NotDeployed goes to another destination than Karmada, or is deployed only on the other side of a change.
	NotDeployed
	// NotBuilt is in a directory that is given with -k, and does not go into the build.
	NotBuilt
	// Hidden has a name, or is in a directory with a name, that starts with a dot.
	Hidden
	// Excluded matches one of the user's globs.
	Excluded
	// Reserved is read for another purpose: it is the state, or one of the tool's own files.
	Reserved
	// Other has a name that kubectl does not read.
	Other
)

// File is a file that was met under a path, or that something under a path depends on.
type File struct {
	// Name is the name that a user knows, and Actual is where the file is on disk. Standard input has no Actual.
	Name, Actual string
	Use          Use
	// Chart is the directory of the Helm chart that the file is part of, if any.
	Chart string
	// NeededBy names what has this file rendered, if anything: an Argo CD Application, say, or a Jsonnet file.
	NeededBy string
	// IsAltered is true if its objects are read here, and NeededBy patches them.
	IsAltered bool
	// Text reads the file.
	Text func() ([]byte, error)

	// path is the position, among those given, of the path that led here.
	path int
	// isClaimed is true if an app reads it, on either side of a change. It is then not applied on its own.
	isClaimed bool
	// early has the text, if it has been read ahead of the reader.
	early atomic.Pointer[[]byte]
}

// readAhead returns the text, and keeps it so that the reader need not read it again. The reader reports a failure.
func (f *File) readAhead() []byte {
	if text := f.early.Load(); text != nil {
		return *text
	}
	text, err := f.Text()
	if err == nil {
		f.early.Store(&text)
	}
	return text
}

// takeText is Text, and lets go of what was read ahead.
func (f *File) takeText() ([]byte, error) {
	if text := f.early.Swap(nil); text != nil {
		return *text, nil
	}
	return f.Text()
}

// Document is some text that may hold objects: a file, or one object that has been built.
type Document struct {
	// Path says what the objects are. Its Name is the file to name in messages.
	Path
	// Line, if set, stands for every line of an object that was built.
	Line int
	// File is where the text is written, or where a built object started out. It is nil if that is not known.
	File *File
	// Inputs has every file that went into the build, for a kustomization, a chart or an app.
	Inputs []*File
	// App deploys the objects, if it is set.
	App *App
	// IsRendered is true if Helm has made the objects, or an app deploys them.
	IsRendered bool
	// Text returns the text, or says why a path could not be read or built.
	Text func() ([]byte, error)
}

// IsFailedBuild reports whether the document stands for a kustomization, a chart or an app that could not be built.
func (d Document) IsFailedBuild() bool { return d.Line == 0 && d.File == nil && d.Inputs != nil }

// DefaultNamespace returns the namespace that the document's app gives the objects that name none, or "".
func (d Document) DefaultNamespace() string {
	if d.App == nil {
		return ""
	}
	return d.App.Namespace
}
