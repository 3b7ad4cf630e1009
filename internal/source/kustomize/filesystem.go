package kustomize

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// buildFileSystem is the disk as one build sees it. It records what is read, and refuses what must not be built.
type buildFileSystem struct {
	filesys.FileSystem
	builder *Builder
	target  Target
	// root is the real path of the directory that is built.
	root string
	// texts has each file that was read from disk, by its real path. added has those that are only in memory.
	texts, added map[string][]byte
	// written has the objects in the files that have been searched for one, by their paths from root.
	written map[string][]written
	// refusal is kept here since kustomize rewords the errors of a file system, and passes over some.
	refusal error
	// throughLink is true if a link led to some file or directory. Another copy of it may lead elsewhere.
	throughLink bool
	renderedCharts
}

func newBuildFileSystem(b *Builder, target Target) *buildFileSystem {
	f := &buildFileSystem{
		FileSystem:     filesys.MakeFsOnDisk(),
		builder:        b,
		target:         target,
		root:           Real(target.Dir),
		texts:          map[string][]byte{},
		added:          map[string][]byte{},
		written:        map[string][]written{},
		renderedCharts: renderedCharts{templates: map[string]string{}, namespaces: map[string]string{}},
	}
	for name, text := range target.Added {
		f.added[filepath.Join(f.root, name)] = text
	}
	return f
}

// CleanedAbs is how kustomize checks where a file is, before it reads it.
func (f *buildFileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, isAdded := f.added[path]; isAdded {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	dir, name, err := f.FileSystem.CleanedAbs(path)
	f.throughLink = f.throughLink || err == nil && dir.Join(name) != filepath.Clean(path)
	return dir, name, err
}

// ReadFile is how kustomize reads every file.
func (f *buildFileSystem) ReadFile(path string) ([]byte, error) {
	text, err := f.read(path)
	if err != nil || !IsFile(path) {
		return text, err
	}

	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		return text, nil //nolint:nilerr // kustomize words that problem itself
	}
	k.FixKustomization() // this moves what deprecated fields say into the current ones
	dir := filepath.Dir(path)
	if dir == f.root && f.target.Edit != nil {
		f.target.Edit(&k)
	}
	if err := f.checkKustomization(path, &k); err != nil {
		return nil, err
	}
	hasCharts := len(k.HelmCharts) > 0
	if err := f.renderCharts(dir, &k); err != nil {
		f.refusal = err
		return nil, err
	}
	if dir == f.root { // this has kustomize annotate each object with the file that it came from
		k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
	} else if !hasCharts {
		return text, nil
	}
	return yaml.Marshal(k)
}

func (f *buildFileSystem) read(path string) ([]byte, error) {
	if text, isAdded := f.added[path]; isAdded {
		return text, nil
	}
	text, err := f.builder.Disk.Read(path)
	if err != nil {
		return nil, err
	}
	actual := Real(path)
	f.texts[actual] = text
	f.throughLink = f.throughLink || actual != path
	return text, f.checkLimits(path, text)
}

// checkKustomization refuses one that needs the network, lists what is not there, or holds a patch past a limit.
func (f *buildFileSystem) checkKustomization(path string, k *types.Kustomization) error {
	if remote := remoteIn(k, filepath.Dir(path)); remote != "" {
		f.refusal = built.Unavailablef("it refers to %s, and karmadapn fetches nothing; pipe it in: "+
			"kubectl kustomize DIR | karmadapn predict -f -", built.WithoutCredentials(remote))
		return f.refusal
	}
	for _, name := range k.Resources {
		listed := filepath.Join(filepath.Dir(path), name)
		_, isAdded := f.added[listed]
		isPlainName := built.WithoutCredentials(name) == name && !filepath.IsAbs(name)
		if isPlainName && !isAdded && !f.Exists(listed) {
			relative, _ := filepath.Rel(f.root, path) // both are absolute
			f.refusal = fmt.Errorf("kustomize: %s lists %s, which does not exist", relative, name)
			return f.refusal
		}
	}
	for _, patch := range inlinePatches(k) {
		if err := f.checkLimits(path, []byte(patch)); err != nil {
			return err
		}
	}
	return nil
}

// checkLimits refuses YAML that is past a limit. Once anything has been refused, it refuses everything.
func (f *buildFileSystem) checkLimits(path string, text []byte) error {
	if err := f.builder.Disk.Check(text); err != nil {
		name, _ := filepath.Rel(f.root, path) // both are absolute
		f.refusal = fmt.Errorf("%s: %w", name, err)
	}
	return f.refusal
}

// remoteIn returns a reference that kustomize would download or clone, or "".
func remoteIn(k *types.Kustomization, dir string) string {
	for _, reference := range references(k) {
		isInlinePatch := strings.Contains(reference, "\n")
		if isInlinePatch || !remotePattern.MatchString(reference) {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, reference)); err != nil { // a local file can have such a name too
			return reference
		}
	}
	return ""
}

var remotePattern = regexp.MustCompile(`(?i)://|^git::|^[\w.-]+@|^github\.com[/:]`)
