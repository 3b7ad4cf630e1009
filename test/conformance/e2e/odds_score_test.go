package e2e

import (
	"cmp"
	"fmt"
	"slices"

	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/result"
)

// oddsScore holds the odds of one batch against all its runs.
type oddsScore struct {
	// distance is the mean total variation distance of the workloads' outcomes.
	distance float64
	// counts is the observed numbers of replicas in one cluster. likely are in the likely range, and impossible outside
	// the proven one.
	counts, likely, impossible int
	// likelyWidth adds up the widths of the likely ranges, and observedWidth those of what was observed.
	likelyWidth, observedWidth int32
}

func (s oddsScore) String() string {
	return fmt.Sprintf("distance %.3f, %d of %d counts in the likely range, which is %d wide against %d observed",
		s.distance, s.likely, s.counts, s.likelyWidth, s.observedWidth)
}

func scoreOdds(workloads []result.Workload, observed map[string][]result.Outcome) (score oddsScore) {
	for _, w := range workloads {
		outcomes := observed[w.Name]
		score.distance += totalVariation(w.Odds, outcomes) / float64(len(workloads))
		for _, c := range w.Clusters {
			score.addCounts(c, replicasIn(c.Name, outcomes))
		}
	}
	return score
}

func (s *oddsScore) addCounts(c result.ClusterPlacement, counts []int32) {
	s.counts += len(counts)
	s.likelyWidth += c.LikelyMax - c.LikelyMin
	s.observedWidth += slices.Max(counts) - slices.Min(counts)
	for _, count := range counts {
		switch {
		case count < c.Min || count > c.Max:
			s.impossible++
		case count >= c.LikelyMin && count <= c.LikelyMax:
			s.likely++
		}
	}
}

// totalVariation is 1 less the probability that the odds and the observed frequencies have in common.
func totalVariation(odds []result.Chance, observed []result.Outcome) float64 {
	distance := 1.0
	for _, chance := range odds {
		others := slices.DeleteFunc(slices.Clone(observed), chance.Same)
		distance -= min(chance.Probability, 1-float64(len(others))/float64(len(observed)))
	}
	return distance
}

func replicasIn(cluster string, outcomes []result.Outcome) []int32 {
	counts := make([]int32, len(outcomes))
	for i, o := range outcomes {
		for _, share := range o.Clusters {
			if share.Cluster == cluster {
				counts[i] = share.Replicas
			}
		}
	}
	return counts
}

func outcomeOfBinding(b workv1.ResourceBinding) result.Outcome {
	outcome := result.Outcome{Status: "Scheduled"}
	if c := meta.FindStatusCondition(b.Status.Conditions, workv1.Scheduled); c.Status != metav1.ConditionTrue {
		outcome.Status = c.Reason
	}
	for _, target := range b.Spec.Clusters {
		if target.Replicas > 0 {
			outcome.Clusters = append(outcome.Clusters, result.Share{Cluster: target.Name, Replicas: target.Replicas})
		}
	}
	slices.SortFunc(outcome.Clusters, func(x, y result.Share) int { return cmp.Compare(x.Cluster, y.Cluster) })
	return outcome
}
