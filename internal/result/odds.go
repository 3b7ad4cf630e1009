package result

import (
	"fmt"
	"math"
	"strconv"
)

// Chance is an outcome with the share of sampled runs that end in it.
type Chance struct {
	Outcome
	Probability float64 `json:"probability"`
	// StatusProbability is the share that end in its status, whatever their clusters.
	StatusProbability float64 `json:"-"`
}

// LikelyCount is what sampled runs say of a number.
type LikelyCount struct {
	// Count is the most frequent value, and Probability the share of runs that have it.
	Count       int64   `json:"count"`
	Probability float64 `json:"probability"`
	// Min and Max enclose the central 95% of runs.
	Min int64 `json:"min"`
	Max int64 `json:"max"`
}

// Likely is what sampled runs add to a workload in one cluster.
type Likely struct {
	// LikelyReplicas is its share in the likeliest outcome, and LikelyProbability the part of all runs with that share.
	LikelyReplicas    int32   `json:"likelyReplicas"`
	LikelyProbability float64 `json:"likelyProbability"`
	// LikelyEffective is those replicas after overrides.
	LikelyEffective int64 `json:"-"`
	// LikelyMin and LikelyMax enclose the central 95% of runs.
	LikelyMin int32 `json:"likelyMin"`
	LikelyMax int32 `json:"likelyMax"`
	// PendingProbability is the share of runs that leave any of its pods pending. It is left out where runs cannot
	// tell: if the room is unknown, or its rollout may stall.
	PendingProbability *float64 `json:"pendingProbability,omitempty"`
}

// ExpectedOutcome returns how the workload ends in the expected run.
func (w *Workload) ExpectedOutcome() Outcome {
	expected := Outcome{Status: w.Status, Clusters: Shares{}}
	for _, c := range w.Clusters {
		if c.Replicas > 0 {
			expected.Clusters = append(expected.Clusters, Share{Cluster: c.Name, Replicas: c.Replicas})
		}
	}
	return expected
}

// InRuns is "in 12% of 10,000 runs", or "in none of 10,000 runs".
func InRuns(probability float64, runs int) string {
	share := Percent(probability)
	switch probability {
	case 0:
		share = "none"
	case 1:
		share = "all"
	}
	return fmt.Sprintf("in %s of %s runs", share, Thousands(runs))
}

// Percent writes a share in whole percent, but with decimals where that would read as never or as always.
func Percent(share float64) string {
	percent := 100 * share
	decimals := 0
	if nearest := min(percent, 100-percent); nearest > 0 && nearest < 1 {
		const roundingSlack = 1e-9
		decimals = int(math.Ceil(-math.Log10(nearest) - roundingSlack))
	}
	return strconv.FormatFloat(percent, 'f', decimals, 64) + "%"
}

// Thousands writes a count with commas.
func Thousands(count int) string {
	if count < 1000 {
		return strconv.Itoa(count)
	}
	return fmt.Sprintf("%s,%03d", Thousands(count/1000), count%1000)
}
