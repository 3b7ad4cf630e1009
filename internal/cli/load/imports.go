package load

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/source"
)

// addImports marks the files that a program which writes manifests may read, such as those that Jsonnet imports.
// No such language is parsed. A file counts if the program has its name, in whatever directory, since the search
// path for imports is not known. ignored may be nil.
func (c *Change) addImports(ctx context.Context, base, head *source.Tree, ignored func(string) bool) error {
	importers := map[string]string{}
	for i := 0; i < len(head.Files); i++ { // the list grows, as an imported file can import more
		program := head.Files[i]
		if program.Use != source.Other || !coverage.IsProgram(program.Name) {
			continue
		}
		text, _ := program.Text() // a program that cannot be read names nothing
		for _, name := range fileNamesIn(string(text)) {
			importers[path.Base(name)] = program.Name
			imported := filepath.Join(filepath.Dir(program.Name), name)
			if !c.isElsewhereInRepository(imported) || ignored != nil && ignored(imported) {
				continue
			}
			needed := coverage.Dependency{Path: imported, Object: program.Name}
			if err := c.addDependency(ctx, base, head, needed); err != nil {
				return err
			}
		}
	}
	if len(importers) == 0 {
		return nil
	}
	for _, f := range slices.Concat(base.Files, head.Files) {
		name := filepath.Base(f.Name)
		f.NeededBy = cmp.Or(f.NeededBy, importers[name], importers["*"+filepath.Ext(name)])
	}
	return nil
}

// isElsewhereInRepository reports whether a file is outside the given paths, and a git base can say what it was.
func (c *Change) isElsewhereInRepository(name string) bool {
	if c.checkout == nil || c.given(name) {
		return false
	}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, inside := c.checkout.Locate(name)
	return inside
}

// fileName matches a string in quotes, or a bare relative path as Nix and Dhall write it.
var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"'\n]+"|'[^"'\n]+'|\.\.?/[\w./-]+`)
})

func fileNamesIn(text string) []string {
	var names []string
	for _, match := range fileName().FindAllString(text, -1) {
		if name := strings.Trim(match, `"'`); path.Base(name) != "*" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
