package control

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// specsOf reads the objects of one of Karmada's kinds that are only templates to the reader, oldest first.
func specsOf[T any](all []*manifest.Template, kind string) (found []*T) {
	var templates []*manifest.Template
	for _, t := range all {
		if t.Kind == kind && strings.HasSuffix(t.Group, ".karmada.io") {
			templates = append(templates, t)
		}
	}
	slices.SortFunc(templates, func(a, b *manifest.Template) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.String(), b.String()))
	})
	for _, t := range templates {
		// An API server would have refused one that does not decode.
		if typed := new(T); manifest.CheckQuantities(t.JSON) == nil && json.Unmarshal(t.JSON, typed) == nil {
			any(typed).(metav1.Object).SetNamespace(t.Namespace)
			found = append(found, typed)
		}
	}
	return found
}
