package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Fields is an object, or part of one, as nested maps.
type Fields = map[string]any

// LastAppliedAnnotation is where kubectl apply keeps the file that it last sent.
const LastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

// IsToolAnnotation is true of the annotations in which kubectl and snapshots keep their records.
func IsToolAnnotation(key string) bool {
	records := []string{LastAppliedAnnotation, TrimmedAnnotation, MaskAnnotation, AppliedAnnotation, CutAnnotation}
	return slices.Contains(records, key)
}

// PodTemplatePath is the part of a workload that starts a rollout when it changes.
var PodTemplatePath = []string{"spec", "template"}

// Content returns the object as nested maps, which the caller may change.
func (h *Header) Content() Fields { return ParseFields(h.JSON) }

// FileContent is Content without the fields that an update has kept of the stored object.
func (h *Header) FileContent() Fields {
	if h.Before == nil || h.AppliedJSON == nil {
		return h.Content()
	}
	return ParseFields(h.AppliedJSON)
}

// ParseFields returns the mapping that some JSON holds, or nil if it holds none.
func ParseFields(text []byte) Fields {
	var fields Fields
	// This is twice as fast as encoding/json, and with these options accepts the same.
	err := json.Unmarshal(text, &fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil
	}
	return fields
}

// ValueAt follows keys down from a value, and returns nil if one is missing.
func ValueAt(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(Fields)
		value = fields[key]
	}
	return value
}

// Dig is ValueAt for a mapping. It returns nil if anything else is there.
func Dig(fields Fields, path ...string) Fields {
	found, _ := ValueAt(fields, path...).(Fields)
	return found
}

// Items returns the mappings in a list.
func Items(list any) []Fields {
	values, _ := list.([]any)
	var items []Fields
	for _, value := range values {
		if fields, ok := value.(Fields); ok {
			items = append(items, fields)
		}
	}
	return items
}

// GroupKindOf returns the kind that an object's content names.
func GroupKindOf(content Fields) schema.GroupKind {
	return schema.GroupKind{Group: GroupOf(fmt.Sprint(content["apiVersion"])), Kind: fmt.Sprint(content["kind"])}
}

// IsKarmadaKey reports whether a label or annotation is one of Karmada's own.
func IsKarmadaKey(key string) bool { return strings.Contains(key, ".karmada.io/") }

// usersKarmadaKeys are the labels and annotations with which users tell Karmada what to do.
var usersKarmadaKeys = []string{
	"namespace.karmada.io/skip-auto-propagation",
	"resourcetemplate.karmada.io/deletion-protected",
	"resourcetemplate.karmada.io/retain-replicas",
	"work.karmada.io/conflict-resolution",
}

// IsWrittenByKarmada is IsKarmadaKey without the keys that users set.
func IsWrittenByKarmada(key string) bool {
	return IsKarmadaKey(key) && !slices.Contains(usersKarmadaKeys, key)
}

// UserContent deletes from content the status, and all metadata but the user's own
// labels and annotations. It returns content.
func UserContent(content Fields) Fields {
	metadata := Dig(content, "metadata")
	maps.DeleteFunc(metadata, func(key string, _ any) bool { return key != "labels" && key != "annotations" })
	isWrittenByTool := func(key string, _ any) bool { return IsKarmadaKey(key) || IsToolAnnotation(key) }
	maps.DeleteFunc(Dig(metadata, "labels"), isWrittenByTool)
	maps.DeleteFunc(Dig(metadata, "annotations"), isWrittenByTool)
	delete(content, "status")
	return content
}
