package kustomize

import (
	"bytes"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/yaml"
)

// written is an object as a file has it.
type written struct {
	Kind     string
	Metadata struct{ Name string }
	line     int
}

// startLine finds where a built object started out in a file. That is the document of the same kind with the longest
// name that the built one contains, since a build can only add a prefix or suffix.
func (f *buildFileSystem) startLine(file string, r *resource.Resource) int {
	objects, isListed := f.written[file]
	if !isListed {
		objects = writtenIn(f.texts[Real(filepath.Join(f.root, file))])
		f.written[file] = objects
	}
	kind, name := r.GetKind(), r.GetName()
	best := written{line: 1}
	for _, o := range objects {
		isLonger := len(o.Metadata.Name) > len(best.Metadata.Name)
		if o.Kind == kind && isLonger && strings.Contains(name, o.Metadata.Name) {
			best = o
		}
	}
	return best.line
}

func writtenIn(text []byte) (objects []written) {
	line := 1
	for document := range bytes.SplitSeq(text, []byte("\n---")) {
		preamble := document[:max(0, bytes.Index(document, []byte("apiVersion")))]
		object := written{line: line + bytes.Count(preamble, []byte("\n"))}
		if yaml.Unmarshal(document, &object) == nil {
			objects = append(objects, object)
		}
		line += bytes.Count(document, []byte("\n")) + 1
	}
	return objects
}
