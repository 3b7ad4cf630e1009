package result

import (
	"fmt"
	"strings"
)

// Plural writes a count with its noun.
func Plural[T ~int | ~int32 | ~int64](count T, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Enumerate lists a few names, or counts many as "12 clusters (a, b, c, ...)".
func Enumerate(names []string, noun string) string {
	const (
		maxListed = 5
		examples  = 3
	)
	if len(names) > maxListed {
		return fmt.Sprintf("%d %s (%s, ...)", len(names), noun, strings.Join(names[:examples], ", "))
	}
	return strings.Join(names, ", ")
}

// PodsThatStay is "1 of its pods stays", or "2 of its pods stay".
func PodsThatStay(count int64) string {
	if count == 1 {
		return "1 of its pods stays"
	}
	return fmt.Sprintf("%d of its pods stay", count)
}
