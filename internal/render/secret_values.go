package render

import (
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/secret"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Secrets knows the values of the Secrets of an input, so that another output can leave them out.
type Secrets struct{ values []string }

// SecretsIn returns the values in a set.
func SecretsIn(set *manifest.Set) *Secrets { return &Secrets{values: valuesOfSecrets(set)} }

// AreIn reports whether an object is a Secret, or has a copy of one or of its values.
func (s *Secrets) AreIn(h *manifest.Header) bool {
	text := string(h.JSON)
	embedsSecret := strings.Contains(text, "Secret") && embeddedSecret.MatchString(text)
	return secret.IsKind(h.Kind) || s.HasValue(text) || embedsSecret
}

// HasValue reports whether a text has one of the values.
func (s *Secrets) HasValue(text string) bool {
	return slices.ContainsFunc(s.values, func(value string) bool { return strings.Contains(text, value) })
}
