package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/change"
	"github.com/karmadapn/karmadapn/internal/gitref"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/plane"
)

// baseline is the flags that say what a change starts from.
type baseline struct {
	*input
	bases       []string
	baseVersion string
}

func addBaseline(cmd *cobra.Command, in *input) *baseline {
	b := &baseline{input: in}
	cmd.Flags().StringArrayVar(&b.bases, "base", nil, "the manifests before the change: a `PATH` (repeatable), or git:REF for the same paths at that commit")
	cmd.Flags().StringVar(&b.baseVersion, "base-karmada-version", "", "the Karmada release before the change, to rehearse an upgrade")
	return b
}

func (b *baseline) given() bool { return b.bases != nil || b.baseVersion != "" }

// sides reads the state, the base and the head. A problem that the base has
// too is not the change's, and only gets a notice.
func (b *baseline) sides(ctx context.Context) (s change.Sides, err error) {
	var problems, headProblems, baseProblems manifest.Problems
	if s.State, problems, s.Options, err = b.readState(ctx); err != nil {
		return s, err
	}
	reader, appliedPaths := b.reader, b.applied
	s.BaseOptions = s.Options
	if s.BaseOptions.Plane, err = b.basePlane(s.Options.Plane); err != nil {
		return s, err
	}
	basePaths, done, err := b.basePaths(ctx, appliedPaths)
	if err != nil {
		return s, err
	}
	defer done()
	reader.Memory = &manifest.Memory{}
	s.Head, headProblems = reader.Read(ctx, slices.DeleteFunc(slices.Clone(appliedPaths), b.deletedByChange(basePaths)))
	reader.Memory.Commit()
	if s.Base = s.Head; b.bases != nil {
		s.Base, baseProblems = reader.Read(ctx, basePaths)
	}
	for _, p := range headProblems {
		if !slices.ContainsFunc(baseProblems, func(old manifest.Problem) bool { return old.Message() == p.Message() && (p.Object != "" || old == p) }) {
			problems = append(problems, p)
		}
	}
	if problems != nil {
		return s, problems
	}
	s.Base, s.Head = b.withLiveCounts(s.Base, s.State), b.withLiveCounts(s.Head, s.State, s.Base)
	if err := s.Options.Latency.CheckNames(&manifest.Set{Objects: slices.Concat(s.State.Objects, s.Base.Objects, s.Head.Objects)}); err != nil {
		return s, err
	}
	for _, p := range baseProblems {
		s.Head.Notices = append(s.Head.Notices, manifest.Notice{Problem: p, Kind: manifest.InBase})
	}
	return s, ctx.Err()
}

// deletedByChange tests for a path that git has in the base and that is now gone.
func (b *baseline) deletedByChange(basePaths []manifest.Path) func(manifest.Path) bool {
	return func(p manifest.Path) bool {
		_, err := os.Stat(p.Name)
		return errors.Is(err, os.ErrNotExist) && slices.ContainsFunc(basePaths, func(old manifest.Path) bool { return old.Origin == p.Name })
	}
}

func (b *baseline) basePlane(p plane.Plane) (plane.Plane, error) {
	if b.baseVersion == "" {
		return p, nil
	}
	release, err := plane.ParseRelease(b.baseVersion)
	if err != nil {
		return p, err
	}
	return plane.New(release, plane.KnownTo(release, b.karmada.gates), b.karmada.switches)
}

func (b *baseline) basePaths(ctx context.Context, applied []manifest.Path) (paths []manifest.Path, done func(), err error) {
	if len(b.bases) == 1 && strings.HasPrefix(b.bases[0], "git:") {
		return checkOut(ctx, strings.TrimPrefix(b.bases[0], "git:"), applied)
	}
	for _, name := range b.bases {
		if strings.HasPrefix(name, "git:") {
			return nil, nil, errors.New("--base git:REF must be the only --base")
		}
		if name == "-" && slices.Contains(slices.Concat(b.files, b.state), "-") {
			return nil, nil, errStdinTwice
		} else if _, err := os.Stat(name); err != nil && name != "-" {
			return nil, nil, err
		}
		paths = append(paths, manifest.Path{Name: name})
	}
	return paths, func() {}, nil
}

// checkOut returns the same paths at a commit. One that is outside the repository cannot have changed.
func checkOut(ctx context.Context, ref string, applied []manifest.Path) (paths []manifest.Path, done func(), err error) {
	var names []string
	for _, p := range applied {
		if p.Name == "-" {
			return nil, nil, errors.New("--base git:REF cannot look up stdin; render both sides to files and give --base PATH")
		}
		names = append(names, p.Name)
	}
	checkout, err := gitref.New(ctx, ref, names)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range applied {
		if located, inside := checkout.Locate(p.Name); inside {
			p.Name, p.Root, p.Origin = located, located, p.Name
			if _, err := os.Stat(located); err != nil {
				continue // the change adds it
			}
		}
		paths = append(paths, p)
	}
	return paths, checkout.Remove, nil
}

func (b *baseline) evaluate(ctx context.Context, s change.Sides) (*change.Change, error) {
	b.progress.doing("applying the base, then the change")
	return change.Evaluate(ctx, s)
}
