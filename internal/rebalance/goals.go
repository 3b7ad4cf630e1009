package rebalance

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model/control"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// goals is where a plan wants some workloads, and by what means each gets there.
type goals struct {
	prediction *predict.Prediction
	// moved is in order of each workload's first move.
	moved    []*resolve.Workload
	bindings map[*resolve.Workload]*policy.Outcome
	// needsWeights has the workloads that get static weights. The others get a WorkloadRebalancer, which is
	// preferred since it leaves the policy alone.
	needsWeights map[*resolve.Workload]bool
}

// edits is the edits of policies that reach some goals, and all the changes in words.
type edits struct {
	policies []patch.Edit
	changes  []result.Change
	// after is what Karmada does with them.
	after *predict.Prediction
}

func newGoals(clusters *clusterFleet, moves []migrate.Move) *goals {
	p := clusters.prediction
	g := &goals{
		prediction:   p,
		bindings:     map[*resolve.Workload]*policy.Outcome{},
		needsWeights: map[*resolve.Workload]bool{},
	}
	for _, move := range moves {
		w := p.Fleet.Workloads[move.Group]
		if g.bindings[w] != nil {
			continue
		}
		g.moved = append(g.moved, w)
		g.bindings[w] = clusters.bindingAfter(w, moves)
		g.needsWeights[w] = !p.MayRebalanceTo(w, g.bindings[w])
	}
	return g
}

// findEdits finds how to reach each goal from the state that the expected run leaves. A workload that a
// WorkloadRebalancer does not bring to its goal gets weights. It also returns those for which neither works.
func (g *goals) findEdits(ctx context.Context, settled *state.State) (*edits, []*resolve.Workload, error) {
	for {
		e := g.edits()
		after, err := g.predict(ctx, settled, e)
		if err != nil {
			return nil, nil, err
		}
		e.after = after
		var missed []*resolve.Workload
		tryAgain := false
		for _, w := range g.moved {
			if g.reached(after, w) {
				continue
			}
			missed = append(missed, w)
			if !g.needsWeights[w] {
				g.needsWeights[w] = true
				tryAgain = true
			}
		}
		if !tryAgain {
			return e, missed, nil
		}
	}
}

func (g *goals) edits() *edits {
	e := &edits{}
	done := map[*manifest.Policy]bool{}
	for _, w := range g.moved {
		if g.needsWeights[w] && !done[w.Claim.Policy] {
			done[w.Claim.Policy] = true
			g.addWeights(e, w.Claim.Policy)
		}
	}
	for _, w := range g.rebalanced() {
		text := "a WorkloadRebalancer has it scheduled afresh, to " + g.describe(w)
		e.changes = append(e.changes, result.Change{Object: w.String(), Text: text})
	}
	return e
}

func (g *goals) describe(w *resolve.Workload) string {
	return g.prediction.Fleet.DescribeTargets(g.bindings[w].Targets)
}

// predict says what Karmada does with some edits and the WorkloadRebalancer.
func (g *goals) predict(ctx context.Context, settled *state.State, e *edits) (*predict.Prediction, error) {
	var policies []manifest.Object
	for _, edit := range e.policies {
		edited, err := edit.Read(g.prediction.Options.Karmada)
		if err != nil {
			return nil, err
		}
		policies = append(policies, edited)
	}
	input := patch.Over(settled, policies)

	var keys []manifest.Key
	for _, w := range g.rebalanced() {
		keys = append(keys, w.Key)
	}
	if len(keys) > 0 {
		var err error
		input, err = control.Perform(g.prediction.Options.Karmada, input, control.Rebalance(keys))
		if err != nil {
			return nil, err
		}
	}
	return predict.Predict(ctx, input, g.prediction.Options)
}

// reached reports whether every run ends on a workload's goal, with no more pods pending than before.
func (g *goals) reached(after *predict.Prediction, w *resolve.Workload) bool {
	i := slices.IndexFunc(after.Fleet.Workloads, func(other *resolve.Workload) bool { return other.Key == w.Key })
	moved := after.Fleet.Workloads[i]
	r := after.Result(moved)
	if !r.Exact || len(r.Outcomes) != 1 || after.Expected(moved).Status != policy.Scheduled {
		return false
	}
	if !slices.Equal(r.Outcomes[0].Clusters, g.prediction.Shares(g.bindings[w].Targets)) {
		return false
	}
	for _, placement := range r.Clusters {
		cluster, _ := g.prediction.Fleet.Scheduler.Find(placement.Name)
		grows := placement.Replicas > placement.Before
		if grows && placement.Pending > g.prediction.Pending(w, cluster) {
			return false
		}
	}
	return true
}

// rebalanced returns the workloads that the WorkloadRebalancer lists.
func (g *goals) rebalanced() []*resolve.Workload {
	return slices.DeleteFunc(slices.Clone(g.moved), func(w *resolve.Workload) bool { return g.needsWeights[w] })
}

// rebalancerTTLSeconds is how long Karmada keeps a WorkloadRebalancer that has finished.
const rebalancerTTLSeconds = 600

// rebalancer returns the WorkloadRebalancer, if one is needed. It acts only when it is created, so its name has a
// hash of the goals: another plan gives another object.
func (g *goals) rebalancer() []manifest.Fields {
	var workloads []any
	hash := fnv.New32a()
	for _, w := range g.rebalanced() {
		workloads = append(workloads, manifest.Fields{
			"apiVersion": w.Header.APIVersion,
			"kind":       w.Key.Kind,
			"namespace":  w.Key.Namespace,
			"name":       w.Key.Name,
		})
		hash.Write(g.bindings[w].AppendKey([]byte(w.String())))
	}
	if len(workloads) == 0 {
		return nil
	}
	return []manifest.Fields{{
		"apiVersion": "apps.karmada.io/v1alpha1",
		"kind":       "WorkloadRebalancer",
		"metadata":   manifest.Fields{"name": fmt.Sprintf("rebalance-%08x", hash.Sum32())},
		"spec":       manifest.Fields{"workloads": workloads, "ttlSecondsAfterFinished": rebalancerTTLSeconds},
	}}
}
