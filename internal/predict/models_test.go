package predict

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// The tests in this file are about the arguments that bounds have under resource models.

// withoutTightening predicts a fleet as boundsOnly does, but without those arguments.
func withoutTightening(t testing.TB, text []byte, options Options) *Prediction {
	t.Helper()
	options.Budget = budget.For(1)
	options.Budget.TighteningSteps = 0
	return predicted(t, prepare(t, text, options))
}

func TestBoundsUnderModelsHoldInTheWholeNet(t *testing.T) {
	t.Parallel()
	narrower := 0
	for seed := range rounds(200) {
		mix := fleetgen.Mix{Clusters: 3, Workloads: 4, Replicas: 5, Models: 100, Nodes: 40, Bindings: 25, Odd: seed%3 == 0}
		fleet, options := fleetgen.Random(seed, mix), optionsFor(t, seed)
		if seed%2 == 0 {
			fleet, options = extended(t, seed, fleet, options)
		}
		if seed%3 == 1 { // a large fleet cannot afford widening, and is narrowed
			options.Budget.WideningPairs = 0
		}
		p := boundsOnly(t, fleet.JSON(), options)
		want := finalOutcomes(t, p.Fleet, p.model.FullForBindings(), 10_000)
		if want == nil {
			continue
		}
		tight := p.tight(t.Context())
		searched := predicted(t, prepare(t, fleet.JSON(), options))
		for i, w := range p.Fleet.Workloads {
			checkPossible(t, p, w, want[i])
			checkPossible(t, searched, searched.Fleet.Workloads[i], want[i])
			checkTight(t, p, w, tight[i], want[i])
		}
		if t.Failed() {
			t.Fatal(describeCase(seed, fleet, options))
		}
		if widths(p) < widths(withoutTightening(t, fleet.JSON(), options)) {
			narrower++
		}
	}
	if narrower < 5 {
		t.Errorf("the arguments narrowed the bounds of only %d fleets", narrower)
	}
}

// checkTight fails if a workload is called tight though the whole net does not reach an end of its ranges.
func checkTight(t *testing.T, p *Prediction, w *resolve.Workload, tight bool, all outcomeSet) {
	t.Helper()
	reached := policy.NoBounds(len(w.FeasibleClusters))
	for _, o := range all {
		reached.Cover(w.FeasibleClusters, o)
	}
	if tight && !slices.Equal(reached.Ranges, p.Possible(w).Ranges) {
		t.Errorf("%s is tight with %v, and the whole net has %v", w, p.Possible(w).Ranges, reached.Ranges)
	}
}

// widths adds up the ranges and the statuses of all workloads.
func widths(p *Prediction) (sum int) {
	for _, w := range p.Fleet.Workloads {
		sum += len(p.Possible(w).Statuses.List())
		for _, shares := range p.Possible(w).Ranges {
			sum += int(shares.Max - shares.Min)
		}
	}
	return sum
}

// TestDirectedRunsStayWithinBounds uses batches that are just full enough for the worst runs to matter.
func TestDirectedRunsStayWithinBounds(t *testing.T) {
	t.Parallel()
	cleared, stopped := 0, 0
	for seed := range rounds(40) {
		random := rand.New(rand.NewPCG(seed, 5))
		batch := fleetgen.RandomModelledBatch(seed)
		batch.Apps, batch.Clusters, batch.Load = 6+random.IntN(24), 2+random.IntN(5), 0.1+0.5*random.Float64()
		fleet := batch.Fleet()
		for i, node := range fleet.Of("Node") {
			if seed%3 == 0 && i%3 == 0 { // so that a node can run out of pod slots
				fleetgen.Dig(node, "status", "allocatable")["pods"] = "12"
			}
		}
		p, loose := boundsOnly(t, fleet.JSON(), DefaultOptions()), withoutTightening(t, fleet.JSON(), DefaultOptions())
		movers := loose.table.Movers()
		runner := directed.NewRunner(loose.table, movers)
		for i, c := range p.Fleet.Clusters {
			if loose.pods.AtRisk(loose.Fleet.Clusters[i]) && !p.pods.AtRisk(c) {
				cleared++
			}
			last := movers[random.IntN(len(movers))]
			goals := []directed.Goal{{Crowded: []policy.ClusterID{c.ID}}, {Crowded: last.FeasibleClusters, Last: last}}
			for _, goal := range goals {
				for _, packing := range runner.Packings() {
					run := runner.Fire(directed.Plan{Goal: goal, Packing: packing})
					stopped += checkDirectedRun(t, p, run.Firings, random)
				}
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d, %+v", seed, batch)
		}
	}
	if cleared < 10 || stopped < 10 {
		t.Errorf("%d clusters were proven not to overflow, and %d refreshes met a full node", cleared, stopped)
	}
}

// checkDirectedRun fires the steps of a run, which are of another copy of the fleet, in the whole net.
// It returns how many of them stopped Karmada's count.
func checkDirectedRun(t *testing.T, p *Prediction, firings []model.Firing, random *rand.Rand) (stopped int) {
	t.Helper()
	run := p.model.Full().NewRun()
	for _, f := range firings {
		if f.Kind == model.Refresh {
			if refresh, _ := run.RefreshPacked(f.Cluster, f.Packing); refresh.StopsCount {
				stopped++
			}
			continue
		}
		w := p.Fleet.Workloads[f.Workload.Index]
		checkWithinBounds(t, p, w, f.Outcome)
		checkWithinBounds(t, p, w, run.Schedule(w, w.Ties, sameOrFirst(f.Outcome)))
	}
	for _, c := range p.Fleet.Clusters {
		smallFirst := random.IntN(2) == 0
		run.SettleInOrder(c.ID, func(a, b resolve.PodID) int {
			if !smallFirst {
				a, b = b, a
			}
			return slices.Compare(p.Fleet.ClassOf(c, a).Request, p.Fleet.ClassOf(c, b).Request)
		})
		for _, w := range p.Fleet.Workloads {
			if pending := run.PendingOf(w, c.ID); pending > p.MaxPending(w, c.ID) {
				t.Errorf("%s has %d pending in %s, above its bound", w, pending, c.Name)
			}
		}
	}
	return stopped
}

func sameOrFirst(o *policy.Outcome) model.Choice {
	return func(outcomes []*policy.Outcome) *policy.Outcome {
		return outcomes[max(0, slices.IndexFunc(outcomes, o.Same))]
	}
}
