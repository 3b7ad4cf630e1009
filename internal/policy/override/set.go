package override

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
)

// Set is the override policies, worked out against one fleet.
type Set struct {
	selectors claim.Selectors[*compiled]
	// selectAll has, by namespace, the policies without selectors, which select everything.
	selectAll map[string][]*compiled
	// inNamespace has all the policies, by namespace.
	inNamespace map[string][]*compiled
	// relabels is true if a cluster-wide policy can change labels, and with them what the namespaced ones select.
	relabels bool
	empty    bool
}

// compiled is a policy whose target clusters are known.
type compiled struct {
	*manifest.Override
	// byCluster has the positions in Rules of the rules that target each cluster.
	byCluster map[policy.ClusterID][]int
}

// NewSet indexes policies.
func NewSet(fleet *policy.Fleet, policies []*manifest.Override) *Set {
	s := &Set{selectAll: map[string][]*compiled{}, inNamespace: map[string][]*compiled{}, empty: len(policies) == 0}
	for _, p := range policies {
		c := compile(fleet, p)
		s.selectors.Add(c, p.Selectors)
		s.inNamespace[p.Namespace] = append(s.inNamespace[p.Namespace], c)
		if len(p.Selectors) == 0 {
			s.selectAll[p.Namespace] = append(s.selectAll[p.Namespace], c)
		}
		if p.Namespace == "" && mayChangeLabels(p) {
			s.relabels = true
		}
	}
	return s
}

func compile(fleet *policy.Fleet, p *manifest.Override) *compiled {
	c := &compiled{Override: p, byCluster: map[policy.ClusterID][]int{}}
	for i, rule := range p.Rules {
		for _, cluster := range fleet.Match(rule.TargetCluster) {
			c.byCluster[cluster] = append(c.byCluster[cluster], i)
		}
	}
	return c
}

func mayChangeLabels(p *manifest.Override) bool {
	for _, rule := range p.Rules {
		if len(rule.Overriders.LabelsOverrider) > 0 || len(rule.Overriders.Plaintext) > 0 {
			return true
		}
	}
	return false
}

// For returns the chain of an object, or nil if no policy selects it.
func (s *Set) For(h *manifest.Header) *Chain {
	if s.empty {
		return nil
	}
	c := &Chain{set: s, header: h, clusterWide: s.matching(h, "")}
	if h.Namespace != "" {
		c.namespaced = s.matching(h, h.Namespace)
	}
	if len(c.clusterWide) == 0 && len(c.namespaced) == 0 {
		return nil
	}
	return c
}

// matching returns the policies of one namespace, or for "" the cluster-wide ones, that select an object.
// The least specific come first, then by name.
func (s *Set) matching(h *manifest.Header, namespace string) []*compiled {
	type match = claim.Match[*compiled]
	matches := slices.DeleteFunc(s.selectors.Find(h), func(m match) bool { return m.Policy.Namespace != namespace })
	for _, c := range s.selectAll[namespace] {
		matches = append(matches, match{Policy: c, Specificity: claim.ByKind})
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.Specificity, b.Specificity), cmp.Compare(a.Policy.Name, b.Policy.Name))
	})
	policies := make([]*compiled, len(matches))
	for i, m := range matches {
		policies[i] = m.Policy
	}
	return policies
}
