package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

func addWrite(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("write", false, "make the edits in the files of -f")
}

// patchFormats print only what is to be applied.
func patchFormats[R any](patchOf func(R) result.Patch) []format[R] {
	text := func(of func(result.Patch) string) func(io.Writer, R) error {
		return func(out io.Writer, r R) error {
			_, err := io.WriteString(out, of(patchOf(r)))
			return err
		}
	}
	return []format[R]{
		{"patch", text(func(p result.Patch) string { return p.Diff })},
		{"manifests", text(func(p result.Patch) string { return p.Manifests })},
	}
}

// givenPaths returns the paths of -f and -k. A kustomization's file stands for its directory.
func givenPaths(in *input) []string {
	paths := slices.Concat(in.flags.Files, in.flags.Kustomizations)
	for i, path := range paths {
		if kustomize.IsFile(path) {
			paths[i] = filepath.Dir(path)
		}
	}
	return paths
}

// writeWithPatch writes the files if asked to, then the report, and says what a diff lacks.
// The files come first, since a reader that closes the pipe ends the program.
func writeWithPatch[R any](in *input, out *output[R], report R, p result.Patch, write bool) error {
	var patchErr error
	if write {
		patchErr = patch.Write(p, givenPaths(in))
		in.wrote = patchErr == nil && len(p.Changes) > 0
	}
	reportErr := out.write(report) // the report is of use even if the files could not be written
	if patchErr != nil {
		return patchErr
	}
	if reportErr != nil {
		return reportErr
	}
	switch {
	case write:
		for _, f := range p.Files {
			in.notice("wrote %s", f.Name)
		}
	case out.chosen == "patch":
		if p.NotInDiff != nil {
			lack := fmt.Errorf("no file can be patched for %s; -o manifests prints the whole change",
				strings.Join(p.NotInDiff, ", "))
			if p.Diff == "" {
				return lack
			}
			in.notice("%v", lack)
		}
		if dir := patch.ApplyIn(p); dir != "" {
			in.notice("run git apply in %s; here it would skip files of this patch", dir)
		}
	}
	return nil
}
