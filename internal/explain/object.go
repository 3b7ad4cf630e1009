package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// explainObject is for an object that Karmada's scheduler never sees.
func explainObject(p *predict.Prediction, h *manifest.Header) *result.Explanation {
	e := &result.Explanation{Workload: result.Workload{Ref: predict.RefOf(h.Key), Status: policy.NoPolicy.String()}}
	switch object := p.Fleet.Object(h.Key).(type) {
	case *manifest.Template:
		nearest := claim.NewMisses(p.Fleet.State.Set).Nearest(h)
		e.Claim = "No policy selects it. " + cmp.Or(nearest, "There is none near") + "."
		if d := p.Fleet.DeliveryOf(h.Key); d.Everywhere || d.With != nil {
			e.Claim = "No policy selects it, and it needs none."
		}
	case *manifest.Policy:
		e.Claim = "It places the objects that it claims."
		e.ActsOn = describeEach(p, func(w *resolve.Workload) string { return whatPolicyDoes(p, object, w) })
	case *manifest.Override:
		e.Claim = "It changes what members receive of the objects that it selects."
		e.ActsOn = overriddenBy(p, object)
	case *manifest.Cluster:
		e.Claim = "It is a member."
		down := p.DownClusters()
		e.ActsOn = describeEach(p, func(w *resolve.Workload) string {
			return strings.TrimPrefix(whatClusterGets(p, p.Fleet.Cluster(h.Name), w)+troublesIn(h.Name, w, down), ", ")
		})
	default:
		e.Claim = fmt.Sprintf("A %s is for Karmada itself, and is not sent to members.", h.Kind)
	}
	return e
}

// describeEach lists the workloads of which there is something to say.
func describeEach(p *predict.Prediction, describe func(*resolve.Workload) string) (lines []string) {
	for _, w := range p.Fleet.Workloads {
		if text := describe(w); text != "" {
			lines = append(lines, w.String()+": "+text+".")
		}
	}
	return lines
}

func whatPolicyDoes(p *predict.Prediction, explained *manifest.Policy, w *resolve.Workload) string {
	isIt := func(m claim.Match[*manifest.Policy]) bool { return m.Policy == explained }
	switch {
	case w.Claim.Policy == explained:
		return p.Fleet.DescribeTargets(p.Expected(w).Targets)
	case slices.ContainsFunc(w.Claim.Matches, isIt):
		return fmt.Sprintf("selected, but %s has it", w.Claim.Policy)
	}
	return ""
}

func whatClusterGets(p *predict.Prediction, c *resolve.Cluster, w *resolve.Workload) string {
	always, ever := p.Targeted(w, c.ID)
	switch shares := p.Range(w, c.ID); {
	case !ever:
		return ""
	case shares.Min < shares.Max:
		return fmt.Sprintf("%d to %d replicas", shares.Min, shares.Max)
	case shares.Max > 0:
		return result.Plural(int64(shares.Max), "replica")
	case always:
		return "a copy"
	}
	return "a copy, in some runs"
}

// troublesIn returns the end of a sentence with what Karmada reports against a workload in one cluster.
func troublesIn(cluster string, w *resolve.Workload, down []string) (text string) {
	for _, trouble := range predict.Troubles(w.Binding, down) {
		if slices.Contains(trouble.Clusters, cluster) {
			trouble.Clusters = nil
			text += ", now " + trouble.String()
		}
	}
	return text
}

func overriddenBy(p *predict.Prediction, explained *manifest.Override) (lines []string) {
	isIt := func(rule override.Rule) bool { return rule.Policy == explained }
	for _, t := range manifest.All[*manifest.Template](p.Fleet.State.Set) {
		chain, d := p.Fleet.Overrides.For(&t.Header), p.Fleet.DeliveryOf(t.Key)
		var clusters []string
		for _, c := range p.Fleet.Clusters {
			if slices.ContainsFunc(chain.Rules(c.ID), isIt) && d.MayBeOffered(c.ID, p.Targeted) {
				clusters = append(clusters, c.Name)
			}
		}
		if clusters != nil {
			lines = append(lines, t.String()+": in "+result.Enumerate(clusters, "clusters")+".")
		}
	}
	return lines
}
