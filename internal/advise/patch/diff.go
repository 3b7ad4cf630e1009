package patch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"go.yaml.in/yaml/v3"

	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/common/secret"
	"github.com/karmadapn/karmadapn/internal/result"
)

// unified returns a diff of one file for git apply. It returns false if git
// could not reach the file, or the diff would have to show a Secret.
// Of a file that holds one, it shows only the objects that mayShow picks.
func unified(name string, before, after []byte, mayShow func(*yaml.Node) bool) (string, bool) {
	if leavesRepository(name) {
		return "", false
	}
	// The library's header gives way to one that git understands.
	_, body, _ := strings.Cut(string(diff.Diff("", before, "", after)), "\n+++ \n")
	if secret.MayBeIn(before) {
		var possible bool
		body, possible = onlyLinesOf(mayShow, body, before)
		if !possible {
			return "", false
		}
	}
	_, path := pathInDiff(name)
	from := quoted("a/" + path)
	to := quoted("b/" + path)
	// With this first line, git counts paths from the root and not from the directory in which it runs.
	header := fmt.Sprintf("diff --git %s %s\n", from, to)
	if strings.Contains(path, " ") {
		// A tab marks the end of such a name.
		from += "\t"
		to += "\t"
	}
	return header + "--- " + from + "\n+++ " + to + "\n" + body, true
}

// pathInDiff returns the path by which git apply finds a file, and the directory
// from which it counts. It has no links, since git follows none.
func pathInDiff(name string) (root, path string) {
	here := repository.Real(".")
	actual := repository.Real(name)
	for _, root := range []string{cmp.Or(repository.Root(here), here), repository.Root(actual)} {
		if path, inside := repository.Below(root, actual); inside {
			return root, path
		}
	}
	// Outside a repository git counts from where it runs, and refuses "..".
	for root = here; root != filepath.Dir(root); {
		root = filepath.Dir(root)
		if path, inside := repository.Below(root, actual); inside {
			return root, path
		}
	}
	return filepath.Dir(actual), filepath.Base(actual) // on another drive
}

// ApplyIn returns the directory in which git apply must run, or "" if the working
// directory will do. git skips, without a word, the files outside the one that it runs in.
func ApplyIn(p result.Patch) string {
	here := repository.Real(".")
	var roots []string
	for _, f := range p.Files {
		if _, inside := repository.Below(here, repository.Real(f.Name)); f.InDiff && !inside {
			root, _ := pathInDiff(f.Name)
			roots = append(roots, root)
		}
	}
	slices.Sort(roots)
	return strings.Join(slices.Compact(roots), " and ")
}

// quoted writes a path as git does if it has a quote, a backslash or a control character.
func quoted(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		if c < ' ' || c == '"' || c == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	if escaped.Len() == len(path) {
		return path
	}
	return `"` + escaped.String() + `"`
}
