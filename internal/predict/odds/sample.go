package odds

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// mostOutcomes limits the runs times their workloads, and so the memory that any --runs can take.
const mostOutcomes = 20_000_000

// Samples is the bindings of many timed runs. It never changes.
type Samples struct {
	// Total is how many runs were drawn. One of Runs stands for several that are equal.
	Total int
	Runs  []Run
	// ApplyTime and RefreshPeriod are the times that the runs have.
	ApplyTime, RefreshPeriod time.Duration

	table *bounds.Table
	fleet *resolve.Fleet
	clock *clock
	seed  uint64
	// workloads has those that runs schedule, in order. positions has each one's place there, by index, or else -1.
	workloads []*resolve.Workload
	positions []int
}

// Run is one sampled run.
type Run struct {
	// Count is how many times it was drawn.
	Count     int
	timetable timetable
	// outcomes is by position.
	outcomes []*policy.Outcome
}

// Sample fires timed runs on all cores. The result is incomplete if ctx ends.
func Sample(ctx context.Context, table *bounds.Table, o Options) *Samples {
	s := newSamples(table, o)
	if !s.Vary() {
		s.takeOnlyRun()
		return s
	}
	s.drawRuns()
	parallel.With(ctx, len(s.Runs), func(r **runner, i int) {
		if *r == nil {
			*r = s.newRunner()
		}
		s.Runs[i].outcomes = (*r).fire(s.Runs[i].timetable)
	})
	return s
}

// newSamples returns samples that have no runs yet.
func newSamples(table *bounds.Table, o Options) *Samples {
	fleet := table.Model().Fleet
	s := &Samples{
		ApplyTime:     o.applyTimeFor(fleet),
		RefreshPeriod: o.RefreshPeriod,
		table:         table,
		fleet:         fleet,
		seed:          o.Seed,
	}
	s.chooseWorkloads()
	s.Total = min(o.runsFor(s.workloads), mostOutcomes/max(1, len(s.workloads)))
	s.clock = newClock(table, s.workloads, s.ApplyTime, s.RefreshPeriod)
	return s
}

// takeOnlyRun is for samples that do not vary.
func (s *Samples) takeOnlyRun() {
	only := Run{Count: s.Total}
	for _, w := range s.workloads {
		only.outcomes = append(only.outcomes, s.table.Of(w).Outcomes[0])
	}
	s.Runs = []Run{only}
}

// varies reports whether a workload can have more than one outcome.
func varies(table *bounds.Table, w *resolve.Workload) bool {
	possible := table.Of(w)
	return !possible.Exact() || len(possible.Outcomes) > 1 || possible.Outcomes[0].Remainder != nil
}

// Vary reports whether any workload can have more than one outcome. If not, one run stands for all.
func (s *Samples) Vary() bool {
	return slices.ContainsFunc(s.workloads, func(w *resolve.Workload) bool { return varies(s.table, w) })
}

// chooseWorkloads leaves out the workloads that always end the same way and change no cluster.
func (s *Samples) chooseWorkloads() {
	movers := s.table.Movers()
	s.positions = slices.Repeat([]int{-1}, len(s.fleet.Workloads))
	for _, w := range s.fleet.Workloads {
		moves := len(movers) > 0 && movers[0] == w
		if moves {
			movers = movers[1:]
		}
		if moves || varies(s.table, w) {
			s.positions[w.Index] = len(s.workloads)
			s.workloads = append(s.workloads, w)
		}
	}
}

// drawRuns draws the timetables, and counts the equal ones.
func (s *Samples) drawRuns() {
	random := rand.New(rand.NewPCG(s.seed, 0))
	known := map[string]int{}
	var t timetable
	var key []byte
	for range s.Total {
		s.clock.draw(&t, random)
		key = t.appendKey(key[:0])
		i, found := known[string(key)]
		if !found {
			i = len(s.Runs)
			known[string(key)] = i
			s.Runs = append(s.Runs, Run{timetable: timetable{slices.Clone(t.lots), slices.Clone(t.refreshes)}})
		}
		s.Runs[i].Count++
	}
}

// Binding returns a workload's outcome in one of Runs.
func (s *Samples) Binding(run int, w *resolve.Workload) *policy.Outcome {
	if position := s.positions[w.Index]; position >= 0 {
		return s.Runs[run].outcomes[position]
	}
	return s.table.Of(w).Outcomes[0]
}

// Workloads lists those that the runs schedule, in order. The others always end the same way, and change no cluster.
func (s *Samples) Workloads() []*resolve.Workload { return s.workloads }

// Firings returns the steps of one of Runs. [model.Run.Replay] fires them again, in a sampler for Workloads.
func (s *Samples) Firings(run int) (firings []model.Firing) {
	if s.Vary() {
		r := s.newRunner()
		r.fire(s.Runs[run].timetable)
		return r.firings
	}
	for _, w := range s.workloads {
		firings = append(firings, model.Firing{Kind: model.Propagate, Workload: w, Outcome: s.Binding(run, w)})
	}
	return firings
}

// Count returns how many of the Total runs pass a test. The test gets each of Runs once.
func (s *Samples) Count(holds func(run int) bool) (count int) {
	for i := range s.Runs {
		if holds(i) {
			count += s.Runs[i].Count
		}
	}
	return count
}

// Outcomes returns a workload's sampled outcomes, the most frequent first.
func (s *Samples) Outcomes(w *resolve.Workload) []Frequency {
	if !varies(s.table, w) {
		return []Frequency{{Outcome: s.Binding(0, w), Count: s.Total}}
	}
	var tally Tally
	for run := range s.Runs {
		tally.Add(s.Binding(run, w), run, s.Runs[run].Count)
	}
	return tally.Frequencies()
}
