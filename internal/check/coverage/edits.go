package coverage

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/source"
)

// PointAtEdits moves each finding about a built object to the line that the change has edited: in a values file or an
// overlay, say, where the object's own file is a template or a base that nobody touched.
func (c *Change) PointAtEdits(findings []result.Finding) {
	documents := map[string]source.Document{}
	for _, r := range c.sides.Head.Readings {
		for i := 0; r.Document.Inputs != nil && i < len(r.Objects); i++ {
			if c.changes(r.Objects[i]) {
				documents[r.Objects[i].Head().String()] = r.Document
			}
		}
	}
	for i, f := range findings {
		d, isBuilt := documents[f.Object]
		if !isBuilt || d.File != nil && d.File.Chart == "" && c.edits(d.File) {
			continue
		}
		if at, found := c.likeliestEdit(d); found {
			findings[i].File, findings[i].Line = at.File, at.Line
		}
	}
}

// placementWords are signs that a line bears on where pods go.
var placementWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)replica|count|cpu|memory|gpu|weight|cluster|region|zone|affinity|selector|toleration`)
})

// likeliestEdit picks one of the new lines in the files that went into a document. It prefers one that speaks of
// placement, and passes over the files in which other objects start out.
func (c *Change) likeliestEdit(d source.Document) (best manifest.Source, found bool) {
	bestScore := 0
	for _, f := range d.Inputs {
		if !c.edits(f) || isDocumentation(f.Name) {
			continue
		}
		firstLine := 1
		if d.App != nil && f.Name == d.App.WrittenIn { // the file may have other apps above this one
			firstLine = d.App.Origin.Line
		}
		line, speaksOfPlacement := firstEdit(c.files[f.Name], firstLine)
		score := 1
		if speaksOfPlacement {
			score++
		}
		if f == d.File || !c.isOriginOfObjects(f) {
			score += 2
		}
		if line > 0 && score > bestScore {
			best, bestScore = manifest.Source{File: f.Name, Line: line}, score
		}
	}
	return best, bestScore > 0
}

// isOriginOfObjects reports whether objects that make up a workload start out in a file.
func (c *Change) isOriginOfObjects(f *source.File) bool {
	return slices.ContainsFunc(c.after[f.Name], func(r *manifest.Reading) bool {
		return r.Document.File == f && r.Document.Inputs != nil
	})
}

// firstEdit returns the first line, from some line on, that a file did not have before, or 0. Among the lines of that
// YAML document, it prefers one that speaks of placement. For a change that only deletes, it returns where that starts.
func firstEdit(change source.Change, from int) (line int, speaksOfPlacement bool) {
	before, after, _ := texts(change)
	oldLines := bytes.Split(before, []byte("\n"))
	had := map[string]int{}
	for _, text := range oldLines {
		had[string(text)]++
	}
	firstDifference := 0
	for i, text := range bytes.Split(after, []byte("\n")) {
		had[string(text)]--
		if firstDifference == 0 && (i >= len(oldLines) || !bytes.Equal(text, oldLines[i])) {
			firstDifference = i + 1
		}
		trimmed := bytes.TrimSpace(text)
		switch {
		case line > 0 && bytes.HasPrefix(text, []byte("---")):
			return line, false
		case had[string(text)] >= 0 || i+1 < from || len(trimmed) == 0 || trimmed[0] == '#':
		case placementWords().Match(text):
			return i + 1, true
		case line == 0:
			line = i + 1
		}
	}
	return cmp.Or(line, firstDifference), false
}
