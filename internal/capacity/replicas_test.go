package capacity

import (
	"reflect"
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// quick has a small budget, since the tests make thousands of predictions.
func quick() predict.Options {
	options := predict.DefaultOptions()
	options.Budget = budget.For(2000)
	return options
}

func predicted(t *testing.T, fleet fleetgen.Fleet, options predict.Options) *predict.Prediction {
	t.Helper()
	applied, problems := manifest.NewReader(options.Karmada).ReadText(t.Context(), manifest.Path{Name: "all.json"}, fleet.JSON())
	if problems != nil {
		t.Fatal(problems)
	}
	s, _ := state.Of(&manifest.Set{}).Apply(applied)
	p, err := predict.Predict(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func capacities(t *testing.T, p *predict.Prediction) []result.WorkloadCapacity {
	t.Helper()
	scalable := slices.DeleteFunc(slices.Clone(p.Fleet.Workloads), func(w *resolve.Workload) bool { return !IsScalable(w) })
	answer, err := Replicas(t.Context(), p, scalable)
	if err != nil {
		t.Fatal(err)
	}
	return answer.Workloads
}

func randomFleet(seed uint64, workloads int) fleetgen.Fleet {
	mix := fleetgen.Mix{Clusters: 4, Workloads: workloads, Replicas: 8, Models: 40, Nodes: 50, Bindings: 50}
	switch fleet := fleetgen.Random(seed, mix); seed % 4 {
	case 0:
		return fleetgen.Constrained(seed, fleet)
	case 1:
		return fleetgen.Overridden(seed, fleet)
	default:
		return fleet
	}
}

// withReplicas edits one workload's file, and returns what predict then says of it, and whether others can be pending.
func withReplicas(t *testing.T, seed uint64, ref result.Ref, replicas int32) (w result.Workload, othersPending []string) {
	t.Helper()
	fleet := randomFleet(seed, 2)
	for _, object := range fleet.Of(ref.Kind) {
		if fleetgen.Dig(object, "metadata")["name"] == ref.Name {
			fleetgen.Dig(object, "spec")["replicas"] = replicas
		}
	}
	for _, each := range predicted(t, fleet, quick()).Report(t.Context()).Workloads {
		if each.Ref == ref {
			w = each
		} else if mayBePending(each) {
			othersPending = append(othersPending, each.Name)
		}
	}
	return w, othersPending
}

func mayBePending(w result.Workload) bool {
	hasPending := func(c result.ClusterPlacement) bool { return c.MaxPending > 0 }
	return w.ElsewhereMaxPending > 0 || slices.ContainsFunc(w.Clusters, hasPending)
}

func isAlwaysScheduled(w result.Workload) bool { return w.Status == "Scheduled" && w.Statuses == nil }

func TestCountsHoldAgainstPredict(t *testing.T) {
	bounded, differing := 0, 0
	for seed := range uint64(150) {
		p := predicted(t, randomFleet(seed, 2), quick())
		for _, c := range capacities(t, p) {
			_, pendingAnyway := withReplicas(t, seed, c.Ref, 0)
			for _, w := range withWaitingPods(p.Fleet) {
				if p.MayBePending(w) {
					pendingAnyway = append(pendingAnyway, w.Key.Name)
				}
			}
			accepts := func(replicas int32) bool {
				w, _ := withReplicas(t, seed, c.Ref, replicas)
				return isAlwaysScheduled(w)
			}
			runs := func(replicas int32) bool {
				w, others := withReplicas(t, seed, c.Ref, replicas)
				isNew := func(name string) bool { return !slices.Contains(pendingAnyway, name) }
				return isAlwaysScheduled(w) && !mayBePending(w) && !slices.ContainsFunc(others, isNew)
			}
			if c.AcceptsAny && !accepts(100_000) || !c.AcceptsAny && (c.Accepted > 0 && !accepts(c.Accepted) || accepts(c.Accepted+1)) {
				t.Errorf("seed %d: predict does not accept just %d of %s", seed, c.Accepted, c.Ref)
			}
			if c.Limit != nil && (c.Runs > 0 && !runs(c.Runs) || c.Exact && runs(c.Runs+1)) {
				t.Errorf("seed %d: predict does not run just %d of %s", seed, c.Runs, c.Ref)
			}
			if c.Runs > 0 && !c.AcceptsAny {
				bounded++
			}
			if c.Runs > 0 && c.Runs < c.Accepted {
				differing++
			}
		}
	}
	if bounded < 20 || differing < 20 {
		t.Errorf("only %d workloads had a limit in Karmada, and %d one in a member", bounded, differing)
	}
}

func TestCalculationAgreesWithTrials(t *testing.T) {
	byTrials := quick()
	byTrials.Budget.CapacityCompetitors = 0
	calculated := byTrials
	calculated.Budget.CapacityPairs = 0
	// In this fleet only a search shows how many pods their own spread constraint admits.
	seeds := []uint64{760}
	for seed := range uint64(150) {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		want := capacities(t, predicted(t, randomFleet(seed, 5), byTrials))
		got := capacities(t, predicted(t, randomFleet(seed, 5), calculated))
		for i := range want {
			// Where several clusters fill up at once, either may be named.
			got[i].Limit, want[i].Limit = nil, nil
			if !reflect.DeepEqual(got[i], want[i]) {
				t.Errorf("seed %d: calculated %#v, and trials give %#v", seed, got[i], want[i])
			}
		}
	}
}

func TestLargest(t *testing.T) {
	for answer := range int64(40) {
		for guess := range int64(45) {
			calls := 0
			got := largest(guess, 39, func(n int64) bool {
				calls++
				return n <= answer
			})
			if got != answer || guess == answer && calls > 2 {
				t.Errorf("from %d it finds %d in %d calls, want %d", guess, got, calls, answer)
			}
		}
	}
}
