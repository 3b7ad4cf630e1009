package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/result"
)

// ignoreEntry turns one rule off for some objects. With exact names and a reason, it is a waiver.
type ignoreEntry struct {
	Rule   string       `json:"rule"`
	Object selector.Any `json:"object"`
	Reason string       `json:"reason"`

	source manifest.Source
}

// subjectOf is what an entry of ignore has to name: a finding's object, or else its file.
func subjectOf(f result.Finding) string { return cmp.Or(f.Object, filepath.ToSlash(f.File)) }

// selects reports whether a selector picks an object or a file.
func selects(picked selector.Selector, subject string) bool {
	return picked.Matches(&manifest.Header{Key: manifest.ParseKey(subject)}) || picked.MatchesPath(subject)
}

// ignores reports whether the user has turned a rule off, everywhere or for one subject.
func (s *RuleSet) ignores(rule finding.Rule, subject string) bool {
	if s.Severities[string(rule)] == ignored {
		return true
	}
	for _, entry := range s.Ignore {
		if finding.Rule(entry.Rule) != rule {
			continue
		}
		for _, picked := range entry.Object {
			if selects(picked, subject) {
				return true
			}
		}
	}
	return false
}

// waiverOf returns the entry that gives a finding's rule, its object without wildcards and a reason, or nil.
func (s *RuleSet) waiverOf(f result.Finding) *ignoreEntry {
	for i, entry := range s.Ignore {
		named := slices.ContainsFunc(entry.Object, func(picked selector.Selector) bool {
			return !picked.HasWildcard() && selects(picked, subjectOf(f))
		})
		if named && entry.Rule == f.Rule && strings.TrimSpace(entry.Reason) != "" {
			return &s.Ignore[i]
		}
	}
	return nil
}

// Judge is the outcome of a check by one version of the settings and rules.
type Judge struct {
	Check   *result.Check
	Options Options
}

// RevealHidden keeps a change from switching off its own judge. before is the same change as the base's settings and
// rules judge it, and edited names those of the files that the change edits. Whatever blocks there and not now becomes
// a note if it has a waiver, and is otherwise undecided.
func RevealHidden(now, before Judge, edited []string) {
	blocksNow := map[violationKey]bool{}
	for _, f := range now.Check.Findings {
		if f.Blocks {
			blocksNow[keyOf(f)] = true
		}
	}
	for _, f := range before.Check.Findings {
		blockedBefore := f.Blocks || finding.Rule(f.Rule) == finding.BadInput
		if !blockedBefore || blocksNow[keyOf(f)] {
			continue
		}
		switch waiver := now.Options.Rules.waiverOf(f); {
		case waiver != nil:
			f = waived(f, waiver)
		case finding.Rule(f.Rule) != finding.HiddenByChange:
			f = hidden(f, edited, before.Options)
		}
		now.Check.Findings = append(now.Check.Findings, f)
	}
	decide(now.Check)
}

func keyOf(f result.Finding) violationKey {
	return violationKey{rule: finding.Rule(f.Rule), object: subjectOf(f)}
}

func waived(f result.Finding, waiver *ignoreEntry) result.Finding {
	message := fmt.Sprintf("this change waives [%s] at %s (%s): %s", f.Rule, waiver.source, waiver.Reason, f.Message)
	return finding.New(finding.Waived, f.Object, manifest.Source{File: f.File, Line: f.Line}, message)
}

// hidden blocks by the base's options, since the change may have edited those too.
func hidden(f result.Finding, edited []string, base Options) result.Finding {
	message := fmt.Sprintf("this change's own edit of %s hides a finding: [%s] %s. Merge that edit on its own "+
		"first, or waive the finding with an ignore entry that has a rule, an object and a reason",
		strings.Join(edited, " and "), f.Rule, strings.TrimSuffix(f.Message, "."))
	revealed := finding.New(finding.HiddenByChange, f.Object, manifest.Source{File: f.File, Line: f.Line}, message)
	revealed.Undecided = true
	revealed.Blocks = base.doubtsBlock()
	return revealed
}
