package render

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/secret"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

var (
	valueFields = []string{"data", "stringData"}
	// freeTextFields are the fields into which a value gets copied. Names and
	// images are left alone, even if a Secret has the same word as a user name.
	freeTextFields = []string{"annotations", "data", "binaryData", "value", "command", "args"}
	// embeddedSecret finds a whole Secret, as deployment tools keep one in an annotation.
	embeddedSecret = regexp.MustCompile(
		`(?s)kind\W+Secret\b.*\b(data|stringData)\\*"?:|\b(data|stringData)\\*"?:.*kind\W+Secret\b`)
)

// valuesOfSecrets returns the values of every Secret in a set, sent or not, and of those that they update.
func valuesOfSecrets(set *manifest.Set) []string {
	var values []string
	for _, t := range manifest.All[*manifest.Template](set) {
		for _, value := range t.SecretValues {
			values = append(values, valuesOf(manifest.Fields{"stringData": manifest.Fields{"": value}})...)
		}
		if !secret.IsKind(t.Kind) {
			continue
		}
		values = append(values, valuesOf(t.Content())...)
		if t.Before != nil {
			values = append(values, valuesOf(t.Before.Head().Content())...)
		}
	}
	return values
}

// valuesOf returns a Secret's values in each form that a copy can have: plain, in base64, and inside JSON.
func valuesOf(content manifest.Fields) []string {
	var forms []string
	for _, field := range valueFields {
		for _, value := range manifest.Dig(content, field) {
			text := fmt.Sprint(value)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				text = string(decoded)
			}
			trimmed := strings.TrimSpace(text)
			if len(trimmed) < secret.ShortestCopy {
				continue
			}
			quoted, _ := json.Marshal(trimmed) // any string can be marshalled
			encoded := base64.StdEncoding.EncodeToString([]byte(text))
			forms = append(forms, trimmed, encoded, string(quoted[1:len(quoted)-1]))
		}
	}
	return forms
}

// hideSecrets hides the values of the Secrets that one cluster gets, and the copies in its other objects.
func (r *renderer) hideSecrets(cluster policy.ClusterID, objects []manifest.Fields, sources []*manifest.Template) {
	values := slices.Clone(r.secretValues)
	for i, object := range objects {
		if secret.IsKind(sources[i].Kind) {
			values = append(values, valuesOf(object)...) // overrides may have changed them
		}
	}
	replacer := secret.NewReplacer(values)
	for i, object := range objects {
		h := copyHider{values: replacer}
		switch {
		case secret.IsKind(sources[i].Kind):
			hideValues(object)
			h.hide(manifest.Dig(object, "metadata", "labels"), true)
			r.note(cluster, "the values of %s are hidden; --show-secrets prints them", sources[i])
		default:
			h.hide(object, sources[i].SecretValues != nil) // an app can fill a Secret's value into any field
			if h.found {
				r.note(cluster, "a copy of a Secret's value in %s is hidden; --show-secrets prints it", sources[i])
			}
		}
	}
}

// hideValues leaves a Secret only its name, labels, type and keys. An annotation
// can hold an earlier value, or one in any encoding, so each is hidden.
func hideValues(object manifest.Fields) {
	for field, value := range object {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "type", "immutable"}, field) {
			object[field] = keysOnly(value)
		}
	}
	if metadata := manifest.Dig(object, "metadata"); metadata["annotations"] != nil {
		metadata["annotations"] = keysOnly(metadata["annotations"])
	}
}

func keysOnly(value any) any {
	fields, isMapping := value.(manifest.Fields)
	if !isMapping && value != nil {
		return secret.Hidden
	}
	for key := range fields {
		fields[key] = secret.Hidden
	}
	return value
}

// copyHider hides the copies of values in one object.
type copyHider struct {
	values *strings.Replacer
	found  bool
}

// hide changes mappings and lists in place. freeText is true below one of freeTextFields.
func (h *copyHider) hide(value any, freeText bool) any {
	switch value := value.(type) {
	case manifest.Fields:
		for key, item := range value {
			value[key] = h.hide(item, freeText || slices.Contains(freeTextFields, key))
		}
	case []any:
		for i, item := range value {
			value[i] = h.hide(item, freeText)
		}
	case string:
		if !freeText {
			return value
		}
		shown := h.values.Replace(value)
		if strings.Contains(value, "Secret") && embeddedSecret.MatchString(value) {
			shown = secret.Hidden
		}
		h.found = h.found || shown != value
		return shown
	}
	return value
}
