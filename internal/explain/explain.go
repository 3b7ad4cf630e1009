package explain

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// explainer holds what every part of one explanation needs.
type explainer struct {
	prediction *predict.Prediction
	workload   *resolve.Workload
	// summaries has each cluster's resource summary when the expected run schedules the workload.
	summaries []policy.Summary
}

// Explain explains what becomes of an object that Find has returned. cluster is nil, or the one that is asked about.
func Explain(
	ctx context.Context, p *predict.Prediction, h *manifest.Header, cluster *resolve.Cluster,
) *result.Explanation {
	var explanation *result.Explanation
	w := p.Fleet.Workload(h.Key)
	d := p.Fleet.DeliveryOf(h.Key)
	if w != nil {
		explanation = explainWorkload(ctx, p, w, cluster)
	} else {
		explanation = explainObject(p, h)
	}
	if w == nil && cluster != nil {
		explanation.Cluster = objectInCluster(p, explanation, d, cluster)
	}
	explanation.SchemaVersion = result.SchemaVersion
	explanation.Delivery = delivery(p, d)
	explanation.Overrides = overrides(p, d)
	explanation.NeededBy = neededBy(p, h.Key)
	explanation.Assumptions = p.Assumptions().Texts()
	explanation.Findings = slices.DeleteFunc(lint.Advisories(p), func(f result.Finding) bool {
		return f.Object != h.String() && !isAboutPolicyOf(f, w)
	})
	return explanation
}

// explainWorkload explains a workload's expected outcome, and what else can happen.
func explainWorkload(
	ctx context.Context, p *predict.Prediction, w *resolve.Workload, cluster *resolve.Cluster,
) *result.Explanation {
	x := explainer{prediction: p, workload: w, summaries: p.ExpectedSummaries(w)}
	explanation := &result.Explanation{
		Workload:     p.Result(w),
		Request:      x.request(),
		Claim:        x.claim(),
		Policies:     x.policies(),
		Scheduling:   x.scheduling(),
		Variation:    x.variation(ctx),
		Dependencies: dependencies(p, w),
		Reported:     x.reported(),
	}
	explanation.Workload.Troubles = predict.Troubles(w.Binding, p.DownClusters())
	var t trace
	switch {
	case w.Unit != nil:
		t = x.trace(w.Unit, x.view(w.Unit))
		explanation.Attempts = t.described
	case x.isLeftAlone():
		t = x.traceAfresh()
		explanation.Fresh = x.fresh(t)
	}
	explanation.Levers = x.alternatives(t.attempts)
	if cluster != nil {
		explanation.Cluster = x.inCluster(explanation, t, cluster)
	}
	return explanation
}

// request describes what one replica asks for. That it takes one pod goes without saying.
func (x explainer) request() string {
	request := x.workload.Spec.Demand.Request.Clone()
	request[resources.Pods] = 0
	return x.prediction.Fleet.Space.Format(request)
}

// isAboutPolicyOf reports whether a finding is about a policy that selects a workload, which may be nil.
func isAboutPolicyOf(f result.Finding, w *resolve.Workload) bool {
	isIt := func(match claim.Match[*manifest.Policy]) bool { return f.Object == match.Policy.String() }
	return w != nil && slices.ContainsFunc(w.Claim.Matches, isIt)
}

// view returns what the scheduler sees of a unit's feasible clusters in the expected run.
func (x explainer) view(unit *policy.SchedulingUnit) policy.View {
	p := x.prediction
	view := policy.View{Estimates: make([]int32, len(unit.FeasibleClusters))}
	for i, cluster := range unit.FeasibleClusters {
		view.Estimates[i] = p.Fleet.Estimate(x.workload, p.Fleet.Clusters[cluster], x.summaries[cluster], nil)
	}
	// Constraints from other workloads are known only for the clusters that are really feasible.
	if slices.Equal(unit.FeasibleClusters, x.workload.FeasibleClusters) {
		return p.ExpectedView(x.workload, view.Estimates)
	}
	return view
}

func (x explainer) clusterName(cluster policy.ClusterID) string {
	return x.prediction.Fleet.Clusters[cluster].Name
}

// scheduling says whether Karmada schedules the workload, and why.
func (x explainer) scheduling() string {
	w := x.workload
	switch {
	case w.Unit != nil:
		return "Karmada schedules it because " + w.Reason.Text + "."
	case w.Reason.Text != "":
		return "Karmada does not schedule it: " + w.Reason.Text + "."
	}
	return "Karmada does not schedule it again: its placement and replica count have not changed. " +
		"New requests, cluster labels, taints and a cluster's recovery move nothing by themselves."
}
