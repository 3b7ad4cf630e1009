package coverage

import (
	"bytes"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/source"
)

// Problems returns the problems of the head that the change has to answer for. One that the base has too is left out,
// unless the change edits the text that could not be read. So is a source that only needs rendering, which the
// account reports as unknown if it changes.
func (c *Change) Problems() (problems manifest.Problems) {
	old := map[string][]*manifest.Reading{}
	for i := 0; c.sides.Base != nil && i < len(c.sides.Base.Readings); i++ {
		r := &c.sides.Base.Readings[i]
		for _, p := range r.Problems {
			old[problemKey(r, p)] = append(old[problemKey(r, p)], r)
		}
	}
	for i := range c.sides.Head.Readings {
		r := &c.sides.Head.Readings[i]
		for _, p := range r.Problems {
			if c.sides.Base == nil || !c.excused(r, p, old[problemKey(r, p)]) {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// problemKey is the same for a problem on both sides of a change. The wording is not: it can have lines and paths.
func problemKey(r *manifest.Reading, p manifest.Problem) string {
	switch {
	case p.Object != "":
		return p.Object + " " + p.Field
	case r.Document.File != nil:
		return "a file" // it may have been renamed, so its text decides
	}
	return r.Document.Name
}

// excused reports whether a problem is not the change's. twins has the base's readings with a problem like it.
func (c *Change) excused(r *manifest.Reading, p manifest.Problem, twins []*manifest.Reading) bool {
	d := r.Document
	switch {
	case r.Unrendered && d.File != nil:
		return true
	case len(twins) == 0:
		return false
	case r.Unrendered:
		return true
	case d.IsFailedBuild():
		return !slices.ContainsFunc(d.Inputs, c.edits)
	case d.File == nil:
		return d.Line > 0 && sameText(r, p, twins)
	case p.Object == "":
		return !c.edits(d.File)
	}
	// Of two objects with one name only the first is read, so an edit of that one may not be what gets applied.
	if p.Field == "metadata.name" && slices.ContainsFunc(r.Objects, c.changes) {
		return false
	}
	return d.Line == 0 && !c.edits(d.File) || sameText(r, p, twins)
}

func (c *Change) changes(o manifest.Object) bool { return c.byKey[o.Head().Key] != nil }

// edits reports whether the change alters what a file says.
func (c *Change) edits(f *source.File) bool {
	change, changed := c.files[f.Name]
	return changed && !change.Moved && !sameData(change)
}

// sameText reports whether the YAML document that has a problem is, but for its layout, one of the base's.
func sameText(r *manifest.Reading, p manifest.Problem, twins []*manifest.Reading) bool {
	now := documentAt(r, p.Line)
	for _, twin := range twins {
		for _, old := range twin.Problems {
			if old.Object == p.Object && manifest.SameData(documentAt(twin, old.Line), now) {
				return true
			}
		}
	}
	return false
}

// documentAt returns the YAML document that has some line.
func documentAt(r *manifest.Reading, line int) []byte {
	text, _ := r.Document.Text() // it has been read once, to find the problem
	if r.Document.Line > 0 {
		return text
	}
	var document []byte
	for next := range bytes.Lines(text) {
		line--
		if !bytes.HasPrefix(next, []byte("---")) {
			document = append(document, next...)
			continue
		}
		if line < 0 {
			break
		}
		document = bytes.Clone(next[len("---"):])
	}
	return document
}

// Notices returns one notice for each problem of the base, or for each chart or kustomization that is not rendered.
func (c *Change) Notices() (notices []manifest.Notice) {
	seen := map[string]bool{}
	for _, r := range c.sides.Base.Readings {
		for _, p := range r.Problems {
			if !r.Unrendered || !seen[p.Cause] {
				notices = append(notices, manifest.Notice{Problem: p, Kind: manifest.InBase})
			}
			seen[p.Cause] = true
		}
	}
	return notices
}
