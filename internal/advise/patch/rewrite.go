package patch

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

const byteOrderMark = "\uFEFF"

// rewrite returns a file before and after some edits. after is nil unless reading it gives
// just those edits, which rules out a field that kustomize changes, anchors that others share, and UTF-16.
func rewrite(ctx context.Context, reader *manifest.Reader, name string, edits []Edit) (before, after []byte) {
	before = readRegular(name)
	body, hasMark := bytes.CutPrefix(before, []byte(byteOrderMark))
	was, _ := reader.ReadText(ctx, manifest.Path{Name: name}, body)
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i] = edits[i].asWrittenIn(was)
	}
	after = editJSON(body, edits)
	if after == nil && !strings.EqualFold(filepath.Ext(name), ".json") {
		after = editYAML(body, edits)
	}
	if after == nil {
		return nil, nil
	}
	now, problems := reader.ReadText(ctx, manifest.Path{Name: name}, after)
	if problems != nil || !differsBy(was.ByKey(), now.ByKey(), edits) {
		return nil, nil
	}
	if hasMark {
		after = append([]byte(byteOrderMark), after...)
	}
	return before, after
}

// differsBy reports whether the objects of a file have changed by some edits, and by nothing else.
func differsBy(was, now map[manifest.Key]manifest.Object, edits []Edit) bool {
	edited := map[manifest.Key]bool{}
	for _, e := range edits {
		edited[e.Key()] = true
		// The file says something else than the object if kustomize has changed that on the way.
		old := was[e.Object.Head().Key]
		if old == nil || !manifest.SameContent(old.Head(), e.Object.Head()) || !e.gives(now[e.Key()]) {
			return false
		}
	}
	for key, old := range was {
		if edited[key] {
			continue
		}
		if now[key] == nil || !bytes.Equal(old.Head().JSON, now[key].Head().JSON) {
			return false
		}
	}
	return true
}

// gives reports whether an object, which may be nil, is what the edit should make.
func (e Edit) gives(o manifest.Object) bool {
	if o == nil {
		return false
	}
	if e.Labels != nil {
		return reflect.DeepEqual(o.Head().FileContent(), e.content())
	}
	return reflect.DeepEqual(SpecOf(o), e.Spec)
}

// readRegular returns nil for anything but a regular file that can be read.
func readRegular(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(name)
	return text
}

// asWrittenIn returns the edit for the object as its file has it, before kustomize or an app gives it a namespace, a
// prefix or labels. If those touch a field that is edited, it returns the edit as it is, which the file cannot take.
func (e Edit) asWrittenIn(file *manifest.Set) Edit {
	if !e.IsSoleBuild || e.CopyName != "" {
		return e
	}
	built := e.Object.Head()
	var sources []manifest.Object
	for _, o := range file.Objects {
		written := o.Head()
		if written.Key == built.Key {
			sources = []manifest.Object{o}
			break
		}
		if written.Kind == built.Kind && strings.Contains(built.Name, written.Name) {
			sources = append(sources, o)
		}
	}
	if len(sources) != 1 {
		return e
	}
	if e.Spec == nil {
		return Edit{Object: sources[0], Labels: e.Labels}
	}
	builtSpec, spec := SpecOf(e.Object), SpecOf(sources[0])
	fields := slices.AppendSeq(slices.Collect(maps.Keys(e.Spec)), maps.Keys(builtSpec))
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		edited, isKept := e.Spec[field]
		switch {
		case reflect.DeepEqual(edited, builtSpec[field]):
		case !reflect.DeepEqual(spec[field], builtSpec[field]):
			return e
		case isKept:
			spec[field] = edited
		default:
			delete(spec, field)
		}
	}
	return Edit{Object: sources[0], Spec: spec}
}
