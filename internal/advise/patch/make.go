package patch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Make returns the patch for some edits, with other objects that go with them.
// An object goes into the diff if its file can be edited safely.
func Make(ctx context.Context, reader *manifest.Reader, edits []Edit, others ...manifest.Fields) (result.Patch, error) {
	var p result.Patch
	var objects []manifest.Fields
	var inFiles []Edit
	for _, e := range edits {
		objects = append(objects, e.object())
		if e.Object.Head().Stored {
			leaveOut(&p, e.Key().String())
		} else {
			inFiles = append(inFiles, e)
		}
	}

	byFile := groupByFile(inFiles, func(e Edit) string { return e.Object.Head().File })
	files := make([]result.EditedFile, len(byFile))
	diffs := make([]string, len(byFile))
	parallel.Each(ctx, len(byFile), func(i int) {
		files[i], diffs[i] = editFile(ctx, reader, byFile[i])
	})
	for i, f := range files {
		addFile(&p, f, keysOf(byFile[i]))
	}
	for _, o := range others {
		leaveOut(&p, fmt.Sprint(o["kind"], "/", manifest.Dig(o, "metadata")["name"]))
	}
	p.Diff = strings.Join(diffs, "")

	var err error
	p.Manifests, err = asYAMLStream(append(objects, others...))
	return p, err
}

// groupByFile groups some edits by their files, in order of each file's first edit.
func groupByFile[E any](edits []E, fileOf func(E) string) [][]E {
	var groups [][]E
	positions := map[string]int{}
	for _, e := range edits {
		// Links can give one file several names, and a second rewrite would undo the first.
		actual := repository.Real(fileOf(e))
		i, known := positions[actual]
		if !known {
			i = len(groups)
			positions[actual] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}

// addFile puts an edited file into a patch, or else notes that the patch lacks its objects.
func addFile(p *result.Patch, f result.EditedFile, objects []string) {
	if f.After == nil {
		leaveOut(p, objects...)
		return
	}
	p.Files = append(p.Files, f)
	if !f.InDiff {
		p.NotInDiff = append(p.NotInDiff, objects...)
	}
}

func leaveOut(p *result.Patch, objects ...string) {
	p.NotInFiles = append(p.NotInFiles, objects...)
	p.NotInDiff = append(p.NotInDiff, objects...)
}

// editFile makes the edits of one file. The result has no After if the file cannot be edited.
func editFile(ctx context.Context, reader *manifest.Reader, edits []Edit) (f result.EditedFile, diff string) {
	f.Name = edits[0].Object.Head().File
	f.Before, f.After = rewrite(ctx, reader, f.Name, edits)
	if f.After == nil {
		return f, ""
	}
	isOfAnEditedKind := func(object *yaml.Node) bool {
		_, kind := field(object, "kind")
		isEdited := func(e Edit) bool { return e.Key().Kind == kind.Value }
		return isPropagationPolicy(object) || isNoSecret(object) && slices.ContainsFunc(edits, isEdited)
	}
	diff, f.InDiff = unified(f.Name, f.Before, f.After, isOfAnEditedKind)
	return f, diff
}

func asYAMLStream(objects []manifest.Fields) (string, error) {
	var stream strings.Builder
	for _, o := range objects {
		text, err := k8syaml.Marshal(o)
		if err != nil {
			return "", err
		}
		stream.WriteString("---\n")
		stream.Write(text)
	}
	return stream.String(), nil
}

func keysOf(edits []Edit) []string {
	keys := make([]string, len(edits))
	for i, e := range edits {
		keys[i] = e.Key().String()
	}
	return keys
}
