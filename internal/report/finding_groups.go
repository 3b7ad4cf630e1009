package report

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/result"
)

// minGroup is the fewest findings that are shown as one.
const minGroup = 3

// groups puts together the findings that are shown as one, where the first of them stands.
func (t *textWriter) groups(findings []result.Finding) (groups [][]result.Finding) {
	type key struct{ rule, cause string }
	// Findings without a group are alike if they say the same.
	keyOf := func(f result.Finding) key { return key{ruleLabel(f), cmp.Or(f.Group, f.Message)} }
	members := map[key][]result.Finding{}
	for _, f := range findings {
		if !t.Wide {
			members[keyOf(f)] = append(members[keyOf(f)], f)
		}
	}
	listed := map[key]bool{}
	for i, f := range findings {
		switch k := keyOf(f); {
		case len(members[k]) < minGroup:
			groups = append(groups, findings[i:i+1])
		case !listed[k]:
			listed[k] = true
			slices.SortStableFunc(members[k], likeliestFirst)
			groups = append(groups, members[k])
		}
	}
	return groups
}

// likeliestFirst takes a finding without odds to hold in every run.
func likeliestFirst(a, b result.Finding) int {
	return cmp.Compare(ptr.Deref(b.Probability, 1), ptr.Deref(a.Probability, 1))
}

// group writes the first finding in full, and names the others.
func (t *textWriter) group(findings []result.Finding) {
	t.finding(findings[0])
	if others := findings[1:]; len(others) > 0 {
		t.line("  %d more like it: %s. -o wide shows them.", len(others), t.someNames(subjectsOf(others)))
	}
}

// subjectsOf names the objects that some findings are about. One without an object, or a second about the same, goes
// by its place.
func subjectsOf(findings []result.Finding) (subjects []string) {
	seen := map[string]bool{"": true}
	for _, f := range findings {
		subject := f.Object
		if seen[subject] {
			subject = position(f)
		}
		if !seen[subject] {
			seen[subject] = true
			subjects = append(subjects, subject)
		}
	}
	return subjects
}
