package patch

import (
	"bytes"
	"slices"
	"strings"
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
	ed := newJSONEditor(string(text))
	stream := ed.parse()
	if stream == nil {
		return nil
	}
	var splices []splice
	for _, e := range edits {
		s, possible := ed.spliceFor(stream, e)
		if !possible {
			return nil
		}
		splices = append(splices, s)
	}
	return applySplices(ed.text, splices)
}

// spliceFor returns the text that replaces a policy's spec, or that adds a copy after the policy.
func (ed *jsonEditor) spliceFor(stream *jsonValue, e Edit) (s splice, possible bool) {
	list, policy := findObject(stream, e.Policy.Key)
	if policy == nil || policy.child("spec").kind != '{' {
		return splice{}, false
	}
	multiline := ed.isMultiline(policy)
	if e.CopyName == "" {
		spec := policy.child("spec")
		return splice{start: spec.start, end: spec.end, text: ed.value(spec, SpecOf(e.Policy), e.Spec, multiline)}, true
	}
	if list == stream { // with a second object the file would no longer be JSON
		return splice{}, false
	}
	copied := ed.encode(e.object(), ed.margin(policy.start), multiline)
	return splice{start: policy.end, end: policy.end, text: ed.separator(list) + copied}, true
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
