package witness

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// mostSteps is how many steps a trace has before the middle ones are only counted.
const mostSteps = 14

// Trace puts a counterexample into words, one step a line.
func (c *Counterexample) Trace(p *predict.Prediction) []string {
	firings := slices.CompactFunc(slices.Clone(c.Firings), func(x, y model.Firing) bool {
		return x == y && x.Kind == model.PartialRefresh
	})
	t := &tracer{prediction: p, stale: map[policy.ClusterID]bool{}}
	skipped := len(firings) - mostSteps
	for i, f := range firings {
		switch inGap := i - mostSteps/2; {
		case inGap < 0 || inGap >= skipped:
			t.describe(f)
		case inGap == 0:
			t.steps = append(t.steps, fmt.Sprintf("(%d more steps of this kind)", skipped))
		}
		t.follow(f)
	}
	if c.Pending > 0 {
		t.steps = append(t.steps, fmt.Sprintf("%s places the pods that fit, and has no room for %s of %s",
			c.query.Cluster.Name, result.Plural(c.Pending, "pod"), c.query.Workload.Key.Name))
	}
	return t.steps
}

// Condition returns a sentence to add to a message, about how members must place their pods for the run to happen.
// It returns "" if kube-scheduler's default scores do.
func (c *Counterexample) Condition(p *predict.Prediction) string {
	var full []string
	packed := false
	for _, f := range c.Firings {
		packed = packed || f.Packing != model.ByScore
		if f.StopsCount {
			full = append(full, p.Fleet.Clusters[f.Cluster].Name)
		}
	}
	slices.Sort(full)
	switch {
	case full != nil:
		return fmt.Sprintf(". This needs a node filled to its pod limit in %s, where Karmada then stops counting nodes",
			result.Enumerate(slices.Compact(full), "clusters"))
	case packed:
		return ". This needs pods on the nodes that fall to a lower grade soonest"
	}
	return ""
}

type tracer struct {
	prediction *predict.Prediction
	steps      []string
	// stale is true of the clusters whose summaries have not seen some firing.
	stale map[policy.ClusterID]bool
}

func (t *tracer) follow(f model.Firing) {
	switch f.Kind {
	case model.Refresh:
		t.stale[f.Cluster] = false
	case model.Propagate:
		for _, change := range f.Workload.PodChanges(f.Outcome) {
			t.stale[change.Cluster] = t.prediction.Options.Timing != model.Settled
		}
	}
}

func (t *tracer) describe(f model.Firing) {
	fleet := t.prediction.Fleet
	cluster := fleet.Clusters[f.Cluster].Name
	var text string
	switch f.Kind {
	case model.Release:
		text = "the scheduler stops holding room in " + cluster + " for replicas that have turned healthy"
	case model.PartialRefresh:
		text = cluster + "'s summary refreshes, and sees only part of the change"
	case model.Refresh:
		text = cluster + "'s summary refreshes"
	case model.Propagate:
		if w := f.Workload; w.Spec.Leaving != nil && !fleet.State.OnTimeline() {
			t.steps = append(t.steps, w.Key.Name+" is evicted from "+fleet.DescribeTargets(w.Spec.Leaving))
		}
		text = t.describeScheduling(f.Workload, f.Outcome)
	}
	t.steps = append(t.steps, text)
}

func (t *tracer) describeScheduling(w *resolve.Workload, o *policy.Outcome) string {
	fleet := t.prediction.Fleet
	var behind []string
	for _, target := range o.Targets {
		if t.stale[target.Cluster] && w.ReadsCapacity() && o.Status == policy.Scheduled {
			behind = append(behind, fleet.Clusters[target.Cluster].Name)
		}
	}
	text := fleet.DescribeOutcome(w, o)
	if len(behind) > 0 {
		refresh := behind[0] + "'s summary refreshes"
		if len(behind) > 1 {
			refresh = "the summaries of " + result.Enumerate(behind, "clusters") + " refresh"
		}
		text = fmt.Sprintf("%s is scheduled before %s, to %s", w.Key.Name, refresh, fleet.DescribeTargets(o.Targets))
	}
	if t.prediction.VariesBy(w, predict.Tie) && slices.ContainsFunc(w.InitialOutcomes, o.Same) {
		text += " (by a tie)"
	}
	return text
}
