package helm

import (
	"bytes"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/karmadapn/karmadapn/internal/common/secret"
)

// withoutValues cuts an error of the YAML parser short of where it starts to quote its input.
func withoutValues(err error) string {
	message := err.Error()
	for _, lead := range []string{"invalid map key", "unsupported map key", "unknown anchor", "cannot decode"} {
		if i := strings.Index(message, lead); i >= 0 {
			return message[:i+len(lead)]
		}
	}
	return message
}

// shortestSecret is the length from which a value is hidden in an error. A shorter one is there by chance.
const shortestSecret = 4

// withoutSecrets hides the values that a template's error quotes, if the chart makes Secrets. Any of them may be meant
// for one.
func withoutSecrets(err error, c *chart.Chart, values Values) string {
	message := err.Error()
	templates := templatesOf(c)
	if !slices.ContainsFunc(templates, func(t *common.File) bool { return secret.MayBeIn(t.Data) }) {
		return message
	}
	texts := stringsIn(values)
	// The longest go first, since one value may contain another.
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	for _, text := range texts {
		isInChart := strings.Contains(c.Name(), text) || slices.ContainsFunc(templates, func(t *common.File) bool {
			return strings.Contains(t.Name, text) || bytes.Contains(t.Data, []byte(text))
		})
		if len(text) < shortestSecret || isInChart {
			continue
		}
		escaped := strings.Trim(strconv.Quote(text), `"`)
		for _, form := range []string{text, escaped, base64.StdEncoding.EncodeToString([]byte(text))} {
			message = strings.ReplaceAll(message, form, secret.Hidden)
		}
	}
	return message
}

// templatesOf returns the templates of a chart and its subcharts.
func templatesOf(c *chart.Chart) []*common.File {
	templates := slices.Clone(c.Templates)
	for _, dependency := range c.Dependencies() {
		templates = append(templates, templatesOf(dependency)...)
	}
	return templates
}

func stringsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case Values:
		return stringsIn(slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			texts = append(texts, stringsIn(item)...)
		}
	}
	return texts
}
