package capacity

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
	"github.com/karmadapn/karmadapn/internal/whatif/outage"
)

// Survive finds the nodes to add so that every failure of one kind of domain leaves enough running. Enough is what the
// survives rules about that kind ask for or, if there are none, everything.
func Survive(
	ctx context.Context, p *predict.Prediction, kind string, rules *check.RuleSet, shapes map[string]NodeShape,
) (*result.Capacity, error) {
	rest, assumptions, err := atRest(ctx, p)
	if err != nil {
		return nil, err
	}
	if len(rest.Fleet.Domains(kind)) == 0 {
		return nil, fmt.Errorf("no Cluster in the input has a %s, so none can fail", kind)
	}
	needs := rules.SurvivalNeeds(rest, kind)
	byRules := len(needs) > 0
	if !byRules {
		needs = map[int]map[result.Ref]int64{1: wholeCounts(rest)}
	}

	s := newNodeSearch(rest, shapes, survivalGoal(kind, needs), "")
	workloads := byRef(rest.Fleet)
	plan, _, err := s.plan(ctx, func(short result.Shortfall) string {
		why := s.whyNoNodesHelp(workloads[short.Ref], short, rest.Fleet.Down(kind, short.Failed))
		if why != noOtherCluster && short.Failed != nil && !rest.FailsOver() {
			return "failover is off, so Karmada does not replace the replicas that are lost"
		}
		return why
	})
	if err != nil {
		return nil, err
	}
	plan.Survive = kind
	plan.ByRules = byRules
	if !rest.FailsOver() {
		assumptions = append(assumptions, "Nothing moves after a failure: that needs "+outage.FailoverNeeds(p.Options.Karmada))
	}
	return withPlan(plan, append(assumptions, s.assumptions()...)), nil
}

func withPlan(plan *result.NodePlan, assumptions []string) *result.Capacity {
	return &result.Capacity{
		SchemaVersion: result.SchemaVersion,
		Assumptions:   assumptions,
		Workloads:     []result.WorkloadCapacity{},
		NodePlan:      plan,
	}
}

func byRef(fleet *resolve.Fleet) map[result.Ref]*resolve.Workload {
	workloads := map[result.Ref]*resolve.Workload{}
	for _, w := range fleet.Workloads {
		workloads[predict.RefOf(w.Key)] = w
	}
	return workloads
}

// survivalGoal takes the replicas that each workload needs, by the number of domains that fail together.
func survivalGoal(kind string, needs map[int]map[result.Ref]int64) goal {
	return func(ctx context.Context, s *state.State, options predict.Options) (all []result.Shortfall, err error) {
		p, err := predict.Predict(ctx, s, options)
		if err != nil {
			return nil, err
		}
		for _, count := range slices.Sorted(maps.Keys(needs)) {
			all = append(all, servingOutside(p, needs[count], p.Fleet.Down(kind, nil))...)
			sweep, err := outage.SweepAll(ctx, p, kind, min(count, len(p.Fleet.Domains(kind))))
			if err != nil {
				return nil, err
			}
			for _, failure := range sweep.Failures {
				for _, w := range failure.Workloads {
					short := result.Shortfall{Ref: w.Ref, Failed: failure.Failed, Serving: w.Serving, Expected: w.Expected}
					short.Needed = needs[count][w.Ref]
					all = append(all, short)
				}
			}
		}
		return all, nil
	}
}
