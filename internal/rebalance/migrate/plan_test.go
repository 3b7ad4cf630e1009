package migrate

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/resources"
)

func randomFleet(seed uint64) *Fleet { return randomFleetFrom(seed, 2) }

// randomFleetFrom has at least so many servers and groups, and up to two more of each.
func randomFleetFrom(seed uint64, least int) *Fleet {
	random := rand.New(rand.NewPCG(seed, 9))
	f := &Fleet{Weights: Even, Servers: make([]Server, least+random.IntN(3))}
	requests := make([]resources.Vector, least+random.IntN(3))
	for g := range requests {
		requests[g] = resources.Vector{1 + random.Int64N(5), 1 + random.Int64N(5)}
	}
	f.Request = func(group, _ int) resources.Vector { return requests[group] }
	f.Allows = func(m Move) bool { return (uint64(m.Group*7+m.To)+seed)%5 != 0 }
	for i := range f.Servers {
		s := &f.Servers[i]
		s.Capacity = resources.Vector{10 + random.Int64N(20), 10 + random.Int64N(20)}
		s.Free = s.Capacity.Clone()
		for g, request := range requests {
			count := min(random.Int64N(4), s.Free.Fits(request))
			s.Groups = append(s.Groups, ReplicaGroup{Group: g, Count: count})
			s.Free.Add(request, -count)
		}
	}
	return f
}

// bruteForce tries every sequence of moves, and measures L afresh. It adds a price for each move.
func bruteForce(f *Fleet, budget int, price float64) float64 {
	least := Imbalance(f.Loads(f.Servers))
	for m := range f.eachMove {
		if budget > 0 && f.possible(m) {
			f.apply(m)
			least = min(least, price+bruteForce(f, budget-1, price))
			f.takeBack([]Move{m})
		}
	}
	return least
}

func TestPlanIsOptimalAndFitsInOrder(t *testing.T) {
	for seed := range uint64(300) {
		planned, replayed := randomFleet(seed), randomFleet(seed)
		moves, optimal := planned.Plan(3)
		replayed.measure()
		before := replayed.imbalance()
		want := bruteForce(replayed, 3, planned.price)
		replay(t, replayed, moves)
		if moves == nil && before-want < leastPlanGain*before {
			continue
		}
		got := Imbalance(replayed.Loads(replayed.Servers)) + planned.price*float64(len(moves))
		if !optimal || len(moves) > 3 || math.Abs(got-want) > 1e-12 {
			t.Fatalf("seed %d: %v gives %g (optimal: %t), and the optimum is %g", seed, moves, got, optimal, want)
		}
	}
}

func replay(t *testing.T, f *Fleet, moves []Move) {
	t.Helper()
	f.measure()
	if made := f.applyThoseThatFit(moves); len(made) < len(moves) {
		t.Fatalf("only %v of %v fit", made, moves)
	}
}

// The figures in docs/advice.md come from this test's log. The optimum is that of L alone, with no price on a move.
// PROPERTY_SCALE multiplies the number of fleets.
func TestLocalSearchAgainstTheOptimum(t *testing.T) {
	scale, _ := strconv.ParseUint(os.Getenv("PROPERTY_SCALE"), 10, 64) // 0 if it is not set
	for _, size := range []struct {
		least, moves int
		seeds        uint64
	}{{2, 4, 150}, {5, 3, 15}} {
		var cases, equal, gained float64
		worst := 1.0
		for seed := range size.seeds * max(1, scale) {
			f := randomFleetFrom(seed, size.least)
			f.measure()
			before := f.imbalance()
			_, least, complete := f.exhaust(size.moves)
			if !complete || before-least < 1e-9 {
				continue
			}
			f.setPrice()
			moves := f.localSearch(size.moves)
			replayed := randomFleetFrom(seed, size.least)
			replay(t, replayed, moves)
			share := (before - replayed.imbalance()) / (before - least)
			if len(moves) > size.moves || share > 1+1e-6 {
				t.Fatalf("seed %d: %v gains %g of the optimum", seed, moves, share)
			}
			cases++
			gained += share
			worst = min(worst, share)
			if share > 1-1e-9 {
				equal++
			}
		}
		t.Logf("%.0f cases of %d to %d servers: optimal in %.1f%%, %.2f%% of the optimum's gain on average, %.1f%% at worst",
			cases, size.least, size.least+2, 100*equal/cases, 100*gained/cases, 100*worst)
		if cases < 0.7*float64(size.seeds) || gained/cases < 0.99 || worst < 0.9 {
			t.Error("want 99% of the optimum's gain on average, and 90% at worst")
		}
	}
}

func TestNoMoveIsSpentOnANegligibleGain(t *testing.T) {
	requests := []resources.Vector{{2000, 2000}, {1, 1}}
	fleetWith := func(groups ...ReplicaGroup) *Fleet {
		return &Fleet{Weights: Even, Request: func(group, _ int) resources.Vector { return requests[group] }, Servers: []Server{
			{Capacity: resources.Vector{10000, 10000}, Free: resources.Vector{2000, 2000}, Groups: groups},
			{Capacity: resources.Vector{10000, 10000}, Free: resources.Vector{10000, 10000}},
		}}
	}
	large, tiny := ReplicaGroup{Group: 0, Count: 1}, ReplicaGroup{Group: 1, Count: 3}
	if moves, _ := fleetWith(large, tiny).Plan(10); !slices.Equal(moves, []Move{{Group: 0, From: 0, To: 1}}) {
		t.Errorf("got %v, and only the large replica is worth moving", moves)
	}
	if moves, _ := fleetWith(tiny).Plan(10); moves != nil {
		t.Errorf("got %v, which gains next to nothing", moves)
	}
}

func TestAccelerates(t *testing.T) {
	for _, c := range []struct {
		samples []float64
		tau     float64
		want    bool
	}{
		{[]float64{1, 2, 4, 8}, 0.5, true},
		{[]float64{1, 2, 4, 8}, 1, false},
		{[]float64{9, 1, 2, 4, 8}, 0.5, true},
		{[]float64{1, 1, 1, 1}, 0, false},
		{[]float64{0.1, 0.2, 0.3, 0.4}, 0, false},
		{[]float64{8, 4, 2, 1}, 0, false},
		{[]float64{1, 2, 4}, 0, false},
	} {
		if got := Accelerates(c.samples, c.tau); got != c.want {
			t.Errorf("%v with tau %g: got %t", c.samples, c.tau, got)
		}
	}
}
