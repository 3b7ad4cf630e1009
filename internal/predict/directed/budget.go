package directed

import (
	"math"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// pairsPerNode is what it costs to grade a node in a refresh, in pairs of a workload and a cluster.
const pairsPerNode = 1

// RunsWithin returns how many runs of some workloads a budget allows.
func RunsWithin(limits budget.Witness, fleet *resolve.Fleet, movers []*resolve.Workload) int {
	return int(min(limits.Runs, limits.Work/math.Pow(float64(PairsInRun(fleet, movers)), limits.WorkExponent)))
}

// PairsInRun is the work of a plain run, which schedules each workload and grades each node once.
func PairsInRun(fleet *resolve.Fleet, movers []*resolve.Workload) int {
	pairs := 1
	for _, w := range movers {
		pairs += w.SchedulingWork()
	}
	for _, c := range fleet.Clusters {
		if c.Graded() {
			pairs += pairsPerNode * len(c.Start.Nodes)
		}
	}
	return pairs
}

// refreshWork is the work of a refresh that sees the pods of so many workloads.
func refreshWork(c *resolve.Cluster, workloads int) int {
	if !c.Graded() {
		return workloads
	}
	return workloads * podfit.PlacingWork(c, nil)
}
