package podfit

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/predict/search"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Estimates bounds the unschedulable pods of every cluster, before preemption and scale-up. It never changes.
type Estimates struct {
	solver *solver
	table  *bounds.Table
	// heaviest and unschedulable are by cluster. heaviest may be unset for a cluster that is not at risk.
	heaviest      []bounds.LoadBound
	unschedulable []Unschedulable
}

// Estimate bounds the unschedulable pods by counting.
func Estimate(ctx context.Context, table *bounds.Table) *Estimates {
	m := table.Model()
	e := &Estimates{
		solver:        &solver{model: m, fleet: m.Fleet, limits: m.Fleet.Config.Budget},
		table:         table,
		heaviest:      table.HeaviestLoads(func(*resolve.Cluster) bool { return true }),
		unschedulable: make([]Unschedulable, len(m.Fleet.Clusters)),
	}
	parallel.Each(ctx, len(m.Fleet.Clusters), func(id int) {
		e.unschedulable[id] = e.solver.bound(m.Fleet.Clusters[id], e.heaviest[id])
	})
	if table.Tightened() {
		e.ruleOutOverflows(ctx)
	}
	return e
}

// AtRisk reports whether any pod may be left pending in a cluster.
func (e *Estimates) AtRisk(c *resolve.Cluster) bool { return len(e.unschedulable[c.ID]) > 0 }

// Refine returns tighter estimates, by what the search found and by exploring how each cluster can place its pods.
func (e *Estimates) Refine(ctx context.Context, found *search.Result) *Estimates {
	refined := &Estimates{e.solver, found.Table, e.heaviest, slices.Clone(e.unschedulable)}
	if found.Any() {
		refined.heaviest = found.Table.HeaviestLoads(e.AtRisk)
	}
	var atRisk []*resolve.Cluster
	var loads [][]bounds.LoadBound
	for _, c := range e.solver.fleet.Clusters {
		if e.AtRisk(c) {
			atRisk = append(atRisk, c)
			loads = append(loads, PossibleLoads(found, c.ID, refined.heaviest[c.ID]))
		}
	}
	limits := e.solver.limits
	markings := limits.PlacementMarkings / max(limits.MinPlacementShares, len(atRisk))
	parallel.Each(ctx, len(atRisk), func(i int) {
		id := atRisk[i].ID
		refined.unschedulable[id] = e.solver.most(ctx, atRisk[i], markings, loads[i]...).within(e.unschedulable[id])
	})
	return refined
}

// PossibleLoads returns loads that cover every run: those that the search found for a cluster, or else the heaviest.
func PossibleLoads(
	found *search.Result, cluster policy.ClusterID, heaviest bounds.LoadBound,
) (loads []bounds.LoadBound) {
	for _, final := range found.FinalLoads(cluster) {
		loads = append(loads, bounds.LoadBound{Load: final.Load})
	}
	if loads == nil {
		return []bounds.LoadBound{heaviest}
	}
	return loads
}
