package manifest

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/built"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
)

// Path is a file, a directory or "-" to be read.
type Path = source.Path

// Reader reads manifests as a given Karmada would accept them.
type Reader struct {
	Karmada karmadaconfig.Config
	// Namespace is for objects that name none.
	Namespace string
	Limits
	// Exclude has globs for files and directories to leave out of a directory.
	Exclude []string
	// Reserved has the paths that are read for another purpose, and so are left out of a directory that holds them.
	Reserved []string
	Stdin    io.Reader
	Render   source.RenderOptions
	// Memory, if set, spares reading again a file with the same text as an earlier one.
	Memory *Memory
	// Definitions has the custom kinds that are known from other input, such as the state.
	Definitions Definitions
	// Secrets, if set, learns the values that apps take from Secrets.
	Secrets *FilledSecrets
}

// NewReader returns a reader with the default namespace and limits.
func NewReader(karmada karmadaconfig.Config) *Reader {
	return &Reader{Karmada: karmada, Namespace: "default", Limits: DefaultLimits()}
}

// Options says how this reader gets at files.
func (r *Reader) Options() source.Options {
	render := r.Render
	render.Namespace = r.Namespace
	return source.Options{
		Render:       render,
		MaxFileBytes: r.FileBytes,
		Exclude:      r.Exclude,
		Reserved:     r.Reserved,
		Stdin:        r.Stdin,
		CheckYAML:    r.CheckAliases,
	}
}

// Read reads every path. The set has the objects that could be read, in input
// order, even when there are problems.
func (r *Reader) Read(ctx context.Context, paths []Path) (*Set, Problems) {
	tree := source.Walk(paths, r.Options())
	set, problems := r.ReadTree(ctx, tree)
	return set, append(problems, membersWithoutFiles(paths, tree.Documents(ctx))...)
}

// ReadTree is Read for paths that have been walked.
func (r *Reader) ReadTree(ctx context.Context, tree *source.Tree) (*Set, Problems) {
	set, problems := r.read(ctx, tree.Documents(ctx))
	if err := tree.Runaway(); err != nil {
		return &Set{}, Problems{{Cause: err.Error()}}
	}
	set.Rendering = tree.Rendering()
	r.Secrets.learn(set)
	set.Notices = slices.Concat(templateNotices(tree.Files), renderingNotices(set.Rendering), set.Notices)
	return set, problems
}

// ReadText reads documents that are already in memory.
func (r *Reader) ReadText(ctx context.Context, p Path, text []byte) (*Set, Problems) {
	file := source.Document{Path: p, Text: func() ([]byte, error) { return text, nil }}
	return r.read(ctx, []source.Document{file})
}

// read reads files in parallel, and then gathers their objects in input order.
func (r *Reader) read(ctx context.Context, files []source.Document) (*Set, Problems) {
	var total atomic.Int64
	results := make([]fileResult, len(files))
	parallel.Each(ctx, len(files), func(i int) { results[i] = r.readFile(ctx, files[i], &total) })
	if total.Load() > int64(r.Objects) {
		cause := fmt.Sprintf("more than the limit of %d objects; raise it with --max-objects", r.Objects)
		return &Set{}, Problems{{Cause: cause}}
	}

	set := &Set{Readings: make([]Reading, len(files))}
	seen := make(map[Key]*Header, total.Load())
	generated := map[Key]int{}
	clashes := appClashes{deployers: map[Key]*source.App{}, reported: map[[2]*source.App]bool{}}
	problems := unusableMemberFiles(files, results)
	definitions := r.Definitions.clone()
	for _, result := range results {
		definitions.learn(result.objects)
	}
	for i, result := range results {
		objects := numberGenerated(definitions.allAsServed(result.objects), generated)
		conflicts := clashes.reword(files[i].App, objects, set.addDistinct(objects, seen))
		set.Readings[i] = Reading{
			Document:   files[i],
			Objects:    objects,
			Problems:   slices.Concat(result.problems, definitions.unservedVersions(result.objects), conflicts),
			Skipped:    result.skipped,
			Unrendered: result.unrendered,
			HasHooks:   result.hasHooks,
			LeftOut:    result.leftOut,
		}
		set.Notices = append(set.Notices, result.notices...)
		set.Skipped += result.skipped
		problems = append(problems, set.Readings[i].Problems...)
	}
	return set, problems
}

// readFile reads one file. total counts the objects of all files.
func (r *Reader) readFile(ctx context.Context, file source.Document, total *atomic.Int64) fileResult {
	text, err := file.Text()
	if err != nil {
		return fileResult{
			problems:   Problems{yamldoc.FileProblem(file.Name, err)},
			unrendered: built.IsUnavailable(err),
		}
	}
	return r.Memory.lookUpOrRead(file, text, func() fileResult {
		result := r.readText(ctx, file, text, total)
		result.replaceIfUnrendered(file, text)
		if isUnlisted(file) {
			result.keepOnlyExported(file.Name)
		}
		return result
	})
}

// fileResult is what came out of one file, or of a piece of it.
type fileResult struct {
	objects  []Object
	problems Problems
	notices  []Notice
	// skipped counts the documents that are no Kubernetes object.
	skipped int
	// counted is how many objects were met, kept or not.
	counted int64
	member  memberContent
	// malformed is true if some of the text is not valid YAML, or is not laid out as objects are.
	malformed bool
	// unrendered is true if the text needs Helm or another renderer.
	unrendered bool
	// leftOut is true if objects were dropped because nothing applies their file.
	leftOut  bool
	hasHooks bool
}

// addPiece adds what came out of the next piece of the file.
func (r *fileResult) addPiece(piece *fileResult) {
	r.objects = append(r.objects, piece.objects...)
	r.problems = append(r.problems, piece.problems...)
	r.notices = append(r.notices, piece.notices...)
	r.skipped += piece.skipped
	r.counted += piece.counted
	r.member.objects = r.member.objects || piece.member.objects
	r.hasHooks = r.hasHooks || piece.hasHooks
	r.malformed = r.malformed || piece.malformed
}
