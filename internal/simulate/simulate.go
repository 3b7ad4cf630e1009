package simulate

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Options says what to simulate.
type Options struct {
	Servers []Server
	Load
	Ticks int
	// Repeat is how many times each run is made, with the seeds from Seed upwards.
	Repeat int
	Seed   uint64
	// Grid is the number of cells along each side of phase space, for the entropy.
	Grid int
	// Compare names strategies, and Rebalance the triggers of the planner. Each pair is a run.
	Compare, Rebalance []string
	// Refresh is the ticks between two refreshes of Karmada's summaries, or 0 if they are never stale.
	Refresh int
	Karmada karmadaconfig.Config
	Weights migrate.Weights
	// MaxMoves is the most replicas that the planner moves in a tick.
	MaxMoves int
	// Threshold is the imbalance at which the reactive trigger fires.
	Threshold float64
	// Tau is how much faster the imbalance must rise in each tick for the proactive trigger to fire.
	Tau float64
	// Series keeps every tick of the first repeat, and Frames the servers' positions at some ticks.
	Series, Frames bool
}

// maxFrames is how many ticks an animation shows.
const maxFrames = 100

// Run simulates every pair of a strategy and a trigger, on the same loads.
func Run(ctx context.Context, o Options) (*result.Simulation, error) {
	s := &result.Simulation{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   o.assumptions(),
		Servers:       len(o.Servers),
		Arrivals:      o.Arrivals,
		Ticks:         o.Ticks,
		WarmUp:        o.warmUp(),
		Repeat:        o.Repeat,
		Seed:          o.Seed,
	}
	for _, strategy := range o.Compare {
		for _, trigger := range o.Rebalance {
			s.Runs = append(s.Runs, result.Run{Strategy: strategy, Rebalance: trigger})
		}
	}
	// means has the repeats of the first run, then those of the second, and so on.
	means := make([]result.Measures, len(s.Runs)*o.Repeat)
	parallel.AtMost(ctx, o.runsAtOnce(), len(means), func(i int) {
		means[i] = o.playRepeat(ctx, &s.Runs[i/o.Repeat], i%o.Repeat)
	})
	for i := range s.Runs {
		repeats := means[i*o.Repeat : (i+1)*o.Repeat]
		s.Runs[i].Measures, s.Runs[i].Interval = summarise(repeats)
	}
	return s, ctx.Err()
}

// MostRunning is the most replicas that can run at once.
func (o *Options) MostRunning() float64 {
	return float64(o.Arrivals) * o.MeanReplicas() * o.Duration.High
}

// sizeAtOnce is how many servers and replicas the runs that are played in parallel may hold together.
const sizeAtOnce = 1_000_000

// runsAtOnce keeps the memory of a large simulation from growing with the number of cores.
func (o *Options) runsAtOnce() int {
	return max(1, int(sizeAtOnce/(float64(len(o.Servers))+o.MostRunning())))
}

// warmUp is the first ticks, in which the servers are still filling: two of the longest stays, or half of the run.
func (o *Options) warmUp() int {
	return min(o.Ticks/2, 2*int(o.Duration.High))
}

// playRepeat plays one repeat of a run, and returns its means after the warm-up.
// Only the first repeat adds its ticks to out, so the repeats can be played in parallel.
func (o *Options) playRepeat(ctx context.Context, out *result.Run, repeat int) result.Measures {
	var mean result.Measures
	sums := mean.Fields()
	warmUp := o.warmUp()
	ticksPerFrame := (o.Ticks + maxFrames - 1) / maxFrames
	r := newRun(o)
	r.play(ctx, strategies[out.Strategy], out.Rebalance, o.Seed+uint64(repeat), func(m result.Measures) {
		if r.tick >= warmUp {
			for i, value := range m.Fields() {
				*sums[i] += *value / float64(o.Ticks-warmUp)
			}
		}
		if repeat > 0 {
			return
		}
		tick := result.Tick{Tick: r.tick + 1, Measures: m}
		if o.Series {
			out.Series = append(out.Series, tick)
		}
		if o.Frames && r.tick%ticksPerFrame == 0 {
			out.Frames = append(out.Frames, r.meter.frame(r.tick, m.Centroid))
			out.Curve = append(out.Curve, tick)
		}
	})
	return mean
}
