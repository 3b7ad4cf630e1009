package directed

import (
	"math"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

const (
	// pairsPerWorkload is what scheduling a workload costs besides its clusters, counted in clusters.
	pairsPerWorkload = 4
	// pairsPerNode is the same for a node that each refresh grades.
	pairsPerNode = 1
)

// RunsWithin returns how many runs of some workloads a budget allows.
func RunsWithin(limits budget.Witness, fleet *resolve.Fleet, movers []*resolve.Workload) int {
	pairs := 1
	for _, w := range movers {
		pairs += pairsPerWorkload + len(w.FeasibleClusters)
	}
	nodes := 0
	for _, c := range fleet.Clusters {
		if c.Graded() {
			nodes += pairsPerNode * len(c.Start.Nodes)
		}
	}
	return int(min(limits.Runs, limits.Work/math.Pow(float64(pairs+nodes), limits.WorkExponent)))
}
