package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/patch"
	"github.com/karmadapn/karmadapn/internal/result"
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

// deliver follows a report that has been written without error. It writes the files if asked to, and names what a diff lacks.
func (s *session) deliver(err error, p result.Patch, write bool, format string) error {
	if err == nil && write {
		err = patch.Write(p)
	}
	for i := 0; err == nil && write && i < len(p.Files); i++ {
		s.notice("wrote %s", p.Files[i].Name)
	}
	if err == nil && p.NotInDiff != nil && (write || format == "patch") {
		s.notice("no file can be patched for %s; -o manifests prints the whole change", strings.Join(p.NotInDiff, ", "))
	}
	return err
}
