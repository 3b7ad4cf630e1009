package gitops

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gobwas/glob"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

type argoDirectory struct {
	Recurse bool   `json:"recurse"`
	Include string `json:"include"`
	Exclude string `json:"exclude"`
	Jsonnet any    `json:"jsonnet"`
	// DisableExtensionFilter makes a manifest of every file, whatever its name ends in.
	DisableExtensionFilter bool `json:"disableExtensionFilter"`
}

// listDirectory adds the plain manifests of a directory to the app.
func (r argoRenderer) listDirectory(source argoSource, dir string) {
	options := cmp.Or(source.Directory, &argoDirectory{})
	var jsonnet, libraries []string
	for _, path := range built.FilesBelow(dir) {
		relative, _ := filepath.Rel(dir, path) // it was found there
		relative = filepath.ToSlash(relative)
		isLeftOut := options.Exclude != "" && globMatches(options.Exclude, relative) ||
			options.Include != "" && !globMatches(options.Include, relative) ||
			!options.Recurse && strings.Contains(relative, "/")
		switch {
		case r.Skips(path):
		case strings.HasSuffix(path, ".libsonnet"):
			libraries = append(libraries, path)
		case strings.HasSuffix(path, ".jsonnet") && !isLeftOut:
			jsonnet = append(jsonnet, path)
		case !isManifestName(path) && !options.DisableExtensionFilter:
		case isLeftOut:
			r.app.Passed = append(r.app.Passed, path)
		default:
			text, _ := r.read(r.app, path) // the reader reports a file that it cannot read
			if !bytes.Contains(text, []byte("+argocd:skip-file-rendering")) {
				r.app.Manifests = append(r.app.Manifests, path)
			}
		}
	}
	if jsonnet != nil {
		cause := built.Unavailablef("it has Jsonnet files, which are not run. Render them, and give the result with -f")
		r.app.fail(cause, options.Jsonnet, r.ContentsOf(jsonnet), r.ContentsOf(libraries))
	}
}

// globMatches matches as Argo CD does, where * crosses directories and a pattern that is not valid matches nothing.
func globMatches(pattern, text string) bool {
	compiled, err := glob.Compile(pattern)
	return pattern == text || err == nil && compiled.Match(text)
}
