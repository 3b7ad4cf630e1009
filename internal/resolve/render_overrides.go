package resolve

import (
	"context"
	"fmt"
	"slices"
	"sync"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
)

// renderer applies overrides to one template.
type renderer struct {
	fleet    *Fleet
	template *manifest.Template
	// content gives the template, with anyShare written in if revised. Cached answers do not need it.
	content func() manifest.Fields
	revised bool
}

func (f *Fleet) newRenderer(ctx context.Context, w *Workload, t *manifest.Template) (renderer, error) {
	r := renderer{fleet: f, template: t}
	if f.Interpreters.For(&t.Header) == nil {
		r.revised = f.takesShare(w, t)
		r.content = sync.OnceValue(func() manifest.Fields { return f.withShare(w, t, t.AsStored(), anyShare) })
		return r, nil
	}
	content, revised, err := f.Revised(ctx, w, t, anyShare)
	r.revised = revised
	r.content = func() manifest.Fields { return content }
	return r, err
}

// overrideAll returns the clusters whose overrides change the pods. Those with the same rules share the result.
func (r renderer) overrideAll(
	ctx context.Context, chain *override.Chain, clusters []policy.ClusterID,
) (special map[policy.ClusterID]*renderedTemplate) {
	if chain == nil {
		return nil
	}
	topic := renderedWhole
	if r.revised {
		topic = renderedWithShare
	}
	byRules := map[string]*renderedTemplate{"": nil}
	for _, cluster := range clusters {
		rules := chain.Key(cluster)
		rendered, known := byRules[rules]
		if !known {
			rendered = cachedForOverrides(r.fleet, topic, r.template, nil, chain, cluster, func() *renderedTemplate {
				return r.override(ctx, chain, cluster)
			})
			byRules[rules] = rendered
		}
		if rendered == nil {
			continue
		}
		if special == nil {
			special = map[policy.ClusterID]*renderedTemplate{}
		}
		special[cluster] = rendered
	}
	return special
}

// override returns nil if a cluster's overrides leave the pods as they are.
func (r renderer) override(ctx context.Context, chain *override.Chain, cluster policy.ClusterID) *renderedTemplate {
	t := r.template
	content, structural, failure := chain.Apply(r.content(), cluster)
	if failure != nil {
		return &renderedTemplate{broken: failure}
	}
	if structural == nil {
		return nil
	}
	validate := !t.Trimmed() && needsValidation(chain.Rules(cluster))
	hasPods := ownPods(t) != nil || r.fleet.Interpreters.For(&t.Header).Reads()
	var rendered renderedTemplate
	var err error
	if hasPods {
		rendered, err = r.read(ctx, content, validate)
	} else if validate {
		_, err = r.reread(content, true)
	}
	if err == nil && !hasPods {
		return nil
	}
	if err == nil {
		return &rendered
	}
	if structural.Trimmed() && (t.Kind == "Pod" || ownPods(t) == nil) {
		return nil // the fault may lie in a value that the snapshot has cut, which check reports
	}
	rendered.broken = &override.Failure{Policy: structural, Err: fmt.Errorf("the result is not valid: %w", err)}
	return &rendered
}

// needsValidation is false if some rules patch only the count, or if a snapshot has cut their values.
func needsValidation(rules []override.Rule) bool {
	patchesMore := func(rule override.Rule) bool {
		return slices.ContainsFunc(rule.Plaintext, func(p policyv1.PlaintextOverrider) bool {
			return p.Path != "/spec/replicas"
		})
	}
	return slices.ContainsFunc(rules, patchesMore) && !slices.ContainsFunc(rules, isTrimmedRule)
}

// reread reads a version of the template. It does not blame that version for a fault that the template has too.
func (r renderer) reread(content manifest.Fields, validate bool) (*manifest.Template, error) {
	karmada, h := r.fleet.Config.Karmada, &r.template.Header
	if !validate {
		return manifest.Reread(karmada, h, content)
	}
	t, err := manifest.RereadValid(karmada, h, content)
	if err == nil {
		return t, nil
	}
	if _, ownFault := manifest.RereadValid(karmada, h, r.content()); ownFault != nil {
		return manifest.Reread(karmada, h, content)
	}
	return nil, err
}

// read finds the pods in a version of the template, as a member would.
func (r renderer) read(ctx context.Context, content manifest.Fields, validate bool) (renderedTemplate, error) {
	if ownPods(r.template) == nil {
		reading, err := r.fleet.Interpreters.For(&r.template.Header).Read(ctx, content)
		followsShare := r.revised && reading.Replicas == anyShare
		if followsShare {
			reading.Components = nil
		}
		return renderedTemplate{pods: r.fleet.interpretedPods(&reading), followsShare: followsShare}, err
	}
	t, err := r.reread(content, validate)
	if err != nil {
		return renderedTemplate{}, err
	}
	keepsShare := t.Pods != nil && t.Pods.Count != nil && *t.Pods.Count == anyShare
	return renderedTemplate{pods: ownPods(t), followsShare: t.Kind == "Pod" || keepsShare}, nil
}
