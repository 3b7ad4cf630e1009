package budget

import (
	"math"
	"testing"
)

func TestWorkGoesOnEveryEnclosingMeter(t *testing.T) {
	outerContext, outer := Metered(t.Context())
	innerContext, inner := Metered(outerContext)
	Spend(t.Context(), 1000)
	Spend(outerContext, 100)
	Spend(innerContext, 10)
	SpendOnSearch(innerContext, 1)

	got := [4]int{outer.Spent(), outer.SpentOnSearch(), inner.Spent(), inner.SpentOnSearch()}
	if want := [4]int{111, 1, 11, 1}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWorkOfSearch(t *testing.T) {
	for _, c := range []struct {
		name     string
		budget   Budget
		markings int
		want     int
	}{
		{"a small search", Default(), 10, 20_000},
		{"a middling search", Default(), 50_000, 200_000},
		{"the largest search", Default(), DefaultMarkings, 800_000},
		{"a raised --max-markings", For(DefaultMarkings + 1), 10, math.MaxInt},
	} {
		if got := c.budget.WorkOfSearch(c.markings); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}
