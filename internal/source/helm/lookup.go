package helm

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// nothingFound is what lookup returns under helm template.
func nothingFound() map[string]any { return map[string]any{} }

// standInValue is "7" in base64: a number, so that it is valid as a count or an amount, and an unlikely default.
const standInValue = "Nw=="

// secretWith returns a lookup that finds a Secret with some data.
func secretWith(data map[string]any) func() map[string]any {
	return func() map[string]any {
		return map[string]any{"kind": "Secret", "metadata": map[string]any{}, "data": data}
	}
}

// executeWithSecrets renders a chart as if each Secret were there. Its keys are not known, so it gets every word of the
// templates and values as one. It returns nil if the chart refuses such a Secret, and an empty one too.
func executeWithSecrets(c *chart.Chart, top common.Values) map[string]string {
	texts := stringsIn(Values(top["Values"].(common.Values)))
	for _, t := range templatesOf(c) {
		texts = append(texts, string(t.Data))
	}
	data := map[string]any{}
	isSeparator := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit) && !strings.ContainsRune("-_.", r)
	}
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, isSeparator) {
			data[word] = standInValue
			data[word[strings.LastIndex(word, ".")+1:]] = standInValue // the key in .data.key
		}
	}
	rendered, err := execute(c, top, secretWith(data))
	if err != nil {
		rendered, _ = execute(c, top, secretWith(map[string]any{}))
	}
	return rendered
}

// templateWhoseLookupMatters names a template in which a lookup can bear on pods, or returns "".
//
// Charts often look up a Secret to keep a generated password, and put a checksum of it in their pods' annotations.
// That matters only if finding the Secret alters something else. Any other lookup matters, unless the template makes
// nothing but Secrets.
func (r *Renderer) templateWhoseLookupMatters(c *chart.Chart, top common.Values, texts map[string]string) string {
	var withSecrets map[string]string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		looksUpOther := strings.Contains(text, otherLookupMark)
		if strings.HasSuffix(name, "NOTES.txt") || !looksUpOther && !strings.Contains(text, secretLookupMark) {
			continue
		}
		objects, secrets := r.apartFromSecrets(text)
		if looksUpOther && (objects != nil || secrets == 0) {
			return name
		}
		if withSecrets == nil {
			withSecrets = executeWithSecrets(c, top)
		}
		other, rendered := withSecrets[name]
		if otherObjects, _ := r.apartFromSecrets(other); rendered && !reflect.DeepEqual(objects, otherObjects) {
			return name
		}
	}
	return ""
}

// apartFromSecrets returns the objects in a text, without their free text, and counts the Secrets left out.
func (r *Renderer) apartFromSecrets(text string) (others []map[string]any, secrets int) {
	objects, _ := r.Disk.Split("", []byte(text)) // text that is not valid has no objects
	for _, object := range objects {
		var fields map[string]any
		_ = json.Unmarshal(object.JSON, &fields) // what is no mapping stays nil
		if fields["kind"] == "Secret" {
			secrets++
			continue
		}
		removeFreeText(fields)
		others = append(others, fields)
	}
	return others, secrets
}

// removeFreeText deletes, at any depth, the fields into which a password or its checksum is copied.
func removeFreeText(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range []string{"annotations", "env", "args", "command", "data"} {
			delete(value, key)
		}
		for _, inner := range value {
			removeFreeText(inner)
		}
	case []any:
		for _, item := range value {
			removeFreeText(item)
		}
	}
}
