package capacity

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// plan runs the search, and returns the answer with the nodes that it adds. why explains what is beyond help.
func (s *nodeSearch) plan(ctx context.Context, why func(result.Shortfall) string) (*result.NodePlan, []int, error) {
	work := s.rest.WorkLeft()
	s.restart(work)
	nodes, today, isFewest := s.run(ctx)
	if errors.Is(s.err, errTooCostly) {
		// Choices can be compared only if each was judged with the same budget, so start again.
		s.err = nil
		s.cheap = true
		s.restart(work * 2 / 3)
		nodes, today, isFewest = s.run(ctx)
		isFewest = isFewest && sum(nodes) == 0
	}
	plan := &result.NodePlan{Add: s.additions(nodes), Fewest: isFewest}
	plan.Cost = costOf(plan.Add)

	// A proof for every order of scheduling can ask for far more than any real run needs, so give the other end too.
	if len(plan.Add) > 0 {
		expected := *s
		expected.onlyExpected = true
		expected.restart(work / 4)
		if fewer, _ := expected.fewest(ctx, slices.Max(nodes)); fewer != nil && sum(fewer) < sum(nodes) {
			plan.ExpectedAdd = s.additions(fewer)
		}
		s.err = expected.err
	}
	if err := cmp.Or(s.err, ctx.Err()); err != nil {
		return nil, nil, err
	}

	for _, w := range s.rest.Fleet.Workloads {
		ref := predict.RefOf(w.Key)
		if short, beyond := s.beyondHelp[ref]; beyond {
			short.Why = why(short)
			plan.BeyondHelp = append(plan.BeyondHelp, short)
		} else if short, isShort := today[ref]; isShort {
			plan.Helped = append(plan.Helped, short)
		}
	}
	return plan, nodes, nil
}

func (s *nodeSearch) additions(nodes []int) []result.NodeAddition {
	additions := []result.NodeAddition{}
	for i, g := range s.clusters {
		if nodes[i] > 0 {
			additions = append(additions, g.addition(s.rest.Fleet.Space, nodes[i]))
		}
	}
	return additions
}

// costOf is nil if there is nothing to buy, or a price is not known.
func costOf(additions []result.NodeAddition) *float64 {
	if len(additions) == 0 {
		return nil
	}
	var cost float64
	for _, a := range additions {
		if a.Price == nil {
			return nil
		}
		cost += *a.Price * float64(a.Nodes)
	}
	return &cost
}

func (g growable) addition(space *resources.Space, nodes int) result.NodeAddition {
	allocatable := map[string]int64{}
	for r, amount := range space.Vector(g.shape.Node.Allocatable) {
		if amount > 0 {
			allocatable[string(space.Name(r))] = amount
		}
	}
	return result.NodeAddition{Cluster: g.cluster.Name, Nodes: nodes, Allocatable: allocatable, Price: g.shape.Price}
}

func (s *nodeSearch) assumptions() []string {
	list := []string{"New nodes are empty but for the DaemonSets that Karmada sends"}
	if s.shapeless != nil {
		list = append(list, "No nodes are added to "+result.Enumerate(s.shapeless, "clusters")+
			": the input has no summary or no size of a node. Set nodeShapes in the settings")
	}
	return list
}
