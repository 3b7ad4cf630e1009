package lint

import (
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
)

const missedObject cause = "missedObject"

// selection is what the resource selectors of one policy or override pick out of the input.
type selection struct {
	owner     *manifest.Header
	selectors []policyv1.ResourceSelector
	// hit says of each selector whether it matches anything.
	hit []bool
	// templates has what any of them matches.
	templates []*manifest.Template
}

// selectors reports the resource selectors that just miss an object, and the overriders that change nothing.
// A selector that is near nothing is left alone, since what it is for may not be in the input.
func (l *linter) selectors() {
	set := l.fleet.State.Set
	if unsent := l.unsentTemplates(); len(unsent) > 0 {
		var ofPolicies []*selection
		for _, p := range manifest.All[*manifest.Policy](set) {
			ofPolicies = append(ofPolicies, &selection{owner: &p.Header, selectors: p.Spec.ResourceSelectors})
		}
		l.match(ofPolicies)
		l.nearMisses(ofPolicies, unsent)
	}
	overrides := manifest.All[*manifest.Override](set)
	if len(overrides) == 0 {
		return
	}
	var ofOverrides []*selection
	for _, o := range overrides {
		ofOverrides = append(ofOverrides, &selection{owner: &o.Header, selectors: o.Selectors})
	}
	l.match(ofOverrides)
	l.nearMisses(ofOverrides, manifest.All[*manifest.Template](set))
	for i, o := range overrides {
		l.idleOverriders(o, ofOverrides[i])
	}
}

// unsentTemplates returns the objects that no policy selects. Those with pods or a binding are left out, because
// no-policy and orphaned name their nearest miss, unless they are uncovered.
func (l *linter) unsentTemplates() []*manifest.Template {
	fleet := l.fleet
	isWorkload := make(map[*manifest.Template]bool, len(fleet.Workloads))
	for _, w := range fleet.Workloads {
		isWorkload[w.Template] = !l.uncovered[w]
	}
	return slices.DeleteFunc(manifest.All[*manifest.Template](fleet.State.Set), func(t *manifest.Template) bool {
		return isWorkload[t]
	})
}

// match fills in what some selections hit.
func (l *linter) match(selections []*selection) {
	type position struct {
		selection *selection
		index     int
	}
	var index claim.Selectors[position]
	for _, s := range selections {
		s.hit = make([]bool, len(s.selectors))
		for i := range s.selectors {
			index.Add(position{s, i}, s.selectors[i:i+1])
		}
	}
	for _, t := range manifest.All[*manifest.Template](l.fleet.State.Set) {
		for _, found := range index.Find(&t.Header) {
			s := found.Policy.selection
			s.hit[found.Policy.index] = true
			if len(s.templates) == 0 || s.templates[len(s.templates)-1] != t {
				s.templates = append(s.templates, t)
			}
		}
	}
	for _, w := range l.fleet.Workloads {
		if w.Template == nil { // its binding shows that it exists
			for _, found := range index.Find(w.Header) {
				found.Policy.selection.hit[found.Policy.index] = true
			}
		}
	}
}

// nearMisses reports each selector that hits nothing, and that was most likely meant for one of some templates.
func (l *linter) nearMisses(selections []*selection, templates []*manifest.Template) {
	slips := claim.NewSlips(templates)
	for _, s := range selections {
		for i, selector := range s.selectors {
			if s.hit[i] || s.owner.Deleting {
				continue
			}
			for t, slip := range slips.Of(selector) {
				if !l.wasMeant(s, t, slip) {
					continue
				}
				l.addAbout(about(missedObject, t.String()), finding.SelectsNothing, s.owner,
					s.owner.FieldSource("resourceSelectors"),
					"a selector matches nothing, and just misses %s: %s", t, slip.Text)
				break
			}
		}
	}
}

// wasMeant is false if the input shows that a selector is more likely for another object.
func (l *linter) wasMeant(s *selection, t *manifest.Template, slip claim.Slip) bool {
	if s.owner.Stored && t.Stored || slices.Contains(s.templates, t) {
		return false
	}
	if slip.Certain {
		return true
	}
	// Each namespace may have its own copy of a policy, with only some of their objects in the input.
	twin := s.owner.Key
	twin.Namespace = t.Namespace
	hasTwin := twin != s.owner.Key && l.fleet.Object(twin) != nil
	return !s.owner.Stored && !t.Stored && !hasTwin
}
