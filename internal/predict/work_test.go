package predict

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var competing = fleetgen.Mix{Clusters: 3, Workloads: 6, Replicas: 8, Models: 40, Nodes: 40, Bindings: 30}

// withSearchWork predicts a fleet with a limit on the work of each search, and returns the work of all its searches.
func withSearchWork(t *testing.T, seed uint64, limit int) (*Prediction, int) {
	t.Helper()
	options := DefaultOptions()
	options.Budget.MinSearchWork, options.Budget.MaxSearchWork = limit, limit
	ctx, meter := budget.Metered(t.Context())
	p, err := prepare(t, fleetgen.Random(seed, competing).JSON(), options).Predict(ctx, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p, meter.SpentOnSearch()
}

func TestSearchThatRunsOutOfWorkLeavesSoundBounds(t *testing.T) {
	t.Parallel()
	stopped := 0
	for seed := range rounds(60) {
		whole, wholeWork := withSearchWork(t, seed, 200_000)
		cut, cutWork := withSearchWork(t, seed, 20)
		if cutWork < wholeWork/2 {
			stopped++
		}
		for i, w := range whole.Fleet.Workloads {
			for _, outcome := range whole.table.Of(w).Outcomes {
				checkWithinBounds(t, cut, cut.Fleet.Workloads[i], outcome)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	if stopped < 10 {
		t.Errorf("the limit stopped the searches of only %d fleets", stopped)
	}
}

func TestWorkDoesNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for seed := range uint64(30) {
		runtime.GOMAXPROCS(1)
		_, onOne := withSearchWork(t, seed, 50_000)
		runtime.GOMAXPROCS(5)
		_, onFive := withSearchWork(t, seed, 50_000)
		if onOne != onFive {
			t.Errorf("seed %d: the work is %d on one core, and %d on five", seed, onOne, onFive)
		}
	}
}

func withoutFirstOverride(s *state.State) *state.State {
	set := *s.Set
	first := slices.IndexFunc(set.Objects, func(o manifest.Object) bool {
		return strings.HasSuffix(o.Head().Kind, "OverridePolicy")
	})
	set.Objects = slices.Delete(slices.Clone(set.Objects), first, first+1)
	return s.With(&set)
}

// Each fleet loses an override, and is predicted again with the cache that it filled before.
func TestOverrideCacheChangesNoAnswer(t *testing.T) {
	t.Parallel()
	for seed := range rounds(60) {
		options := DefaultOptions()
		options.Budget = budget.For(1000)
		fleet := fleetgen.Overridden(seed, fleetgen.Random(seed, competing))
		first := predicted(t, prepare(t, fleet.JSON(), options))

		edited := withoutFirstOverride(first.Input)
		cached, err := Predict(t.Context(), edited, first.Options)
		if err != nil {
			t.Fatal(err)
		}
		fresh, err := Predict(t.Context(), edited, options)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(cached.Report(t.Context()), fresh.Report(t.Context())) {
			t.Errorf("seed %d: the cache changes the prediction", seed)
		}
	}
}
