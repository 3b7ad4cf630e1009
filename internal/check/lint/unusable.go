package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

// fewProblems is how many problems outside Karmada's policies are told apart by their causes. Of more, each kind of
// object makes one group, so that they do not bury the rest.
const fewProblems = 8

// Unusable returns the problems of some manifests as findings: the invalid ones, with those of Karmada's policies
// first, and as doubts those that only need rendering. refused has what the API server would add.
func Unusable(read *manifest.Set, refused manifest.Problems) (invalid, doubts []result.Finding) {
	sorted := sortProblems(read)
	var ofPolicies, others manifest.Problems
	for _, p := range slices.Concat(sorted.invalid, refused) {
		if strings.HasSuffix(kindOf(p), "PropagationPolicy") || strings.HasSuffix(kindOf(p), "OverridePolicy") {
			ofPolicies = append(ofPolicies, p)
		} else {
			others = append(others, p)
		}
	}
	groupOfOther := causeOf
	if len(others) > fewProblems {
		groupOfOther = kindOf
	}
	invalid = slices.Concat(
		grouped(ofPolicies, causeOf),
		grouped(sorted.repeats, func(manifest.Problem) string { return "repeated name" }),
		grouped(others, groupOfOther),
	)
	return invalid, slices.Concat(unread(sorted.templates, templateGroup), unread(sorted.builds, "unavailable build"))
}

// problems is what went wrong in reading some manifests.
type problems struct {
	// templates and builds may be sound, and need another program or the network.
	templates, builds manifest.Problems
	// repeats are the objects that differ from an earlier one of their name.
	repeats, invalid manifest.Problems
}

func sortProblems(read *manifest.Set) (sorted problems) {
	kept := read.ByKey()
	for _, r := range read.Readings {
		for _, p := range r.Problems {
			isRepeat := func(o manifest.Object) bool { return o.Head().String() == p.Object && kept[o.Head().Key] != o }
			switch {
			case r.Unrendered && r.Document.IsFailedBuild():
				sorted.builds = append(sorted.builds, p)
			case r.Unrendered:
				sorted.templates = append(sorted.templates, p)
			case p.Field == "metadata.name" && slices.ContainsFunc(r.Objects, isRepeat):
				sorted.repeats = append(sorted.repeats, p)
			default:
				sorted.invalid = append(sorted.invalid, p)
			}
		}
	}
	return sorted
}

func unread(problems manifest.Problems, group string) (doubts []result.Finding) {
	for _, p := range problems {
		doubt := finding.New(finding.Unread, p.Object, p.Source, p.Cause)
		doubt.Group = group
		doubts = append(doubts, doubt)
	}
	return doubts
}

func grouped(problems manifest.Problems, group func(manifest.Problem) string) []result.Finding {
	findings := finding.FromProblems(problems)
	for i := range findings {
		findings[i].Group = group(problems[i])
	}
	return findings
}

func causeOf(p manifest.Problem) string { return p.Field + ": " + withoutNames(p.Cause) }

func kindOf(p manifest.Problem) string { return cmp.Or(manifest.ParseKey(p.Object).Kind, "file") }
