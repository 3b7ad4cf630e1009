// Package witness finds runs in which something holds, such as that a rule is broken.
//
// Bounds can only say that something may happen. A [Counterexample] is a firing sequence in which it does, which is the
// difference between an undecided check and a failed one.
//
// [Find] first looks through the outcomes that are known. For the rest it tries the runs that exploration found, and
// then random runs that lean towards the query. It is seeded, so the same input gives the same counterexamples.
package witness

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Query asks for a run in which something holds: of a workload's binding, of its pending pods in a cluster, or of a
// cluster's use.
type Query struct {
	Workload *resolve.Workload
	Cluster  *resolve.Cluster
	// Binding tests the workload's outcome.
	Binding func(*policy.Outcome) bool
	// Refusal is true if that test asks just whether Karmada refuses the workload.
	Refusal bool
	// Use tests what the run adds to the cluster's summary.
	Use func(growth resources.Vector) bool
	// Pending is for a query with neither test. It asks whether more pods than this can be left pending.
	Pending int64
}

// Counterexample is a run that a query asked for.
type Counterexample struct {
	// Firings is the start of the run. The other workloads follow in input order, with no more refreshes.
	Firings []model.Firing
	// Expected is true if the query holds in the expected run.
	Expected bool

	// Outcome, Growth or Pending is set, by the kind of query. Why says what the pending pods lack.
	Outcome *policy.Outcome
	Growth  resources.Vector
	Pending int64
	Why     string
	// Preemptor owns the pod that took the place of the pending ones, if they were preempted.
	Preemptor string

	query Query
}

// Find returns a counterexample for each query that it can.
// A query about an exact workload's binding always gets one if there is one. The others need searching to be true.
func Find(ctx context.Context, p *predict.Prediction, queries []*Query, searching bool) map[*Query]*Counterexample {
	all := make([]*openQuery, len(queries))
	var open []*openQuery
	failed := false
	for i, query := range queries {
		q := &openQuery{Query: *query}
		all[i] = q
		if q.Binding != nil {
			q.found = amongKnownOutcomes(p, *query)
		}
		if q.found != nil {
			failed = true
		} else if q.Binding == nil || !p.Listable(q.Workload) {
			open = append(open, q)
		}
	}
	if len(open) > 0 && searching {
		newCounterexampleSearch(p, open, failed).run(ctx)
	}
	found := map[*Query]*Counterexample{}
	for i, q := range all {
		if q.isAnswered() {
			found[queries[i]] = q.found
		}
	}
	return found
}

// openQuery is a query with its counterexample, once there is one.
type openQuery struct {
	Query
	found *Counterexample
}

func (q *openQuery) isAnswered() bool { return q.found != nil }

func amongKnownOutcomes(p *predict.Prediction, q Query) *Counterexample {
	w := q.Workload
	outcomes := w.InitialOutcomes
	if p.Possible(w).Exact() {
		outcomes = p.Possible(w).Outcomes
	}
	for _, outcome := range outcomes {
		tried := 0
		for o := range outcome.Drawn() {
			if q.Binding(o) {
				firings := p.Stages().Search.ShortestPath(w, o)
				return &Counterexample{Firings: firings, Expected: q.Binding(p.Expected(w)), Outcome: o, query: q}
			}
			tried++
			if tried > p.Options.Budget.RemainderResults {
				break
			}
		}
	}
	return nil
}
