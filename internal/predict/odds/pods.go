package odds

import (
	"context"
	"encoding/binary"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Odds is sampled runs, with the pods that each leaves pending. It never changes.
type Odds struct {
	*Samples
	// placed is by cluster, and is nil where no pod can be left pending.
	placed []*placements
}

// placements is how one cluster's pods fare in every run.
type placements struct {
	// loadOf has the number of each run's load. Runs that give the cluster the same shares have the same one.
	loadOf []int
	// pending is by load.
	pending []podfit.PendingPods
}

// WithPods places each run's pods, in the order in which their workloads arrive. The result is incomplete if ctx ends.
func (s *Samples) WithPods(ctx context.Context, pods *podfit.Result) *Odds {
	o := &Odds{Samples: s, placed: make([]*placements, len(s.fleet.Clusters))}
	for _, c := range s.fleet.Clusters {
		if !pods.MayLeaveAnyPending(c) || ctx.Err() != nil {
			continue
		}
		loadOf, examples := s.groupByShares(c.ID)
		placed := &placements{loadOf: loadOf, pending: make([]podfit.PendingPods, len(examples))}
		parallel.Each(ctx, len(examples), func(load int) {
			placed.pending[load] = pods.PendingUnder(c, s.load(examples[load], c))
		})
		o.placed[c.ID] = placed
	}
	return o
}

// groupByShares numbers the different sets of shares that runs give a cluster, and returns one run of each.
func (s *Samples) groupByShares(cluster policy.ClusterID) (groupOf, examples []int) {
	groupOf = make([]int, len(s.Runs))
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
			group = len(examples)
			known[string(key)] = group
			examples = append(examples, run)
		}
		groupOf[run] = group
	}
	return groupOf, examples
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
	groupOf, examples := s.groupByShares(c.ID)
	holdsIn := make([]bool, len(examples))
	for group, run := range examples {
		holdsIn[group] = holds(s.fleet.Growth(c, s.load(run, c)))
	}
	return s.Count(func(run int) bool { return holdsIn[groupOf[run]] })
}

// Pending returns a workload's pods that one of Runs leaves without a node in a cluster.
func (o *Odds) Pending(run int, w *resolve.Workload, cluster policy.ClusterID) int64 {
	placed := o.placed[cluster]
	if placed == nil {
		return 0
	}
	return placed.pending[placed.loadOf[run]][w]
}
