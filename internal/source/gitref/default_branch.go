package gitref

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// defaultBranches are the usual names of a repository's default branch, the most telling first.
var defaultBranches = []string{
	"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master",
	"refs/heads/main", "refs/heads/master",
}

// ForkPoint is the commit at which HEAD left the default branch. No edit of a file can move it.
type ForkPoint struct {
	Commit string
	repo   repository
}

// FindForkPoint looks in the repository of the working directory. found is false if there is none, or no commit.
func FindForkPoint(ctx context.Context) (fork ForkPoint, found bool) {
	repo, err := findRepository(ctx, []string{"."})
	if err != nil {
		return ForkPoint{}, false
	}
	commit := repo.forkPoint(ctx)
	return ForkPoint{Commit: commit, repo: repo}, commit != ""
}

func (r repository) forkPoint(ctx context.Context) string {
	branches := strings.Fields(r.line(ctx, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"))
	for _, name := range defaultBranches {
		if slices.Contains(branches, name) {
			return cmp.Or(r.mergeBaseWithHead(ctx, name), r.lookUp(ctx, name))
		}
	}
	// The default branch has another name. Given several branches, git finds the last commit that any shares with HEAD.
	current := r.line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	others := slices.DeleteFunc(branches, func(name string) bool { return strings.HasSuffix(name, "/"+current) })
	shared := r.line(ctx, slices.Concat([]string{"merge-base", "HEAD"}, others)...)
	return cmp.Or(shared, r.lookUp(ctx, "HEAD"))
}

// File returns the text that a file had at the fork point, and whether it was there.
func (f ForkPoint) File(ctx context.Context, name string) (text []byte, found bool) {
	relative, inside := f.repo.relative(name)
	if !inside {
		return nil, false
	}
	text, err := f.repo.run(ctx, nil, "cat-file", "blob", f.Commit+":"+relative)
	return text, err == nil
}

// Holds reports whether a path lies in the fork point's repository.
func (f ForkPoint) Holds(name string) bool {
	_, inside := f.repo.relative(name)
	return inside
}
