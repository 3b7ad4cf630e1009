package odds

import (
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
)

// tailsPerWhole is how many of the tails that a likely range leaves out make up all runs. Each is 2.5%.
const tailsPerWhole = 40

// Histogram has how many runs give each value.
type Histogram map[int64]int

// SharesIn is the histogram of a cluster's replicas in a workload's outcomes.
func SharesIn(outcomes []Frequency, cluster policy.ClusterID) Histogram {
	shares := Histogram{}
	for _, f := range outcomes {
		share, _ := f.Outcome.Share(cluster)
		shares[int64(share)] += f.Count
	}
	return shares
}

// Histogram counts the Total runs by a value. The function gets each of Runs once.
func (s *Samples) Histogram(value func(run int) int64) Histogram {
	h := Histogram{}
	for run := range s.Runs {
		h[value(run)] += s.Runs[run].Count
	}
	return h
}

// LikelyRange returns the ends of the central 95% of runs. The histogram must not be empty.
func (h Histogram) LikelyRange() (low, high int64) {
	total := 0
	for _, count := range h {
		total += count
	}
	values := slices.Sorted(maps.Keys(h))
	low = h.firstBeyond(values, total/tailsPerWhole)
	slices.Reverse(values)
	return low, h.firstBeyond(values, total/tailsPerWhole)
}

// firstBeyond returns the value at which more than so many runs have been passed.
func (h Histogram) firstBeyond(values []int64, runs int) int64 {
	for runs >= h[values[0]] {
		runs -= h[values[0]]
		values = values[1:]
	}
	return values[0]
}
