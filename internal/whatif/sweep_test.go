package whatif

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/internal/whatif/outage"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// A sweep recomputes only what a failure touches. A scenario recomputes everything.
func TestSweepAgreesWithScenarios(t *testing.T) {
	compared := 0
	for seed := range seeds(100) {
		m, fleet := failingFleet(t, seed)
		p := analyse(t, m)
		// A scenario's extra rounds are retries, which a sweep gives only to what it moves.
		evicts := func(c *resolve.Cluster) bool { return c.Object.Evicts() }
		if p.MayRefuse() || slices.ContainsFunc(p.Fleet.Clusters, evicts) {
			continue
		}
		sweep, err := outage.SweepAll(t.Context(), p, "cluster", 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range sweep.Failures {
			steps := "- fail: {cluster: " + failure.Failed[0] + "}\n- wait: 1h\n"
			byStep := statusesByStep(t, m, steps, allBranches)
			const afterWait = 2
			if len(byStep) <= afterWait {
				continue
			}
			for _, survivor := range failure.Workloads {
				checkSurvivor(t, survivor, byStep[afterWait])
				compared++
			}
			if t.Failed() {
				t.Fatalf("seed %d, %s fails\n%s", seed, failure.Failed, fleet.YAML())
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d workloads were compared", compared)
	}
}

func checkSurvivor(t *testing.T, survivor result.Survivor, statuses []result.WorkloadStatus) {
	t.Helper()
	i := slices.IndexFunc(statuses, func(status result.WorkloadStatus) bool { return status.Ref == survivor.Ref })
	truth := statuses[i]
	certain := survivor.Exact && truth.MinServing == truth.Serving
	if survivor.Serving > truth.Serving || certain && survivor.Expected != truth.Serving {
		t.Errorf("the sweep gives %+v, the scenario %d in %+v", survivor, truth.Serving, truth.Clusters)
	}
}

// zonedFleet returns a random fleet in which each cluster has a region and one to three zones.
func zonedFleet(seed uint64, random *rand.Rand) fleetgen.Fleet {
	fleet := fleetgen.Random(seed, fleetgen.Mix{Clusters: 5, Workloads: 3, Replicas: 7, Bindings: 20})
	for _, object := range fleet {
		if object["kind"] != "Cluster" {
			continue
		}
		var zones fleetgen.List
		for _, zone := range random.Perm(5)[:1+random.IntN(3)] {
			zones = append(zones, fmt.Sprint("z", zone))
		}
		spec := fleetgen.Dig(object, "spec")
		delete(spec, "zone")
		spec["zones"] = zones
		spec["region"] = fmt.Sprint("r", random.IntN(3))
	}
	return fleet
}

// brokenBy returns the workloads for which check shows a breach of a survives rule.
func brokenBy(t *testing.T, p *predict.Prediction, survives string) map[string]bool {
	t.Helper()
	name := writeFile(t, "rules: [{name: outlasts, survives: "+survives+"}]")
	rules, err := check.ReadRules(name, manifest.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	broken := map[string]bool{}
	for _, f := range check.Run(t.Context(), p, check.Options{Rules: rules, FailOn: result.Error}).Findings {
		if f.Rule == "outlasts" && !f.Undecided {
			broken[f.Object] = true
		}
	}
	return broken
}

// leastServing returns the fewest replicas of each workload that serve after any failure of a sweep.
func leastServing(t *testing.T, p *predict.Prediction, kind string, count int) map[result.Ref]int64 {
	t.Helper()
	sweep, err := outage.SweepAll(t.Context(), p, kind, count)
	if err != nil {
		t.Fatal(err)
	}
	least := map[result.Ref]int64{}
	for _, w := range p.Fleet.Workloads {
		least[predict.RefOf(w.Key)] = p.Serving(w, p.Fleet.Down(kind, nil))
	}
	for _, failure := range sweep.Failures {
		for _, survivor := range failure.Workloads {
			least[survivor.Ref] = min(least[survivor.Ref], survivor.Serving)
		}
	}
	return least
}

func TestSurvivesAgreesWithTheSweep(t *testing.T) {
	var held, broken int
	for seed := range seeds(150) {
		random := rand.New(rand.NewPCG(seed, 15))
		p := analyse(t, buildModel(t, zonedFleet(seed, random), predict.DefaultOptions()))
		kind := []string{"zone", "zone", "region", "cluster"}[seed%4]
		count := min(1+random.IntN(3), len(p.Fleet.Domains(kind)))
		least := leastServing(t, p, kind, count)

		for replicas := int64(1); replicas <= 6; replicas++ {
			rule := fmt.Sprintf("{failure: %s, count: %d, replicas: %d}", kind, count, replicas)
			got := brokenBy(t, p, rule)
			want := map[string]bool{}
			for _, w := range p.Fleet.Workloads {
				switch {
				case !p.Possible(w).Exact(): // the sweep gives only a bound
					delete(got, w.String())
				case w.HasReplicas() && least[predict.RefOf(w.Key)] < replicas:
					want[w.String()] = true
					broken++
				default:
					held++
				}
			}
			if !maps.Equal(got, want) {
				t.Errorf("seed %d, %s: check finds %v broken, and the sweep %v", seed, rule, got, want)
			}
		}
	}
	if held < 100 || broken < 100 {
		t.Errorf("the fleets do not try both verdicts often enough: the rule held %d times and broke %d", held, broken)
	}
}

// A directed run is a run, so it never leaves fewer replicas serving than the sweep's bound.
func TestWitnessesOfAFailureStayWithinTheSweep(t *testing.T) {
	belowExpected := 0
	for seed := range seeds(42) {
		m, fleet := outageFleet(t, seed)
		m.Options.Budget = budget.For(1) // bounds, as on a large fleet
		m.Options.Budget.MergedPairs = budget.Default().MergedPairs
		m.Options.Budget.Witness.Runs = 80
		p := analyse(t, m)
		sweep, err := outage.SweepAll(t.Context(), p, "region", min(1, len(p.Fleet.Domains("region"))))
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range sweep.Failures {
			for _, survivor := range failure.Workloads {
				i := slices.IndexFunc(p.Fleet.Workloads, func(w *resolve.Workload) bool { return predict.RefOf(w.Key) == survivor.Ref })
				search := outage.NewWitnessSearch(t.Context(), p)
				down := p.Fleet.Down("region", failure.Failed)
				serving, found, err := search.FallShort(t.Context(), down, p.Fleet.Workloads[i], survivor.Expected)
				if err != nil {
					t.Fatal(err)
				}
				if found && serving < survivor.Serving {
					const format = "seed %d, %s fails: a run leaves %d of %s, and the sweep at least %d\n%s"
					t.Fatalf(format, seed, failure.Failed, serving, survivor.Ref, survivor.Serving, fleet.YAML())
				}
				if found {
					belowExpected++
				}
			}
		}
	}
	if belowExpected < 5 {
		t.Errorf("only %d runs were worse than the expected one", belowExpected)
	}
}

// The run in which a workload serves the fewest before a failure need not be the one in which it loses the most.
func TestLostBoundsEveryOutcome(t *testing.T) {
	compared := 0
	for seed := range seeds(200) {
		fleet := fleetgen.Random(seed, fleetgen.Mix{Clusters: 3, Workloads: 4, Replicas: 8})
		set, _ := manifest.NewReader(karmadaconfig.Default()).ReadText(t.Context(), manifest.Path{Name: "-"}, fleet.JSON())
		applied, _ := state.Of(&manifest.Set{}).Apply(set)
		p, err := predict.Predict(t.Context(), applied, predict.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		sweep, err := outage.SweepAll(t.Context(), p, "cluster", 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, failure := range sweep.Failures {
			cluster := p.Fleet.Cluster(failure.Failed[0]).ID
			for _, survivor := range failure.Workloads {
				isIt := func(w *resolve.Workload) bool { return predict.RefOf(w.Key) == survivor.Ref }
				w := p.Fleet.Workloads[slices.IndexFunc(p.Fleet.Workloads, isIt)]
				slot, _ := w.Slot(cluster)
				for _, outcome := range p.Possible(w).Outcomes {
					compared++
					if running := p.Running(w, outcome)[slot]; survivor.Lost < running {
						t.Errorf("seed %d: %s loses at most %d in %s, where %d can run", seed, w, survivor.Lost, failure.Failed, running)
					}
				}
			}
		}
	}
	if compared < 500 {
		t.Errorf("only %d outcomes were compared", compared)
	}
}
