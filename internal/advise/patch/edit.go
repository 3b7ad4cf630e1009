package patch

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Edit gives an object another spec, or more labels. Most are of propagation policies.
type Edit struct {
	Object manifest.Object
	// Spec is nil if only Labels are added.
	Spec   manifest.Fields
	Labels map[string]string
	// CopyName, if set, leaves the object alone and makes a copy of that name.
	CopyName string
	// IsSoleBuild is true if no other object is built from the same text. The edit can then go into that text, though
	// kustomize or an app changes it on the way.
	IsSoleBuild bool
}

// SpecOf returns an object's spec as it is written, for the caller to change.
func SpecOf(o manifest.Object) manifest.Fields { return manifest.Dig(o.Head().FileContent(), "spec") }

// Key returns the key of the object that results.
func (e Edit) Key() manifest.Key {
	key := e.Object.Head().Key
	if e.CopyName != "" {
		key.Name = e.CopyName
	}
	return key
}

// content returns the object as its file has it, with the edit made.
func (e Edit) content() manifest.Fields {
	content := e.Object.Head().FileContent()
	if e.Spec != nil {
		content["spec"] = e.Spec
	}
	for key, value := range e.Labels {
		setMetadata(content, "labels", key, value)
	}
	return content
}

// setMetadata sets one label or annotation.
func setMetadata(content manifest.Fields, field, key, value string) {
	metadata := manifest.Dig(content, "metadata")
	if manifest.Dig(metadata, field) == nil {
		metadata[field] = manifest.Fields{}
	}
	manifest.Dig(metadata, field)[key] = value
}

// object returns the whole manifest, without what servers write. An object that gets labels is from a file, and is
// kept whole.
func (e Edit) object() manifest.Fields {
	h := e.Object.Head()
	object := e.content()
	if e.Labels == nil {
		object = manifest.UserContent(object)
	}
	object["apiVersion"] = h.APIVersion
	object["kind"] = h.Kind

	// The labels and annotations may have become empty.
	metadata := manifest.Dig(object, "metadata")
	maps.DeleteFunc(metadata, func(_ string, value any) bool {
		entries, isMapping := value.(manifest.Fields)
		return value == nil || isMapping && len(entries) == 0
	})
	metadata["name"] = e.Key().Name
	if h.Namespace != "" {
		metadata["namespace"] = h.Namespace
	}
	return object
}

// Read returns the edited object as Karmada would accept it, or why it would not.
func (e Edit) Read(p karmadaconfig.Config) (manifest.Object, error) {
	text, err := json.Marshal(e.object())
	if err != nil {
		return nil, err
	}
	set, problems := manifest.NewReader(p).ReadText(context.Background(), manifest.Path{Name: e.Object.Head().File}, text)
	if problems != nil {
		return nil, problems
	}
	edited := set.Objects[0]
	edited.Head().WrittenAt(e.Object.Head())
	if template, isTemplate := e.Object.(*manifest.Template); isTemplate {
		edited.(*manifest.Template).CountOwner = template.CountOwner // the user's flags have a say in it
	}
	return edited, nil
}

// Over returns a state with some objects applied in place of its own, so that the order stays.
func Over(s *state.State, objects []manifest.Object) *state.State {
	remaining := map[manifest.Key]manifest.Object{}
	for _, o := range objects {
		remaining[o.Head().Key] = o
	}
	changed := *s.Set
	changed.Objects = slices.Clone(s.Set.Objects)
	for i, old := range s.Set.Objects {
		if key := old.Head().Key; remaining[key] != nil {
			changed.Objects[i] = appliedInPlaceOf(old, remaining[key])
			delete(remaining, key)
		}
	}
	for _, o := range objects {
		if remaining[o.Head().Key] != nil {
			changed.Objects = append(changed.Objects, o)
		}
	}
	return s.With(&changed)
}

// appliedInPlaceOf applies an object over what the control plane holds of an old one, if it holds anything.
func appliedInPlaceOf(old, edited manifest.Object) manifest.Object {
	stored := &manifest.Set{}
	if old.Head().Stored {
		stored.Objects = []manifest.Object{old}
	} else if old.Head().Before != nil {
		stored.Objects = []manifest.Object{old.Head().Before}
	}
	update := &manifest.Set{Objects: []manifest.Object{edited}}
	applied, _ := state.Of(stored).Apply(update) // no edit touches what is immutable
	return applied.Set.Objects[0]
}
