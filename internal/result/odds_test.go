package result

import "testing"

func TestInRuns(t *testing.T) {
	for probability, want := range map[float64]string{
		0:      "in none of 10,000 runs",
		0.0001: "in 0.01% of 10,000 runs",
		0.004:  "in 0.4% of 10,000 runs",
		0.944:  "in 94% of 10,000 runs",
		0.9999: "in 99.99% of 10,000 runs",
		1:      "in all of 10,000 runs",
	} {
		if got := InRuns(probability, 10_000); got != want {
			t.Errorf("%v: got %q, want %q", probability, got, want)
		}
	}
}
