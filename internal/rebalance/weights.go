package rebalance

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// addWeights gives static weights to each workload of a policy that needs them. A policy has only one list of
// weights, so a workload that shares it with other divided ones gets a copy of its own.
func (g *goals) addWeights(e *edits, original *manifest.Policy) {
	var leaving []*resolve.Workload
	var staying []*manifest.Header
	dividesOthers := false
	for _, w := range g.prediction.Fleet.Workloads {
		if w.Claim.Policy != original {
			continue
		}
		if g.needsWeights[w] {
			leaving = append(leaving, w)
			continue
		}
		staying = append(staying, w.Header)
		if !w.CopiedWhole() {
			dividesOthers = true
		}
	}

	edit := patch.Edit{Object: original, Spec: patch.SpecOf(original)}
	if !dividesOthers { // then the first can keep the policy
		g.setWeights(e, edit, leaving[0])
		staying = append(staying, leaving[0].Header)
		leaving = leaving[1:]
	}
	if len(leaving) > 0 {
		e.stopSelecting(original, edit, leaving, staying)
	}
	for _, w := range leaving {
		own := patch.Edit{Object: original, Spec: patch.SpecOf(original), CopyName: g.unusedName(e, original, w)}
		own.Spec["resourceSelectors"] = []any{patch.ByName(w.Header, original)}
		g.setWeights(e, own, w)
		e.policies = append(e.policies, own)
	}
	// The original comes last, so that no other policy can claim what it releases.
	e.policies = append(e.policies, edit)
}

// stopSelecting changes an edit's selectors so that they miss some workloads, and notes the change.
func (e *edits) stopSelecting(
	original *manifest.Policy, edit patch.Edit, leaving []*resolve.Workload, staying []*manifest.Header,
) {
	released := make([]*manifest.Header, len(leaving))
	for i, w := range leaving {
		released[i] = w.Header
	}
	selectors, listsNames := patch.Release(original, released, staying)
	edit.Spec["resourceSelectors"] = selectors

	text := "no longer selects what gets a policy of its own"
	if listsNames {
		text += ". No label tells those from the rest, " +
			"so it now lists its workloads by name, and will not pick up new ones"
	}
	e.changes = append(e.changes, result.Change{Object: original.String(), Text: text})
}

// setWeights writes a workload's goal into an edit as static weights, and notes the change.
func (g *goals) setWeights(e *edits, edit patch.Edit, w *resolve.Workload) {
	weights := g.prediction.Shares(g.bindings[w].Targets)
	patch.SetStrategy(manifest.Dig(edit.Spec, "placement"), manifest.StaticWeights, weights)

	text := fmt.Sprintf("static weights for %s: %s", w.Key.Name, g.describe(w))
	if w.Placement.Strategy != manifest.StaticWeights {
		text += fmt.Sprintf(". Its strategy changes from %s, so it will no longer follow free room", w.Placement.Strategy)
		if len(w.Placement.Placement.SpreadConstraints) > 0 {
			text += " or its spread constraints"
		}
	}
	e.changes = append(e.changes, result.Change{Object: edit.Key().String(), Text: text})
}

// maxNamePrefix is how much of a workload's name goes into that of its policy, which then fits in 63 characters.
const maxNamePrefix = 50

// unusedName returns a name for a workload's own copy of a policy, which no object and no earlier edit has.
func (g *goals) unusedName(e *edits, original *manifest.Policy, w *resolve.Workload) string {
	taken := func(key manifest.Key) bool {
		return g.prediction.Fleet.Object(key) != nil ||
			slices.ContainsFunc(e.policies, func(edit patch.Edit) bool { return edit.Key() == key })
	}
	name := fmt.Sprintf("%.*s-weights", maxNamePrefix, w.Key.Name)
	key := original.Key
	key.Name = name
	for n := 2; taken(key); n++ {
		key.Name = fmt.Sprintf("%s-%d", name, n)
	}
	return key.Name
}
