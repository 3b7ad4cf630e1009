package selector

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Selector picks objects by a label selector such as "tier=web", or by a name
// that may have wildcards: "web", "shop/web" or "Deployment/shop/*".
type Selector struct {
	text   string
	labels labels.Selector
}

// Parse reads a selector.
func Parse(text string) (Selector, error) {
	s := Selector{text: strings.TrimSpace(text)}
	var err error
	switch {
	case s.text == "":
		err = errors.New("it is empty")
	case strings.ContainsAny(s.text, "=(") || strings.HasPrefix(s.text, "!"):
		s.labels, err = labels.Parse(s.text)
	default:
		_, err = path.Match(s.text, "") // only to check the pattern
	}
	if err != nil {
		return s, fmt.Errorf("%q is neither a name nor a label selector: %w", text, err)
	}
	return s, nil
}

func (s Selector) String() string { return s.text }

// UnmarshalText lets a selector be a field of a file.
func (s *Selector) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	*s = parsed
	return err
}

// Matches reports whether the selector picks an object. The kind may be in any case.
func (s Selector) Matches(h *manifest.Header) bool {
	if s.labels != nil {
		return s.labels.Matches(labels.Set(h.Labels))
	}
	match := func(pattern, value string) bool {
		matches, _ := path.Match(pattern, value) // Parse has checked the pattern
		return matches
	}
	isKind := func(pattern string) bool { return match(strings.ToLower(pattern), strings.ToLower(h.Kind)) }
	parts := strings.Split(s.text, "/")
	switch len(parts) {
	case 1: // NAME
		return match(parts[0], h.Name)
	case 2: // NAMESPACE/NAME or KIND/NAME
		return match(parts[1], h.Name) && (match(parts[0], h.Namespace) || isKind(parts[0]))
	case 3: // KIND/NAMESPACE/NAME
		return match(parts[2], h.Name) && match(parts[1], h.Namespace) && isKind(parts[0])
	}
	return false
}

// Any is a list of selectors, of which one has to match.
type Any []Selector

// Matches reports whether any selector picks the object.
func (a Any) Matches(h *manifest.Header) bool {
	return slices.ContainsFunc(a, func(s Selector) bool { return s.Matches(h) })
}

// MatchesOrEmpty is Matches, where no selectors stand for everything.
func (a Any) MatchesOrEmpty(h *manifest.Header) bool { return len(a) == 0 || a.Matches(h) }

// NamesKind reports whether the selector starts with a kind, written out.
func (s Selector) NamesKind(kind string) bool {
	first, _, hasMore := strings.Cut(s.text, "/")
	return s.labels == nil && hasMore && strings.EqualFold(first, kind)
}

// ByLabels reports whether the selector looks at labels, not names.
func (s Selector) ByLabels() bool { return s.labels != nil }

// HasWildcard reports whether the selector can pick objects of more than one name.
func (s Selector) HasWildcard() bool { return s.labels != nil || strings.ContainsAny(s.text, "*?[") }

// MatchesPath reports whether the selector, taken as a glob, matches the name of a file.
func (s Selector) MatchesPath(name string) bool {
	return s.labels == nil && doublestar.MatchUnvalidated(s.text, name)
}
