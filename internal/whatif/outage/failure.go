package outage

import (
	"context"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// sweeper is what all the failures of a sweep share.
type sweeper struct {
	prediction *predict.Prediction
	// minServing and expectedServing are the replicas that serve before any failure, by workload.
	minServing, expectedServing []int64
	// workloadsIn has, by cluster, the workloads that can have pods there.
	workloadsIn [][]*resolve.Workload
	// pending has the workloads with pending pods, which a summary counts as if they ran.
	pending []*resolve.Workload

	// start is the fleet before any failure. It is nil if nothing fails over.
	start *timeline.Timeline
	// followsAll is true if the forks can afford to follow the workloads that only dropped branches move.
	followsAll bool
	// horizon is the time that failover is given.
	horizon time.Duration
}

func newSweeper(p *predict.Prediction, horizon time.Duration) *sweeper {
	s := &sweeper{
		prediction:      p,
		minServing:      make([]int64, len(p.Fleet.Workloads)),
		expectedServing: make([]int64, len(p.Fleet.Workloads)),
		workloadsIn:     make([][]*resolve.Workload, len(p.Fleet.Clusters)),
		horizon:         horizon,
	}
	alreadyDown := p.Fleet.Down("cluster", nil)
	for i, w := range p.Fleet.Workloads {
		s.minServing[i] = p.Serving(w, alreadyDown)
		s.expectedServing[i] = p.ExpectedServing(w, alreadyDown)

		hasPendingPods := func(target policy.Target) bool { return p.Pending(w, target.Cluster) > 0 }
		if slices.ContainsFunc(p.Expected(w).Targets, hasPendingPods) {
			s.pending = append(s.pending, w)
		}
		for _, cluster := range w.FeasibleClusters {
			_, ever := p.Targeted(w, cluster)
			if ever && w.Works.For(cluster).Class != nil && w.Key.Kind != "CronJob" {
				s.workloadsIn[cluster] = append(s.workloadsIn[cluster], w)
			}
		}
	}
	return s
}

// try returns what is lost if some clusters are down.
func (s *sweeper) try(ctx context.Context, down []bool) (result.Failure, error) {
	p := s.prediction
	var failure result.Failure
	affected := s.affectedBy(down)
	for _, w := range affected {
		failure.Workloads = append(failure.Workloads, result.Survivor{
			Ref:      predict.RefOf(w.Key),
			Before:   s.minServing[w.Index],
			Serving:  p.Serving(w, down),
			Expected: p.ExpectedServing(w, down),
			Exact:    p.Possible(w).Exact(),
		})
	}
	if s.start != nil && len(affected) > 0 {
		if err := s.failOver(ctx, affected, down, &failure); err != nil {
			return result.Failure{}, err
		}
	}
	for i, survivor := range failure.Workloads {
		expectedLost := max(0, s.expectedServing[affected[i].Index]-survivor.Expected)
		failure.ExpectedLost += expectedLost
		lost := max(expectedLost, survivor.Before-survivor.Serving)
		var displaced int64
		if !survivor.Exact {
			displaced = max(0, lost-max(expectedLost, s.mostPodsIn(down, affected[i])))
		}
		lost = max(lost, displaced+s.mostLostIn(down, affected[i], survivor.Serving))
		failure.Lost += lost - displaced
		failure.MaxDisplaced += displaced

		part := &failure.Workloads[i]
		part.ExpectedLost = expectedLost
		part.Lost = lost - displaced
		part.MaxDisplaced = displaced
		part.File = affected[i].Header.File
	}
	return failure, nil
}

// mostLostIn bounds what a workload loses in the clusters that are down, if what it serves before depends on the run.
// The run that serves the fewest before need not be the one that loses the most. It is 0 for any other workload.
func (s *sweeper) mostLostIn(down []bool, w *resolve.Workload, leastLeft int64) int64 {
	p := s.prediction
	possible := p.Possible(w)
	if possible.Exact() && len(possible.Outcomes) == 1 && s.minServing[w.Index] == s.expectedServing[w.Index] {
		return 0
	}
	mostBefore := p.MostAssigned(w)
	return max(0, min(s.mostPodsIn(down, w), mostBefore-leastLeft))
}

// mostPodsIn bounds the pods that a workload has in some clusters before they fail.
func (s *sweeper) mostPodsIn(down []bool, w *resolve.Workload) (pods int64) {
	p := s.prediction
	for slot, cluster := range w.FeasibleClusters {
		if down[cluster] && p.Fleet.Clusters[cluster].Ready() {
			_, ever := p.Targeted(w, cluster)
			pods += w.Effective(cluster, p.Possible(w).Ranges[slot].Max, ever)
		}
	}
	return pods
}

// affectedBy returns, in order, the workloads that can have pods in a cluster which was Ready and is now down.
func (s *sweeper) affectedBy(down []bool) []*resolve.Workload {
	var affected []*resolve.Workload
	for cluster, workloads := range s.workloadsIn {
		if down[cluster] && s.prediction.Fleet.Clusters[cluster].Ready() {
			affected = append(affected, workloads...)
		}
	}
	slices.SortFunc(affected, func(x, y *resolve.Workload) int { return x.Index - y.Index })
	return slices.Compact(affected)
}
