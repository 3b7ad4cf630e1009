package search

import (
	"math"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// sizeGuess guesses how many markings a component has, so that a hopeless search is never started.
// A wrong guess costs time or exactness, never truth.
type sizeGuess struct {
	table     *bounds.Table
	component component
	constants budget.SizeGuess
	// subsets counts the ways in which some workloads still wait, and orders the ways in which the others' order and
	// ties can show.
	subsets, orders float64
	// workloads and pods count, by cluster, the workloads that affect it and their most pods.
	workloads, pods map[policy.ClusterID]float64
}

func newSizeGuess(table *bounds.Table, c component) *sizeGuess {
	limits := table.Model().Fleet.Config.Budget
	return &sizeGuess{
		table:     table,
		component: c,
		constants: limits.SizeGuess,
		subsets:   c.markingCost(limits),
		orders:    1,
		workloads: map[policy.ClusterID]float64{},
		pods:      map[policy.ClusterID]float64{},
	}
}

// add takes in a workload whose class now has so many members, and returns the guess so far.
func (g *sizeGuess) add(w *resolve.Workload, members int) float64 {
	g.subsets *= float64(members+1) / float64(members)
	if members == 1 && g.table.Sensitive(w) {
		g.orders *= g.constants.PerSensitiveWorkload
	}
	var results int64
	for _, o := range w.InitialOutcomes {
		results = max(results, o.Count())
	}
	g.orders *= math.Sqrt(float64(results))
	for slot, cluster := range w.FeasibleClusters {
		if g.component.details[cluster]&model.WithSummary != 0 && g.table.Affects(w, slot) {
			most := g.table.AtMost(w, slot)
			g.workloads[cluster]++
			g.pods[cluster] += float64(most.Add + most.Remove)
		}
	}
	return g.markings()
}

func (g *sizeGuess) markings() float64 {
	m := g.table.Model()
	size := g.subsets * g.orders
	for id, detail := range g.component.details {
		cluster, exponent := policy.ClusterID(id), g.constants.SummaryExponent
		if c := m.Fleet.Clusters[id]; c.View.Models != nil && !c.Graded() {
			exponent = g.constants.FirstFitExponent
		}
		if detail&model.WithSummary != 0 && m.Timing == model.Any {
			size *= math.Pow(1+g.workloads[cluster], exponent)
		}
		if detail&model.WithSummary != 0 && m.Timing == model.Partial {
			size *= math.Pow(1+g.pods[cluster], exponent)
		}
		if detail&model.WithNodes != 0 {
			nodes := len(m.Fleet.Clusters[cluster].Start.Nodes)
			size *= math.Pow(Arrangements(g.pods[cluster], float64(nodes)), g.constants.NodeExponent)
		}
	}
	return size
}

// Arrangements counts the ways to have up to so many equal pods on so many nodes.
func Arrangements(pods, nodes float64) float64 {
	all, _ := math.Lgamma(pods + nodes + 1)
	ofPods, _ := math.Lgamma(pods + 1)
	ofNodes, _ := math.Lgamma(nodes + 1)
	return math.Exp(all - ofPods - ofNodes)
}
