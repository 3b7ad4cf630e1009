package predict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/predict/directed"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// TestRefusalsThatAreRuledOutNeverHappen climbs towards each refusal that only the arguments under models rule out, in
// batches whose nodes have so few pod slots, or so little room, that others do happen.
func TestRefusalsThatAreRuledOutNeverHappen(t *testing.T) {
	t.Parallel()
	ruledOut, shown := 0, 0
	for seed := range rounds(40) {
		random := rand.New(rand.NewPCG(seed, 6))
		batch := fleetgen.RandomModelledBatch(seed)
		batch.Plain, batch.Nodes = false, seed%4 != 0
		batch.Apps, batch.Clusters, batch.Load = 8+random.IntN(16), 4+random.IntN(8), 0.05+0.35*random.Float64()
		fleet, slots := batch.Fleet(), 15+random.IntN(50)
		for _, node := range fleet.Of("Node") {
			fleetgen.Dig(node, "status", "allocatable")["pods"] = fmt.Sprint(slots)
		}
		p, loose := boundsOnly(t, fleet.JSON(), DefaultOptions()), withoutTightening(t, fleet.JSON(), DefaultOptions())
		movers := loose.table.Movers()
		runner := directed.NewRunner(loose.table, movers)
		packing := slices.Max(runner.Packings())
		for _, w := range movers {
			if !loose.Possible(w).Statuses.AnyRefused() {
				continue
			}
			if !p.Possible(p.Fleet.Workloads[w.Index]).Statuses.AnyRefused() {
				ruledOut++
			}
			best := runner.Fire(directed.Plan{Goal: directed.Goal{Crowded: w.FeasibleClusters, Last: w}, Packing: packing})
			for range 20 {
				run := runner.Fire(best.Plan.Varied(random))
				shown += checkOutcomes(t, p, run.Firings)
				if run.Fullness >= best.Fullness {
					best = run
				}
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d, %d slots, %+v", seed, slots, batch)
		}
	}
	if ruledOut < 20 || shown < 20 {
		t.Errorf("%d refusals were ruled out, and %d happened", ruledOut, shown)
	}
}

// checkOutcomes takes the steps of a run of another copy of the fleet, and counts its refusals.
func checkOutcomes(t *testing.T, p *Prediction, firings []model.Firing) (refusals int) {
	t.Helper()
	for _, f := range firings {
		if f.Kind != model.Propagate {
			continue
		}
		checkWithinBounds(t, p, p.Fleet.Workloads[f.Workload.Index], f.Outcome)
		if f.Outcome.Status.Refused() {
			refusals++
		}
	}
	return refusals
}

// TestBlockedNodesLeavePodsPending uses batches that nearly fill their clusters.
func TestBlockedNodesLeavePodsPending(t *testing.T) {
	t.Parallel()
	blocked := 0
	for seed := range rounds(40) {
		batch := fleetgen.RandomModelledBatch(seed)
		batch.Nodes, batch.Apps, batch.Clusters, batch.Load = true, 12, 2, 0.9
		p := boundsOnly(t, batch.Fleet().JSON(), DefaultOptions())
		for _, c := range p.Fleet.Clusters {
			load := *p.expected.Loads()[c.ID]
			for _, pods := range p.Fleet.Batches(c, load.Pending) {
				if pendingAfterBlocking(t, p, c, load, pods.Class) {
					blocked++
				}
			}
		}
	}
	if blocked < 20 {
		t.Errorf("only %d classes of pod were kept off every node", blocked)
	}
}

// pendingAfterBlocking also fails if a node is overfull, or if more pods are pending than the bounds allow.
func pendingAfterBlocking(t *testing.T, p *Prediction, c *resolve.Cluster, load resolve.Load, class *member.PodClass) bool {
	t.Helper()
	run := p.model.PlacementForRuns(c, load).NewRun()
	run.BlockNodes(c.ID, class)
	hasRoom := false
	for _, node := range run.Nodes(c.ID) {
		hasRoom = hasRoom || node.Free.Holds(class.Request)
		if slices.Min(node.Free) < 0 {
			t.Fatalf("a node of %s has %v free", c.Name, node.Free)
		}
	}
	if !hasRoom && !p.pods.AtRisk(c) {
		t.Fatalf("a pod is pending in %s, where the bounds allow none", c.Name)
	}
	return !hasRoom
}
