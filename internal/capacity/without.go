package capacity

import (
	"context"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Without finds what it takes to unjoin one of the fleet's clusters: what moves, and the nodes to add elsewhere.
func Without(ctx context.Context, p *predict.Prediction, name string, shapes map[string]NodeShape) (*result.Capacity, error) {
	rest, assumptions, err := atRest(ctx, p)
	if err != nil {
		return nil, err
	}
	retired := rest.Fleet.Cluster(name)
	down := rest.Fleet.Down("cluster", []string{name})
	workloads := byRef(rest.Fleet)
	needs := wholeCounts(rest)
	for ref, w := range workloads {
		if !w.IsIn(retired.ID) { // it must only not lose pods to those that move
			needs[ref] = min(needs[ref], rest.Serving(w, down))
		}
	}
	retire := func(ctx context.Context, s *state.State, options predict.Options) (*predict.Prediction, error) {
		terminating := manifest.Copy(retired.Object)
		terminating.Deleting = true
		return predict.Predict(ctx, replacing(s, terminating), options)
	}
	goal := func(ctx context.Context, s *state.State, options predict.Options) ([]result.Shortfall, error) {
		after, err := retire(ctx, s, options)
		if err != nil {
			return nil, err
		}
		return servingOutside(after, needs, down), nil
	}

	s := newNodeSearch(rest, shapes, goal, name)
	plan, nodes, err := s.plan(ctx, func(short result.Shortfall) string {
		return s.whyNoNodesHelp(workloads[short.Ref], short, down)
	})
	if err != nil {
		return nil, err
	}
	after, err := retire(ctx, s.with(nodes), s.options())
	if err != nil {
		return nil, err
	}
	plan.Without = name
	plan.CanRetire = new(plan.BeyondHelp == nil)
	plan.Saving = saving(retired, shapeFor(rest.Fleet, retired, shapes), plan)
	for _, w := range rest.Fleet.Workloads {
		if !w.IsIn(retired.ID) || needs[predict.RefOf(w.Key)] == 0 {
			continue
		}
		plan.Moves = append(plan.Moves, moveOf(w, after, retired.ID))
		if pods := w.Works.For(retired.ID).Pods; pods != nil && pods.Volumes {
			plan.VolumesLeft = append(plan.VolumesLeft, predict.RefOf(w.Key))
		}
	}
	return withPlan(plan, append(assumptions, s.assumptions()...)), nil
}

// moveOf says where the expected run sends the replicas that a workload had in a cluster.
func moveOf(before *resolve.Workload, after *predict.Prediction, from policy.ClusterID) result.Departure {
	held, _ := before.Held(from)
	move := result.Departure{Ref: predict.RefOf(before.Key), Replicas: before.Effective(from, held, true)}
	var gains []policy.Target
	for _, t := range after.Expected(after.Fleet.Workload(before.Key)).Targets {
		had, _ := before.Held(t.Cluster)
		gains = append(gains, policy.Target{Cluster: t.Cluster, Replicas: t.Replicas - had})
	}
	move.To = after.Shares(gains)
	return move
}

// saving is the price of a cluster's nodes less that of the nodes to add, or nil if either is not known.
func saving(c *resolve.Cluster, shape NodeShape, plan *result.NodePlan) *float64 {
	nodes := 0
	if summary := c.Object.Status.NodeSummary; summary != nil {
		nodes = int(summary.TotalNum)
	}
	if !c.Member.Pool {
		nodes = len(c.Member.Nodes)
	}
	if nodes == 0 || shape.Price == nil || len(plan.Add) > 0 && plan.Cost == nil {
		return nil
	}
	saved := *shape.Price * float64(nodes)
	if plan.Cost != nil {
		saved -= *plan.Cost
	}
	return &saved
}
