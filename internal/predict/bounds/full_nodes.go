package bounds

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// failuresBeforeGivingUp is how many clusters in a row may turn out to be fillable before the likelier ones are skipped.
const failuresBeforeGivingUp = 3

// ruleOutFullNodes finds the clusters in which no run takes all pod slots of a node. Each makes the
// others harder to fill, so it starts with the least likely, and goes round again while it finds any.
func (c *contest) ruleOutFullNodes(ctx context.Context, t *Table, rounds *int) {
	for found := true; found; {
		found = false
		failures := 0
		for _, cluster := range c.leastFillableFirst(t) {
			if failures == failuresBeforeGivingUp || *rounds <= 0 {
				break
			}
			if c.canFillNodes(ctx, t, []policy.ClusterID{cluster}, rounds) {
				failures++
				continue
			}
			c.clusters[cluster].toFill = resources.Unlimited
			found, failures = true, 0
		}
		if found {
			c.narrowFully(ctx, t, rounds)
		}
	}
}

func (c *contest) leastFillableFirst(t *Table) (fillable []policy.ClusterID) {
	surplus := make([]float64, len(c.clusters))
	pods := c.podRanges(t)
	for id, cluster := range c.clusters {
		if cluster != nil && cluster.canBeFilled() {
			fillable = append(fillable, cluster.ID)
			premises := c.fillingPremises(pods, fillable[len(fillable)-1:])
			surplus[id] = c.surplus(pods, premises[0])
		}
	}
	slices.SortStableFunc(fillable, func(a, b policy.ClusterID) int { return cmp.Compare(surplus[a], surplus[b]) })
	return fillable
}

// canFillNodes is false if no run takes all pod slots of a node in each of some clusters.
func (c *contest) canFillNodes(ctx context.Context, t *Table, clusters []policy.ClusterID, rounds *int) bool {
	for _, p := range c.fillingPremises(c.podRanges(t), clusters) {
		if t = c.suppose(ctx, t, p, rounds); t == nil {
			return false
		}
	}
	return true
}

// fillingPremises returns what must hold for a node to be filled in each of some clusters, the hardest to meet first.
//
// The n pods that fill a node request at most its room. So for any size, their weights of 1 - CPU/size add up to at
// least n - room/size, and a pod that would weigh less than 0 can be taken to weigh 0.
func (c *contest) fillingPremises(pods []podRange, clusters []policy.ClusterID) []*premise {
	bySize := func(size float64) *premise {
		p := &premise{clusters: newClusterSet(c.fleet, clusters...)}
		p.weigh = func(class *member.PodClass) float64 { return max(0, 1-float64(class.Request[resources.CPU])/size) }
		for _, id := range clusters {
			least := math.Inf(1)
			for _, node := range c.clusters[id].fillable {
				least = min(least, float64(node.slots)-float64(node.cpu)/size)
			}
			p.least += max(0, least) / roundingMargin
		}
		return p
	}
	byCount := bySize(math.Inf(1))
	hardest, surplus := byCount, c.surplus(pods, byCount)
	for _, size := range c.podSizes {
		p := bySize(size)
		if own := c.surplus(pods, p); own < surplus {
			hardest, surplus = p, own
		}
	}
	return slices.Compact([]*premise{hardest, byCount})
}

// surplus returns how many times over the bounds allow what a premise needs.
func (c *contest) surplus(pods []podRange, p *premise) float64 {
	if p.least <= 0 {
		return math.Inf(1)
	}
	return c.emptySupply(pods).reserve(p) / p.least
}
