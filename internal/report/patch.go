package report

import (
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// maxPatchLines is the longest patch that is shown in full.
const maxPatchLines = 80

// patch writes some edits in words and as a diff. If the diff lacks some of them, the manifests follow.
func (t *textWriter) patch(patch result.Patch) {
	var changes []string
	for _, c := range patch.Changes {
		changes = append(changes, c.Object+": "+c.Text)
	}
	t.list("Changes", changes)
	t.excerpt(patch.Diff, "patch")
	if patch.NotInDiff == nil {
		return
	}
	t.gap()
	objects := t.someNames(patch.NotInDiff)
	why := "A diff cannot show the edits of " + objects
	if len(patch.NotInFiles) == len(patch.NotInDiff) {
		why = "No file can be patched for " + objects
	}
	if t.cut >= cutOfSections {
		t.line("%s. -o manifests prints the whole change.", why)
		return
	}
	t.line("%s. As manifests, the whole change is:", why)
	t.excerpt(patch.Manifests, "manifests")
}

// excerpt writes a text, or its start if it is long. outputFormat is the value of -o that prints it whole.
func (t *textWriter) excerpt(text, outputFormat string) {
	if text == "" {
		return
	}
	t.gap()
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		if i == t.limit(maxPatchLines) {
			t.line("(%d more lines; -o %s prints them all)", len(lines)-i, outputFormat)
			return
		}
		t.line("%s", strings.TrimRight(line, "\t\r\n"))
	}
}

// afterPatch returns the words with which a command writes a patch in a form that can be applied.
func (t *textWriter) afterPatch(command string, patch result.Patch) []string {
	if t.Written {
		return []string{"check"}
	}
	if patch.NotInDiff != nil {
		return []string{command, "-o", "manifests"}
	}
	return []string{command, "--write"}
}
