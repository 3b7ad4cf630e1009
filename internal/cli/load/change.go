package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/gitref"
)

// GitPrefix starts a base that is a revision.
const GitPrefix = "git:"

// Change is the manifests before and after a change. It must be closed, and its files cannot be read after that.
type Change struct {
	Sides coverage.Sides

	headPaths, basePaths []source.Path
	// checkout is set if the base is a revision.
	checkout *gitref.Checkout
	// failedCheckout is set if more of the base was needed for rendering, and could not be checked out.
	failedCheckout error
}

// readChange reads the manifests and their base, which is some paths or one git:REF. The problems of each side are
// in its readings.
func readChange(ctx context.Context, reader *manifest.Reader, paths []source.Path, bases []string) (*Change, error) {
	c := &Change{headPaths: paths}
	if bases == nil { // only Karmada's release changes
		set, _ := reader.Read(ctx, paths)
		c.Sides = coverage.Sides{Base: set, Head: set}
		return c, ctx.Err()
	}
	if err := c.findAndRead(ctx, reader, bases); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Change) findAndRead(ctx context.Context, reader *manifest.Reader, bases []string) error {
	options := reader.Options()
	options.ListAll = true
	var err error
	if revision, isGit := strings.CutPrefix(bases[0], GitPrefix); isGit && len(bases) == 1 {
		options.Untracked, err = c.checkOut(ctx, revision)
	} else {
		err = c.usePaths(bases)
	}
	if err != nil {
		return err
	}
	return c.read(ctx, reader, options)
}

func (c *Change) usePaths(bases []string) error {
	for _, name := range bases {
		if strings.HasPrefix(name, GitPrefix) {
			return errors.New("--base git:REF must be the only --base")
		}
		if _, err := os.Stat(name); err != nil && name != Stdin {
			return err
		}
		c.basePaths = append(c.basePaths, source.Path{Name: name})
	}
	c.Sides.Description = strings.Join(bases, ", ")
	return nil
}

// checkOut finds each path at a revision. It returns a test for the files that git ignores.
func (c *Change) checkOut(ctx context.Context, revision string) (ignored func(string) bool, err error) {
	var names []string
	for _, p := range c.headPaths {
		if p.Name == Stdin {
			return nil, errors.New(
				"--base git:REF cannot look up stdin; render both sides to files and give --base PATH")
		}
		names = append(names, p.Name)
	}
	c.checkout, err = gitref.Open(ctx, revision, names)
	if err != nil {
		return nil, err
	}
	c.Sides.Description = c.checkout.Base.Description
	c.Sides.Inexact = c.checkout.Base.Inexact
	for _, p := range c.headPaths {
		if err := c.addBasePath(ctx, p); err != nil {
			return nil, err
		}
	}
	c.headPaths = slices.DeleteFunc(slices.Clone(c.headPaths), c.deleted)
	return c.checkout.Ignored(ctx)
}

// addBasePath finds what a path was before the change. One that the base lacks is all new, unless it was renamed.
func (c *Change) addBasePath(ctx context.Context, p source.Path) error {
	located, inside := c.checkout.Locate(p.Name)
	if !inside {
		c.Sides.Description += fmt.Sprintf("; %s is outside the repository, and counts as new", p.Name)
		c.Sides.Inexact = true
		return nil
	}
	if !Exists(located) {
		former, lost, err := c.checkout.FormerName(ctx, p.Name)
		if err != nil {
			return err
		}
		if former == "" || c.given(former) {
			c.notePossibleRename(p, lost)
			return nil
		}
		if err := c.checkout.Add(ctx, former); err != nil {
			return err
		}
		located, _ = c.checkout.Locate(former)
		c.Sides.Description += fmt.Sprintf(", where %s was %s", p.Name, former)
	}
	p.Origin = p.Name
	p.Name = located
	c.basePaths = append(c.basePaths, p)
	return nil
}

// notePossibleRename records a gap if a new path may be where deleted manifests outside the given paths have moved.
func (c *Change) notePossibleRename(p source.Path, lost []string) {
	for _, name := range lost {
		if source.IsManifestName(name) && !c.given(name) {
			cause := fmt.Sprintf("the base does not have this path, and the change deletes %s. "+
				"If that was moved here, give its old path to -f as well", name)
			c.Sides.Gaps = append(c.Sides.Gaps, coverage.Gap{Path: p.Name, Cause: cause})
			return
		}
	}
}

// given reports whether a name is under one of the user's paths.
func (c *Change) given(name string) bool {
	_, _, found := below(name, c.headPaths)
	return found
}

