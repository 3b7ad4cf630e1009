package gitops

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// ignoredByDefault has the YAML files that Flux leaves out of a repository, unless it or the source has its own list.
const ignoredByDefault = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n" +
	"cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml"

// sourceIgnore says which files of a repository Flux never sees.
type sourceIgnore struct {
	disk built.Disk
	top  string
	// byDirectory has the patterns of the .sourceignore files that have been looked for.
	byDirectory map[string]gitignore.IgnoreMatcher
}

const sourceIgnoreFile = ".sourceignore"

func (w *Workspace) newSourceIgnore(top string, source fluxSource) *sourceIgnore {
	own, _ := w.Disk.Read(filepath.Join(top, sourceIgnoreFile)) // most repositories have none
	patterns := cmp.Or(strings.TrimSpace(string(own)+"\n"+source.Ignore), ignoredByDefault)
	atTop := gitignore.NewGitIgnoreFromReader(top, strings.NewReader(".git/\n"+patterns))
	return &sourceIgnore{w.Disk, top, map[string]gitignore.IgnoreMatcher{filepath.Clean(top): atTop}}
}

// matches takes a path below the top.
func (s *sourceIgnore) matches(path string, isDir bool) bool {
	for dir := path; dir != filepath.Clean(s.top) && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if s.byDirectory[dir] == nil {
			text, _ := s.disk.Read(filepath.Join(dir, sourceIgnoreFile)) // most directories have none
			s.byDirectory[dir] = gitignore.NewGitIgnoreFromReader(dir, bytes.NewReader(text))
		}
		if s.byDirectory[dir].Match(path, isDir) {
			return true
		}
	}
	return false
}
