package manifest

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Key identifies an object. Member is empty on the Karmada control plane.
type Key struct {
	Member, Group, Kind, Namespace, Name string
}

// String writes Kind/namespace/name, or Kind/name without a namespace.
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + "/" + k.Name
	}
	return k.Kind + "/" + k.Namespace + "/" + k.Name
}

// Compare orders keys by all their parts.
func (k Key) Compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.Member, other.Member), cmp.Compare(k.Group, other.Group), cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Object is one of this package's object types, each of which embeds a Header.
type Object interface{ Head() *Header }

// Header is what every object has.
type Header struct {
	Key
	Source
	APIVersion          string
	UID                 string
	Labels, Annotations map[string]string
	Created             time.Time
	Deleting            bool

	// Generated is true if the object has only a generateName. Name then stands for the one that it will get.
	Generated bool
	// Stored is true if the control plane holds the object as it is here.
	Stored bool
	// Before is the stored object that this one updates, if any.
	Before Object
	// JSON is the object as written, less its managed fields. Of the objects
	// of member clusters, only a MemberObject can have it.
	JSON []byte
	// AppliedJSON is the part that came from a file, if JSON also has other writers' fields.
	AppliedJSON []byte
	// Refused is set if the last update of the object was refused, so that it is as it was.
	Refused *Refusal
	// SecretValues has what the app that deploys the object has taken from Secrets. The object may have copies.
	SecretValues []string

	fieldLines []fieldLine
}

// Refusal is an update that the API server does not accept.
type Refusal struct {
	Update Object
	// Fields has the immutable fields that it changes. If there are none, Invalid says what is wrong with the result.
	Fields  []string
	Invalid error
}

type fieldLine struct {
	name string
	line int
}

// Head returns h.
func (h *Header) Head() *Header { return h }

func (h *Header) String() string { return h.Key.String() }

// GroupKind returns the object's kind with its API group.
func (h *Header) GroupKind() schema.GroupKind { return schema.GroupKind{Group: h.Group, Kind: h.Kind} }

// FieldSource returns where a field of spec, or of a policy's placement, is
// written, or else where the object starts.
func (h *Header) FieldSource(name string) Source {
	for _, f := range h.fieldLines {
		if f.name == name {
			return Source{File: h.File, Line: f.line}
		}
	}
	return h.Source
}

// GroupOf returns the group of an apiVersion: "apps" for "apps/v1".
func GroupOf(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}

// Copy returns a shallow copy of an object, whose own fields can be changed.
func Copy[T Object](o T) T {
	copied := reflect.New(reflect.TypeOf(o).Elem())
	copied.Elem().Set(reflect.ValueOf(o).Elem())
	return copied.Interface().(T)
}

// ParseKey reads what Key.String writes. The group stays empty.
func ParseKey(text string) Key {
	kind, rest, hasKind := strings.Cut(text, "/")
	if !hasKind {
		return Key{Name: text}
	}
	namespace, name, hasNamespace := strings.Cut(rest, "/")
	if !hasNamespace {
		return Key{Kind: kind, Name: rest}
	}
	return Key{Kind: kind, Namespace: namespace, Name: name}
}

// WrittenAt makes messages about h point to where another object is written.
func (h *Header) WrittenAt(other *Header) {
	h.Source = other.Source
	h.fieldLines = other.fieldLines
}
