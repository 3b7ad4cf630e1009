// Package secret has what the outputs share to keep the values of Secrets out of them.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Hidden is printed in place of a value.
const Hidden = "(hidden)"

// ShortestCopy is the length from which a Secret's value is looked for in other texts. Shorter ones, such as "true" or
// "5432", are there by chance.
const ShortestCopy = 8

// NewReplacer returns a replacer that hides some values.
func NewReplacer(values []string) *strings.Replacer {
	var pairs []string
	// The longest go first, since one value may start with another.
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, Hidden)
	}
	return strings.NewReplacer(pairs...)
}

// IsKind reports whether objects of a kind hold secret values.
func IsKind(kind string) bool { return kind == "Secret" }

var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bSecret(List)?\b|\bstringData\b|(?i:secretGenerator)`)
})

// MayBeIn reports whether a file may hold a Secret, a generator of one or a
// patch of one. It goes by the words, since the file may not parse.
func MayBeIn(text []byte) bool { return mention().Match(text) }
