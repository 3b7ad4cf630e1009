package gitops

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/source/helm"
)

type gitGenerator struct {
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []pathPattern     `json:"directories"`
	Files           []pathPattern     `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`
}

type pathPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// git gives parameters for each directory, or for each entry of each file, that some patterns pick.
func (g generation) git(options *gitGenerator) (all []parameterSet, err error) {
	top, err := g.repository(options.RepoURL)
	if err != nil {
		return nil, err
	}
	g.set.noteRevision(options.Revision)
	if _, isListed := g.listings[top]; !isListed {
		g.listings[top] = listRepository(top)
	}
	for _, dir := range g.listings[top].dirs {
		if picked(options.Directories, dir, matchesDirectory) {
			all = append(all, g.pathParameters(options, dir, ""))
		}
	}
	for _, file := range g.listings[top].files {
		if len(options.Directories) > 0 || !picked(options.Files, file, matchesFile) {
			continue
		}
		entries, err := g.entriesOf(top, file)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			all = append(all, helm.Merge(entry, g.pathParameters(options, path.Dir(file), path.Base(file))))
		}
	}
	for i := range all {
		if all[i], err = g.withValues(all[i], options.Values); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// listing has the paths in a repository, from its top. Argo CD passes over hidden directories.
type listing struct{ dirs, files []string }

func listRepository(top string) listing {
	var dirs, files []string
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".": // what cannot be listed cannot be rendered either
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, name)
			// git has no directory without a file, though a working tree may.
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				if !strings.Contains("/"+dir, "/.") {
					dirs = append(dirs, dir)
				}
			}
		}
		return nil //nolint:nilerr // the walk goes on past what cannot be listed
	})
	slices.Sort(dirs)
	return listing{slices.Compact(dirs), files}
}

func picked(patterns []pathPattern, name string, matches func(pattern, name string) bool) bool {
	isIncluded := false
	for _, pattern := range patterns {
		if !matches(pattern.Path, name) {
			continue
		}
		if pattern.Exclude {
			return false
		}
		isIncluded = true
	}
	return isIncluded
}

func matchesDirectory(pattern, name string) bool {
	matches, _ := path.Match(pattern, name) // one that is not valid matches nothing
	return matches
}

// matchesFile matches as git ls-files does, which Argo CD calls by default: * crosses directories.
func matchesFile(pattern, name string) bool { return globMatches(path.Clean(pattern), name) }

// entriesOf reads a file with one set of parameters, or with a list of them.
func (g generation) entriesOf(top, file string) ([]parameterSet, error) {
	text, err := g.read(g.set, filepath.Join(top, file))
	if err != nil {
		return nil, err
	}
	one, err := fromYAML[parameterSet](string(text))
	entries := []parameterSet{one}
	if err != nil {
		entries, err = fromYAML[[]parameterSet](string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is neither a mapping nor a list of mappings", file)
	}
	for i := range entries {
		if !g.spec.GoTemplate {
			entries[i] = flattened(entries[i])
		}
	}
	return entries, nil
}

// pathParameters describes a directory, and a file in it if there is one.
func (g generation) pathParameters(options *gitGenerator, dir, file string) parameterSet {
	about := parameterSet{"basename": path.Base(dir), "basenameNormalized": normalise(path.Base(dir))}
	if file != "" {
		about["filename"], about["filenameNormalized"] = file, normalise(file)
	}
	var segments []any
	for segment := range strings.SplitSeq(dir, "/") {
		segments = append(segments, segment)
	}
	if g.spec.GoTemplate {
		about["path"], about["segments"] = dir, segments
		if options.PathParamPrefix == "" {
			return parameterSet{"path": about}
		}
		return parameterSet{options.PathParamPrefix: parameterSet{"path": about}}
	}
	key := strings.TrimPrefix(options.PathParamPrefix+".path", ".")
	flat := parameterSet{key: dir}
	flatten(flat, key, about)
	for i, segment := range segments {
		flat[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return flat
}

// withValues adds a generator's own values, which can use its parameters.
func (g generation) withValues(parameters parameterSet, values map[string]string) (parameterSet, error) {
	if len(values) == 0 {
		return parameters, nil
	}
	filled := parameterSet{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		text, err := g.fillText(values[key], parameters)
		if err != nil {
			return nil, err
		}
		filled[key] = text
	}
	more := parameterSet{"values": filled}
	if !g.spec.GoTemplate {
		more = flattened(more)
	}
	return helm.Merge(parameters, more), nil
}
