package patch

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/karmadapn/karmadapn/internal/common/secret"
)

// onlyLinesOf rewrites the hunks of a file that holds a Secret, so that they
// show only lines of some objects. It returns false if git could not apply them then.
func onlyLinesOf(mayShow func(*yaml.Node) bool, diff string, before []byte) (string, bool) {
	lines := slices.Collect(strings.Lines(string(before)))
	shown := linesOf(mayShow, before, lines)
	var kept []diffLine
	for _, l := range parseHunks(diff) {
		if l.isAdded() || shown[l.before] {
			kept = append(kept, l)
		} else if l.isRemoved() {
			return "", false
		}
	}
	var out strings.Builder
	for _, hunk := range splitAtGaps(kept) {
		if !slices.ContainsFunc(hunk, diffLine.isChange) {
			continue
		}
		// git takes a hunk that ends without context to be at the end of the file.
		last := hunk[len(hunk)-1]
		if last.isChange() && last.nextBefore() <= len(lines) {
			return "", false
		}
		writeHunk(&out, hunk)
	}
	return out.String(), true
}

var (
	// onlyPunctuation matches a blank line, a separator, or brackets.
	onlyPunctuation = regexp.MustCompile(`^[-\s{}\[\],]*$`)
	// holdsNoValue matches how an object starts, or a comment that is not a field commented out.
	holdsNoValue = regexp.MustCompile(`^[-\s]*((apiVersion|kind): *[\w./"']+|\w+:|#[^:=]*)\s*$`)
)

// linesOf returns, by number, the lines that belong to an object that may be shown, and to no
// other. Since a hunk needs context, a line without a value that follows one counts too.
func linesOf(mayShow func(*yaml.Node) bool, text []byte, lines []string) map[int]bool {
	shown := map[int]bool{}
	var following []int
	var others []*yaml.Node
	for _, object := range objectsIn(text) {
		if !mayShow(object) {
			others = append(others, object)
			continue
		}
		end := endWithPunctuation(object, lines)
		for number := object.Line; number < end; number++ {
			shown[number] = true
		}
		if end <= len(lines) && holdsNoValue.MatchString(lines[end-1]) {
			following = append(following, end)
		}
	}
	// In flow style, another object can share a line with one that may be shown.
	for _, object := range others {
		last := min(lastLine(object), len(lines))
		for number := object.Line; number <= last; number++ {
			if !onlyPunctuation.MatchString(lines[number-1]) {
				delete(shown, number)
			}
		}
	}
	for _, number := range following {
		shown[number] = true
	}
	return shown
}

func isNoSecret(object *yaml.Node) bool {
	_, kind := field(object, "kind")
	return kind != nil && !secret.IsKind(kind.Value)
}

func isPropagationPolicy(object *yaml.Node) bool {
	_, kind := field(object, "kind")
	return kind != nil && strings.HasSuffix(kind.Value, "PropagationPolicy")
}

// endWithPunctuation returns the number of the first line after an object that has more than punctuation.
func endWithPunctuation(object *yaml.Node, lines []string) int {
	end := min(lastLine(object), len(lines)) + 1
	for end <= len(lines) && onlyPunctuation.MatchString(lines[end-1]) {
		end++
	}
	return end
}

// lastLine returns the line on which the last value under a node starts.
func lastLine(n *yaml.Node) int {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n.Line
}
