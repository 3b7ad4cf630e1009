package check

import "testing"

func TestIsBelow(t *testing.T) {
	// Each pair is on either side of the exact bound for a limit of 1%.
	for _, c := range []struct {
		count, runs int
		want        bool
	}{
		{0, 299, true}, {0, 298, false},
		{4, 1000, true}, {5, 1000, false},
		{83, 10_000, true}, {84, 10_000, false},
	} {
		if got := isBelow(float64(c.count)/float64(c.runs), c.runs, 0.01); got != c.want {
			t.Errorf("%d of %d runs: got %t, want %t", c.count, c.runs, got, c.want)
		}
	}
}
