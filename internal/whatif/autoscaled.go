package whatif

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// autoscaledCount is a replica count that an autoscaler sets.
type autoscaledCount struct {
	replicas int32
	// origin names the field that the count comes from.
	origin string
}

// autoscaledCounts has the largest count of each workload.
type autoscaledCounts map[manifest.Key]autoscaledCount

func (c autoscaledCounts) raise(workload manifest.Key, replicas *int32, origin string) {
	if replicas != nil && *replicas > c[workload].replicas {
		c[workload] = autoscaledCount{*replicas, origin}
	}
}

// autoscaling is every count that the autoscalers of a fleet can set.
type autoscaling struct {
	// minimums hold as soon as the autoscalers run, so all of them hold at the same time.
	minimums autoscaledCounts
	// scheduled counts are each set at some time of day.
	scheduled autoscaledCounts
	// maximums are reached only under load.
	maximums autoscaledCounts
}

// readAutoscaling returns the counts that are worth trying.
func readAutoscaling(p *predict.Prediction) autoscaling {
	s := autoscaling{minimums: autoscaledCounts{}, scheduled: autoscaledCounts{}, maximums: autoscaledCounts{}}
	workloadOf := map[manifest.Key]manifest.Key{}
	for _, hpa := range manifest.All[*manifest.Autoscaler](p.Fleet.State.Set) {
		workloadOf[hpa.Key] = hpa.Target()
		s.minimums.raise(hpa.Target(), hpa.Spec.MinReplicas, "its FederatedHPA's minReplicas")
		s.maximums.raise(hpa.Target(), &hpa.Spec.MaxReplicas, "its FederatedHPA's maxReplicas")
	}
	for _, cron := range manifest.All[*manifest.CronAutoscaler](p.Fleet.State.Set) {
		s.addCronRules(cron, workloadOf)
	}
	s.dropIrrelevant(p.Fleet.Workloads)
	return s
}

// addCronRules adds the counts of a CronFederatedHPA. It scales a workload, or else a FederatedHPA in workloadOf.
func (s autoscaling) addCronRules(cron *manifest.CronAutoscaler, workloadOf map[manifest.Key]manifest.Key) {
	for _, rule := range cron.Spec.Rules {
		if ptr.Deref(rule.Suspend, false) {
			continue
		}
		origin := fmt.Sprintf("the cron rule %s's ", rule.Name)
		if workload, scalesHPA := workloadOf[cron.Target()]; scalesHPA {
			s.scheduled.raise(workload, rule.TargetMinReplicas, origin+"targetMinReplicas")
			s.maximums.raise(workload, rule.TargetMaxReplicas, origin+"targetMaxReplicas")
		} else {
			s.scheduled.raise(cron.Target(), rule.TargetReplicas, origin+"targetReplicas")
		}
	}
}

// dropIrrelevant drops the counts of unknown workloads, and those that a larger count covers.
func (s autoscaling) dropIrrelevant(workloads []*resolve.Workload) {
	current := map[manifest.Key]int32{}
	for _, w := range workloads {
		current[w.Key] = w.Spec.Replicas
	}
	// The check itself judges counts up to the manifest's. A FederatedHPA leaves a workload of 0 replicas alone.
	maps.DeleteFunc(s.minimums, func(key manifest.Key, c autoscaledCount) bool {
		return c.replicas <= current[key] || current[key] == 0
	})
	maps.DeleteFunc(s.scheduled, func(key manifest.Key, c autoscaledCount) bool {
		_, known := current[key]
		return !known || c.replicas <= max(current[key], s.minimums[key].replicas)
	})
	maps.DeleteFunc(s.maximums, func(key manifest.Key, _ autoscaledCount) bool {
		_, known := current[key]
		return !known
	})
}

// shortage says that a workload cannot run at a count.
type shortage struct {
	rule     finding.Rule
	workload *resolve.Workload
	count    autoscaledCount
	reason   string
	// shown is false if only a bound says so.
	shown bool
	// isNote is true if the count is often set out of reach on purpose.
	isNote bool
}

// Autoscaled returns a finding for each workload that cannot run at a count which an autoscaler sets. A base, which
// may be nil, excuses a finding if it has the same one at no smaller a count.
func Autoscaled(ctx context.Context, p, base *predict.Prediction) ([]result.Finding, error) {
	found, err := shortages(ctx, p)
	if err != nil {
		return nil, err
	}
	var old []shortage
	if base != nil && found != nil {
		old, err = shortages(ctx, base)
		if err != nil {
			return nil, err
		}
	}
	var findings []result.Finding
	for _, s := range found {
		if !slices.ContainsFunc(old, s.isExcusedBy) {
			findings = append(findings, s.finding())
		}
	}
	return findings, nil
}

