package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// minGroup is the fewest findings that are shown as one.
	minGroup = 3
	// maxGroupPlaces is how many of the others' places are named.
	maxGroupPlaces = 2
)

// groups puts together the findings that are shown as one, where the first of them stands.
func (t *textWriter) groups(findings []result.Finding) (groups [][]result.Finding) {
	type key struct {
		group    string
		severity result.Severity
	}
	members := map[key][]result.Finding{}
	for _, f := range findings {
		if f.Group != "" && !t.Wide {
			members[key{f.Group, f.Severity}] = append(members[key{f.Group, f.Severity}], f)
		}
	}
	listed := map[key]bool{}
	for i, f := range findings {
		switch k := (key{f.Group, f.Severity}); {
		case len(members[k]) < minGroup:
			groups = append(groups, findings[i:i+1])
		case !listed[k]:
			listed[k] = true
			groups = append(groups, members[k])
		}
	}
	return groups
}

// group writes the first finding in full, and counts the others.
func (t *textWriter) group(findings []result.Finding) {
	t.finding(findings[0])
	others := findings[1:]
	if len(others) == 0 {
		return
	}
	var places []string
	for _, f := range others {
		if place := cmp.Or(position(f), f.Object); len(places) < maxGroupPlaces && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	t.line("  %d more like it, as at %s; -o wide lists them.", len(others), strings.Join(places, " and "))
}
