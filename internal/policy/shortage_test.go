package policy_test

import (
	"math/rand/v2"
	"testing"

	"github.com/karmadapn/karmadapn/internal/policy"
)

func TestEveryRefusalMeetsTheShortage(t *testing.T) {
	refusals, ofSomeClusters := 0, 0
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 4))
		for number, unit := range randomUnits(t, seed) {
			shortage, known := unit.Shortage()
			view := policy.View{Estimates: make([]int32, len(unit.FeasibleClusters))}
			for slot := range view.Estimates {
				view.Estimates[slot] = unit.Replicas
			}
			if !known || unit.Schedule(view, policy.FirstName).Status.Refused() {
				continue
			}
			// One estimate changes at a time. A change that ends a refusal is undone, so views stay at the edge.
			refused := false
			for range 200 {
				slot := random.IntN(len(view.Estimates))
				before := view.Estimates[slot]
				view.Estimates[slot] = random.Int32N(before + 3)
				if !unit.Schedule(view, policy.FirstName).Status.Refused() {
					if refused {
						view.Estimates[slot] = before
					}
					continue
				}
				refused = true
				refusals++
				if len(shortage.Slots) < len(view.Estimates) {
					ofSomeClusters++
				}
				if !meets(view, shortage, unit.Replicas) {
					t.Fatalf("seed %d, unit %d is refused at %v, which is not within %+v", seed, number, view.Estimates, shortage)
				}
			}
		}
	}
	if refusals < 10_000 || ofSomeClusters < 100 {
		t.Errorf("only %d refusals were tried, %d of them under a region constraint", refusals, ofSomeClusters)
	}
}

func meets(view policy.View, shortage policy.Shortage, replicas int32) bool {
	var total int64
	for _, slot := range shortage.Slots {
		if view.Estimates[slot] >= replicas {
			return false
		}
		total += int64(view.Estimates[slot])
	}
	return total <= shortage.Total
}

func TestMostTogetherHoldsForEveryView(t *testing.T) {
	ties := []policy.Tie{policy.FirstName, policy.LastName}
	belowTheSum := 0
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 5))
		for number, unit := range randomUnits(t, seed) {
			ranges := randomRanges(random, len(unit.FeasibleClusters))
			bounds := unit.Bound(ranges, ties)
			const mostClusters = 32
			in := make([]bool, mostClusters)
			var sum int32
			for slot, cluster := range unit.FeasibleClusters {
				if random.IntN(3) == 0 {
					in[cluster] = true
					sum += bounds.Ranges[slot].Max
				}
			}
			most := unit.MostTogether(ranges, in)
			if most >= min(sum, unit.Replicas) {
				continue
			}
			belowTheSum++
			for range 200 {
				view := randomView(random, ranges)
				var together int32
				for _, target := range unit.Schedule(view, ties[random.IntN(len(ties))]).Targets {
					if in[target.Cluster] {
						together += target.Replicas
					}
				}
				if together > most {
					t.Fatalf("seed %d, unit %d: %d replicas at %v are above %d", seed, number, together, view.Estimates, most)
				}
			}
		}
	}
	if belowTheSum < 50 {
		t.Errorf("only %d bounds were below the sum of the clusters' own", belowTheSum)
	}
}
