package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// selectorMends corrects the resource selectors that just miss an object, where only one correction fits.
func (l *linter) selectorMends() []Mend {
	set := l.fleet.State.Set
	templates := manifest.All[*manifest.Template](set)
	var ofPolicies, ofOverrides []*selection
	for _, p := range manifest.All[*manifest.Policy](set) {
		ofPolicies = append(ofPolicies, &selection{owner: &p.Header, selectors: p.Spec.ResourceSelectors})
	}
	for _, o := range manifest.All[*manifest.Override](set) {
		ofOverrides = append(ofOverrides, &selection{owner: &o.Header, selectors: o.Selectors})
	}
	l.match(slices.Concat(ofPolicies, ofOverrides))

	selected := map[*manifest.Template]bool{}
	for _, s := range ofPolicies {
		for _, t := range s.templates {
			selected[t] = true
		}
	}
	unselected := slices.DeleteFunc(slices.Clone(templates), func(t *manifest.Template) bool { return selected[t] })
	return slices.Concat(withoutRivals(l.corrections(ofPolicies, unselected)), l.corrections(ofOverrides, templates))
}

// corrections returns a mend for each selector that hits nothing. The first that it is about is the selector's owner,
// and the rest are the templates that it would then hit.
func (l *linter) corrections(selections []*selection, templates []*manifest.Template) (mends []Mend) {
	slips := claim.NewSlips(templates)
	for _, s := range selections {
		for i, selector := range s.selectors {
			if s.hit[i] || s.owner.Deleting {
				continue
			}
			var meant []*manifest.Template
			for t, slip := range slips.Of(selector) {
				if l.wasMeant(s, t, slip) && !slices.Contains(meant, t) {
					meant = append(meant, t)
				}
			}
			if m, isClear := l.correction(s, i, meant); isClear {
				mends = append(mends, m)
			}
		}
	}
	return mends
}

// correction returns false unless one edit has a selector hit all that it may be meant for.
func (l *linter) correction(s *selection, position int, meant []*manifest.Template) (m Mend, isClear bool) {
	if len(meant) == 0 {
		return m, false
	}
	selector := s.selectors[position]
	fields := fieldsToCorrect(selector, meant[0])
	m.Rules = []finding.Rule{finding.SelectsNothing, finding.NoPolicy, finding.Orphaned, finding.MissingDependency}
	m.About = []string{s.owner.String()}
	for _, t := range meant {
		// To look in another namespace is to take another team's object.
		isElsewhere := selector.Namespace != "" && selector.Namespace != t.Namespace
		if isElsewhere || !maps.Equal(fields, fieldsToCorrect(selector, t)) {
			return m, false
		}
		m.About = append(m.About, t.String())
	}
	if len(fields) == 0 { // only the pods have the labels
		m.Object = meant[0]
		m.Labels = selector.LabelSelector.MatchLabels
		m.Text = fmt.Sprintf("give it the labels of its pods by which %s selects", s.owner)
		return m, len(meant) == 1 && len(selector.LabelSelector.MatchExpressions) == 0 && !contradicts(meant[0].Labels, m.Labels)
	}

	var written []string
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		written = append(written, field+": "+fields[field])
	}
	m.Object = l.fleet.Object(s.owner.Key)
	m.Text = fmt.Sprintf("write %s in the selector that misses %s", strings.Join(written, " and "), meant[0])
	m.EditSpec = func(spec manifest.Fields) {
		for field, value := range fields {
			manifest.Items(spec["resourceSelectors"])[position][field] = value
		}
	}
	return m, true
}

func fieldsToCorrect(selector policyv1.ResourceSelector, t *manifest.Template) map[string]string {
	fields := map[string]string{}
	if selector.APIVersion != t.APIVersion {
		fields["apiVersion"] = t.APIVersion
	}
	if selector.Kind != t.Kind {
		fields["kind"] = t.Kind
	}
	if selector.Name != "" && selector.Name != t.Name {
		fields["name"] = t.Name
	}
	return fields
}

func contradicts(labels, others map[string]string) bool {
	for key, value := range others {
		if own, has := labels[key]; has && own != value {
			return true
		}
	}
	return false
}

// withoutRivals drops the corrections of policies that would select the same template, since it can have only one.
func withoutRivals(mends []Mend) []Mend {
	wanted := map[string]int{}
	for _, m := range mends {
		for _, template := range m.About[1:] {
			wanted[template]++
		}
	}
	return slices.DeleteFunc(mends, func(m Mend) bool {
		return slices.ContainsFunc(m.About[1:], func(template string) bool { return wanted[template] > 1 })
	})
}

// clusterNameCorrections corrects each name in a policy's placement that differs from just one cluster's, and only in
// case or punctuation. Any other near name may well be that of a cluster which is gone or yet to come.
func (l *linter) clusterNameCorrections(pp manifest.Object) (text string, edit func(spec manifest.Fields)) {
	if pp.Head().Stored {
		return "", nil
	}
	var notes []string
	correct := func(written string) string {
		isAlike := func(c *resolve.Cluster) bool { return !c.View.Missing && bareName(c.Name) == bareName(written) }
		alike := slices.DeleteFunc(slices.Clone(l.fleet.Clusters), func(c *resolve.Cluster) bool { return !isAlike(c) })
		if len(alike) != 1 || alike[0].Name == written {
			return written
		}
		if note := fmt.Sprintf("write %s for the cluster %q", alike[0].Name, written); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
		return alike[0].Name
	}
	edit = func(spec manifest.Fields) { renameClusters(spec["placement"], correct) }
	edit(manifest.Dig(pp.Head().FileContent(), "spec"))
	return strings.Join(notes, "; "), edit
}

func bareName(name string) string {
	return strings.NewReplacer("-", "", "_", "", ".", "").Replace(strings.ToLower(name))
}

// renameClusters goes through every list of cluster names in a part of a placement.
func renameClusters(value any, rename func(string) string) {
	for _, item := range manifest.Items(value) {
		renameClusters(item, rename)
	}
	fields, _ := value.(manifest.Fields)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if field != "clusterNames" && field != "exclude" {
			renameClusters(fields[field], rename)
			continue
		}
		names, _ := fields[field].([]any)
		for i, name := range names {
			if written, isText := name.(string); isText {
				names[i] = rename(written)
			}
		}
	}
}
