package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// fixes says what to do about the rules whose messages say only what is wrong.
var fixes = map[string]string{
	"pending":            "Remove what stops the pods. If that is room, add some, ask for less, or use more clusters.",
	"unschedulable":      "Let the policy use more clusters. If room or quota is short, add some or ask for less.",
	"removed-everywhere": "Leave at least one Ready cluster that passes the policy's filters.",
	"unready-cluster":    "Take the cluster out of the policy, or bring it back first.",
	"rollout-blocked":    "Make room for the extra pods of the rollout, or raise maxUnavailable.",
	"latency":            "Take the far clusters out of the policy, or raise maxLatency.",
	"may-preempt":        "Make room in the cluster, or lower the priority of the pods.",
	"autoscaler-maximum": "Lower maxReplicas, or make room for that many.",
	"orphaned":           "Keep a policy that selects it, or delete the workload too.",
	"no-policy":          "Add a PropagationPolicy that selects it.",
	"broken-override":    "Mend the overrider, so that it fits the object.",
}

// advisedRules are those that an edit of a policy may mend, which is what advise looks for.
var advisedRules = []string{"pending", "unschedulable", "removed-everywhere", "unready-cluster", "latency"}

// remedy says what to do about a finding, and which command searches for a policy that mends it.
// Both are empty if only its message can say.
func remedy(f result.Finding) (fix, command string) {
	switch {
	case f.Group == result.TooManyRuns && f.Blocks:
		return "Apply fewer workloads at once, as plan says, or accept a small risk with --max-risk 1%.", ""
	case f.Undecided && f.Blocks:
		return "Supply what it lacks, or accept it with an ignore entry in --rules.", ""
	case f.Undecided: // nothing is known to be wrong
		return "", ""
	case slices.Contains(advisedRules, f.Rule):
		return fixes[f.Rule], "karmadapn advise"
	}
	return fixes[f.Rule], ""
}

// findingOddsText says how often sampled runs show a finding, unless its message does.
func findingOddsText(f result.Finding) string {
	if f.Probability == nil {
		return ""
	}
	odds := result.InRuns(*f.Probability, f.Runs)
	if strings.Contains(f.Message, odds) {
		return ""
	}
	return "Sampling shows it " + odds + "."
}

func severityText(f result.Finding) string {
	if f.Undecided {
		return "undecided"
	}
	return string(f.Severity)
}

// urgency is higher for a worse finding, and at least 1. What keeps a check from passing is worse than all else.
func urgency(f result.Finding) int {
	order := []string{string(result.Note), string(result.Warning), "undecided", string(result.Error)}
	rank := 1 + max(0, slices.Index(order, severityText(f)))
	if f.Blocks {
		rank += len(order)
	}
	return rank
}

func byUrgency(findings []result.Finding) []result.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b result.Finding) int {
		return cmp.Compare(urgency(b), urgency(a))
	})
}
