package lint

import (
	"fmt"
	"strconv"
	"strings"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// claims reports what is surprising in which policy governs each workload.
func (l *linter) claims() {
	claimsReplicas := map[*manifest.Policy]bool{}
	for _, w := range l.fleet.Workloads {
		if !w.CopiedWhole() {
			claimsReplicas[w.Claim.Policy] = true
		}
	}
	misses := claim.NewMisses(l.fleet.State.Set)
	for _, w := range l.fleet.Workloads {
		status := initialStatus(w)
		switch {
		case w.Template == nil:
			// Only its binding is known.
		case l.uncovered[w]:
			// Its policy may be kept somewhere else.
		case status == policy.NoPolicy:
			l.unclaimed(w, misses)
		case w.Hold != "":
			l.add(finding.Held, w, w.Header.Source, "%s", w.Hold)
		case status == policy.Suspended:
			l.add(finding.Held, w, w.Header.Source, "%s", w.Reason.Text)
		case w.CopiedWhole() && w.Placement.Strategy != manifest.Duplicated:
			l.notDivided(w, claimsReplicas[w.Claim.Policy])
		}
		l.competingPolicies(w)
	}
}

// initialStatus is Scheduled for a workload that has not been offered to any cluster.
func initialStatus(w *resolve.Workload) policy.Status {
	if len(w.InitialOutcomes) == 0 {
		return policy.Scheduled
	}
	return w.InitialOutcomes[0].Status
}

func (l *linter) unclaimed(w *resolve.Workload, misses *claim.Misses) {
	nearest := misses.Nearest(w.Header)
	if nearest != "" {
		nearest = ". The nearest miss: " + nearest
	}
	// A stored workload whose policy is just not in the input was not orphaned by this run.
	changed := !w.Header.Stored || l.fleet.Claims.Policy(w.Claim.Was) != nil || w.Progress.Settled
	orphaned := len(w.Spec.Targets) > 0 && changed && w.Claim.Reason != claim.Reserved
	if !orphaned {
		l.add(finding.NoPolicy, w, w.Header.Source, "%s%s", w.Reason.Text, nearest)
		return
	}
	l.add(finding.Orphaned, w, w.Header.Source,
		"no policy selects it any more. It keeps running on %s, unmanaged: Karmada will neither scale nor move it%s",
		l.fleet.DescribeTargets(w.InitialOutcomes[0].Targets), nearest)
}

// notDivided reports an object that Karmada copies whole under a Divided policy. It passes over the Services and
// ConfigMaps that share their policy with a divided workload: nobody expects those to be divided.
func (l *linter) notDivided(w *resolve.Workload, sharesPolicy bool) {
	spec, _ := w.Header.Content()["spec"].(map[string]any)
	replicas, hasReplicas := spec["replicas"].(float64)
	looksLikeWorkload := hasReplicas || spec["template"] != nil || spec["jobTemplate"] != nil
	if sharesPolicy && !looksLikeWorkload {
		return
	}
	where, count := "each cluster", fmt.Sprintf("%.0f replicas in each", replicas)
	if l.prediction != nil {
		targets := l.prediction.Expected(w).Targets
		where = l.fleet.DescribeTargets(targets)
		count = fmt.Sprintf("%.0f replicas, not %.0f", replicas*float64(len(targets)), replicas)
	}
	message := fmt.Sprintf("%s is Divided, but Karmada finds no replicas in a %s and copies it whole to %s",
		w.Claim.Policy, w.Key.Kind, where)
	if hasReplicas {
		message += ": " + count + ". A ResourceInterpreterCustomization can tell it where they are"
	}
	l.add(finding.NotDivided, w, w.Header.Source, "%s", message)
}

// competingPolicies reports a best policy that may not, or does not, get a workload which others select too.
func (l *linter) competingPolicies(w *resolve.Workload) {
	matches := w.Claim.Matches
	if len(matches) < 2 {
		return
	}
	best := matches[0].Policy
	holder := w.Claim.Policy
	switch {
	case w.Claim.Reason == claim.Best && claim.Edited(best) && !l.preemptsAll(best, matches[1:]):
		l.add(finding.ClaimRace, w, w.Header.Source,
			"%s wins only if it arrives before the workload. Otherwise %s claims it, and a claim sticks",
			best, matches[1].Policy)
	case w.Claim.Reason == claim.Kept && best != holder:
		// An edit that brings the policy closer to taking over, and still falls short, is reported again.
		preempts := strconv.FormatBool(best.Spec.Preemption == policyv1.PreemptAlways)
		outranks := strconv.FormatBool(claim.Outranks(best, holder))
		s := about(cannotTakeOver, holder.String(), w.String(), preempts, outranks)
		l.addAbout(s, finding.IneffectiveField, best, best.FieldSource("priority"),
			"it ranks above %s for %s, but cannot take over: a claim sticks. %s",
			holder, w, TakingOver(l.fleet.Config.Karmada, best, holder))
	}
}

func (l *linter) preemptsAll(best *manifest.Policy, others []claim.Match[*manifest.Policy]) bool {
	if !l.fleet.Config.Karmada.On(karmadaconfig.Preemption) {
		return false
	}
	for _, other := range others {
		if !claim.CanPreempt(best, other.Policy) {
			return false
		}
	}
	return true
}

// TakingOver says what it would take for a better policy to get a claimed workload.
func TakingOver(karmada karmadaconfig.Config, better, holder *manifest.Policy) string {
	var needs []string
	if !karmada.On(karmadaconfig.Preemption) {
		needs = append(needs, "the feature gate "+karmadaconfig.Preemption.String())
	}
	if better.Spec.Preemption != policyv1.PreemptAlways {
		needs = append(needs, "preemption: Always")
	}
	if !claim.Outranks(better, holder) {
		needs = append(needs, "a higher priority")
	}
	if needs == nil {
		needs = []string{"a change to either policy"}
	}
	return fmt.Sprintf("Taking over needs %s; or delete %s, or narrow its selectors",
		strings.Join(needs, " and "), holder.Name)
}
