package kustomize

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// Dependencies returns the real path of every file that a kustomization would read, without building it.
func Dependencies(dir string, read func(path string) ([]byte, error)) []string {
	d := &dependencies{read: read, root: Real(dir), files: map[string]bool{}, visited: map[string]bool{}}
	d.add(dir)
	return slices.Sorted(maps.Keys(d.files))
}

// dependencies gathers the files that one kustomization refers to, at any depth.
type dependencies struct {
	read func(path string) ([]byte, error)
	root string
	// files and visited have real paths. visited has directories too, since kustomizations can form a cycle.
	files, visited map[string]bool
}

func (d *dependencies) add(path string) {
	path = Real(path)
	info, err := os.Stat(path)
	if err != nil || d.visited[path] {
		return
	}
	d.visited[path] = true
	if !info.IsDir() {
		d.files[path] = true
		return
	}
	k, file := readKustomization(path, d.read)
	if file == "" {
		if path != d.root { // a directory without a kustomization is referred to only for its Helm charts
			for _, name := range built.FilesBelow(path) {
				d.files[name] = true
			}
		}
		return
	}
	d.files[Real(file)] = true
	for _, reference := range slices.Concat(references(k), helmReferences(k)) {
		if reference != "" {
			d.add(filepath.Join(path, reference))
		}
	}
}
