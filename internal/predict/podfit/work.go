package podfit

import (
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Work is counted in pairs: one is what it costs to schedule a workload, for each cluster that it may use.
// These were fitted to profiles of fleets with 1 to 50 nodes in a cluster.
const (
	// pairsPerBatch is for placing some equal pods, and nodesPerPair is how many nodes are scored for one pair more.
	pairsPerBatch, nodesPerPair = 3, 4
	// ruleFactor is how much more a node costs for pods with rules about other pods.
	ruleFactor = 5
)

// PlacingWork returns what it costs to place some pods of one class in a cluster. The class may be nil.
func PlacingWork(c *resolve.Cluster, class *member.PodClass) int {
	nodes := len(c.Start.Nodes)
	if class != nil && class.Rules != nil {
		nodes *= ruleFactor
	}
	return pairsPerBatch + nodes/nodesPerPair
}

// placingAll returns what it costs to place a load.
func (s *solver) placingAll(c *resolve.Cluster, load resolve.Load) (work int) {
	for _, p := range load.Pending {
		work += PlacingWork(c, s.fleet.ClassOf(c, p.Pod))
	}
	return work
}
