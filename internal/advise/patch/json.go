package patch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// jsonEditor changes some values of a JSON file and keeps the text of the rest.
type jsonEditor struct {
	text string
	// lineEnd and indent are as in the file. spaced is true if a space follows its colons.
	lineEnd, indent string
	spaced          bool
}

// splice is new text for a range of the old.
type splice struct {
	start, end int
	text       string
}

// editJSON returns a file with some edits made, or nil if it is not JSON or has no place for them.
func editJSON(text []byte, edits []Edit) []byte {
	return spliceJSON(text, edits, (*jsonEditor).spliceFor)
}

// spliceJSON makes one splice for each edit. It returns nil if the text is not JSON, or some splice is not possible.
func spliceJSON[E any](text []byte, edits []E, spliceFor func(*jsonEditor, *jsonValue, E) (splice, bool)) []byte {
	ed := newJSONEditor(string(text))
	stream := ed.parse()
	if stream == nil {
		return nil
	}
	var splices []splice
	for _, e := range edits {
		s, possible := spliceFor(ed, stream, e)
		if !possible {
			return nil
		}
		splices = append(splices, s)
	}
	return applySplices(ed.text, splices)
}

// spliceFor returns the text that replaces an object's spec or metadata, or that adds a copy after the object.
func (ed *jsonEditor) spliceFor(stream *jsonValue, e Edit) (s splice, possible bool) {
	h := e.Object.Head()
	list, object := findObject(stream, h.Key)
	switch {
	case e.Labels != nil:
		return ed.spliceOfField(object, "metadata", h.FileContent(), e.content())
	case e.CopyName == "":
		return ed.spliceOfField(object, "spec", h.FileContent(), e.content())
	case object == nil || list == stream: // with a second object the file would no longer be JSON
		return splice{}, false
	}
	copied := ed.encode(e.object(), ed.margin(object.start), ed.isMultiline(object))
	return splice{start: object.end, end: object.end, text: ed.separator(list) + copied}, true
}

// spliceOfField returns the text that replaces one mapping of an object, which may be nil.
func (ed *jsonEditor) spliceOfField(object *jsonValue, name string, was, now manifest.Fields) (s splice, possible bool) {
	if object == nil || object.child(name).kind != '{' {
		return splice{}, false
	}
	old := object.child(name)
	text := ed.value(old, manifest.Dig(was, name), manifest.Dig(now, name), ed.isMultiline(object))
	return splice{start: old.start, end: old.end, text: text}, true
}

// applySplices returns nil if two of them overlap.
func applySplices(text string, splices []splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var out bytes.Buffer
	done := 0
	for _, s := range splices {
		if s.start < done {
			return nil
		}
		out.WriteString(text[done:s.start])
		out.WriteString(s.text)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.Bytes()
}

func newJSONEditor(text string) *jsonEditor {
	ed := &jsonEditor{text: text, lineEnd: "\n", spaced: strings.Contains(text, `": `)}
	if strings.Contains(text, "\r\n") {
		ed.lineEnd = "\r\n"
	}
	for line := range strings.Lines(text) {
		if ed.indent == "" && strings.TrimSpace(line) != "" {
			ed.indent = leadingSpace(line)
		}
	}
	return ed
}
