package built

import (
	"bytes"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Head is the part that every object has.
type Head struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   Metadata `json:"metadata"`
}

// Metadata is the fields of an object's metadata that rendering depends on.
type Metadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	Finalizers  []string          `json:"finalizers"`
}

// Head decodes as much of the head as is sound. Package manifest reports the rest.
func (o Object) Head() Head {
	var head Head
	_ = json.Unmarshal(o.JSON, &head)
	return head
}

// Group returns the API group.
func (h Head) Group() string {
	group, _, hasGroup := strings.Cut(h.APIVersion, "/")
	if !hasGroup {
		return ""
	}
	return group
}

// WithMetadata returns an object with more labels and annotations. What is no object stays as it is.
func WithMetadata(o Object, labels, annotations map[string]string) Object {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(o.JSON))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil || fields["kind"] == nil {
		return o
	}
	for field, entries := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
		if existing, _, _ := unstructured.NestedFieldNoCopy(fields, "metadata", field); existing == nil {
			unstructured.RemoveNestedField(fields, "metadata", field) // templates often leave it null
		}
		for key, value := range entries {
			_ = unstructured.SetNestedField(fields, value, "metadata", field, key) // manifest reports a wrong type
		}
	}
	o.JSON, _ = json.Marshal(fields) // it came from JSON
	return o
}
