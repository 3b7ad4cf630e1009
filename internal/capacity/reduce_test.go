package capacity

import (
	"slices"
	"testing"
)

func TestChoicesAreCountedAsTheyAreListed(t *testing.T) {
	for clusters := 1; clusters <= 5; clusters++ {
		for total := range 7 {
			listed := len(slices.Collect(allChoices(clusters, total)))
			if counted := countChoices(clusters, total); counted != float64(listed) {
				t.Errorf("%d nodes among %d clusters: counted %g, listed %d", total, clusters, counted, listed)
			}
		}
	}
}
