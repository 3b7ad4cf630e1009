package odds

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// timetable is all that chance decides in one run. A position counts the workloads that have arrived.
type timetable struct {
	// lots breaks each workload's ties.
	lots      []uint64
	refreshes []refresh
}

// refresh is one update of a cluster's summary.
type refresh struct {
	cluster policy.ClusterID
	// seen is the position up to which it counts the workloads' pods, and read the one from which they read it.
	seen, read int
}

func (t *timetable) appendKey(key []byte) []byte {
	for _, lot := range t.lots {
		key = binary.AppendUvarint(key, lot)
	}
	for _, r := range t.refreshes {
		key = binary.AppendUvarint(key, uint64(r.cluster))
		key = binary.AppendUvarint(key, uint64(r.seen))
		key = binary.AppendUvarint(key, uint64(r.read))
	}
	return key
}

// clock has the times that are the same in every run, and draws timetables.
type clock struct {
	// arrivals has each workload's time, in order.
	arrivals []time.Duration
	// lotMasks has, for each workload, the bits of a lot that can matter to it.
	lotMasks []uint64
	// refreshing has the clusters whose summaries some workload reads, if the timing lets them refresh freely.
	refreshing []policy.ClusterID
	period     time.Duration
}

func newClock(table *bounds.Table, workloads []*resolve.Workload, applyTime, period time.Duration) *clock {
	m := table.Model()
	c := &clock{period: period}
	all := arrivalsIn(m.Fleet)
	gap := applyTime / time.Duration(max(1, len(all)-1))
	for _, w := range workloads {
		position, _ := slices.BinarySearchFunc(all, w, func(a, b *resolve.Workload) int { return a.Index - b.Index })
		c.arrivals = append(c.arrivals, gap*time.Duration(position))
		c.lotMasks = append(c.lotMasks, lotMask(table, w))
		for _, slot := range table.SensitiveTo(w) {
			cluster := w.FeasibleClusters[slot]
			if m.Timing.RefreshesFreely() && !m.Fleet.Clusters[cluster].Silent {
				c.refreshing = append(c.refreshing, cluster)
			}
		}
	}
	slices.Sort(c.refreshing)
	c.refreshing = slices.Compact(c.refreshing)
	return c
}

// lotMask keeps no more of a lot than a workload has use for, so that more timetables are equal.
func lotMask(table *bounds.Table, w *resolve.Workload) uint64 {
	switch {
	case !varies(table, w) || w.Unit == nil:
		return 0
	case w.Unit.EvictionOrderMatters() || !table.Model().Fleet.Config.Karmada.Has(karmadaconfig.WebsterRounding):
		return ^uint64(0)
	case len(w.Ties) > 1 && w.Unit.BreaksTies():
		return 1
	}
	return 0
}

// draw fills in a timetable.
func (c *clock) draw(t *timetable, random *rand.Rand) {
	t.lots = t.lots[:0]
	for _, mask := range c.lotMasks {
		t.lots = append(t.lots, random.Uint64()&mask)
	}
	t.refreshes = t.refreshes[:0]
	for _, cluster := range c.refreshing {
		phase := time.Duration(random.Int64N(int64(c.period)))
		t.refreshes = c.appendRefreshes(t.refreshes, cluster, phase)
	}
	slices.SortStableFunc(t.refreshes, func(a, b refresh) int { return cmp.Compare(a.seen, b.seen) })
}

// appendRefreshes adds a cluster's refreshes that see some workload, and that a later one reads.
func (c *clock) appendRefreshes(refreshes []refresh, cluster policy.ClusterID, phase time.Duration) []refresh {
	for at := phase; ; at += c.period {
		read, _ := slices.BinarySearch(c.arrivals, at)
		if read == len(c.arrivals) {
			return refreshes
		}
		// Of several refreshes between two workloads, only the last counts.
		at += (c.arrivals[read] - at) / c.period * c.period
		if seen, _ := slices.BinarySearch(c.arrivals, at-lag); seen > 0 {
			refreshes = append(refreshes, refresh{cluster, seen, read})
		}
	}
}

// podsCanOvertake reports whether some workload's pods can reach a cluster before those of the one before it.
func (c *clock) podsCanOvertake() bool {
	for i := 1; i < len(c.arrivals); i++ {
		if c.arrivals[i]-c.arrivals[i-1] < longestLag {
			return true
		}
	}
	return false
}

// drawPodTimes fills in when each workload's pods reach one cluster's scheduler.
func (c *clock) drawPodTimes(reached []time.Duration, random *rand.PCG) {
	for i, arrival := range c.arrivals {
		reached[i] = arrival + time.Duration(random.Uint64()%uint64(longestLag))
	}
}
