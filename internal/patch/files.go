package patch

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/karmadapn/karmadapn/internal/parallel"

	"github.com/rogpeppe/go-internal/diff"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/save"
)

// Make returns the patch for some edits, with other objects that go with them.
// A policy goes into the diff if its file can be edited safely.
func Make(ctx context.Context, reader *manifest.Reader, edits []Edit, others ...manifest.Fields) (p result.Patch, err error) {
	var objects []manifest.Fields
	var names []string
	byFile := map[string][]Edit{}
	for _, e := range edits {
		if objects = append(objects, e.object()); e.Policy.Stored {
			p.NotInDiff = append(p.NotInDiff, e.Key().String())
		} else if byFile[e.Policy.File] = append(byFile[e.Policy.File], e); len(byFile[e.Policy.File]) == 1 {
			names = append(names, e.Policy.File)
		}
	}
	files := make([]result.EditedFile, len(names))
	parallel.Each(ctx, len(names), func(i int) {
		files[i].Name = names[i]
		files[i].Before, files[i].After = rewrite(ctx, reader, names[i], byFile[names[i]])
	})
	var diffs, manifests strings.Builder
	for _, f := range files {
		for i := 0; f.After == nil && i < len(byFile[f.Name]); i++ {
			p.NotInDiff = append(p.NotInDiff, byFile[f.Name][i].Key().String())
		}
		if f.After != nil {
			diffs.WriteString(unified(f.Name, f.Before, f.After))
			p.Files = append(p.Files, f)
		}
	}
	for _, o := range others {
		p.NotInDiff = append(p.NotInDiff, fmt.Sprint(o["kind"], "/", manifest.Dig(o, "metadata")["name"]))
	}
	for _, o := range append(objects, others...) {
		text, err := yaml.Marshal(o)
		if err != nil {
			return p, err
		}
		manifests.WriteString("---\n" + string(text))
	}
	p.Diff, p.Manifests = diffs.String(), manifests.String()
	return p, nil
}

func unified(name string, before, after []byte) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	name = strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name)), "/")
	if strings.Contains(name, " ") {
		name += "\t" // as git marks the end of such a name
	}
	_, text, _ := bytes.Cut(diff.Diff("a/"+name, before, "b/"+name, after), []byte("\n"))
	return string(text)
}

// rewrite returns a file before and after some edits. after is nil unless reading it gives
// just those edits, which rules out what kustomize has built, anchors that others share, and UTF-16.
func rewrite(ctx context.Context, reader *manifest.Reader, name string, edits []Edit) (before, after []byte) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	before, err := os.ReadFile(name)
	if err != nil {
		return nil, nil
	}
	body, marked := bytes.CutPrefix(before, []byte(byteOrderMark))
	if after = editText(body, edits, strings.EqualFold(filepath.Ext(name), ".json")); after == nil {
		return nil, nil
	}
	was, _ := reader.ReadText(ctx, manifest.Path{Name: name}, body)
	now, problems := reader.ReadText(ctx, manifest.Path{Name: name}, after)
	if problems != nil || !differsBy(was.ByKey(), now.ByKey(), edits) {
		return nil, nil
	}
	if marked {
		after = append([]byte(byteOrderMark), after...)
	}
	return before, after
}

const byteOrderMark = "\uFEFF"

func differsBy(was, now map[manifest.Key]manifest.Object, edits []Edit) bool {
	meant := map[manifest.Key]bool{}
	for _, e := range edits {
		meant[e.Key()] = true
		edited, _ := now[e.Key()].(*manifest.Policy)
		if old := was[e.Policy.Key]; old == nil || !manifest.SameContent(old.Head(), &e.Policy.Header) || edited == nil || !reflect.DeepEqual(SpecOf(edited), e.Spec) {
			return false
		}
	}
	for key, old := range was {
		if !meant[key] && (now[key] == nil || !bytes.Equal(old.Head().JSON, now[key].Head().JSON)) {
			return false
		}
	}
	return true
}

// Write saves a patch's files, unless one has changed since it was read.
func Write(p result.Patch) error {
	paths, modes := make([]string, len(p.Files)), make([]os.FileMode, len(p.Files))
	for i, f := range p.Files {
		now, err := os.ReadFile(f.Name)
		if err != nil {
			return err
		} else if !bytes.Equal(now, f.Before) {
			return fmt.Errorf("%s has changed since it was read; nothing was written", f.Name)
		}
		if paths[i], err = filepath.EvalSymlinks(f.Name); err != nil {
			return err
		}
		info, err := os.Stat(paths[i])
		if err != nil {
			return err
		}
		modes[i] = info.Mode().Perm()
	}
	for i, f := range p.Files {
		if err := save.File(paths[i], f.After, modes[i]); err != nil {
			return err
		}
	}
	return nil
}
