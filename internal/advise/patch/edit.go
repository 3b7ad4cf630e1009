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

// Edit gives a policy another spec.
type Edit struct {
	Policy *manifest.Policy
	Spec   manifest.Fields
	// CopyName, if set, leaves the policy alone and makes a copy of that name.
	CopyName string
	// IsSoleBuild is true if no other policy is built from the same text. The edit can then go into that text, though
	// kustomize or an app changes it on the way.
	IsSoleBuild bool
}

// SpecOf returns a policy's spec as it is written, for the caller to change.
func SpecOf(p *manifest.Policy) manifest.Fields { return manifest.Dig(p.FileContent(), "spec") }

// Key returns the key of the policy that results.
func (e Edit) Key() manifest.Key {
	key := e.Policy.Key
	if e.CopyName != "" {
		key.Name = e.CopyName
	}
	return key
}

// object returns the whole manifest, without what servers write.
func (e Edit) object() manifest.Fields {
	object := manifest.UserContent(e.Policy.FileContent())
	object["apiVersion"] = e.Policy.APIVersion
	object["kind"] = e.Policy.Kind
	object["spec"] = e.Spec

	// Only labels and annotations are left here, and they may have become empty.
	metadata := manifest.Dig(object, "metadata")
	maps.DeleteFunc(metadata, func(_ string, value any) bool {
		entries, _ := value.(manifest.Fields)
		return len(entries) == 0
	})
	metadata["name"] = e.Key().Name
	if e.Policy.Namespace != "" {
		metadata["namespace"] = e.Policy.Namespace
	}
	return object
}

// Read returns the edited policy as Karmada would accept it, or why it would not.
func (e Edit) Read(p karmadaconfig.Config) (*manifest.Policy, error) {
	text, err := json.Marshal(e.object())
	if err != nil {
		return nil, err
	}
	set, problems := manifest.NewReader(p).ReadText(context.Background(), manifest.Path{Name: e.Policy.File}, text)
	if problems != nil {
		return nil, problems
	}
	edited := set.Objects[0].(*manifest.Policy)
	edited.WrittenAt(&e.Policy.Header)
	return edited, nil
}

// Over returns a state with some policies applied in place of its own, so that the order stays.
func Over(s *state.State, policies []*manifest.Policy) *state.State {
	remaining := map[manifest.Key]*manifest.Policy{}
	for _, p := range policies {
		remaining[p.Key] = p
	}
	changed := *s.Set
	changed.Objects = slices.Clone(s.Set.Objects)
	for i, o := range s.Set.Objects {
		old, isPolicy := o.(*manifest.Policy)
		if isPolicy && remaining[old.Key] != nil {
			changed.Objects[i] = appliedInPlaceOf(old, remaining[old.Key])
			delete(remaining, old.Key)
		}
	}
	for _, p := range policies {
		if remaining[p.Key] != nil {
			changed.Objects = append(changed.Objects, p)
		}
	}
	return s.With(&changed)
}

// appliedInPlaceOf applies a policy over what the control plane holds of an old one, if it holds anything.
func appliedInPlaceOf(old, edited *manifest.Policy) manifest.Object {
	stored := &manifest.Set{}
	if old.Stored {
		stored.Objects = []manifest.Object{old}
	} else if old.Before != nil {
		stored.Objects = []manifest.Object{old.Before}
	}
	update := &manifest.Set{Objects: []manifest.Object{edited}}
	applied, _ := state.Of(stored).Apply(update) // no edit touches what is immutable
	return applied.Set.Objects[0]
}
