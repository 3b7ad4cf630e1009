package patch

import (
	"bytes"
	"context"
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
		// The file says something else than the policy if kustomize has changed that on the way.
		old := was[e.Policy.Key]
		if old == nil || !manifest.SameContent(old.Head(), &e.Policy.Header) {
			return false
		}
		policy, isPolicy := now[e.Key()].(*manifest.Policy)
		if !isPolicy || !reflect.DeepEqual(SpecOf(policy), e.Spec) {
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

// readRegular returns nil for anything but a regular file that can be read.
func readRegular(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(name)
	return text
}

// asWrittenIn returns the edit for the policy as its file has it, before kustomize or an app gives it a namespace, a
// prefix or labels. If those touch a field that is edited, it returns the edit as it is, which the file cannot take.
func (e Edit) asWrittenIn(file *manifest.Set) Edit {
	if !e.IsSoleBuild || e.CopyName != "" {
		return e
	}
	var sources []*manifest.Policy
	for _, written := range manifest.All[*manifest.Policy](file) {
		if written.Key == e.Policy.Key {
			sources = []*manifest.Policy{written}
			break
		}
		if written.Kind == e.Policy.Kind && strings.Contains(e.Policy.Name, written.Name) {
			sources = append(sources, written)
		}
	}
	if len(sources) != 1 {
		return e
	}
	builtSpec, spec := SpecOf(e.Policy), SpecOf(sources[0])
	for field, edited := range e.Spec {
		if reflect.DeepEqual(edited, builtSpec[field]) {
			continue
		}
		if !reflect.DeepEqual(spec[field], builtSpec[field]) {
			return e
		}
		spec[field] = edited
	}
	return Edit{Policy: sources[0], Spec: spec}
}
