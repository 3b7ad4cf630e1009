package manifest

import (
	"fmt"

	"github.com/karmadapn/karmadapn/internal/source"
)

// Set is a collection of objects with distinct keys, in input order. Its
// objects are shared between sets and must not be changed.
type Set struct {
	Objects []Object
	Notices []Notice
	// Skipped counts the documents that are no Kubernetes object.
	Skipped int
	// Readings says where the objects came from, and Rendering what else came of charts and apps. Only a set that was
	// just read from files has them.
	Readings  []Reading
	Rendering *source.Rendering
}

// Reading is what came of one document.
type Reading struct {
	Document source.Document
	Objects  []Object
	Problems Problems
	// Skipped counts the YAML documents in it that are no Kubernetes object.
	Skipped int
	// Unrendered is true if the problem is that it needs Helm or another renderer.
	Unrendered bool
	// LeftOut is true if it has objects that nothing applies.
	LeftOut bool
	// HasHooks is true if it has hooks that were left out, since they do not last.
	HasHooks bool
}

// All returns the objects of type T.
func All[T Object](s *Set) []T {
	var found []T
	for _, o := range s.Objects {
		if typed, ok := o.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// ByKey indexes the objects.
func (s *Set) ByKey() map[Key]Object {
	index := make(map[Key]Object, len(s.Objects))
	for _, o := range s.Objects {
		index[o.Head().Key] = o
	}
	return index
}

// addDistinct adds the objects whose keys are not in seen. It drops an exact
// repeat, and reports an object that differs from the first with its key.
func (s *Set) addDistinct(objects []Object, seen map[Key]*Header) Problems {
	var problems Problems
	for _, o := range objects {
		h := o.Head()
		first := seen[h.Key]
		if first == nil {
			seen[h.Key] = h
			s.Objects = append(s.Objects, o)
			continue
		}
		if SameContent(first, h) {
			continue
		}
		cause := fmt.Sprintf("differs from the object of the same name at %s; keep one of them", first.Source)
		if first.Source == h.Source {
			cause = "two kustomizations build it differently; pick one with -k"
		}
		problems = append(problems, Problem{Source: h.Source, Object: h.String(), Field: "metadata.name", Cause: cause})
	}
	return problems
}
