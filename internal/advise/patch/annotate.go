package patch

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Annotation is one that an object is to get.
type Annotation struct {
	Object     *manifest.Header
	Key, Value string
}

// Annotate returns the patch that sets some annotations, at most one for each object. It has no Manifests.
func Annotate(annotations []Annotation) result.Patch {
	var p result.Patch
	for _, ofFile := range groupByFile(annotations, func(a Annotation) string { return a.Object.File }) {
		var objects []string
		for _, a := range ofFile {
			objects = append(objects, a.Object.String())
		}
		f, diff := annotateFile(ofFile)
		addFile(&p, f, objects)
		p.Diff += diff
	}
	return p
}

// annotateFile edits one file. The result has no After unless it differs by just the annotations.
func annotateFile(annotations []Annotation) (f result.EditedFile, diff string) {
	f.Name = annotations[0].Object.File
	f.Before = readRegular(f.Name)
	body, hasMark := bytes.CutPrefix(f.Before, []byte(byteOrderMark))
	objects := objectsIn(body)
	edits := findAnnotated(objects, annotations)
	if edits == nil {
		return f, ""
	}
	after := annotateJSON(body, edits)
	if after == nil {
		after = annotateYAML(body, edits)
	}
	if after == nil || !hasOnly(edits, objects, objectsIn(after)) {
		return f, ""
	}
	if hasMark {
		after = append([]byte(byteOrderMark), after...)
	}
	f.After = after
	diff, f.InDiff = unified(f.Name, f.Before, f.After, isNoSecret)
	return f, diff
}

// annotated is an object as its file has it, and its content before and after.
type annotated struct {
	node     *yaml.Node
	was, now manifest.Fields
}

// findAnnotated returns nil if an object is not in the file, or if kustomize builds two from one and they differ.
func findAnnotated(objects []*yaml.Node, annotations []Annotation) (edits []annotated) {
	for _, a := range annotations {
		i := slices.IndexFunc(objects, func(object *yaml.Node) bool { return isOriginOf(object, a.Object) })
		if i < 0 {
			return nil
		}
		edit := annotated{node: objects[i], was: contentOf(objects[i]), now: contentOf(objects[i])}
		setMetadata(edit.now, "annotations", a.Key, a.Value)
		j := slices.IndexFunc(edits, func(other annotated) bool { return other.node == edit.node })
		if j < 0 {
			edits = append(edits, edit)
		} else if !reflect.DeepEqual(edits[j].now, edit.now) {
			return nil
		}
	}
	return edits
}

// isOriginOf reports whether an object comes from a node. kustomize may have added to its name.
func isOriginOf(object *yaml.Node, h *manifest.Header) bool {
	_, kind := field(object, "kind")
	_, metadata := field(object, "metadata")
	_, name := field(metadata, "name")
	if name == nil || kind != nil && kind.Value != h.Kind {
		return false
	}
	// Objects in flow style can share a line.
	isNamed := name.Value == h.Name || object.Style != yaml.FlowStyle && strings.Contains(h.Name, name.Value)
	return isNamed && object.Line == h.Line && contentOf(object) != nil
}

// contentOf returns nil for a node that is no valid mapping.
func contentOf(object *yaml.Node) (content manifest.Fields) {
	if object.Decode(&content) != nil {
		return nil
	}
	return content
}

func annotateYAML(text []byte, edits []annotated) []byte {
	ed := newYAMLEditor(text)
	if ed == nil {
		return nil
	}
	for _, e := range edits {
		ed.editObject(e.node, e.was, e.now)
	}
	return ed.text(nil)
}

func annotateJSON(text []byte, edits []annotated) []byte {
	return spliceJSON(text, edits, func(ed *jsonEditor, stream *jsonValue, e annotated) (splice, bool) {
		metadata := manifest.Dig(e.was, "metadata")
		key := manifest.Key{}
		key.Kind, _ = e.was["kind"].(string)
		key.Namespace, _ = metadata["namespace"].(string)
		key.Name, _ = metadata["name"].(string)
		_, object := findObject(stream, key)
		return ed.spliceOfField(object, "metadata", e.was, e.now)
	})
}

// hasOnly reports whether the objects of a file have changed by some edits, and by nothing else.
func hasOnly(edits []annotated, before, after []*yaml.Node) bool {
	return slices.EqualFunc(before, after, func(was, now *yaml.Node) bool {
		wanted := contentOf(was)
		for _, e := range edits {
			if e.node == was {
				wanted = e.now
			}
		}
		return reflect.DeepEqual(wanted, contentOf(now))
	})
}
