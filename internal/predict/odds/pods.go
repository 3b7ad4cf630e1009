package odds

import (
	"context"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// runsPerTask is how many runs with one load a core takes at a time.
const runsPerTask = 500

// Odds is sampled runs, with the pods that each leaves pending. It never changes.
type Odds struct {
	*Samples
	// pending is by cluster and then by run. It is nil for a cluster in which no pod can be left pending.
	pending [][]podfit.PendingPods
	// podsVary is true if two runs leave different pods pending.
	podsVary bool
}

// WithPods places each run's pods, in the order in which they reach their clusters.
// The result may number its Runs otherwise, and is incomplete if ctx ends.
func (s *Samples) WithPods(ctx context.Context, pods *podfit.Result) *Odds {
	o := &Odds{Samples: s, pending: make([][]podfit.PendingPods, len(s.fleet.Clusters))}
	if slices.ContainsFunc(s.fleet.Clusters, pods.MayLeaveAnyPending) && s.clock.podsCanOvertake() {
		o.Samples = s.oneByOne()
	}
	for _, c := range s.fleet.Clusters {
		if pods.MayLeaveAnyPending(c) && ctx.Err() == nil {
			byRun := o.placeAll(ctx, pods, c)
			differs := func(pending podfit.PendingPods) bool { return !maps.Equal(pending, byRun[0]) }
			o.pending[c.ID] = byRun
			o.podsVary = o.podsVary || slices.ContainsFunc(byRun, differs)
		}
	}
	return o
}

// Vary reports whether chance plays a part, in the bindings or in the pending pods.
func (o *Odds) Vary() bool { return o.podsVary || o.Samples.Vary() }

// oneByOne returns the same samples with a Run for each that was drawn, so that its pods can have their own order.
func (s *Samples) oneByOne() *Samples {
	apart := *s
	apart.Runs = make([]Run, 0, s.Total)
	for _, run := range s.Runs {
		for range run.Count {
			apart.Runs = append(apart.Runs, Run{Count: 1, timetable: run.timetable, outcomes: run.outcomes})
		}
	}
	return &apart
}

// placeAll returns, by run, the pods that are left pending in a cluster.
func (s *Samples) placeAll(ctx context.Context, pods *podfit.Result, c *resolve.Cluster) []podfit.PendingPods {
	var tasks [][]int
	for _, runs := range s.groupByShares(c.ID) {
		tasks = slices.AppendSeq(tasks, slices.Chunk(runs, runsPerTask))
	}
	byRun := make([]podfit.PendingPods, len(s.Runs))
	parallel.Each(ctx, len(tasks), func(i int) {
		placer := pods.NewPlacer(c, s.load(tasks[i][0], c))
		reached := make([]time.Duration, len(s.workloads))
		arrivalOf := func(w *resolve.Workload) time.Duration { return reached[s.positions[w.Index]] }
		for _, run := range tasks[i] {
			if placer.OrderMatters() {
				s.clock.drawPodTimes(reached, rand.NewPCG(s.seed, uint64(run)<<32|uint64(c.ID+1)))
			}
			byRun[run] = placer.Place(arrivalOf)
		}
		budget.Spend(ctx, placer.Work())
	})
	return byRun
}

// groupByShares groups the runs that give a cluster the same shares.
func (s *Samples) groupByShares(cluster policy.ClusterID) (groups [][]int) {
	known := map[string]int{}
	var key []byte
	for run := range s.Runs {
		key = key[:0]
		for position, outcome := range s.Runs[run].outcomes {
			if share, isTarget := outcome.Share(cluster); isTarget {
				key = binary.AppendUvarint(key, uint64(position))
				key = binary.AppendUvarint(key, uint64(share))
			}
		}
		group, found := known[string(key)]
		if !found {
			group = len(groups)
			known[string(key)] = group
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], run)
	}
	return groups
}

// load returns the pods that a run has a cluster place and withdraw.
func (s *Samples) load(run int, c *resolve.Cluster) resolve.Load {
	bindings := make([]*policy.Outcome, len(s.fleet.Workloads))
	for position, w := range s.workloads {
		bindings[w.Index] = s.Runs[run].outcomes[position]
	}
	return *s.fleet.Loads(s.workloads, bindings, []policy.ClusterID{c.ID})[c.ID]
}

// CountGrowth returns how many of the Total runs add so much to a cluster's summary that a test holds.
func (s *Samples) CountGrowth(c *resolve.Cluster, holds func(growth resources.Vector) bool) int {
	holdsIn := make([]bool, len(s.Runs))
	for _, runs := range s.groupByShares(c.ID) {
		if holds(s.fleet.Growth(c, s.load(runs[0], c))) {
			for _, run := range runs {
				holdsIn[run] = true
			}
		}
	}
	return s.Count(func(run int) bool { return holdsIn[run] })
}

// Pending returns a workload's pods that one of Runs leaves without a node in a cluster.
func (o *Odds) Pending(run int, w *resolve.Workload, cluster policy.ClusterID) int64 {
	if o.pending[cluster] == nil {
		return 0
	}
	return o.pending[cluster][run][w]
}
