package cli

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/cli/load"
	"github.com/karmadapn/karmadapn/internal/result"
)

// revealHidden judges a change again as the base's settings, rules and latency file would, if the change edits them.
// Otherwise a change could pass by switching off the rule that it breaks.
func (c *checkCommand) revealHidden(ctx context.Context, files *load.Change, now check.Judge) error {
	settings, err := files.OwnFile(ctx, c.in.settingsCandidates...)
	if err != nil {
		return err
	}
	old := c.withSettings(settings)
	if old == nil { // the change mends settings that could not be used, so nothing was judged before
		return nil
	}
	old.in.flags = files.UnderOldSettings(ctx, old.in.options(), c.in.optionsForRules(c.judging.rules, now.Options.Rules))
	rules, err := files.OwnFile(ctx, old.judging.rules)
	if err != nil {
		return err
	}
	latencies, err := files.OwnFile(ctx, old.in.flags.LatencyFile)
	if err != nil {
		return err
	}
	edited := slices.Concat(
		settings.Edited(c.in.settings), rules.Edited(c.judging.rules), latencies.Edited(c.in.flags.LatencyFile))
	if edited == nil {
		return nil
	}

	old.judging.rules = rules.Before
	old.in.flags.LatencyFile = latencies.Before
	old.base.Paths = c.base.Paths
	options, err := old.judging.checkOptions(old.in)
	if err != nil {
		return nil //nolint:nilerr // the change mends rules that could not be used
	}
	verdict, err := old.judgeAgain(ctx, options)
	if err != nil {
		verdict = invalid(err)
	}
	check.RevealHidden(now, check.Judge{Check: verdict, Options: options}, edited)
	return ctx.Err()
}

// withSettings returns the same command line under another settings file, or nil if that cannot be used.
func (c *checkCommand) withSettings(settings load.OwnFile) *checkCommand {
	s := *c.in.session
	s.scaleUpNodes = nil
	s.settings = settings.Name
	s.stdin = bytes.NewReader(s.stdinRead.Bytes())
	old := newCheck(&s)
	old.cmd.Flags().AddFlagSet(c.cmd.InheritedFlags())
	if err := old.cmd.ParseFlags(s.args); err != nil {
		return nil
	}
	if settings.Name == "" {
		return old
	}
	if err := s.applySettings(old.cmd, c.cmd.Root(), settings.Before, filepath.Dir(settings.Name)); err != nil {
		return nil
	}
	return old
}

// judgeAgain reads and judges the change, without looking at edits of the settings.
func (c *checkCommand) judgeAgain(ctx context.Context, o check.Options) (*result.Check, error) {
	compared, err := loadChange(ctx, c.in.optionsForRules(c.judging.rules, o.Rules), c.base)
	if err != nil {
		return nil, err
	}
	defer compared.Files.Close()
	return c.judgeChange(ctx, compared, o)
}
