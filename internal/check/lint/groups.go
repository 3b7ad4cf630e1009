package lint

import (
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

const templateGroup = "unrendered template"

// groupOf returns what is the same for the advisories that have one cause.
func groupOf(f result.Finding) string {
	switch rule := finding.Rule(f.Rule); {
	case rule == finding.NoPolicy: // only the nearest miss differs
		return f.Rule
	case rule == finding.Unread && f.Message != manifest.UnlistedCause:
		return templateGroup
	}
	return f.Rule + ": " + withoutNames(f.Message)
}

// withoutNames drops the words of a message that look like an object, a path, a number or a quoted value.
func withoutNames(message string) string {
	isName := func(word string) bool { return strings.ContainsAny(word, `/."0123456789`) }
	return strings.Join(slices.DeleteFunc(strings.Fields(message), isName), " ")
}
