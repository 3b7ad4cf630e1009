package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/source/gitref"
)

// revealHiddenByBase judges a change against the default branch too, if it edits the base in the settings. The old
// settings are found in the base, so a change that made itself the base would otherwise escape them all.
func (c *checkCommand) revealHiddenByBase(ctx context.Context, now check.Judge) error {
	if c.in.typed["base"] || c.in.settingsCandidates == nil {
		return nil
	}
	fork, found := gitref.FindForkPoint(ctx)
	if !found || !fork.Holds(c.in.settingsCandidates[0]) {
		return nil
	}
	oldSettings, oldBase := baseAt(ctx, fork, c.in.settingsCandidates)
	if slices.Equal(oldBase, c.base.Paths) {
		return nil
	}

	againstFork := *c
	againstFork.base.Paths = []string{load.GitPrefix + fork.Commit + "..HEAD"}
	verdict, err := againstFork.judgeAgainstBase(ctx, now.Options)
	if err != nil && oldBase == nil { // the first base of a repository need not be one that git can stand in for
		return ctx.Err()
	}
	if err != nil {
		verdict = invalid(err)
	}
	edited := "the base in " + cmp.Or(c.in.settings, oldSettings)
	// The change's own options do not decide whether the doubt blocks.
	strict := check.Options{FailOn: result.Error}
	check.RevealHidden(now, check.Judge{Check: verdict, Options: strict}, []string{edited})
	return ctx.Err()
}

// baseAt returns the settings file that was in force at the fork point, and the base that it gave.
func baseAt(ctx context.Context, fork gitref.ForkPoint, candidates []string) (name string, base []string) {
	for _, name := range candidates {
		text, found := fork.File(ctx, name)
		if !found {
			continue
		}
		var settings map[string]any
		manifest.DefaultLimits().ParseOwnFile(name, text, &settings) // settings that cannot be read give no base
		for _, value := range flagValues(settings["base"]) {
			base = append(base, resolvePath("base", value, filepath.Dir(name)))
		}
		return name, base
	}
	return "", nil
}
