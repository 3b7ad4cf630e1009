package outage

import (
	"context"
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
)

// startTimeline makes the timeline that each of so many failures forks.
func (s *sweeper) startTimeline(ctx context.Context, failures int) error {
	p := s.prediction
	s.followsAll = len(p.Fleet.Workloads)*len(p.Fleet.Clusters)*failures <= p.Options.Budget.MergedPairs
	s.start = timeline.Resume(ctx, p, controllersOf(p), failures)
	if slices.ContainsFunc(p.Fleet.Workloads, hasEarlierEviction) {
		return s.start.Advance(ctx, nil, 0)
	}
	return nil
}

func hasEarlierEviction(w *resolve.Workload) bool { return len(w.Evictions) > len(w.Spec.Leaving) }

// controllersOf returns the controllers that a failure needs.
func controllersOf(p *predict.Prediction) control.Options {
	// A graceful purge from a cluster that is down changes nothing, so most sweeps can do without purges.
	needsPurges := p.Options.Karmada.TaintPurgeMode() == policyv1.PurgeModeDirectly ||
		slices.ContainsFunc(p.Fleet.Workloads, func(w *resolve.Workload) bool {
			return hasEarlierEviction(w) || w.Failover() != nil
		})
	return control.Options{
		Karmada:       p.Options.Karmada,
		Start:         control.StartOf(p.Fleet.State.Set),
		NoAutoscalers: true,
		NoPurges:      !needsPurges,
	}
}

// outlastsHorizon reports whether the eviction queue is still not empty when failover's time is up.
// Every binding in a cluster that is down takes a turn, even one that a fork leaves out.
func (s *sweeper) outlastsHorizon(down []bool) bool {
	evictions := 0
	for _, w := range s.prediction.Fleet.Workloads {
		for _, target := range s.prediction.Expected(w).Targets {
			if down[target.Cluster] {
				evictions++
			}
		}
	}
	return s.prediction.Options.Karmada.EvictionDelay(evictions-1) > s.horizon
}

// failOver follows one failure through time, and corrects its survivors, which are in the order of affected.
func (s *sweeper) failOver(
	ctx context.Context, affected []*resolve.Workload, down []bool, failure *result.Failure,
) error {
	kept := s.prediction.Fleet.NewSubset()
	kept.Add(s.pending)
	moving := map[result.Ref]*result.Survivor{}
	var uncertain []timeline.PodUncertainty
	for i, w := range affected {
		survivor := &failure.Workloads[i]
		switch {
		case s.onlyLosesCopy(w): // counting has given its answer
		case s.movesOnlyInDroppedBranches(w, down):
			survivor.Exact = false
			if !w.Placement.OnlyGrows() {
				survivor.Serving = 0
			}
			uncertain = append(uncertain, s.possibleMoves(w, down)...)
		default:
			moving[survivor.Ref] = survivor
			kept.Add(w.WithPeers())
		}
	}

	kept.AddWhatPodsNeed()
	fork := s.start.Fork(s.prediction.Prepared, kept.Needs, uncertain)
	fork.End = fork.Start().Add(s.horizon)
	step := failStep(s.prediction.Fleet, down)
	if err := fork.Advance(ctx, &step, s.horizon); err != nil {
		return err
	}
	statuses := fork.Statuses()
	mayStillWait := s.outlastsHorizon(down)
	for _, status := range statuses {
		if survivor, moved := moving[status.Ref]; moved {
			withoutFailover := survivor.Serving
			survivor.Serving = status.MinServing
			survivor.Expected = status.Serving
			survivor.Exact = status.Exact
			if fork.Bounded() && slices.ContainsFunc(status.Clusters, mayHaveMorePending) {
				survivor.Exact = false // no run may be known to have so many
			}
			if mayStillWait {
				survivor.Serving = min(survivor.Serving, withoutFailover)
			}
		}
	}
	failure.Full = clustersWithPendingPods(statuses)
	return nil
}

func mayHaveMorePending(c result.ClusterPlacement) bool { return c.MaxPending > c.Pending }

// onlyLosesCopy reports whether a failure moves nothing of a workload.
func (s *sweeper) onlyLosesCopy(w *resolve.Workload) bool {
	if w.Placement == nil {
		return true
	}
	return w.Placement.CopiesEverywhere() && w.Groups == nil && w.Evictions == nil && !slices.Contains(s.pending, w)
}

// movesOnlyInDroppedBranches reports whether the failure misses a workload in the one branch that is carried.
func (s *sweeper) movesOnlyInDroppedBranches(w *resolve.Workload, down []bool) bool {
	if s.followsAll || !s.start.OneBranchStandsForAll() || !w.ReadsCapacity() {
		return false
	}
	isDown := func(target policy.Target) bool { return down[target.Cluster] }
	return !slices.ContainsFunc(s.prediction.Expected(w).Targets, isDown)
}

// possibleMoves bounds the pods that each cluster can gain or lose if a workload is moved out of those that are down.
func (s *sweeper) possibleMoves(w *resolve.Workload, down []bool) []timeline.PodUncertainty {
	ranges := s.prediction.Possible(w).Ranges
	othersStay := w.Placement.OnlyGrows()

	moved := w.Spec.Replicas
	if othersStay {
		var inDownClusters int64
		for slot, cluster := range w.FeasibleClusters {
			if down[cluster] {
				inDownClusters += int64(ranges[slot].Max)
			}
		}
		moved = int32(min(inDownClusters, int64(w.Spec.Replicas)))
	}

	moves := make([]timeline.PodUncertainty, len(w.FeasibleClusters))
	for slot, cluster := range w.FeasibleClusters {
		moves[slot] = timeline.PodUncertainty{Workload: w, Cluster: cluster, More: w.Effective(cluster, moved, true)}
		if !othersStay {
			moves[slot].Fewer = w.Effective(cluster, ranges[slot].Max, true)
		}
	}
	return moves
}

func failStep(fleet *resolve.Fleet, down []bool) control.Step {
	isDown := func(c *manifest.Cluster) bool {
		cluster, _ := fleet.Scheduler.Find(c.Name)
		return down[cluster]
	}
	noNode := func(*manifest.Node) bool { return false }
	return control.SetReady(isDown, noNode, false)
}

func clustersWithPendingPods(statuses []result.WorkloadStatus) []string {
	var names []string
	for _, status := range statuses {
		for _, c := range status.Clusters {
			if c.Pending > 0 {
				names = append(names, c.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
