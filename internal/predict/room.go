package predict

import (
	"context"
	"sync"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Room says what a workload would meet in the runs of a prediction if it had another binding.
type Room struct {
	estimates func(*resolve.Workload) policy.EstimateRanges
	pods      func() podfit.MorePods
	// pending has the answers of MaxPending, by morePods. Many bindings of one workload ask the same.
	pending sync.Map
}

type morePods struct {
	workload *resolve.Workload
	cluster  *resolve.Cluster
	count    int64
}

// Room does no work until it is asked something.
func (p *Prediction) Room(ctx context.Context) *Room {
	return &Room{estimates: p.table.EstimateRanges(ctx), pods: sync.OnceValue(p.pods.MorePods)}
}

// Estimates bounds the estimate of each of a workload's feasible clusters.
func (r *Room) Estimates(w *resolve.Workload) policy.EstimateRanges { return r.estimates(w) }

// MaxPending bounds how many of so many more pods of a workload would be left pending in a feasible cluster.
func (r *Room) MaxPending(w *resolve.Workload, c *resolve.Cluster, pods int64) int64 {
	key := morePods{w, c, pods}
	if known, found := r.pending.Load(key); found {
		return known.(int64)
	}
	pending := r.pods().MaxPending(w, c, pods)
	r.pending.Store(key, pending)
	return pending
}
