package predict

import (
	"bytes"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/predict/odds"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

func sampled(t testing.TB, p *Prediction, runs int, applyTime, period time.Duration) *odds.Odds {
	t.Helper()
	o, err := p.Odds(t.Context(), odds.Options{Runs: runs, ApplyTime: &applyTime, RefreshPeriod: period})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestSampledRunsAreRunsOfTheNet(t *testing.T) {
	t.Parallel()
	fired := map[model.FiringKind]int{}
	for seed := range rounds(400) {
		mix := fleetgen.Mix{Clusters: 3, Workloads: 6, Replicas: 8, Models: 40, Nodes: 40, Bindings: 30, Odd: seed%3 == 0}
		fleet, options := fleetgen.Random(seed, mix), optionsFor(t, seed)
		if seed%9 == 0 && !bytes.Contains(fleet.JSON(), []byte("overflow")) {
			options.Karmada = configOf(t, karmadaconfig.Oldest, karmadaconfig.Switches{})
		}
		fleet, options = extended(t, seed, fleet, options)
		options.Budget.Markings = 20_000
		p := predicted(t, prepare(t, fleet.JSON(), options))
		// In half of the fleets, several workloads arrive within the lag.
		applyTime := []time.Duration{200 * time.Millisecond, 2 * time.Second}[seed/4%2]
		o := sampled(t, p, 40, applyTime, applyTime*3/4)
		for run := range o.Runs {
			checkSampledRun(t, p, o, run)
			replayed := p.model.NewSampler(o.Workloads(), p.table.SensitiveTo).NewRun()
			for _, f := range o.Firings(run) {
				fired[f.Kind]++
				if !replayed.Replay(f) || f.Kind == model.Propagate && !f.Outcome.Same(o.Binding(run, f.Workload)) {
					t.Errorf("run %d cannot be replayed at %+v", run, f)
				}
			}
		}
		if t.Failed() {
			t.Fatal(describeCase(seed, fleet, options))
		}
	}
	if fired[model.Refresh] == 0 || fired[model.Release] == 0 || fired[model.Settle] == 0 {
		t.Errorf("some kind of firing was never sampled: %v", fired)
	}
}

func checkSampledRun(t *testing.T, p *Prediction, o *odds.Odds, run int) {
	t.Helper()
	for _, w := range p.Fleet.Workloads {
		outcome := o.Binding(run, w)
		checkWithinBounds(t, p, w, outcome)
		if !p.Allows(w, result.Outcome{Status: outcome.Status.String(), Clusters: p.Shares(outcome.Targets)}) {
			t.Errorf("%s is not among the outcomes", p.Fleet.DescribeOutcome(w, outcome))
		}
		for _, c := range p.Fleet.Clusters {
			if pending, most := o.Pending(run, w, c.ID), p.MaxPending(w, c.ID); pending > most {
				t.Errorf("%s has %d pods pending in %s, and the bound is %d", w, pending, c.Name, most)
			}
		}
	}
}

func TestOddsDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(20) {
		mix := fleetgen.Mix{Clusters: 4, Workloads: 12, Replicas: 8, Models: 70, Nodes: 70, Bindings: 30}
		p := boundsOnly(t, fleetgen.Random(seed, mix).JSON(), optionsFor(t, seed))
		var reports [2]*result.Prediction
		for i, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			reports[i] = p.Report(t.Context())
			p.AddOdds(t.Context(), reports[i], sampled(t, p, 300, time.Second, time.Second))
		}
		if !reflect.DeepEqual(reports[0], reports[1]) {
			t.Errorf("seed %d: one core and five give different odds", seed)
		}
	}
}
