package explain

import (
	"fmt"
	"slices"

	workv1 "github.com/karmada-io/api/work/v1alpha2"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// This file answers "why is it, or is it not, on this cluster?".

// objectInCluster is the answer for an object that the scheduler never sees.
func objectInCluster(
	p *predict.Prediction, e *result.Explanation, d *resolve.Delivery, c *resolve.Cluster,
) *result.ClusterAnswer {
	lines := []string{"Nothing sends it to " + c.Name + ".", e.Claim}
	if how := howItArrives(p, d, c.ID); how != "" {
		lines = []string{"It goes to " + c.Name + ": " + how + "."}
	}
	return &result.ClusterAnswer{Name: c.Name, Answer: lines}
}

// inCluster is the answer for a workload. t is its scheduling in the expected run, or else a fresh one.
func (x explainer) inCluster(e *result.Explanation, t trace, c *resolve.Cluster) *result.ClusterAnswer {
	lines := []string{x.presence(c)}
	if how := howItArrives(x.prediction, x.prediction.Fleet.DeliveryOf(x.workload.Key), c.ID); how != "" {
		lines = append(lines, "In "+c.Name+", "+how+".")
	}
	if !c.View.Missing && !c.Ready() {
		lines = append(lines, c.Name+" is not Ready.")
	}
	_, predicted := x.evictions()
	if slices.ContainsFunc(predicted, func(task workv1.GracefulEvictionTask) bool { return task.FromCluster == c.Name }) {
		lines = append(lines, "It is still there, but a NoExecute taint of "+c.Name+" will evict it.")
	}
	if x.workload.Claim.Policy == nil {
		lines = append(lines, e.Claim)
	}
	for i := range t.attempts {
		lines = append(lines, x.verdict(t, i, c))
	}
	if len(t.attempts) > 0 && x.hasLaterGroup(t.attempts[len(t.attempts)-1].Group) {
		lines = append(lines, "A later affinity group is tried only if this one fails.")
	}
	lines = append(lines, e.Scheduling)
	if e.Fresh != nil {
		lines = append(lines, e.Fresh.Summary)
	}
	return &result.ClusterAnswer{Name: c.Name, Answer: lines}
}

// presence says what the workload has in a cluster, before and after the expected run.
func (x explainer) presence(c *resolve.Cluster) string {
	p, w := x.prediction, x.workload
	held, wasTarget := w.Held(c.ID)
	share, isTarget := p.Expected(w).Share(c.ID)
	_, ever := p.Targeted(w, c.ID)
	switch {
	case isTarget && wasTarget && held == share:
		return fmt.Sprintf("It has %s in %s.", x.describeShare(share), c.Name)
	case isTarget:
		return fmt.Sprintf("It gets %s in %s.", x.describeShare(share), c.Name)
	case wasTarget:
		return fmt.Sprintf("It has %s in %s now, and leaves.", x.describeShare(held), c.Name)
	case ever:
		return fmt.Sprintf("It is not scheduled to %s in the expected run, but can be in another.", c.Name)
	}
	return fmt.Sprintf("It is not scheduled to %s.", c.Name)
}

func (x explainer) describeShare(replicas int32) string {
	if x.workload.CopiedWhole() {
		return "a copy"
	}
	return result.Plural(replicas, "replica")
}

func (x explainer) hasLaterGroup(group string) bool {
	groups := x.workload.Placement.Placement.ClusterAffinities
	return len(groups) > 0 && groups[len(groups)-1].AffinityName != group
}

// verdict says at which step of one attempt a cluster drops out, if it does.
func (x explainer) verdict(t trace, attempt int, c *resolve.Cluster) string {
	a := t.attempts[attempt]
	v := t.described[attempt].Clusters[c.ID]
	subject := c.Name
	if a.Group != "" {
		subject = fmt.Sprintf("In the affinity group %s, %s", a.Group, c.Name)
	}
	if v.Filtered != "" {
		return fmt.Sprintf("%s is filtered out: %s.", subject, v.Filtered)
	}
	passes := subject + " passes the filters"
	if v.Estimator != "" {
		passes += fmt.Sprintf(", with room for %d more (from the %s, limited by %s)", v.Estimate, v.Estimator, v.Limit)
	}
	share, isTarget := t.outcome.Share(c.ID)
	switch {
	case a.Status != policy.Scheduled:
		return fmt.Sprintf("%s, but the scheduling is refused (%s): %s.", passes, a.Status, a.Message)
	case !v.Selected:
		return passes + ", but the spread constraints select other clusters."
	case !isTarget:
		return fmt.Sprintf("%s, but the division gives it nothing: %s.", passes, x.whyNoShare(a, c.ID))
	}
	return fmt.Sprintf("%s, and a scheduling gives it %s.", passes, x.describeShare(share))
}

// whyNoShare says why a selected cluster gets no replica.
func (x explainer) whyNoShare(a *policy.Attempt, cluster policy.ClusterID) string {
	if x.workload.Spec.Replicas == 0 {
		return "there are no replicas"
	}
	for _, d := range a.Divisions {
		i := slices.IndexFunc(d.Parts, func(part policy.Part) bool { return part.Cluster == cluster })
		switch {
		case d.Mode == policy.Static && (i < 0 || d.Parts[i].Weight == 0):
			return "staticWeightList gives it no weight"
		case d.Mode == policy.Keep || d.Mode == policy.Shrink:
			return "no replica is added, and those that run stay where they are"
		case i < 0:
			continue
		case d.Parts[i].Weight == 0:
			return "it has no room"
		case x.workload.Placement.Strategy == manifest.Aggregated:
			return "Aggregated uses the fewest clusters, and others cover the replicas"
		}
		return fmt.Sprintf("its weight of %d wins none of %s", d.Parts[i].Weight, result.Plural(d.Amount, "replica"))
	}
	return "it is in an overflow group, and the groups before it have room"
}
