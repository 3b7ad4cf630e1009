package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/result"
)

func medium(compare ...string) Options {
	return Options{
		Servers: EqualServers(100), Load: Presets["medium"], Ticks: 200, Repeat: 1, Grid: 10, Seed: 1,
		Compare: compare, Rebalance: []string{never}, MaxMoves: 10,
		Karmada: karmadaconfig.Default(), Weights: migrate.Even,
	}
}

func firstRun(t *testing.T, o Options) result.Run {
	t.Helper()
	s, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return s.Runs[0]
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > tolerance {
		t.Errorf("%s: got %g, want %g ± %g", what, got, want, tolerance)
	}
}

// The figures are those of an independent simulation.
func TestTheMiddlePreset(t *testing.T) {
	for _, want := range []struct {
		strategy          string
		entropy, momentum float64
	}{
		{"least-load", 0.51, 0.041},
		{"round-robin", 0.73, 0.076},
	} {
		t.Run(want.strategy, func(t *testing.T) {
			got := firstRun(t, medium(want.strategy))
			expectNear(t, "entropy", got.Entropy, want.entropy, 0.03)
			expectNear(t, "momentum", got.Momentum, want.momentum, 0.005)
			expectNear(t, "temperature", got.Temperature, 0.306, 0.01)
			expectNear(t, "CPU in use", got.Centroid.CPU, 0.55, 0.02)
		})
	}
}

func unequalServers(random *rand.Rand) []Server {
	servers := make([]Server, 1+random.IntN(150))
	for i := range servers {
		cpu := 1000 * (1 + random.Int64N(3))
		memory := 500 * (1 + random.Int64N(3))
		servers[i].Capacity = request{cpu, memory, 30}
		servers[i].Free = request{cpu - 100*random.Int64N(12), memory - 50*random.Int64N(12), random.Int64N(31)}
	}
	return servers
}

func TestTheIndexAgreesWithKarmadasRules(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		o := medium()
		o.Servers = unequalServers(random)
		compared := []manifest.Strategy{manifest.StaticWeights, manifest.DynamicWeights, manifest.Aggregated}
		if seed%4 == 0 {
			o.Karmada.Release = karmadaconfig.Oldest
			compared = compared[:1]
		}
		for _, s := range compared {
			r := newRun(&o)
			loneReplicaServer := newShortcut(r, s)
			rules := newScheduler(r, s)
			for range 60 {
				shape := Shape{Request: request{random.Int64N(900), random.Int64N(400), 1}, Replicas: 1}
				lone := &task{Shape: shape, ticks: 1, tie: policy.Tie(random.IntN(2))}
				want := noServer
				if targets := rules.schedule(lone).Targets; len(targets) > 0 {
					want = int(targets[0].Cluster)
				}
				got := loneReplicaServer(lone)
				if got != want {
					t.Fatalf("seed %d, %s: %+v goes to %d, and by the rules to %d", seed, s, lone, got, want)
				}
				r.start(lone, got)
			}
		}
	}
}

// serversNow takes the running replicas off what the servers had free at the start.
func serversNow(t *testing.T, r *run) []migrate.Server {
	t.Helper()
	var servers []migrate.Server
	for _, s := range r.options.Servers {
		servers = append(servers, migrate.Server{Capacity: s.Capacity[:], Free: s.Free[:]})
	}
	for _, running := range slices.Concat(r.ending...) {
		free := servers[running.server].Free
		for resource, amount := range running.request {
			free[resource] -= amount
			if amount > 0 && free[resource] < 0 {
				t.Fatalf("server %d is overfull", running.server)
			}
		}
	}
	return servers
}

// The measures are kept up as servers change. Here they are taken afresh.
func TestMeasuresMatchTheirDefinitions(t *testing.T) {
	for seed := range uint64(20) {
		o := medium()
		o.Servers = unequalServers(rand.New(rand.NewPCG(seed, 2)))
		o.Ticks = 30
		o.Arrivals = 40
		o.Refresh = int(seed % 3)
		o.Gaussian = seed%2 == 0
		r := newRun(&o)
		r.play(t.Context(), strategies[Strategies[seed%5]], Triggers[seed%3], seed, func(m result.Measures) {
			servers := serversNow(t, r)
			cells := map[[2]int]bool{}
			for i := range servers {
				at := r.meter.point(i)
				cells[[2]int{min(9, int(10*at.cpu)), min(9, int(10*at.memory))}] = true
			}
			when := fmt.Sprintf(" with seed %d in tick %d", seed, r.tick)
			expectNear(t, "imbalance"+when, m.Imbalance, migrate.Imbalance(o.Weights.Loads(servers)), 1e-9)
			expectNear(t, "entropy"+when, m.Entropy, math.Log(float64(len(cells)))/math.Log(100), 1e-9)
		})
	}
}

func TestFewerLargeRunsArePlayedAtOnce(t *testing.T) {
	for _, c := range []struct{ servers, arrivals, want int }{
		{servers: 100, arrivals: 200, want: 476},
		{servers: 100_000, arrivals: 0, want: 10},
		{servers: 1_000_000, arrivals: 200, want: 1},
		{servers: 100, arrivals: 2_000_000, want: 1},
	} {
		o := medium()
		o.Servers = EqualServers(c.servers)
		o.Arrivals = c.arrivals
		if got := o.runsAtOnce(); got != c.want {
			t.Errorf("%d servers and %d arrivals: got %d runs at once, want %d", c.servers, c.arrivals, got, c.want)
		}
	}
}

func TestStaleSummariesRefuseTasks(t *testing.T) {
	o := medium("dynamic")
	fresh := firstRun(t, o)
	o.Refresh = 1
	stale := firstRun(t, o)
	if fresh.Refused != 0 || stale.Refused < 10 {
		t.Errorf("refused with fresh summaries: %g; with stale ones: %g", fresh.Refused, stale.Refused)
	}
}

func TestConfidenceInterval(t *testing.T) {
	mean, interval := summarise([]result.Measures{{Entropy: 1}, {Entropy: 2}, {Entropy: 3}})
	expectNear(t, "mean", mean.Entropy, 2, 1e-9)
	expectNear(t, "interval", interval.Entropy, 2.484, 1e-3)
	expectNear(t, "t with 20 degrees of freedom", studentT(20), 2.086, 1e-3)
}
