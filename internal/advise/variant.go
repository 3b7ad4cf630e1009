package advise

import (
	"cmp"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// editablePolicy is a policy that places workloads, with the edits of it that are worth trying.
type editablePolicy struct {
	prediction *predict.Prediction
	limits     budget.Budget
	rules      *check.RuleSet
	policy     *manifest.Policy
	workloads  []*resolve.Workload
	allowed    Allowed
	// hasAutoscaled is true if an autoscaler sets the count of one of the workloads.
	hasAutoscaled bool
	// isSoleBuild is true if no other policy is built from the same text.
	isSoleBuild bool
	// weighted lists the clusters that its static weights name, if it has a list.
	weighted func() []policy.ClusterID
	// oneOfMany is true among so many policies that each gets single tweaks only, and no edited copy is kept.
	oneOfMany bool
	// variants is in order of cost, and so begins with asWritten. It is worked out on first use.
	variants func() []*variant
}

// variant is up to two tweaks of different fields of one policy.
type variant struct {
	cost   int
	tweaks []tweak
	// edited returns the policy with the tweaks, or nil if Karmada would refuse that.
	edited func() manifest.Object
}

// drastic reports whether the variant admits new clusters or changes how many pods run.
func (v *variant) drastic() bool {
	return slices.ContainsFunc(v.tweaks, func(t tweak) bool { return t.cost >= widenCost })
}

// variantKind is the same for variants of different policies that do the same sort of thing.
type variantKind struct {
	cost   int
	tweaks [2]tweakKind
}

func (v *variant) kind() variantKind {
	kind := variantKind{cost: v.cost}
	for i, t := range v.tweaks {
		kind.tweaks[i] = t.kind
	}
	return kind
}

// editablePolicies returns the policies that claim workloads, in order of their first workload.
func editablePolicies(p *predict.Prediction, o Options, builds map[manifest.Source]int) []*editablePolicy {
	limits := p.Options.Budget
	autoscaled := p.Autoscaled()
	var policies []*editablePolicy
	byPolicy := map[*manifest.Policy]*editablePolicy{}
	for _, w := range p.Fleet.Workloads {
		if w.Claim.Policy == nil || w.Placement == nil {
			continue
		}
		e := byPolicy[w.Claim.Policy]
		if e == nil {
			e = &editablePolicy{prediction: p, limits: limits, rules: o.Check.Rules, allowed: o.Allowed, policy: w.Claim.Policy}
			e.isSoleBuild = builds[e.policy.Source] == 1
			e.weighted = sync.OnceValue(e.listWeighted)
			e.variants = sync.OnceValue(e.listVariants)
			byPolicy[e.policy] = e
			policies = append(policies, e)
		}
		e.workloads = append(e.workloads, w)
		e.hasAutoscaled = e.hasAutoscaled || autoscaled[w.Key]
	}
	for _, e := range policies {
		e.oneOfMany = len(policies) > limits.AdvicePairedPolicies
	}
	return policies
}

func (e *editablePolicy) listVariants() []*variant {
	usable := e.usableClusters()
	spread := e.spreadTweaks(usable)
	strategy := e.strategyTweaks(usable)

	variants := []*variant{e.newVariant()}
	// A list of weights already says which clusters are used, and turns spread constraints off.
	// So it goes with no other tweak but a repair of the affinity.
	add := func(first tweak, partners []tweak, withWeights bool) {
		variants = append(variants, e.newVariant(first))
		if e.oneOfMany {
			return
		}
		for _, second := range partners {
			if withWeights || !second.listsWeights {
				variants = append(variants, e.newVariant(first, second))
			}
		}
	}
	spreadAndStrategy := slices.Concat(spread, strategy)
	for _, t := range e.affinityTweaks() {
		add(t, spreadAndStrategy, t.cost == repairCost)
	}
	for _, admission := range e.admissions() {
		withNew := slices.Concat(usable, admission.clusters)
		slices.Sort(withNew)
		add(admission.tweak, slices.Concat(e.spreadTweaks(withNew), e.strategyTweaks(withNew)), true)
	}
	for _, t := range spread {
		add(t, strategy, false)
	}
	for _, t := range strategy {
		add(t, nil, false)
	}
	slices.SortStableFunc(variants, func(a, b *variant) int { return cmp.Compare(a.cost, b.cost) })
	return variants
}

// usableClusters returns the clusters that the policy's largest workload can go to, and that no rule forbids.
func (e *editablePolicy) usableClusters() []policy.ClusterID {
	return slices.DeleteFunc(e.prediction.OpenClusters(largest(e.workloads)), func(cluster policy.ClusterID) bool {
		return e.forbiddenByRule(cluster) || !e.isChosen(cluster) && !e.allowed.mayAdd(e.prediction.Fleet.Clusters[cluster])
	})
}

// forbiddenByRule reports whether a rule of the user's keeps any of the policy's workloads out of a cluster.
func (e *editablePolicy) forbiddenByRule(cluster policy.ClusterID) bool {
	return slices.ContainsFunc(e.workloads, func(w *resolve.Workload) bool {
		return e.rules.Bars(w, e.prediction.Fleet.Clusters[cluster])
	})
}

// largest returns the first workload with the most replicas.
func largest(workloads []*resolve.Workload) *resolve.Workload {
	return slices.MaxFunc(workloads, func(a, b *resolve.Workload) int {
		return cmp.Compare(a.Spec.Replicas, b.Spec.Replicas)
	})
}

func (e *editablePolicy) newVariant(tweaks ...tweak) *variant {
	v := &variant{tweaks: tweaks}
	for _, t := range tweaks {
		v.cost += t.cost
	}
	v.edited = func() manifest.Object {
		edited, _ := e.edit(v).Read(e.prediction.Options.Karmada) // nil stands for the refusal
		return edited
	}
	if !e.oneOfMany {
		v.edited = sync.OnceValue(v.edited)
	}
	return v
}

// edit applies a variant's tweaks to a copy of the policy's spec.
func (e *editablePolicy) edit(v *variant) patch.Edit {
	spec := patch.SpecOf(e.policy)
	if manifest.Dig(spec, "placement") == nil {
		spec["placement"] = manifest.Fields{}
	}
	for _, t := range v.tweaks {
		t.apply(manifest.Dig(spec, "placement"))
	}
	return patch.Edit{Object: e.policy, Spec: spec, IsSoleBuild: e.isSoleBuild}
}
