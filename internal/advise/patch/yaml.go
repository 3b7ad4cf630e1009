package patch

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// yamlEditor changes some lines of a YAML file and leaves the rest as they are.
// It counts lines from 0, where a yaml.Node counts lines and columns from 1.
type yamlEditor struct {
	lines []string
	// replaced has what takes the place of a range of lines, by the first of them.
	replaced map[int]replacement
	// added has the new lines that follow a line.
	added map[int][]string
	// compact is true if a list's dashes stand under its key.
	compact bool
}

// replacement is new lines for a range of old ones, which stops before end.
type replacement struct {
	end   int
	lines []string
}

// yamlIndent is the number of spaces by which new lines are nested.
const yamlIndent = 2

// otherBreaks finds what YAML counts as the end of a line, and a diff does not.
var otherBreaks = regexp.MustCompile(`\r[^\n]|[\x{85}\x{2028}\x{2029}]`)

// newYAMLEditor returns nil for a text whose lines cannot be told.
func newYAMLEditor(text []byte) *yamlEditor {
	if !utf8.Valid(text) || otherBreaks.Match(text) {
		return nil
	}
	return &yamlEditor{
		lines:    slices.Collect(strings.Lines(string(text))),
		replaced: map[int]replacement{},
		added:    map[int][]string{},
	}
}

// editYAML returns a file with some edits made, or nil if it cannot find their objects.
func editYAML(text []byte, edits []Edit) []byte {
	ed := newYAMLEditor(text)
	if ed == nil {
		return nil
	}
	objectsByLine := map[int]*yaml.Node{}
	for _, object := range objectsIn(text) {
		objectsByLine[object.Line] = object
	}
	var copies []string
	for _, e := range edits {
		object := objectsByLine[e.Object.Head().Line]
		if object == nil {
			return nil
		}
		// Every policy has this list, so it shows how the author writes lists.
		_, spec := field(object, "spec")
		if key, selectors := field(spec, "resourceSelectors"); key != nil {
			ed.compact = key.Column == selectors.Column || selectors.Style == yaml.FlowStyle
		}
		if e.CopyName == "" {
			ed.editObject(object, e.Object.Head().FileContent(), e.content())
			continue
		}
		copies = append(copies, "---")
		copies = append(copies, ed.encode(newNode(e.object()))...)
	}
	return ed.text(copies)
}

func (ed *yamlEditor) editObject(object *yaml.Node, was, now manifest.Fields) {
	if object.Style == yaml.FlowStyle { // its keys have no lines of their own
		ed.replace(object, ed.endOfDocument(object), merged(object, was, now))
		return
	}
	ed.editMapping(object, was, now)
}

// editMapping edits a block mapping key by key.
func (ed *yamlEditor) editMapping(old *yaml.Node, was, now manifest.Fields) {
	for key, value := range yamldoc.Entries(old) {
		ed.editEntry(key, value, was[key.Value], now[key.Value])
	}
	lastKey := old.Content[len(old.Content)-2]
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if key, _ := field(old, name); key == nil && !reflect.DeepEqual(was[name], now[name]) {
			ed.addAfter(lastKey, newNode(manifest.Fields{name: now[name]}))
		}
	}
}

func (ed *yamlEditor) editEntry(key, old *yaml.Node, was, now any) {
	if reflect.DeepEqual(was, now) {
		return
	}
	if now == nil {
		ed.replace(key, ed.endOfEntry(key), nil)
		return
	}
	nowFields, _ := now.(manifest.Fields)
	isBlockMapping := old.Kind == yaml.MappingNode && old.Style == 0
	if isBlockMapping && len(nowFields) > 0 {
		wasFields, _ := was.(manifest.Fields)
		ed.editMapping(old, wasFields, nowFields)
		return
	}
	ed.replace(key, ed.endOfEntry(key), mappingOf(key, merged(old, was, now)))
}

// mappingOf returns a mapping with one entry.
func mappingOf(key, value *yaml.Node) *yaml.Node {
	bare := *key
	// These comments are outside the lines that are replaced.
	bare.HeadComment = ""
	bare.FootComment = ""
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{&bare, value}}
}
