package odds

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
)

// pilotRuns is how many runs are fired to learn what one costs.
const pilotRuns = 25

// Within returns options with the most default runs that some work allows, unless they name a number already.
//
// The size of the input says too little where estimators or pod rules have each run go through the nodes many times. So
// a few runs are fired first, and their work is counted.
func (o Options) Within(ctx context.Context, work int, table *bounds.Table, pods *podfit.Result) Options {
	if o.Runs > 0 {
		return o
	}
	pilot := o
	pilot.Runs = pilotRuns
	s := newSamples(table, pilot)
	ctx, meter := budget.Metered(ctx)
	if s.Vary() {
		s.drawRuns()
		// One runner fires them all, since what it remembers of earlier runs changes the work of later ones.
		r := s.newRunner()
		for i := range s.Runs {
			s.Runs[i].outcomes = r.fire(s.Runs[i].timetable)
		}
		budget.Spend(ctx, r.sampler.Work())
	} else {
		s.takeOnlyRun()
	}
	s.WithPods(ctx, pods)
	o.mostRuns = max(1, work*pilotRuns/max(1, meter.Spent()))
	return o
}
