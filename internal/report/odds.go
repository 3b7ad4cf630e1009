package report

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// likelyFirst returns clusters whose replicas are those of the likeliest outcome, where there are odds.
func likelyFirst(clusters []result.ClusterPlacement) []result.ClusterPlacement {
	clusters = slices.Clone(clusters)
	for i := range clusters {
		if c := &clusters[i]; c.Likely != nil {
			c.Replicas = c.LikelyReplicas
			c.Effective = c.LikelyEffective
		}
	}
	return clusters
}

// inRunsText does not say 100%, which beside a range would read as a contradiction.
func inRunsText(probability float64) string {
	if probability == 1 {
		return "in all sampled runs"
	}
	return "in " + result.Percent(probability) + " of runs"
}

// replicasOddsText follows a count of replicas. It is empty if that cannot vary.
func replicasOddsText(c result.ClusterPlacement) string {
	if c.Likely == nil || c.Min == c.Max {
		return ""
	}
	return ", " + inRunsText(c.LikelyProbability)
}

// pendingOddsText follows the pending pods. It is empty if there are none, or always the same.
func pendingOddsText(c result.ClusterPlacement) string {
	if c.Likely == nil || c.PendingProbability == nil || c.MaxPending == 0 {
		return ""
	}
	if *c.PendingProbability == 1 && c.Pending == c.MaxPending {
		return ""
	}
	return " (" + result.Percent(*c.PendingProbability) + " of runs)"
}

func showsPendingOdds(w result.Workload) bool {
	return slices.ContainsFunc(w.Clusters, func(c result.ClusterPlacement) bool { return pendingOddsText(c) != "" })
}

// statusOdds returns the share of runs that end in a status, if some listed outcome has it.
func statusOdds(w *result.Workload, status string) (probability float64, listed bool) {
	for _, chance := range w.Odds {
		if chance.Status == status {
			return chance.StatusProbability, true
		}
	}
	return 0, false
}

// likelyStatusText is the status that goes with the likely replicas.
func likelyStatusText(w *result.Workload) string {
	probability, listed := statusOdds(w, w.LikelyStatus)
	if !listed || w.LikelyStatus == w.Status {
		return statusText(w)
	}
	return w.LikelyStatus + ", " + inRunsText(probability)
}

// otherStatusOddsText says how often a workload ends in another status than in the expected run.
func otherStatusOddsText(w *result.Workload) string {
	probability, listed := statusOdds(w, w.Status)
	if !listed {
		return ""
	}
	return " (" + result.Percent(1-probability) + " of runs)"
}

// likelyCountText is "11, in 62% of runs (9-12)", with the likely range where that has more than the one value.
func likelyCountText(likely *result.LikelyCount) string {
	text := number(likely.Count) + ", " + inRunsText(likely.Probability)
	if likely.Min != likely.Max {
		text += fmt.Sprintf(" (%d-%d)", likely.Min, likely.Max)
	}
	return text
}

// likelyLostText is empty if every run loses what the expected one does.
func likelyLostText(f result.Failure) string {
	likely := f.LikelyLost
	if likely == nil || likely.Probability == 1 && likely.Count == f.Lost && f.MaxDisplaced == 0 {
		return ""
	}
	return likelyCountText(likely)
}
