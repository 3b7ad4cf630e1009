// Package prose has the pieces of English that several stages put in messages.
package prose

import (
	"fmt"
	"strings"
)

// FirstFew lists up to so many names, and counts the rest, as in "a, b and 3 more".
func FirstFew(most int, all []string) string {
	if len(all) <= most {
		return strings.Join(all, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(all[:most], ", "), len(all)-most)
}
