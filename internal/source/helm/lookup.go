package helm

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// nothingFound is what lookup returns under helm template.
func nothingFound() map[string]any { return map[string]any{} }

// emptySecret stands for a Secret that is there.
func emptySecret() map[string]any {
	return map[string]any{"kind": "Secret", "metadata": map[string]any{}, "data": map[string]any{}}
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
			withSecrets, _ = execute(c, top, emptySecret) // a chart may refuse a Secret that lacks its keys
		}
		other, rendered := withSecrets[name]
		if otherObjects, _ := r.apartFromSecrets(other); rendered && !reflect.DeepEqual(objects, otherObjects) {
			return name
		}
	}
	return ""
}

// apartFromSecrets returns the objects in a text, without their pods' annotations, and counts the Secrets left out.
func (r *Renderer) apartFromSecrets(text string) (others []map[string]any, secrets int) {
	objects, _ := r.Disk.Split("", []byte(text)) // text that is not valid has no objects
	for _, object := range objects {
		var fields map[string]any
		_ = json.Unmarshal(object.JSON, &fields) // what is no mapping stays nil
		if fields["kind"] == "Secret" {
			secrets++
			continue
		}
		unstructured.RemoveNestedField(fields, "spec", "template", "metadata", "annotations")
		others = append(others, fields)
	}
	return others, secrets
}
