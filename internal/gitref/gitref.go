// Package gitref gets files as they were at a commit, through the git command.
package gitref

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Checkout is some paths of a commit, in a temporary directory.
type Checkout struct {
	temporary string
	// top is the real repository's top directory.
	top string
}

// New checks out what is under paths at ref. It takes the whole tree if a link
// or a kustomization there may lead outside them. The repository is that of
// the first path that is in one; neither its index nor its files are touched.
func New(ctx context.Context, ref string, paths []string) (_ *Checkout, err error) {
	c := &Checkout{}
	if c.top, err = findTop(ctx, paths); err != nil {
		return nil, err
	}
	tree, err := c.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("git does not know %q; in a shallow clone, fetch it first", ref)
	}
	if c.temporary, err = os.MkdirTemp("", "karmadapn-base-"); err != nil {
		return nil, err
	}
	if err := c.fill(ctx, strings.TrimSpace(string(tree)), paths); err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

func findTop(ctx context.Context, paths []string) (string, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return "", errors.New("--base git:REF needs git, which is not on the PATH")
	}
	err := errors.New("there is no -f or -k path to look up")
	for _, path := range paths {
		var top []byte
		if top, err = (&Checkout{top: nearestDirectory(path)}).git(ctx, nil, "rev-parse", "--show-toplevel"); err == nil {
			return filepath.EvalSymlinks(strings.TrimSpace(string(top)))
		}
	}
	return "", fmt.Errorf("--base git:REF needs paths in a git repository: %w", err)
}

func nearestDirectory(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
	}
	return path
}

func (c *Checkout) fill(ctx context.Context, tree string, paths []string) error {
	if _, err := c.git(ctx, nil, "read-tree", tree); err != nil {
		return err
	}
	list := []string{"--literal-pathspecs", "ls-files", "-z", "--format=%(objectmode) %(path)", "--"}
	whole := false
	for _, path := range paths {
		if relative, inside := c.relative(path); inside {
			list = append(list, relative)
			whole = whole || c.throughLink(relative)
		}
	}
	listed, err := c.git(ctx, nil, list...)
	if err != nil {
		return err
	}
	var names []byte
	for entry := range bytes.SplitSeq(listed, []byte{0}) {
		if mode, name, found := bytes.Cut(entry, []byte(" ")); found {
			whole = whole || string(mode) == "120000" || bytes.Contains(bytes.ToLower(name), []byte("kustomization"))
			names = append(append(names, name...), 0)
		}
	}
	prefix := "--prefix=" + filepath.ToSlash(c.Root()) + "/"
	if whole {
		_, err = c.git(ctx, nil, "checkout-index", prefix, "--all")
	} else {
		_, err = c.git(ctx, names, "checkout-index", prefix, "-z", "--stdin")
	}
	return err
}

func (c *Checkout) throughLink(relative string) bool {
	actual, err := filepath.EvalSymlinks(filepath.Join(c.top, relative))
	return err == nil && actual != filepath.Join(c.top, relative)
}

// relative returns a path from the top of the repository, and whether it is inside.
func (c *Checkout) relative(path string) (string, bool) {
	path, _ = filepath.Abs(path) // fails only without a working directory, and then Rel fails too
	// The repository itself may be reached through a link.
	for dir := path; ; dir = filepath.Dir(dir) {
		if actual, err := filepath.EvalSymlinks(dir); err == nil && actual == c.top {
			relative, err := filepath.Rel(dir, path)
			return relative, err == nil
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Root returns the directory that stands for the top of the repository.
func (c *Checkout) Root() string { return filepath.Join(c.temporary, "tree") }

// Locate returns where a path is in the checkout. It need not exist there.
// inside is false for a path that is not in the repository.
func (c *Checkout) Locate(path string) (located string, inside bool) {
	relative, inside := c.relative(path)
	return filepath.Join(c.Root(), relative), inside
}

// Remove deletes the checkout.
func (c *Checkout) Remove() { os.RemoveAll(c.temporary) }

func (c *Checkout) git(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"}, args...)...)
	cmd.Dir, cmd.Stdin = c.top, bytes.NewReader(stdin)
	if c.temporary != "" {
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+filepath.Join(c.temporary, "index"))
	}
	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