// below finds the first of some paths that holds a name, and the name from there.
func below(name string, paths []source.Path) (index int, relative string, found bool) {
	name, _ = filepath.Abs(name) // fails only without a working directory, and then nothing is found
	for i, p := range paths {
		dir, _ := filepath.Abs(p.Name)
		if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) {
			return i, relative, true
		}
	}
	return 0, "", false
}

// deleted reports whether a path that the base has is now gone.
func (c *Change) deleted(p source.Path) bool {
	inBase := slices.ContainsFunc(c.basePaths, func(old source.Path) bool { return old.Origin == p.Name })
	return inBase && !Exists(p.Name)
}

// Exists reports whether there is a file or directory of this name.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// read reads both sides, and lists the files that differ.
func (c *Change) read(ctx context.Context, reader *manifest.Reader, options source.Options) error {
	sameNames := c.checkout != nil
	head := source.Walk(c.headPaths, options)
	ignored := options.Untracked
	options.Untracked = nil
	options.Reserved = c.withFormerNames(ctx, options.Reserved)
	base := source.Walk(c.basePaths, options)
	source.Pair(base, head, sameNames, func(name string) string { return c.inBase(ctx, name, ignored) })

	// Most files are the same on both sides, so the reader remembers what it decodes from the head.
	remembering := *reader
	remembering.Memory = &manifest.Memory{}
	var problems manifest.Problems
	c.Sides.Head, problems = remembering.ReadTree(ctx, head)
	if c.Sides.Head.Readings == nil && problems != nil { // past a limit on the whole input
		return problems
	}
	remembering.Memory.Commit()
	c.Sides.Base, problems = remembering.ReadTree(ctx, base)
	if c.Sides.Base.Readings == nil && problems != nil {
		return problems
	}
	if err := c.addDependencies(ctx, base, head); err != nil {
		return err
	}
	if err := c.addImports(ctx, base, head, ignored); err != nil {
		return err
	}
	if c.failedCheckout != nil {
		return c.failedCheckout
	}
	c.Sides.Files = source.Compare(ctx, base, head, sameNames)
	c.addCheckoutGaps(head)
	return ctx.Err()
}

// addCheckoutGaps records what could not be checked out of the base, unless the user excludes it.
func (c *Change) addCheckoutGaps(head *source.Tree) {
	if c.checkout == nil {
		return
	}
	for _, gap := range c.checkout.Gaps {
		if !head.Excludes(gap.Path) {
			c.Sides.Gaps = append(c.Sides.Gaps, coverage.Gap(gap))
		}
	}
}

// addDependencies lists, on both sides, the files that the head's Argo CD and Flux objects deploy from.
func (c *Change) addDependencies(ctx context.Context, base, head *source.Tree) error {
	seen := map[coverage.Dependency]bool{}
	for _, d := range coverage.Dependencies(c.Sides.Head) {
		key := coverage.Dependency{Path: d.Path, IsAltered: d.IsAltered}
		if seen[key] {
			continue
		}
		seen[key] = true
		for _, top := range c.possibleTops() {
			needed := coverage.Dependency{Path: filepath.Join(top, d.Path), Object: d.Object, IsAltered: d.IsAltered}
			if err := c.addDependency(ctx, base, head, needed); err != nil {
				return err
			}
		}
	}
	return nil
}

// possibleTops returns the directories from which an app's paths may count. Only git knows which one it is.
func (c *Change) possibleTops() []string {
	if c.checkout != nil {
		return []string{c.checkout.FromTop(".")}
	}
	tops := []string{"."}
	for _, p := range c.headPaths {
		tops = append(tops, p.Name)
	}
	return slices.Compact(tops)
}

// addDependency lists, on both sides, a path in the working tree that something unrendered needs.
func (c *Change) addDependency(ctx context.Context, base, head *source.Tree, d coverage.Dependency) error {
	if c.checkout != nil {
		if err := c.checkout.Add(ctx, c.checkout.FromTop(".")); err != nil {
			return err
		}
	}
	before := source.Path{Name: c.inBase(ctx, d.Path, nil)}
	if before.Name == d.Path { // the base says nothing of it
		return nil
	}
	if c.checkout != nil {
		before.Origin = d.Path
	}
	head.AddDependency(source.Path{Name: d.Path}, d.Object, d.IsAltered)
	base.AddDependency(before, d.Object, d.IsAltered)
	return nil
}

// Close removes what was checked out.
func (c *Change) Close() {
	if c.checkout != nil {
		c.checkout.Remove()
	}
}
