package odds

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// runner fires the net by a timetable. It is not safe for concurrent use.
type runner struct {
	samples *Samples
	sampler *model.Sampler
	run     model.Run
	lots    []uint64
	// due has the refreshes that have yet to fire.
	due []refresh
	// settled is the position up to which the estimators have seen the pods.
	settled int
	// firings has the steps of the last run.
	firings []model.Firing
}

func (s *Samples) newRunner() *runner {
	return &runner{samples: s, sampler: s.table.Model().NewSampler(s.workloads, s.table.SensitiveTo)}
}

// fire returns the outcomes of one run, by position.
func (r *runner) fire(t timetable) []*policy.Outcome {
	r.run = r.sampler.NewRun()
	r.lots = t.lots
	r.due = append(r.due[:0], t.refreshes...)
	r.settled = 0
	r.firings = r.firings[:0]
	outcomes := make([]*policy.Outcome, len(r.samples.workloads))
	for position, w := range r.samples.workloads {
		r.settleForEstimators(position)
		for i := range r.due {
			if r.due[i].seen == position {
				r.refresh(&r.due[i])
			}
		}
		outcomes[position] = r.run.ScheduleByLot(w, t.lots[position])
		r.firings = append(r.firings, model.Firing{Kind: model.Propagate, Workload: w, Outcome: outcomes[position]})
	}
	return outcomes
}

// refresh fires a refresh that is due, or puts it off.
//
// The workloads that arrive within the lag neither read a refresh nor are seen by it, while the net's Refresh takes no
// time. It stands before them if that changes none of their outcomes, or else after the last that it would change.
func (r *runner) refresh(due *refresh) {
	refreshed := r.run
	if due.seen < due.read {
		// The pods are placed first, so that this work is not lost if the refresh is put off.
		if r.samples.fleet.Clusters[due.cluster].NodesMatter() {
			r.settle(due.cluster)
		}
		refreshed = r.run.Clone()
	}
	before := len(r.firings)
	if refreshed.Refresh(due.cluster) {
		r.firings = append(r.firings, model.Firing{Kind: model.Refresh, Cluster: due.cluster})
	}
	// Overcommit protection holds room until the replicas are healthy, which is taken to be by the next refresh.
	for refreshed.Release(due.cluster) {
		r.firings = append(r.firings, model.Firing{Kind: model.Release, Cluster: due.cluster})
	}
	for position := due.read - 1; position >= due.seen && len(r.firings) > before; position-- {
		if r.differs(position, due.cluster, refreshed) {
			due.seen = position + 1
			r.firings = r.firings[:before]
			return
		}
	}
	r.run = refreshed
}

// differs reports whether a workload would get another outcome in a run in which one cluster has refreshed.
func (r *runner) differs(position int, cluster policy.ClusterID, refreshed model.Run) bool {
	w, lot := r.samples.workloads[position], r.lots[position]
	slot, feasible := w.Slot(cluster)
	if !feasible || !slices.Contains(r.samples.table.SensitiveTo(w), int32(slot)) {
		return false
	}
	return !refreshed.OutcomeByLot(w, lot).Same(r.run.OutcomeByLot(w, lot))
}

// settleForEstimators places the pods that estimators read, once the first that wait are as old as the lag.
func (r *runner) settleForEstimators(position int) {
	clock := r.samples.clock
	if clock.arrivals[position]-clock.arrivals[r.settled] < lag {
		return
	}
	r.settled = position
	for _, cluster := range clock.refreshing {
		if r.samples.fleet.Clusters[cluster].HasEstimator {
			r.settle(cluster)
		}
	}
}

func (r *runner) settle(cluster policy.ClusterID) {
	r.run.Settle(cluster)
	r.firings = append(r.firings, model.Firing{Kind: model.Settle, Cluster: cluster})
}
