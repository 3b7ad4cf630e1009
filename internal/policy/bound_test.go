package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/policy"
)

func randomRanges(random *rand.Rand, slots int) policy.EstimateRanges {
	ranges := policy.EstimateRanges{MaxTotalDrop: random.Int64N(40)}
	size := 2 + random.Int32N(40)
	width := 1 + random.Int32N(8)
	if random.IntN(2) == 0 { // so that only the total drop keeps the estimates up
		size, width = 2, size
	}
	for range slots {
		low := random.Int32N(size)
		high := low + random.Int32N(width)
		ranges.Low = append(ranges.Low, low)
		ranges.High = append(ranges.High, high)
		ranges.Start = append(ranges.Start, low+random.Int32N(high-low+1))
	}
	if random.IntN(3) > 0 {
		ranges.Closely = slices.Repeat([]bool{true}, slots)
	}
	return ranges
}

// randomView favours the ends of the ranges, where bounds are tested hardest.
func randomView(random *rand.Rand, ranges policy.EstimateRanges) policy.View {
	estimates := make([]int32, len(ranges.Low))
	dropLeft := int32(ranges.MaxTotalDrop)
	for _, slot := range random.Perm(len(estimates)) {
		low := max(ranges.Low[slot], ranges.Start[slot]-dropLeft)
		high := ranges.High[slot]
		choices := []int32{low, high, low + random.Int32N(high-low+1)}
		estimates[slot] = choices[random.IntN(len(choices))]
		dropLeft -= max(0, ranges.Start[slot]-estimates[slot])
	}
	return policy.View{Estimates: estimates}
}

// checkCovered fails if the view has an outcome outside the bounds.
func checkCovered(unit *policy.SchedulingUnit, bounds policy.Bounds, view policy.View, tie policy.Tie) error {
	widened := policy.NoBounds(len(unit.FeasibleClusters))
	widened.Include(bounds)
	for _, outcome := range unit.Outcomes(view, []policy.Tie{tie}) {
		widened.Cover(unit.FeasibleClusters, outcome)
		if !slices.Equal(widened.Ranges, bounds.Ranges) || widened.Statuses != bounds.Statuses {
			return fmt.Errorf("%+v at %v is outside %+v", outcome, view.Estimates, bounds)
		}
	}
	return nil
}

// checkSensitivity fails if the outcome changes when the estimates outside sensitiveTo are raised to high.
func checkSensitivity(unit *policy.SchedulingUnit, sensitiveTo, high []int32, view policy.View, tie policy.Tie) error {
	raised := slices.Clone(high)
	for _, slot := range sensitiveTo {
		raised[slot] = view.Estimates[slot]
	}
	outcome := unit.Schedule(view, tie)
	other := unit.Schedule(policy.View{Estimates: raised}, tie)
	if !other.Same(outcome) || other.Count() != outcome.Count() {
		return fmt.Errorf("an estimate outside %v turns %+v at %v into %+v at %v",
			sensitiveTo, outcome, view.Estimates, other, raised)
	}
	return nil
}

func TestBoundsHoldForEveryView(t *testing.T) {
	const (
		fleets       = 1000
		viewsPerUnit = 40
	)
	ties := []policy.Tie{policy.FirstName, policy.LastName}
	insensitive := 0
	for seed := range uint64(fleets) {
		random := rand.New(rand.NewPCG(seed, 3))
		for number, unit := range randomUnits(t, seed) {
			ranges := randomRanges(random, len(unit.FeasibleClusters))
			bounds := unit.Bound(ranges, ties)
			if len(bounds.SensitiveTo) == 0 {
				insensitive++
			}
			for range viewsPerUnit {
				view := randomView(random, ranges)
				tie := ties[random.IntN(len(ties))]
				if err := checkCovered(unit, bounds, view, tie); err != nil {
					t.Fatalf("seed %d, unit %d, %+v: %v", seed, number, ranges, err)
				}
				if err := checkSensitivity(unit, bounds.SensitiveTo, ranges.High, view, tie); err != nil {
					t.Fatalf("seed %d, unit %d, %+v: %v", seed, number, ranges, err)
				}
			}
		}
	}
	// Bounds that claim nothing would pass the checks above.
	if insensitive < fleets {
		t.Errorf("only %d units were proven insensitive", insensitive)
	}
}
