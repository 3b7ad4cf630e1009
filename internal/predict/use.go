package predict

import (
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/podfit"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Growth returns what the expected run adds to a cluster's use, as its summary counts that.
func (p *Prediction) Growth(cluster policy.ClusterID) resources.Vector { return p.growth()[cluster] }

func (p *Prediction) sumGrowth() []resources.Vector {
	growth := make([]resources.Vector, len(p.Fleet.Clusters))
	for id, load := range p.expected.Loads() {
		growth[id] = p.Fleet.Growth(p.Fleet.Clusters[id], *load)
	}
	return growth
}

// MaxGrowth bounds, by cluster, what any run adds to the use of each resource.
func (p *Prediction) MaxGrowth() []resources.Vector {
	most := make([]resources.Vector, len(p.Fleet.Clusters))
	for id, heaviest := range p.table.HeaviestLoads(func(*resolve.Cluster) bool { return true }) {
		c := p.Fleet.Clusters[id]
		loads := podfit.PossibleLoads(p.search, c.ID, heaviest)
		most[id] = p.Fleet.Growth(c, loads[0].Load)
		for _, other := range loads[1:] {
			most[id].Raise(p.Fleet.Growth(c, other.Load))
		}
	}
	return most
}

// Totals returns a cluster's capacity, and what the expected run leaves free. Both are nil without a summary.
func (p *Prediction) Totals(c *resolve.Cluster) (capacity, free resources.Vector) {
	summary := c.Object.Status.ResourceSummary
	if summary == nil {
		return nil, nil
	}
	return p.Fleet.Space.Vector(summary.Allocatable), c.View.Actual.Free.Plus(p.Growth(c.ID), -1)
}

// ClusterUse returns how full each cluster is before and after the expected run.
func (p *Prediction) ClusterUse() []result.ClusterUse {
	uses := []result.ClusterUse{}
	for _, c := range p.Fleet.Clusters {
		if !c.View.Missing {
			use := result.ClusterUse{Name: c.Name, Ready: c.Ready(), Resources: p.resourceUse(c)}
			use.Pending = p.pods.AllPending(c) + p.waitingOnNodes(c)
			uses = append(uses, use)
		}
	}
	return uses
}

// waitingOnNodes counts the pods that get a node in the expected run, and cannot start there.
func (p *Prediction) waitingOnNodes(c *resolve.Cluster) (pods int64) {
	for _, w := range p.Fleet.Workloads {
		if w.Needs != nil {
			pods += p.Pending(w, c.ID) - p.pods.Pending(w, c.ID)
		}
	}
	return pods
}

func (p *Prediction) resourceUse(c *resolve.Cluster) []result.ResourceUse {
	uses := []result.ResourceUse{}
	capacity, _ := p.Totals(c)
	growth, surge := p.Growth(c.ID), p.pods.Surge(c)
	for r, allocatable := range capacity {
		before := allocatable - c.View.Actual.Free[r]
		alwaysShown := r <= resources.Pods
		if allocatable <= 0 || !alwaysShown && before == 0 && growth[r] == 0 {
			continue
		}
		use := result.ResourceUse{Name: string(p.Fleet.Space.Name(r)), Allocatable: allocatable, Before: before}
		use.After = max(0, resources.Sum(before, growth[r]))
		if surge[r] > 0 {
			use.Peak = resources.Sum(use.After, surge[r])
		}
		uses = append(uses, use)
	}
	return uses
}
