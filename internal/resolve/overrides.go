package resolve

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/state"
)

// overrideSets returns the overrides that apply from now on, and those that made what the members have.
// They are one set if nothing changes.
func (f *Fleet) overrideSets() (now, before *override.Set) {
	var current, stored []*manifest.Override
	for _, o := range manifest.All[*manifest.Override](f.State.Set) {
		if !o.Deleting {
			current = append(current, o)
		}
		if was := storedVersion(o); was != nil {
			stored = append(stored, was)
		}
	}
	now = override.NewSet(f.Scheduler, current)
	if slices.Equal(current, stored) {
		return now, now
	}
	return now, override.NewSet(f.Scheduler, stored)
}

// storedVersion returns an override itself if it does not change, the one that it updates if it does, or nil if it is
// new.
func storedVersion(o *manifest.Override) *manifest.Override {
	was, _ := o.Before.(*manifest.Override)
	switch {
	case o.Stored:
		return o
	case was == nil:
		return nil
	case reflect.DeepEqual(was.Rules, o.Rules) && reflect.DeepEqual(was.Selectors, o.Selectors):
		return o
	case was.Trimmed() && !state.Changes(&o.Header, &was.Header):
		return o
	}
	return was
}

// rolledTargets returns the targets in which a workload's pod template changes, by its file or by an override, or nil.
func (f *Fleet) rolledTargets(w *Workload) (rolled map[policy.ClusterID]bool) {
	if w.Template == nil || w.Template.Pods == nil || len(w.Spec.Targets) == 0 {
		return nil
	}
	h := w.Header
	edited := w.storedTemplate() != nil && state.Changes(h, h.Before.Head(), manifest.PodTemplatePath...)
	before, after := f.changedChains(w)
	differsIn := func(cluster policy.ClusterID) bool {
		if slices.Equal(before.Rules(cluster), after.Rules(cluster)) {
			return false
		}
		return cachedForOverrides(f, podTemplateChanges, w.Template, before, after, cluster, func() bool {
			return !reflect.DeepEqual(podTemplateIn(w, before, cluster), podTemplateIn(w, after, cluster))
		})
	}
	for _, t := range w.Spec.Targets {
		rolls := edited || differsIn(t.Cluster)
		if !rolls {
			continue
		}
		if rolled == nil {
			rolled = map[policy.ClusterID]bool{}
		}
		rolled[t.Cluster] = true
	}
	return rolled
}

// changedChains returns the overrides that a stored template had and those that it gets, if they can differ: because
// the overrides change, or its labels do. Otherwise both are nil.
func (f *Fleet) changedChains(w *Workload) (before, after *override.Chain) {
	h, stored := w.Header, w.Header
	if h.Before != nil {
		stored = h.Before.Head()
	}
	isNew := !h.Stored && h.Before == nil
	if isNew || f.Overrides == f.StoredOverrides && maps.Equal(h.Labels, stored.Labels) {
		return nil, nil
	}
	return f.StoredOverrides.For(stored), f.Overrides.For(h)
}

// podTemplateIn returns everything that decides a workload's pod template in a cluster, to be compared.
func podTemplateIn(w *Workload, chain *override.Chain, cluster policy.ClusterID) []any {
	content := w.Template.AsStored()
	if chain != nil {
		content, _, _ = chain.Apply(content, cluster) // a failure is a change too
	}
	parts := []any{manifest.Dig(content, manifest.PodTemplatePath...)}
	if w.Header.Trimmed() {
		parts = append(parts, cutPodPatches(chain.Rules(cluster), w.Template.Content())...)
	}
	return parts
}

// cutPodPatches lists the overriders that change a pod template where a trimmed object cannot show it.
func cutPodPatches(rules []override.Rule, trimmed manifest.Fields) []any {
	var patches []any
	for _, rule := range rules {
		for _, image := range rule.ImageOverrider {
			patches = append(patches, image)
		}
		for _, words := range slices.Concat(rule.CommandOverrider, rule.ArgsOverrider) {
			patches = append(patches, words)
		}
		for _, patch := range rule.Plaintext {
			if strings.HasPrefix(patch.Path, "/spec/template/") && !manifest.KeepsAllAt(trimmed, patch.Path) {
				patches = append(patches, patch)
			}
		}
	}
	return patches
}
