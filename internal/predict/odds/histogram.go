package odds

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/result"
)

// tailsPerWhole is how many of the tails that a likely range leaves out make up all runs. Each is 2.5%.
const tailsPerWhole = 40

// Frequency is how often a workload has one outcome.
type Frequency struct {
	Outcome *policy.Outcome
	Count   int
	// Run is the first run that has it.
	Run int
}

// Tally counts the outcomes of one workload. Its zero value is ready to use.
type Tally struct {
	frequencies []Frequency
	positions   map[string]int
	key         []byte
}

// Add counts the outcome of a run that was drawn so many times.
func (t *Tally) Add(outcome *policy.Outcome, run, count int) {
	t.key = outcome.AppendKey(t.key[:0])
	i, found := t.positions[string(t.key)]
	if !found {
		if t.positions == nil {
			t.positions = map[string]int{}
		}
		i = len(t.frequencies)
		t.positions[string(t.key)] = i
		t.frequencies = append(t.frequencies, Frequency{Outcome: outcome, Run: run})
	}
	t.frequencies[i].Count += count
}

// Frequencies returns the outcomes, the most frequent first.
func (t *Tally) Frequencies() []Frequency {
	mostFirst := func(a, b Frequency) int { return cmp.Compare(b.Count, a.Count) }
	return slices.SortedStableFunc(slices.Values(t.frequencies), mostFirst)
}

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

// Likely returns the most frequent value, or the least of several, with the likely range.
func (h Histogram) Likely() *result.LikelyCount {
	likely := &result.LikelyCount{}
	likely.Min, likely.Max = h.LikelyRange()
	most := 0
	for _, value := range slices.Sorted(maps.Keys(h)) {
		if h[value] > most {
			likely.Count, most = value, h[value]
		}
	}
	likely.Probability = float64(most) / float64(h.total())
	return likely
}

// LikelyRange returns the ends of the central 95% of runs. The histogram must not be empty.
func (h Histogram) LikelyRange() (low, high int64) {
	tail := h.total() / tailsPerWhole
	values := slices.Sorted(maps.Keys(h))
	low = h.firstBeyond(values, tail)
	slices.Reverse(values)
	return low, h.firstBeyond(values, tail)
}

func (h Histogram) total() (runs int) {
	for _, count := range h {
		runs += count
	}
	return runs
}

// firstBeyond returns the value at which more than so many runs have been passed.
func (h Histogram) firstBeyond(values []int64, runs int) int64 {
	for runs >= h[values[0]] {
		runs -= h[values[0]]
		values = values[1:]
	}
	return values[0]
}
