package timeline

import (
	"cmp"
	"iter"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Statuses returns each workload of the expected branch as it is there, with bounds that hold in all the branches.
func (t *Timeline) Statuses() []result.WorkloadStatus {
	rounds := t.Rounds()
	expected := rounds[0]
	joined := joinRounds(rounds)

	var statuses []result.WorkloadStatus
	for _, w := range expected.Prediction.Fleet.Workloads {
		status := expected.statusOf(w)
		if bounds, isJoined := joined[w.Key]; isJoined {
			bounds.writeTo(&status)
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// Differing yields the workloads of which the round's prediction does not tell everything, with bounds that also hold
// in the branches that the round stands for.
func (r Round) Differing() iter.Seq2[*resolve.Workload, result.WorkloadStatus] {
	return func(yield func(*resolve.Workload, result.WorkloadStatus) bool) {
		for _, w := range r.Prediction.Fleet.Workloads {
			if r.dropped(w) == nil {
				continue
			}
			status := r.statusOf(w)
			bounds := r.boundsWithDropped(w)
			bounds.writeTo(&status)
			if !yield(w, status) {
				return
			}
		}
	}
}

// joinRounds returns the bounds of the workloads of which the first round does not tell everything.
func joinRounds(rounds []Round) map[manifest.Key]workloadBounds {
	first := rounds[0]
	inOthers := map[manifest.Key]bool{}
	for _, r := range rounds[1:] {
		for _, w := range r.Prediction.Fleet.Workloads {
			inOthers[w.Key] = true
		}
	}

	joined := map[manifest.Key]workloadBounds{}
	for _, w := range first.Prediction.Fleet.Workloads {
		if first.dropped(w) != nil || inOthers[w.Key] {
			joined[w.Key] = first.boundsWithDropped(w)
		}
	}
	for _, r := range rounds[1:] {
		for _, w := range r.Prediction.Fleet.Workloads {
			if bounds, inFirst := joined[w.Key]; inFirst {
				joined[w.Key] = join(bounds, r.boundsWithDropped(w))
			}
		}
	}
	return joined
}

// boundsWithDropped returns the bounds of a workload in a round and in the branches that the round stands for.
func (r Round) boundsWithDropped(w *resolve.Workload) workloadBounds {
	bounds := r.boundsOf(w)
	if dropped := r.dropped(w); dropped != nil {
		return join(bounds, r.droppedBounds(w, dropped))
	}
	return bounds
}

// statusOf returns what one round says of a workload.
func (r Round) statusOf(w *resolve.Workload) result.WorkloadStatus {
	status := result.WorkloadStatus{Workload: r.Prediction.Result(w)}
	status.Serving, status.MinServing = r.serving(w)
	for _, placement := range status.Clusters {
		cluster, _ := r.Prediction.Fleet.Scheduler.Find(placement.Name)
		if r.isDown(w, cluster) && !w.Works.For(cluster).Idle {
			status.Stranded += placement.Effective
		}
	}
	return status
}

// writeTo replaces the bounds in a status, and leaves what it says of the expected run.
func (b *workloadBounds) writeTo(status *result.WorkloadStatus) {
	for _, name := range b.clusters {
		if !slices.ContainsFunc(status.Clusters, func(c result.ClusterPlacement) bool { return c.Name == name }) {
			status.Clusters = append(status.Clusters, result.ClusterPlacement{Name: name})
		}
	}
	slices.SortFunc(status.Clusters, func(x, y result.ClusterPlacement) int { return cmp.Compare(x.Name, y.Name) })
	for i := range status.Clusters {
		placement := &status.Clusters[i]
		slot := b.slotOf(placement.Name)
		placement.Min = b.binding.Ranges[slot].Min
		placement.Max = b.binding.Ranges[slot].Max
		placement.MaxPending = b.maxPending[slot]
	}
	status.ElsewhereMax = b.binding.Ranges[b.elsewhere()].Max
	status.ElsewhereMaxPending = b.maxPending[b.elsewhere()]

	if b.statusVaries() {
		status.Statuses = nil
		for _, possible := range b.binding.Statuses.List() {
			status.Statuses = append(status.Statuses, possible.String())
		}
		slices.Sort(status.Statuses)
	}
	status.MinServing = b.minServing
	status.Varies = predict.CauseNames(b.causes)
	status.Exact = b.exact
	status.Outcomes = b.outcomes
	status.OutcomeCount = b.outcomeCount
}