func (s shortage) isExcusedBy(old shortage) bool {
	return old.rule == s.rule && old.workload.Key == s.workload.Key && old.count.replicas >= s.count.replicas
}

func (s shortage) finding() result.Finding {
	message := fmt.Sprintf("at %s of %d, ", s.count.origin, s.count.replicas)
	if s.rule == finding.AutoscalerMaximum {
		message += "with the other autoscaled workloads at theirs, "
	}
	f := finding.New(s.rule, s.workload.String(), s.workload.Header.Source, message+s.reason)
	if s.isNote {
		f.Severity = result.Note
	}
	f.Undecided = s.rule == finding.AutoscalerMinimum && !s.shown
	return f
}

func shortages(ctx context.Context, p *predict.Prediction) ([]shortage, error) {
	s := readAutoscaling(p)
	found, err := tryCounts(ctx, p, finding.AutoscalerMinimum, s.minimums, nil)
	if err != nil {
		return nil, err
	}
	// Cron rules need not fire together. So trying them together only picks those that are then tried alone.
	candidates, err := tryCounts(ctx, p, finding.AutoscalerMinimum, s.scheduled, s.minimums)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		alone := autoscaledCounts{candidate.workload.Key: candidate.count}
		confirmed, err := tryCounts(ctx, p, finding.AutoscalerMinimum, alone, s.minimums)
		if err != nil {
			return nil, err
		}
		found = append(found, confirmed...)
	}
	atMaximum, err := tryCounts(ctx, p, finding.AutoscalerMaximum, s.maximums, nil)
	if err != nil {
		return nil, err
	}
	inMembers, err := tryMemberMaximums(ctx, p)
	return slices.Concat(found, atMaximum, inMembers), err
}

// tryCounts predicts the fleet with the tried workloads at their counts and the others at theirs.
// It returns the shortages of the tried ones.
func tryCounts(
	ctx context.Context, p *predict.Prediction, rule finding.Rule, tried, others autoscaledCounts,
) ([]shortage, error) {
	if len(tried) == 0 {
		return nil, nil
	}
	counts := autoscaledCounts{}
	maps.Copy(counts, others)
	maps.Copy(counts, tried)
	var steps []control.Step
	for _, w := range p.Fleet.Workloads {
		if count, scaled := counts[w.Key]; scaled {
			steps = append(steps, control.Scale([]manifest.Key{w.Key}, count.replicas))
		}
	}
	next, err := control.Perform(p.Options.Karmada, p.Next(ctx, nil), steps...)
	if err != nil {
		return nil, err
	}
	scaled, err := predict.Predict(ctx, next, p.Options)
	if err != nil {
		return nil, err
	}
	return shortagesIn(scaled, rule, tried), nil
}

// shortagesIn returns those of the tried workloads that do not run in full in a prediction at their counts.
func shortagesIn(scaled *predict.Prediction, rule finding.Rule, tried autoscaledCounts) (found []shortage) {
	for _, w := range scaled.Fleet.Workloads {
		count, isTried := tried[w.Key]
		if !isTried {
			continue
		}
		if reason, shown := whyNotRunning(scaled.Result(w)); reason != "" {
			found = append(found, shortage{rule: rule, workload: w, count: count, reason: reason, shown: shown})
		}
	}
	return found
}

// whyNotRunning says why a workload does not run in full, if it does not, and whether some run shows that.
func whyNotRunning(r result.Workload) (reason string, shown bool) {
	for _, c := range r.Clusters {
		if c.Pending > 0 {
			return fmt.Sprintf("%s pending in %s: %s", result.PodsThatStay(c.Pending), c.Name, c.WhyPending), true
		}
	}
	const mayLackRoom = "it may lack room, depending on the order"
	switch {
	case r.Status != "Scheduled" && r.Status != "NoPolicy" && r.Status != "Suspended":
		return fmt.Sprintf("Karmada refuses it (%s): %s", r.Status, r.Message), true
	case r.Exact && r.Statuses != nil:
		return mayLackRoom, true
	case slices.ContainsFunc(r.Clusters, func(c result.ClusterPlacement) bool { return c.MaxPending > 0 }):
		return mayLackRoom, false
	}
	return "", false
}

// hinderedAutoscalers reports the FederatedHPAs that cannot follow the load that a step has given them.
func hinderedAutoscalers(t *timeline.Timeline) (findings []result.Finding) {
	for _, a := range t.ExpectedPage().HinderedAutoscalers() {
		findings = append(findings, finding.New(finding.NothingMoves, a.String(), a.Source, a.Reason))
	}
	return findings
}
