package patch

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

const byteOrderMark = "\uFEFF"

// rewrite returns a file before and after some edits. after is nil unless reading it gives
// just those edits, which rules out what kustomize has built, anchors that others share, and UTF-16.
func rewrite(ctx context.Context, reader *manifest.Reader, name string, edits []Edit) (before, after []byte) {
	before = readRegular(name)
	body, hasMark := bytes.CutPrefix(before, []byte(byteOrderMark))
	after = editJSON(body, edits)
	if after == nil && !strings.EqualFold(filepath.Ext(name), ".json") {
		after = editYAML(body, edits)
	}
	if after == nil {
		return nil, nil
	}
	was, _ := reader.ReadText(ctx, manifest.Path{Name: name}, body)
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
