package policy

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func seats(parties []party) []int32 {
	slices.SortFunc(parties, func(a, b party) int { return int(a.cluster - b.cluster) })
	var counts []int32
	for _, p := range parties {
		counts = append(counts, p.seats)
	}
	return counts
}

func weighing(weights ...int64) []party {
	parties := make([]party, len(weights))
	for i, w := range weights {
		parties[i] = party{cluster: int32(i), weight: w}
	}
	return parties
}

func TestWebsterAgreesWithOneSeatAtATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		weights := []int64{1 + random.Int64N(9)}
		for range random.IntN(7) {
			weights = append(weights, random.Int64N(1+random.Int64N(40)))
		}
		amount, tie := random.Int32N(300), Tie(random.IntN(2))
		quick, slow := weighing(weights...), weighing(weights...)
		webster(quick, amount, tie)
		for range amount {
			best := 0
			for i := range slow {
				if i != best && tie.beats(bidOf(slow[i], i), bidOf(slow[best], best)) {
					best = i
				}
			}
			slow[best].seats++
		}
		if !slices.Equal(seats(quick), seats(slow)) {
			t.Fatalf("%d over %v: got %v, want %v", amount, weights, seats(quick), seats(slow))
		}
	}
}

func TestWebster(t *testing.T) {
	for _, c := range []struct {
		weights []int64
		amount  int32
		tie     Tie
		want    []int32
	}{
		{[]int64{3, 1}, 2, FirstName, []int32{1, 1}}, // equal quotients go to fewer seats
		{[]int64{1, 1}, 3, FirstName, []int32{2, 1}},
		{[]int64{1, 1}, 3, LastName, []int32{1, 2}},
		{[]int64{1, 1, 1}, 2_000_000_000, FirstName, []int32{666_666_667, 666_666_667, 666_666_666}},
		{[]int64{3, 1}, 2_000_000_000, FirstName, []int32{1 << 30, 2_000_000_000 - 1<<30}}, // Karmada's counter overflows
	} {
		parties := weighing(c.weights...)
		if webster(parties, c.amount, c.tie); !slices.Equal(seats(parties), c.want) {
			t.Errorf("%d over %v: got %v, want %v", c.amount, c.weights, seats(parties), c.want)
		}
	}
}

// The tables are the thesis's, with its four misprinted rows corrected.
func TestRoundingBeforeWebster(t *testing.T) {
	for _, table := range []struct {
		weights []int64
		rows    [][]int32
	}{
		{[]int64{2, 1}, [][]int32{{1, 0}, {2, 0}, {2, 1}, {3, 1}, {4, 1}, {4, 2}, {5, 2}, {6, 2}, {6, 3}, {7, 3}, {8, 3}, {8, 4}}},
		{[]int64{1, 2, 3}, [][]int32{
			{0, 0, 1}, {0, 0, 2}, {0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}, {1, 2, 4}, {1, 2, 5}, {1, 3, 5}, {1, 3, 6}, {1, 4, 6}, {2, 4, 6},
		}},
	} {
		for i, want := range table.rows {
			parties := weighing(table.weights...)
			if draw := roundDown(parties, int32(i+1)); draw != nil || !slices.Equal(seats(parties), want) {
				t.Errorf("%d over %v: got %v with draw %v, want %v", i+1, table.weights, seats(parties), draw, want)
			}
		}
	}
}
