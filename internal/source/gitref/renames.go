package gitref

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// removedFiles is the files of the base that the working tree no longer has under their names.
type removedFiles struct {
	// deleted has all of them, by their old names.
	deleted []string
	// renamed gives the new name of each file that git takes to be renamed.
	renamed map[string]string
}

func (c *Checkout) removedFiles(ctx context.Context) (removedFiles, error) {
	removed := removedFiles{renamed: map[string]string{}}
	if c.Base.Object == "" {
		return removed, nil
	}
	records, err := c.repo.records(ctx, "diff", "--name-status", "-z", "-M", "--diff-filter=DR", "--no-relative",
		"--no-ext-diff", c.Base.Object, "--")
	// Each file has a status and its old name. A renamed one then has its new name.
	for len(records) >= 2 {
		status := records[0]
		old := records[1]
		records = records[2:]
		removed.deleted = append(removed.deleted, old)
		if strings.HasPrefix(status, "R") {
			removed.renamed[old] = records[0]
			records = records[1:]
		}
	}
	return removed, err
}

// FormerName looks for what a path that the base lacks was called there. If there is no such name, lost has the
// deleted files that may have been its contents all the same.
func (c *Checkout) FormerName(ctx context.Context, given string) (former string, lost []string, err error) {
	name, _ := c.repo.relative(given)
	removed, err := c.removedFiles(ctx)
	if err != nil {
		return "", nil, err
	}
	matches := removed.formerNames(name, filesBelow(given))
	candidates := slices.Sorted(maps.Keys(matches))
	slices.SortStableFunc(candidates, func(a, b string) int { return matches[b] - matches[a] })
	for _, candidate := range candidates {
		if len(filesBelow(filepath.Join(c.repo.top, candidate))) == 0 { // otherwise only some of its files moved
			return c.FromTop(candidate), nil, nil
		}
	}
	for _, old := range removed.deleted {
		if removed.renamed[old] == "" {
			lost = append(lost, c.FromTop(old))
		}
	}
	return "", lost, nil
}

// formerNames counts, for each path of the base, the files that are now at the same place below name. It does not
// rely on git alone, which sees no rename of a file that is not staged or has been edited heavily.
func (removed removedFiles) formerNames(name string, files []string) map[string]int {
	matches := map[string]int{}
	present := map[string]bool{}
	for _, file := range files {
		present[file] = true
	}
	for _, old := range removed.deleted {
		if removed.renamed[old] == name {
			matches[old]++
		}
		if removed.renamed[old] != "" && !under(removed.renamed[old], name) {
			continue
		}
		for dir := path.Dir(old); dir != "."; dir = path.Dir(dir) {
			if present[strings.TrimPrefix(old, dir+"/")] {
				matches[dir]++
			}
		}
	}
	return matches
}

// filesBelow lists the files in a directory, from that directory. A file has only itself, as ".".
func filesBelow(dir string) (files []string) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return []string{"."}
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return nil // the reader reports what cannot be listed
	})
	return files
}

// IsNew reports whether a path lies in the repository, and the base does not have it.
func (c *Checkout) IsNew(ctx context.Context, given string) bool {
	name, inside := c.repo.relative(given)
	return inside && c.repo.lookUp(ctx, c.Base.Object+":"+name) == ""
}
