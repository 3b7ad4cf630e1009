package budget

import (
	"context"
	"math"
	"sync/atomic"
)

// Meter adds up work, for a command that predicts many times and has to stop somewhere. A unit is what exploring a simple
// marking takes, which is about a microsecond. Work is counted and never timed, so the sums are the same on every
// machine, if they are read only while no other goroutine adds to them.
type Meter struct {
	plain, searching atomic.Int64
	parent           *Meter
}

type meterKey struct{}

// meterOf returns nil for a context that is not metered.
func meterOf(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Metered returns a context in which all work goes on a new meter, as well as on any that ctx has.
func Metered(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{parent: meterOf(ctx)}
	return context.WithValue(ctx, meterKey{}, m), m
}

// Spend puts on the meters of a context some work that no smaller budget would save.
func Spend(ctx context.Context, work int) {
	for m := meterOf(ctx); m != nil; m = m.parent {
		m.plain.Add(int64(work))
	}
}

// SpendOnSearch is Spend for the work of a search, which a smaller budget cuts short.
func SpendOnSearch(ctx context.Context, work int) {
	for m := meterOf(ctx); m != nil; m = m.parent {
		m.searching.Add(int64(work))
	}
}

// Spent returns all the work so far.
func (m *Meter) Spent() int { return int(m.plain.Load() + m.searching.Load()) }

// SpentOnSearch returns the part of it that went to searches.
func (m *Meter) SpentOnSearch() int { return int(m.searching.Load()) }

// PairsPerUnit is how many pairs make a unit of work. A pair is what it takes to schedule a workload, for each cluster
// that it may use.
const PairsPerUnit = 4

// WorkPerMarking is the most work that one marking may take, on average, and still count as one.
const WorkPerMarking = 4

// WorkOfSearch returns the work at which a search of up to so many markings stops.
func (b Budget) WorkOfSearch(markings int) int {
	if b.Markings > DefaultMarkings {
		return math.MaxInt // whoever raises --max-markings has chosen to wait
	}
	return min(max(markings*WorkPerMarking, b.MinSearchWork), b.MaxSearchWork)
}
