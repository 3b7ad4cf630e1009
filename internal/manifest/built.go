package manifest

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/kustomize"
)

// build adds the objects of a kustomization, and returns the files that went into them.
func (f *finder) build(dir Path) map[string]bool {
	result, err := kustomize.Build(dir.Name, f.ReadFile)
	if err != nil {
		f.fail(dir.shown(), err)
	}
	for _, o := range result.Objects {
		p := dir
		p.Name = o.File
		p.Name, p.line = p.shown(), o.Line
		f.files = append(f.files, file{Path: p, open: func() ([]byte, error) { return o.JSON, nil }})
	}
	return result.Read
}

// buildTree replaces the files under one path that belong to kustomizations
// with what those build, so that no patch is read as an object. It builds each
// kustomization that no other one includes. Of a file beside one that leaves it
// out, only the objects that describe the fleet count: nothing applies the rest.
func (f *finder) buildTree(from int) {
	plain := slices.Clone(f.files[from:])
	f.files = f.files[:from]
	included := map[string]bool{}
	var dirs []string
	for _, k := range f.kustomizations {
		text, _ := f.ReadFile(k.Name) // building it says what is wrong
		outline, dir := kustomize.ReadOutline(k.Name, text), kustomize.Real(filepath.Dir(k.Name))
		dirs, included[dir] = append(dirs, dir+string(filepath.Separator)), included[dir] || outline.Component
		for _, path := range outline.Includes {
			included[path] = true
		}
	}
	used := map[string]bool{}
	for _, k := range f.kustomizations {
		if k.Name = filepath.Dir(k.Name); !included[kustomize.Real(k.Name)] {
			maps.Copy(used, f.build(k))
		}
	}
	for _, file := range plain {
		if actual := kustomize.Real(file.actual); !used[actual] {
			file.unlisted = slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(actual, dir) })
			f.files = append(f.files, file)
		}
	}
}

// describesFleet is true of what is exported, not applied.
func describesFleet(o Object) bool {
	return o.Head().Member != "" || o.Head().Group == ClusterGroup || o.Head().Group == WorkGroup || o.Head().Group == SnapshotGroup
}

// keepFleet drops what a file that no kustomization lists would never get applied.
func (h *harvest) keepFleet(name string) {
	all := len(h.objects) + len(h.problems)
	h.problems = slices.DeleteFunc(h.problems, func(p Problem) bool { return !strings.HasPrefix(p.Object, "Cluster/") })
	if h.objects = slices.DeleteFunc(h.objects, func(o Object) bool { return !describesFleet(o) }); len(h.objects)+len(h.problems) < all {
		h.notices = []Notice{{Problem{Source: Source{File: name}, Cause: "no kustomization beside it lists this file, so it is left out; name it with -f to read it"}, Unread}}
	}
}
