package model

import (
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

func modelOf(t *testing.T, objects fleetgen.Fleet) *Model {
	t.Helper()
	karmada := karmadaconfig.Default()
	applied, problems := manifest.NewReader(karmada).ReadText(t.Context(), manifest.Path{Name: "fleet.json"}, objects.JSON())
	if problems != nil {
		t.Fatal(problems)
	}
	input, _ := state.Of(&manifest.Set{}).Apply(applied)
	fleet, err := resolve.Resolve(t.Context(), input, resolve.Config{Karmada: karmada, Budget: budget.Default()})
	if err != nil {
		t.Fatal(err)
	}
	return &Model{Fleet: fleet, Timing: Any}
}

// finalOutcomes returns the keys of the outcomes in a graph's final markings, as Graph.known has them.
func finalOutcomes(g *Graph) map[string]bool {
	keys := map[string]bool{}
	for _, final := range g.Final() {
		for i, o := range g.Marking(final).Bindings() {
			keys[string(g.keyOf(g.net.fleet.Workloads[i], o))] = true
		}
	}
	return keys
}

const markingsInTests = 40_000

// forRandomFleets runs a test on some fleets, most of whose clusters have resource models. PROPERTY_SCALE multiplies them.
func forRandomFleets(t *testing.T, quick uint64, test func(*Model)) {
	t.Helper()
	scale, _ := strconv.ParseUint(os.Getenv("PROPERTY_SCALE"), 10, 64) // 0 if it is not set
	for seed := range quick * max(1, scale) {
		mix := fleetgen.Mix{Clusters: 3, Workloads: 5, Replicas: 6, Models: 70, Bindings: 30, Odd: seed%3 == 0}
		fleet := fleetgen.Random(seed, mix)
		test(modelOf(t, fleet))
		if t.Failed() {
			t.Fatalf("seed %d\n%s", seed, fleet.YAML())
		}
	}
}

// netOfSummaries has every workload read every summary.
func netOfSummaries(m *Model) *Net {
	details := slices.Repeat([]Detail{WithSummary}, len(m.Fleet.Clusters))
	return m.Scheduling(oneByOne(m.Fleet.Workloads), details, m.fullScope().sensitiveTo)
}

func TestLookingAheadLosesNoOutcome(t *testing.T) {
	t.Parallel()
	halved := 0
	forRandomFleets(t, 120, func(m *Model) {
		whole := m.FullForBindings().Explore(t.Context(), markingsInTests)
		if !whole.Complete() {
			return
		}
		ahead := netOfSummaries(m).Explore(t.Context(), markingsInTests)
		if want := finalOutcomes(whole); !ahead.Complete() || !maps.Equal(ahead.known, want) {
			t.Errorf("%d outcomes, and the whole net has %d", len(ahead.known), len(want))
		}
		plain := netOfSummaries(m)
		if 2*ahead.Markings() <= plain.net.Explore(t.Context(), plain.start, markingsInTests).Markings() {
			halved++
		}
	})
	if halved < 10 {
		t.Errorf("looking ahead halved the markings of only %d fleets", halved)
	}
}

// The argument is by induction: no firing lets a reader meet an estimate that was not foreseen before it.
func TestNoFiringWidensTheEstimatesAhead(t *testing.T) {
	t.Parallel()
	narrowed := 0
	forRandomFleets(t, 60, func(m *Model) {
		n := netOfSummaries(m)
		graph := n.net.Explore(t.Context(), n.start, 500)
		l := n.newLookahead(nil)
		l.steps = math.MaxInt
		for from := range graph.Markings() {
			before := estimatesAhead(l, graph.Marking(from))
			for _, edge := range graph.EdgesFrom(from) {
				for key, after := range estimatesAhead(l, graph.Marking(edge.To)) {
					if after&^before[key] != 0 {
						t.Errorf("%s lets %s meet a new estimate in slot %d", edge.Text, key.reader, key.slot)
						return
					}
					if after != before[key] {
						narrowed++
					}
				}
			}
		}
	})
	if narrowed < 1000 {
		t.Errorf("only %d firings ruled out an estimate", narrowed)
	}
}

type readerSlot struct {
	reader *resolve.Workload
	slot   int32
}

func estimatesAhead(l *lookahead, m *net.Marking) map[readerSlot]estimateSet {
	var waiting []waitingClass
	for colour, count := range l.n.services.Tokens(m) {
		waiting = append(waiting, waitingClass{l.n.fleet.Workloads[colour], count})
	}
	sets := map[readerSlot]estimateSet{}
	for i, class := range waiting {
		r := l.readerOf(class.workload)
		for _, slot := range r.slots {
			from := l.stateIn(m, l.n.clusters[r.FeasibleClusters[slot]])
			sets[readerSlot{r.Workload, slot}], _ = l.estimates(r, slot, from, l.without(l.queueOf(waiting), i))
		}
	}
	return sets
}

func TestSeekFindsEveryShareThatIsPossible(t *testing.T) {
	t.Parallel()
	forRandomFleets(t, 60, func(m *Model) {
		whole := m.FullForBindings().Explore(t.Context(), markingsInTests)
		if !whole.Complete() {
			return
		}
		sought := map[*resolve.Workload][]policy.Target{}
		for _, w := range m.Fleet.Workloads {
			all := whole.Occurrences(w)
			sought[w] = slices.Clone(all[len(all)-1].Outcome.Targets)
		}
		graph := netOfSummaries(m).Seek(t.Context(), markingsInTests, sought)
		for w, shares := range sought {
			if len(shares) > 0 {
				t.Errorf("%s is not found to get %v", w, shares)
			}
		}
		for key := range graph.known {
			if !whole.known[key] {
				t.Error("an outcome is found that the whole net lacks")
			}
		}
	})
}
