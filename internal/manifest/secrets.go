package manifest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/secret"
	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// withoutSecrets takes a Secret's values out of a message about it. Every
// value but those that name the object counts, since a faulty Secret may have them anywhere.
// It does the same for the values that an app has taken from Secrets.
func (d *document) withoutSecrets(message string) string {
	values := slices.Clone(d.SecretValues)
	if secret.IsKind(d.Kind) {
		values = append(values, yamldoc.ScalarValues(d.root)...)
	}
	// The longest go first, since one value may contain another.
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	for _, value := range values {
		if slices.Contains([]string{"", d.APIVersion, d.Kind, d.Name, d.Namespace}, value) {
			continue
		}
		message = strings.ReplaceAll(message, strconv.Quote(value), secret.Hidden)
		if !strings.Contains(message, value) {
			continue
		}
		// Only whole words are replaced, or a value of one letter would garble the message.
		word, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(value) + `($|\W)`)
		if err != nil {
			return "is not valid"
		}
		message = word.ReplaceAllString(message, "${1}"+secret.Hidden+"${2}")
	}
	return message
}
