package advise

import (
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// tweak is one edit of one field of a placement.
type tweak struct {
	// cost is how far it departs from what the policy's author asked for.
	cost int
	kind tweakKind
	// text describes it to the user.
	text  string
	apply func(placement manifest.Fields)
	// listsWeights is true if it writes a static weight for each cluster.
	listsWeights bool
	// needs is the permission without which it is not tried, if any.
	needs string
}

// The costs. Repairs come first, and what lets a workload into new clusters or changes its number of pods last.
const (
	repairCost    = 1
	repairAllCost = 2
	reweighCost   = 2
	strategyCost  = 3
	narrowCost    = 4
	splitCost     = 5
	regionsCost   = 5
	pinCost       = 6
	widenCost     = 9
	widenAllCost  = 11
)

// tweakKind says which tweaks of different policies are alike, and so are worth trying on all policies at once.
// The kinds are tried in this order. Of two equally good candidates the earlier is kept.
type tweakKind int

const (
	// specificToPolicy is never tried on all policies at once.
	specificToPolicy tweakKind = iota
	spreadOverTwoClusters
	spreadOverTwoRegions
	spreadOverThreeClusters
	excludeForbidden
	useAggregated
	useDynamicWeights
	useEqualWeights
	useBalancingWeights
	excludeFurtherHalf
	excludeUnknownLatency
	excludeNotReady
	useOneCluster
	excludeTooFar
	excludeAllUnfit
)
