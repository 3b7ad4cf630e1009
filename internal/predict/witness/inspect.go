package witness

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// inspect answers the open queries that one run can: those about one cluster or, if that is nil, all.
func (s *counterexampleSearch) inspect(ctx context.Context, run runResult, only *resolve.Cluster) {
	queries := s.open
	if only != nil {
		queries = s.byCluster[only]
	}
	s.answer(ctx, queries, run, s.loadsOf(run, only))
}

// answer tests some open queries against a run, which leaves some loads.
func (s *counterexampleSearch) answer(ctx context.Context, queries []*openQuery, run runResult, loads []*resolve.Load) {
	s.pending.Forget()
	relevant := map[*resolve.Cluster][]model.Firing{}
	for _, q := range queries {
		if ctx.Err() != nil {
			return
		}
		found := s.test(ctx, q.Query, run, loads)
		if found == nil {
			continue
		}
		switch {
		case q.Binding != nil:
			own := slices.IndexFunc(run.firings, func(f model.Firing) bool { return f.Workload == q.Workload })
			found.Firings = run.firings[:own+1]
			found = s.shorten(ctx, found)
		case len(run.firings) <= s.limits.ShortenedFirings && s.replaysLeft > 0:
			found.Firings = run.firings
			found = s.shorten(ctx, found)
		default:
			if relevant[q.Cluster] == nil {
				relevant[q.Cluster] = affecting(q.Cluster, run.firings)
			}
			found.Firings = relevant[q.Cluster]
		}
		// The expected run also fixes the order in which pods are placed.
		aboutPods := q.Binding == nil && q.Use == nil
		found.Expected = run.isExpected && (!aboutPods || s.prediction.Pending(q.Workload, q.Cluster.ID) > q.Pending)
		q.found = found
	}
	if slices.ContainsFunc(queries, (*openQuery).isAnswered) {
		s.dropAnswered()
	}
}

func (s *counterexampleSearch) dropAnswered() {
	s.failed = true
	s.open = slices.DeleteFunc(s.open, (*openQuery).isAnswered)
	for c, queries := range s.byCluster {
		s.byCluster[c] = slices.DeleteFunc(queries, (*openQuery).isAnswered)
	}
}

// loadsOf returns, by cluster, the loads that a run leaves on the clusters that are asked about.
func (s *counterexampleSearch) loadsOf(run runResult, only *resolve.Cluster) []*resolve.Load {
	var wanted []policy.ClusterID
	for _, c := range s.fleet.Clusters {
		if s.asksAbout(c) && (only == nil || c == only) {
			wanted = append(wanted, c.ID)
		}
	}
	if wanted == nil {
		return nil
	}
	return s.fleet.Loads(s.movers, run.bindings, wanted)
}

// test returns a counterexample without its firings if a query holds in a run, and otherwise nil.
func (s *counterexampleSearch) test(
	ctx context.Context, q Query, run runResult, loads []*resolve.Load,
) *Counterexample {
	switch {
	case q.Binding != nil:
		if o := run.bindings[q.Workload.Index]; o != nil && q.Binding(o) {
			return &Counterexample{Outcome: o, query: q}
		}
	case q.Use != nil:
		if growth := s.fleet.Growth(q.Cluster, *loads[q.Cluster.ID]); q.Use(growth) {
			return &Counterexample{Growth: growth, query: q}
		}
	default:
		left := s.pending.LeavePending(ctx, q.Cluster, *loads[q.Cluster.ID], q.Workload)
		if left.Pods > q.Pending {
			return &Counterexample{Pending: left.Pods, Why: left.Why, Preemptor: left.Preemptor, query: q}
		}
	}
	return nil
}

// affecting keeps the refreshes of a run, and the workloads that change a cluster's pods.
func affecting(c *resolve.Cluster, firings []model.Firing) []model.Firing {
	return slices.DeleteFunc(slices.Clone(firings), func(f model.Firing) bool {
		return f.Kind == model.Propagate && f.Workload.PodChangeIn(c.ID, f.Outcome).None()
	})
}

// shorten drops each firing that a counterexample does not need.
func (s *counterexampleSearch) shorten(ctx context.Context, found *Counterexample) *Counterexample {
	if len(found.Firings) > s.limits.ShortenedFirings {
		return found
	}
	q := found.query
	for i := len(found.Firings) - 1; i >= 0 && s.replaysLeft > 0; i-- {
		if i >= len(found.Firings) || q.Workload != nil && found.Firings[i].Workload == q.Workload {
			continue
		}
		s.replaysLeft--
		run := s.replayOnly(slices.Delete(slices.Clone(found.Firings), i, i+1), q)
		s.pending.Forget()
		if shorter := s.test(ctx, q, run, s.loadsOf(run, q.Cluster)); shorter != nil && shorter.Pending >= found.Pending {
			shorter.Firings = run.firings
			found = shorter
		}
	}
	s.pending.Forget()
	return found
}

// replayOnly fires the start of a run. The workloads after it count only where they free room in the query's cluster.
func (s *counterexampleSearch) replayOnly(start []model.Firing, q Query) runResult {
	run := s.replay(start, q.Cluster)
	later := len(s.movers)
	for _, f := range start {
		if f.Kind == model.Propagate {
			later--
		}
	}
	end := len(run.firings) - later
	for _, f := range run.firings[end:] {
		if q.Binding != nil || f.Workload.PodChangeIn(q.Cluster.ID, f.Outcome).Remove == 0 {
			run.bindings[f.Workload.Index] = f.Workload.Current
		}
	}
	run.firings = run.firings[:end]
	return run
}
