// Package search finds every outcome of the workloads that bounds leave open, by exploring the net.
//
// The bounds say which estimates can matter to whom. That splits the net into components, which cannot affect each
// other. In a component, workloads that cannot be told apart form a symmetry class, and are equal tokens. Each
// component that looks small enough is explored on its own; the workloads of the others keep their bounds.
package search

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Result is what the complete explorations found. It is not safe for concurrent use.
type Result struct {
	// Table is the bounds, with the explored workloads made exact.
	Table *bounds.Table

	explored    []*exploration
	componentOf map[*resolve.Workload]*exploration
}

// exploration is a component with its graph, which is complete if it is part of a Result.
type exploration struct {
	component component
	classes   []model.SymmetryClass
	graph     *model.Graph
}

// Explore explores each component that is small enough.
//
// It follows the summaries and, if that is little work, also the pods of the clusters that followsLoad picks, so as to
// learn which loads can occur together.
func Explore(ctx context.Context, table *bounds.Table, followsLoad func(*resolve.Cluster) bool) *Result {
	components := split(table, openWorkloads(table), followsLoad)
	explored := make([][]*exploration, len(components))
	r := &Result{componentOf: map[*resolve.Workload]*exploration{}}
	parallel.Each(ctx, len(components), func(i int) { explored[i] = exploreOrSplit(ctx, table, components[i]) })

	r.explored = slices.Concat(explored...)
	found := map[*resolve.Workload][]*policy.Outcome{}
	for _, e := range r.explored {
		for _, w := range e.component.open {
			r.componentOf[w] = e
		}
		for _, class := range e.classes {
			if table.Sensitive(class[0]) {
				outcomes := e.outcomesOf(class)
				for _, w := range class {
					found[w] = outcomes
				}
			}
		}
	}
	r.Table = table.WithExplored(found)
	return r
}

func openWorkloads(table *bounds.Table) (open []*resolve.Workload) {
	for _, w := range table.Model().Fleet.Workloads {
		if !table.Of(w).Exact() {
			open = append(open, w)
		}
	}
	return open
}

func followsNoLoad(*resolve.Cluster) bool { return false }

func exploreOrSplit(ctx context.Context, table *bounds.Table, whole component) (explored []*exploration) {
	limits := table.Model().Fleet.Config.Budget
	// Following pods can only add markings, so the smaller searches say whether that is worth starting.
	markings := 0
	for _, smaller := range split(table, whole.open, followsNoLoad) {
		if e := explore(ctx, table, smaller, limits.Markings); e != nil {
			explored = append(explored, e)
			markings += e.graph.Markings()
		} else {
			markings += limits.Markings
		}
	}
	if slices.ContainsFunc(whole.details, keepsLoad) && markings <= limits.MarkingsBeforeLoads {
		if e := explore(ctx, table, whole, limits.LoadMarkings); e != nil {
			return []*exploration{e}
		}
	}
	return explored
}

// explore returns nil unless it has seen every run of the component.
func explore(ctx context.Context, table *bounds.Table, c component, limit int) *exploration {
	if !netHasEveryRun(table, c) {
		return nil
	}
	classes, smallEnough := symmetryClasses(table, c, limit)
	if !smallEnough {
		return nil
	}
	m := table.Model()
	markings := float64(limit) / c.markingCost(m.Fleet.Config.Budget)
	graph := m.Scheduling(classes, c.details, table.SensitiveTo).Explore(ctx, int(markings))
	if !graph.Complete() {
		return nil
	}
	return &exploration{c, classes, graph}
}

func netHasEveryRun(table *bounds.Table, c component) bool {
	for cluster, detail := range c.details {
		if detail != 0 && table.Uncertainty(policy.ClusterID(cluster)) != nil {
			return false
		}
	}
	return !slices.ContainsFunc(c.open, (*resolve.Workload).OutcomesIncomplete)
}

func (e *exploration) outcomesOf(class model.SymmetryClass) (outcomes []*policy.Outcome) {
	for _, occurrence := range e.graph.Occurrences(class[0]) {
		outcomes = append(outcomes, occurrence.Outcome)
	}
	return outcomes
}

func (e *exploration) classOf(w *resolve.Workload) model.SymmetryClass {
	for _, class := range e.classes {
		if slices.Contains(class, w) {
			return class
		}
	}
	return nil
}

// Any reports whether any component was explored.
func (r *Result) Any() bool { return len(r.explored) > 0 }
