package patch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Make returns the patch for some edits, with other objects that go with them.
// A policy goes into the diff if its file can be edited safely.
func Make(ctx context.Context, reader *manifest.Reader, edits []Edit, others ...manifest.Fields) (result.Patch, error) {
	var p result.Patch
	var objects []manifest.Fields
	for _, e := range edits {
		objects = append(objects, e.object())
		if e.Policy.Stored {
			p.NotInFiles = append(p.NotInFiles, e.Key().String())
		}
	}

	byFile := groupByFile(edits)
	files := make([]result.EditedFile, len(byFile))
	diffs := make([]string, len(byFile))
	parallel.Each(ctx, len(byFile), func(i int) {
		files[i], diffs[i] = editFile(ctx, reader, byFile[i])
	})
	var onlyInFiles []string
	for i, f := range files {
		if f.After == nil {
			p.NotInFiles = append(p.NotInFiles, keysOf(byFile[i])...)
			continue
		}
		p.Files = append(p.Files, f)
		if !f.InDiff {
			onlyInFiles = append(onlyInFiles, keysOf(byFile[i])...)
		}
	}
	for _, o := range others {
		p.NotInFiles = append(p.NotInFiles, fmt.Sprint(o["kind"], "/", manifest.Dig(o, "metadata")["name"]))
	}
	p.NotInDiff = slices.Concat(p.NotInFiles, onlyInFiles)
	p.Diff = strings.Join(diffs, "")

	var err error
	p.Manifests, err = asYAMLStream(append(objects, others...))
	return p, err
}

// groupByFile groups the edits of the policies that are in the user's files, in order of each file's first edit.
func groupByFile(edits []Edit) [][]Edit {
	var groups [][]Edit
	positions := map[string]int{}
	for _, e := range edits {
		if e.Policy.Stored {
			continue
		}
		// Links can give one file several names, and a second rewrite would undo the first.
		actual := repository.Real(e.Policy.File)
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

// editFile makes the edits of one file. The result has no After if the file cannot be edited.
func editFile(ctx context.Context, reader *manifest.Reader, edits []Edit) (f result.EditedFile, diff string) {
	f.Name = edits[0].Policy.File
	f.Before, f.After = rewrite(ctx, reader, f.Name, edits)
	if f.After != nil {
		diff, f.InDiff = unified(f.Name, f.Before, f.After, isPropagationPolicy)
	}
	return f, diff
}

func asYAMLStream(objects []manifest.Fields) (string, error) {
	var stream strings.Builder
	for _, o := range objects {
		text, err := yaml.Marshal(o)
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
