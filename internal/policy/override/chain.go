package override

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// Chain is the policies that select one object, in the order in which they apply.
type Chain struct {
	set                     *Set
	header                  *manifest.Header
	clusterWide, namespaced []*compiled
}

// Rule is one rule of a policy.
type Rule struct {
	Policy *manifest.Override
	*policyv1.Overriders
}

// Failure is a rule that cannot be applied.
type Failure struct {
	Policy *manifest.Override
	Err    error
}

func (f *Failure) Error() string { return fmt.Sprintf("%s cannot be applied: %v", f.Policy, f.Err) }

// Rules lists in order the rules that target a cluster, by the labels that the object has before any override.
// The chain may be nil.
func (c *Chain) Rules(cluster policy.ClusterID) []Rule {
	if c == nil {
		return nil
	}
	return rulesFor(cluster, slices.Concat(c.clusterWide, c.namespaced))
}

func rulesFor(cluster policy.ClusterID, policies []*compiled) []Rule {
	var rules []Rule
	for _, p := range policies {
		for _, i := range p.byCluster[cluster] {
			rules = append(rules, Rule{Policy: p.Override, Overriders: &p.Rules[i].Overriders})
		}
	}
	return rules
}

// PossibleRules lists every rule that Apply may apply for a cluster. That is Rules, unless a cluster-wide rule can change
// the labels by which namespaced policies select the object. The chain may be nil.
func (c *Chain) PossibleRules(cluster policy.ClusterID) []Rule {
	return rulesFor(cluster, c.possible())
}

// PossiblePolicies lists the policies that PossibleRules draws on for any cluster. The chain may be nil.
func (c *Chain) PossiblePolicies() (policies []*manifest.Override) {
	for _, p := range c.possible() {
		policies = append(policies, p.Override)
	}
	return policies
}

func (c *Chain) possible() []*compiled {
	switch {
	case c == nil:
		return nil
	case c.set.relabels && c.header.Namespace != "":
		return slices.Concat(c.clusterWide, c.set.inNamespace[c.header.Namespace])
	}
	return slices.Concat(c.clusterWide, c.namespaced)
}

// Key is equal for clusters that get the same rules, and empty for one that gets none.
func (c *Chain) Key(cluster policy.ClusterID) string {
	var key []byte
	for position, p := range slices.Concat(c.clusterWide, c.namespaced) {
		for _, rule := range p.byCluster[cluster] {
			if c.set.relabels && position < len(c.clusterWide) {
				// New labels may bring in policies outside the chain, so the cluster shares its key with none.
				return strconv.Itoa(int(cluster))
			}
			key = binary.AppendUvarint(key, uint64(position))
			key = binary.AppendUvarint(key, uint64(rule))
		}
	}
	return string(key)
}

// Apply returns what a cluster gets in place of content, which it leaves as it is. structural is the last policy with a
// plaintext overrider, or nil if only images, commands, labels, annotations and embedded text can differ.
func (c *Chain) Apply(
	content manifest.Fields, cluster policy.ClusterID,
) (result manifest.Fields, structural *manifest.Override, failure *Failure) {
	o := &object{kind: c.header.Kind, fields: runtime.DeepCopyJSON(content)}
	apply := func(policies []*compiled) *Failure {
		for _, rule := range rulesFor(cluster, policies) {
			if len(rule.Plaintext) > 0 {
				structural = rule.Policy
			}
			overriders := rule.Overriders
			if c.header.Trimmed() {
				overriders = forTrimmed(overriders, content)
			}
			if err := o.override(overriders); err != nil {
				return &Failure{Policy: rule.Policy, Err: err}
			}
		}
		return nil
	}
	failure = apply(c.clusterWide)
	if failure != nil {
		return nil, nil, failure
	}
	failure = apply(c.namespacedFor(o.fields))
	return o.fields, structural, failure
}

// namespacedFor returns the namespaced policies that select the object as the cluster-wide ones left it.
func (c *Chain) namespacedFor(overridden manifest.Fields) []*compiled {
	if !c.set.relabels || c.header.Namespace == "" {
		return c.namespaced
	}
	relabelled := *c.header
	relabelled.Labels = (&unstructured.Unstructured{Object: overridden}).GetLabels()
	return c.set.matching(&relabelled, c.header.Namespace)
}

// forTrimmed leaves out the patches to fields that a snapshot has dropped, which would seem broken.
func forTrimmed(all *policyv1.Overriders, object manifest.Fields) *policyv1.Overriders {
	kept := &policyv1.Overriders{}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(all)
	if err != nil {
		return kept
	}
	// This cannot fail, as it is a part of what came from the same type.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.TrimOverriders(content, object), kept)
	return kept
}
