package collector

import "testing"

func TestPercentFor(t *testing.T) {
	for liveMB, want := range map[uint64]int{0: 2000, 20: 400, 100: 100, 280: 50, 1000: 40} {
		if got := percentFor(liveMB << 20); got != want {
			t.Errorf("with %d MB in use: got %d%%, want %d%%", liveMB, got, want)
		}
	}
}
