package kustomize

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// remembered is a finished build. Its paths count from the directory that was built, so that the other side of a
// change can use it if its files are the same.
type remembered struct {
	texts   map[string][]byte
	objects []built.Object
}

// recipeOf stands for a target's kustomization as it is edited. Builds of one recipe differ only by the other files.
func (b *Builder) recipeOf(target Target) string {
	k, _ := readKustomization(target.Dir, b.Disk.Read)
	if target.Edit != nil {
		target.Edit(k)
	}
	return built.Fingerprint(filepath.Base(target.Dir), k, target.Added, target.LoadAnywhere)
}

func (b *Builder) remember(recipe string, files *buildFileSystem, result Result) {
	build := &remembered{texts: map[string][]byte{}}
	for path, text := range files.texts {
		relative, _ := filepath.Rel(files.root, path) // both are absolute
		build.texts[relative] = text
	}
	for _, object := range result.Objects {
		object.File, _ = filepath.Rel(files.target.Dir, object.File) // it was joined onto that
		build.objects = append(build.objects, object)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.earlier == nil {
		b.earlier = map[string][]*remembered{}
	}
	b.earlier[recipe] = append(b.earlier[recipe], build)
}

// recall returns the result of an earlier build of a recipe whose files a directory has too.
func (b *Builder) recall(recipe, dir string) (result Result, found bool) {
	b.mutex.Lock()
	builds := b.earlier[recipe]
	b.mutex.Unlock()
	for _, build := range builds {
		if result, same := build.in(dir, b.Disk); same {
			return result, true
		}
	}
	return Result{}, false
}

func (r *remembered) in(dir string, disk built.Disk) (result Result, same bool) {
	root := Real(dir)
	for _, name := range slices.Sorted(maps.Keys(r.texts)) {
		path := filepath.Join(root, name)
		if text, err := disk.Read(path); err != nil || !bytes.Equal(text, r.texts[name]) || Real(path) != path {
			return Result{}, false
		}
		result.Read = append(result.Read, path)
	}
	for _, object := range r.objects {
		object.File = filepath.Join(dir, object.File)
		result.Objects = append(result.Objects, object)
	}
	return result, true
}
