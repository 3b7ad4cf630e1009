package load

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Loaded is the state with the manifests applied.
type Loaded struct {
	Prepared *predict.Prepared
	// Stored and Applied are the two sets that it was made from.
	Stored, Applied *manifest.Set
	// Reader reads further manifests, such as a scenario's, in the same way.
	Reader *manifest.Reader
	// Sides has the manifests as a change with no base. It lists the files only under Options.ListAll.
	Sides coverage.Sides
}

// Input reads the state, applies the manifests to it, and builds the model.
func Input(ctx context.Context, o Options) (*Loaded, error) {
	held, err := readState(ctx, o)
	if err != nil {
		return nil, err
	}
	sides, unreadable := readManifests(ctx, held.reader, held.applied, o.ListAll)
	held.reader.Definitions = manifest.DefinitionsIn(held.objects, sides.Head)
	held.objects = held.reader.Definitions.AsServed(held.objects)
	manifests := o.withLiveCounts(sides.Head, nil, held.objects)
	applied, refused := state.Of(held.objects).Apply(manifests)
	if problems := slices.Concat(held.problems, unreadable, refused); problems != nil {
		return nil, problems
	}
	if err := held.options.Latency.CheckNames(applied.Set); err != nil {
		return nil, err
	}
	o.Progress("building the net")
	prepared, err := predict.Prepare(ctx, applied, held.options)
	if err != nil {
		return nil, err
	}
	if prepared.Fleet.HasNothingToPredict() && !o.AllowNoWorkloads {
		return nil, resolve.ErrNoWorkloads
	}
	return &Loaded{Prepared: prepared, Stored: held.objects, Applied: manifests, Reader: held.reader, Sides: sides}, nil
}

// readManifests reads the manifests with no base, so that all of them count as added.
func readManifests(
	ctx context.Context, reader *manifest.Reader, paths []manifest.Path, listAll bool,
) (coverage.Sides, manifest.Problems) {
	if !listAll {
		set, problems := reader.Read(ctx, paths)
		return coverage.Sides{Head: set}, problems
	}
	options := reader.Options()
	options.ListAll = true
	tree := source.Walk(paths, options)
	set, problems := reader.ReadTree(ctx, tree)
	return coverage.Sides{Head: set, Files: source.Compare(ctx, nil, tree, true)}, problems
}

// ForCompletion returns whatever objects can be read from files. It reads no stdin, no member and no live Karmada.
func ForCompletion(ctx context.Context, o Options) []manifest.Object {
	stored, applied, _ := o.paths()
	paths := slices.DeleteFunc(slices.Concat(stored, applied), func(p manifest.Path) bool {
		return p.Name == Stdin || p.Member != ""
	})
	o.Stdin = nil
	set, _ := o.newReader().Read(ctx, paths)
	return set.Objects
}
