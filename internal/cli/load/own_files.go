package load

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
)

// OwnFile is a settings, rules or latency file as the base of a change has it.
type OwnFile struct {
	// Name is where it is in the working tree, and Before where its old text is. Both are "" if the base has none.
	Name, Before string
}

// OwnFile returns the first of some files that the base has. One of which the base says nothing counts as unchanged.
func (c *Change) OwnFile(ctx context.Context, names ...string) (OwnFile, error) {
	for _, name := range names {
		if name == "" {
			continue
		}
		located, known, err := c.before(ctx, name)
		if err != nil {
			return OwnFile{}, err
		}
		if !known {
			located = name
		}
		if Exists(located) {
			return OwnFile{Name: name, Before: located}, nil
		}
	}
	return OwnFile{}, nil
}

// Edited names the file, unless the one that is now in force has the same name and text.
func (f OwnFile) Edited(now string) []string {
	oldText, _ := os.ReadFile(f.Before) // a file that is missing is empty
	newText, _ := os.ReadFile(now)
	switch {
	case f.Name == now && bytes.Equal(oldText, newText):
		return nil
	case now == "":
		return []string{f.Name}
	}
	return []string{now}
}

// UnderOldSettings returns the options with which to read a change as the base's settings would. Where those name no
// input, or input that is gone, the new settings say what is read.
func (c *Change) UnderOldSettings(ctx context.Context, old, now Options) Options {
	applied := slices.Concat(old.Files, old.Kustomizations)
	if len(applied) == 0 || slices.ContainsFunc(applied, isGone) {
		old.Files = now.Files
		old.Kustomizations = now.Kustomizations
	}
	// What the base read as a manifest stays one, though the new settings call it state.
	oldReserved := old.ReservedPaths()
	wasManifest := func(name string) bool {
		name = cmp.Or(c.formerName(ctx, name), name)
		return !slices.Contains(oldReserved, name) && c.wasAmongManifests(ctx, name)
	}
	if old.State == nil || slices.ContainsFunc(old.State, isGone) {
		old.State = slices.DeleteFunc(slices.Clone(now.State), wasManifest)
	}
	if slices.ContainsFunc(old.Members, func(pair string) bool { return isGone(memberPath(pair)) }) {
		old.Members = slices.DeleteFunc(slices.Clone(now.Members), func(pair string) bool {
			return wasManifest(memberPath(pair))
		})
	}
	old.Reserved = slices.Concat(
		slices.DeleteFunc(now.ReservedPaths(), wasManifest), now.Reserved, []string{now.LatencyFile})
	return old
}

// wasAmongManifests reports whether a path is under the given ones, and the base has it there too.
func (c *Change) wasAmongManifests(ctx context.Context, name string) bool {
	if !c.given(name) {
		return false
	}
	located, known, err := c.before(ctx, name)
	return err != nil || !known || Exists(located)
}

// before returns where a file is as it was before the change, though it need not exist there.
// known is false if the base says nothing of that file.
func (c *Change) before(ctx context.Context, name string) (located string, known bool, err error) {
	if c.checkout == nil {
		i, relative, found := below(name, c.headPaths)
		if !found || len(c.basePaths) != len(c.headPaths) {
			return "", false, nil
		}
		return filepath.Join(c.basePaths[i].Name, relative), true, nil
	}
	located, known = c.checkout.Locate(name)
	return located, known, c.checkout.Add(ctx, name)
}

func isGone(name string) bool {
	return name != Stdin && !Exists(name)
}

// withFormerNames adds the old names of the reserved paths that the change renames. The base would otherwise read the
// state, or the tool's own files, as manifests that the change deletes.
func (c *Change) withFormerNames(ctx context.Context, reserved []string) []string {
	all := slices.Clone(reserved)
	for _, name := range reserved {
		if former := c.formerName(ctx, name); former != "" {
			all = append(all, former)
		}
	}
	return all
}

// formerName returns what the base calls a path, or "" if that is the same.
func (c *Change) formerName(ctx context.Context, name string) string {
	if c.checkout == nil {
		located, _, _ := c.before(ctx, name) // only git can fail
		return located
	}
	if !Exists(name) || !c.checkout.IsNew(ctx, name) {
		return ""
	}
	former, _, _ := c.checkout.FormerName(ctx, name) // if git fails, the old files count as deleted manifests
	return former
}
