package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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

// timedRun is what one apply of a batch did, and what was predicted of it.
type timedRun struct {
	Took time.Duration
	// Observed is by the workload's name.
	Observed  map[string]result.Outcome
	predicted result.Prediction
}

// scoreOdds holds the mean of the runs' odds against the frequencies of their outcomes.
func scoreOdds(runs []timedRun) (score oddsScore) {
	first := runs[0].predicted.Workloads
	for _, named := range first {
		var odds []result.Chance
		var outcomes []result.Outcome
		widths := map[string]*width{}
		for _, run := range runs {
			isNamed := func(w result.Workload) bool { return w.Name == named.Name }
			w := run.predicted.Workloads[slices.IndexFunc(run.predicted.Workloads, isNamed)]
			odds = withOdds(odds, w.Odds, 1/float64(len(runs)))
			outcomes = append(outcomes, run.Observed[w.Name])
			for _, c := range w.Clusters {
				count := replicasIn(c.Name, run.Observed[w.Name])
				score.addCount(c, count)
				widths[c.Name] = widths[c.Name].with(c, count)
			}
		}
		score.distance += totalVariation(odds, outcomes) / float64(len(first))
		for _, w := range widths {
			score.likelyWidth += w.likelyMax - w.likelyMin
			score.observedWidth += w.observedMax - w.observedMin
		}
	}
	return score
}

// withOdds adds some odds, with a weight, to a sum.
func withOdds(sum, odds []result.Chance, weight float64) []result.Chance {
	for _, chance := range odds {
		chance.Probability *= weight
		i := slices.IndexFunc(sum, func(known result.Chance) bool { return known.Same(chance.Outcome) })
		if i < 0 {
			sum = append(sum, chance)
		} else {
			sum[i].Probability += chance.Probability
		}
	}
	return sum
}

// width spans a workload's likely ranges in one cluster over all runs, and its observed counts.
type width struct{ likelyMin, likelyMax, observedMin, observedMax int32 }

// with takes in one more run. w is nil before the first.
func (w *width) with(c result.ClusterPlacement, count int32) *width {
	if w == nil {
		return &width{c.LikelyMin, c.LikelyMax, count, count}
	}
	return &width{
		min(w.likelyMin, c.LikelyMin), max(w.likelyMax, c.LikelyMax), min(w.observedMin, count), max(w.observedMax, count),
	}
}

func (s *oddsScore) addCount(c result.ClusterPlacement, count int32) {
	s.counts++
	switch {
	case count < c.Min || count > c.Max:
		s.impossible++
	case count >= c.LikelyMin && count <= c.LikelyMax:
		s.likely++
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

func replicasIn(cluster string, o result.Outcome) int32 {
	for _, share := range o.Clusters {
		if share.Cluster == cluster {
			return share.Replicas
		}
	}
	return 0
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
