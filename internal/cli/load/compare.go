package load

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/change"
	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Base says what a change starts from.
type Base struct {
	// Paths has the manifests before the change, or one git:REF. It is nil if only Karmada's release changes.
	Paths []string
	// KarmadaVersion is the release before the change, if that differs.
	KarmadaVersion string
}

// Given reports whether there is anything to compare with.
func (b Base) Given() bool {
	return b.Paths != nil || b.KarmadaVersion != ""
}

// Comparison is a change as it was read. Its Files must be closed.
type Comparison struct {
	Files *Change
	// Coverage accounts for each file and object that differs.
	Coverage *coverage.Change
	// Sides is what change.Evaluate takes.
	Sides change.Sides
}

// Untouched reports whether the two sides have the same objects and the same Karmada.
func (c *Comparison) Untouched() bool {
	return !c.Coverage.HasObjects() && c.Sides.BaseOptions.Karmada == c.Sides.Options.Karmada
}

// Compare reads the state, the base and the head.
func Compare(ctx context.Context, o Options, base Base) (*Comparison, error) {
	held, err := readState(ctx, o)
	if err != nil {
		return nil, err
	}
	sides := change.Sides{State: held.objects, Options: held.options, BaseOptions: held.options}
	if base.KarmadaVersion != "" {
		sides.BaseOptions.Karmada, err = held.karmada.configAt(base.KarmadaVersion)
		if err != nil {
			return nil, err
		}
	}
	if slices.Contains(base.Paths, Stdin) && slices.Contains(slices.Concat(o.Files, o.State), Stdin) {
		return nil, errStdinTwice
	}

	files, err := readChange(ctx, held.reader, held.applied, base.Paths)
	if err != nil {
		return nil, err
	}
	files.Sides.State = held.objects
	shareDefinitions(&files.Sides)
	held.objects = files.Sides.State
	sides.State = held.objects
	keepUnpruned(&files.Sides)
	covered := coverage.Compare(files.Sides)
	sides.Base = o.withLiveCounts(files.Sides.Base, nil, held.objects)
	// This is a copy, since the base can be the same set.
	head := *o.withLiveCounts(files.Sides.Head, syncedApps(files.Sides), held.objects, sides.Base)
	head.Notices = slices.Concat(head.Notices, covered.Notices())
	sides.Head = &head

	c := &Comparison{Files: files, Coverage: covered, Sides: sides}
	if err := c.validate(held.problems); err != nil {
		files.Close()
		return nil, err
	}
	return c, nil
}

// shareDefinitions lets a CRD that only one side has speak for the others too, so that an object has one key in all.
func shareDefinitions(sides *coverage.Sides) {
	before := manifest.DefinitionsIn(sides.Head, sides.State, sides.Base)
	after := manifest.DefinitionsIn(sides.State, sides.Base, sides.Head)
	sides.State = before.AsServed(sides.State)
	sides.Base = before.AsServed(sides.Base)
	sides.Head = after.AsServed(sides.Head)
}

func (c *Comparison) validate(ofState manifest.Problems) error {
	if problems := slices.Concat(ofState, c.Coverage.Problems()); problems != nil {
		return problems
	}
	all := slices.Concat(c.Sides.State.Objects, c.Sides.Base.Objects, c.Sides.Head.Objects)
	return c.Sides.Options.Latency.CheckNames(&manifest.Set{Objects: all})
}
