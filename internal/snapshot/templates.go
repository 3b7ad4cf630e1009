package snapshot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// addTemplates lists each kind that a binding or policy names. It keeps the
// objects that are bound, and all that run pods, since a new policy may claim those.
func (t taker) addTemplates(ctx context.Context, all *portion) error {
	bound := map[schema.GroupVersionKind]map[string]bool{}
	for _, object := range all.objects {
		spec := manifest.Dig(object, "spec")
		for _, named := range manifest.Items([]any{spec["resource"]}) {
			note(bound, named)[nameOf(manifest.Fields{"metadata": named})] = true
		}
		for _, selector := range manifest.Items(spec["resourceSelectors"]) {
			if kind := kindOf(selector); manifest.PodPath(kind.Group, kind.Kind) != nil {
				note(bound, selector)
			}
		}
	}
	// A Secret is never even asked for. Its binding says where it is.
	maps.DeleteFunc(bound, func(kind schema.GroupVersionKind, _ map[string]bool) bool {
		return kind.Group == "" && kind.Kind == "Secret" || kind.Group == priorities[0].Group
	})
	kinds := slices.SortedFunc(maps.Keys(bound), func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	// One object can be named in two versions.
	for i := 1; i < len(kinds); i++ {
		if first := slices.IndexFunc(kinds, func(k schema.GroupVersionKind) bool { return k.GroupKind() == kinds[i].GroupKind() }); first < i {
			maps.Copy(bound[kinds[first]], bound[kinds[i]])
			kinds, i = slices.Delete(kinds, i, i+1), i-1
		}
	}
	t.Progress("reading the templates")
	return all.gather(len(kinds), func(i int) (portion, error) {
		r, err := t.karmada.resourceOf(ctx, kinds[i])
		if err != nil {
			return t.karmada.portion(r, nil, err)
		}
		return t.read(ctx, t.karmada, r, func(object manifest.Fields) manifest.Fields {
			if !bound[kinds[i]][nameOf(object)] && manifest.PodPath(kinds[i].Group, kinds[i].Kind) == nil {
				return nil
			}
			return t.shrinker(t.karmada)(object)
		})
	})
}

func kindOf(reference manifest.Fields) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(fmt.Sprint(reference["apiVersion"]), fmt.Sprint(reference["kind"]))
}

func note(bound map[schema.GroupVersionKind]map[string]bool, reference manifest.Fields) map[string]bool {
	kind := kindOf(reference)
	if bound[kind] == nil {
		bound[kind] = map[string]bool{}
	}
	return bound[kind]
}
