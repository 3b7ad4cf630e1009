package whatif

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
	"github.com/karmadapn/karmadapn/internal/whatif/timeline"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// outageSteps returns failures, drains and what people do after them, mostly of the same two clusters.
func outageSteps(prepared *predict.Prepared, random *rand.Rand) string {
	fleet := prepared.Fleet
	clusters := random.Perm(len(fleet.Clusters))
	var text strings.Builder
	for step := range 5 {
		workload := fleet.Workloads[random.IntN(len(fleet.Workloads))].Key.Name
		c := fleet.Clusters[clusters[random.IntN(min(2, len(clusters)))]]
		domain := "{cluster: " + c.Name + "}"
		if region := c.Object.Spec.Region; region != "" && random.IntN(2) == 0 {
			domain = "{region: " + region + "}"
		}
		drain := "{cluster: " + c.Name + ", key: drain, effect: NoExecute}"
		choices := []string{
			"fail: " + domain, "taint: " + drain, "fail: " + domain,
			"recover: " + domain, "untaint: " + drain, "wait: 1m", "wait: 30m", "wait: 30m",
			"taint: {cluster: " + c.Name + ", key: closed, effect: NoSchedule}",
			"rebalance: {workload: " + workload + "}",
			fmt.Sprintf("scale: {workload: %s, replicas: %d}", workload, random.IntN(12)),
		}
		if step == 0 {
			choices = choices[:3]
		}
		text.WriteString("- " + choices[random.IntN(len(choices))] + "\n")
	}
	return text.String()
}

// outageFleet returns a small random fleet in which outages evict, and the options under which it is bounded.
func outageFleet(t *testing.T, seed uint64) (*predict.Prepared, fleetgen.Fleet) {
	t.Helper()
	mix := fleetgen.Mix{Clusters: 5, Workloads: 4, Replicas: 8, Bindings: 40, Models: 30, Nodes: 15}
	fleet := append(fleetgen.Random(seed, mix), fleetgen.TaintPolicy())
	switches := karmadaconfig.Switches{NoExecuteEviction: true}
	karmada, err := karmadaconfig.New(karmadaconfig.Latest, []string{"Failover=true"}, switches)
	if err != nil {
		t.Fatal(err)
	}
	options := predict.DefaultOptions()
	options.Karmada = karmada
	options.Timing = []predict.Timing{predict.Any, predict.Settled, predict.Burst}[seed%3]
	// With small budgets, the arguments for large fleets are tried too.
	options.Budget.MergedBindings = []int{1, 3, 64, 1}[seed%4]
	if seed%5 == 0 {
		options.Budget.MergedPairs = 0
	}
	return buildModel(t, fleet, options), fleet
}

// checkCoversRound fails the test if some bounds leave out what a round of the whole timeline is known to do.
func checkCoversRound(t *testing.T, bounds *result.WorkloadStatus, p *predict.Prediction, w *resolve.Workload) {
	t.Helper()
	outcomes := append(slices.Clone(p.Possible(w).Outcomes), p.Expected(w))
	down := make([]bool, len(p.Fleet.Clusters))
	for _, c := range p.Fleet.Clusters {
		down[c.ID] = !c.Ready() || c.Object.Deleting
		allowed := replicasIn(bounds, c.Name)
		for _, o := range outcomes {
			if fewest, most := o.Range(c.ID); fewest < allowed.Min || most > allowed.Max {
				t.Errorf("%s has %d-%d in %s, outside %+v", w, fewest, most, c.Name, allowed)
			}
		}
		maxPending := bounds.ElsewhereMaxPending
		if placement := placementIn(bounds, c.Name); placement != nil {
			maxPending = placement.MaxPending
		}
		_, isTarget := p.Expected(w).Share(c.ID)
		if pending := p.Pending(w, c.ID); isTarget && pending > maxPending {
			t.Errorf("%s has %d pods pending in %s, not at most %d", w, pending, c.Name, maxPending)
		}
	}
	for _, o := range outcomes {
		if status := o.Status.String(); status != bounds.Status && !slices.Contains(bounds.Statuses, status) {
			t.Errorf("%s is %s, not %s or one of %v", w, status, bounds.Status, bounds.Statuses)
		}
	}
	if serving := p.ExpectedServing(w, down); w.Evictions == nil && serving < bounds.MinServing {
		t.Errorf("%s serves %d, not at least %d", w, serving, bounds.MinServing)
	}
}

func timelineOf(t *testing.T, prepared *predict.Prepared, s *scenario.Scenario, maxBranches int) *timeline.Timeline {
	t.Helper()
	run, err := newTimeline(prepared, s)
	if err != nil {
		t.Fatal(err)
	}
	run.MaxBranches = maxBranches
	return run
}

// compareWithEveryBranch plays a random scenario with one branch and with all, and returns the statuses that it has
// compared while that one stood for others.
func compareWithEveryBranch(t *testing.T, seed uint64) (merged []result.WorkloadStatus) {
	t.Helper()
	prepared, fleet := outageFleet(t, seed)
	steps := outageSteps(prepared, rand.New(rand.NewPCG(seed, 19)))
	reader := manifest.NewReader(prepared.Options.Karmada)
	s, err := scenario.Read(t.Context(), writeFile(t, "steps:\n"+steps), reader)
	if err != nil {
		t.Fatal(err)
	}
	one := timelineOf(t, prepared, s, 1)
	all := timelineOf(t, prepared, s, 256)
	for i, step := range append([]*scenario.Step{{}}, s.Steps...) {
		// An untaint of a taint that is not there is refused, which ends the scenario.
		if one.Advance(t.Context(), step.Transition(), step.Duration()) != nil {
			break
		}
		if err := all.Advance(t.Context(), step.Transition(), step.Duration()); err != nil {
			t.Fatal(err)
		}
		if one.Livelocked() || all.Livelocked() || all.Bounded() {
			break
		}
		for k, bounds := range one.Statuses() {
			for _, round := range all.Rounds() {
				checkCoversRound(t, &bounds, round.Prediction, round.Prediction.Fleet.Workloads[k])
			}
			if one.Bounded() {
				merged = append(merged, bounds)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d, %s, step %d of\n%s\n%s", seed, prepared.Options.Timing, i, steps, fleet.YAML())
		}
	}
	return merged
}

func TestMergedBoundsCoverEveryBranch(t *testing.T) {
	var compared, fullyServing int
	for seed := range seeds(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			for _, status := range compareWithEveryBranch(t, seed) {
				compared++
				if status.MinServing == status.Serving {
					fullyServing++
				}
			}
		})
	}
	if compared < 300 || fullyServing < compared/2 {
		t.Errorf("only %d merged workloads were compared, and %d were proven to serve as expected", compared, fullyServing)
	}
}
