// Package bounds proves, without exploring the net, a range for each workload's share of each cluster.
//
// What a workload can get depends on the range of estimates that it can meet, and that range depends on what the other
// workloads can get. Any bounds that reproduce themselves through this loop hold in every run, by induction on the
// order of firing. [Prove] finds such bounds.
//
// Most workloads turn out to get the same whatever the order, and so are exact at once. For the rest the [Table] also
// says which clusters' estimates can matter, which lets package search explore a small part of the net.
//
// A slot is a position among a workload's feasible clusters.
package bounds

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Method says how a workload's outcomes were found.
type Method string

// The methods.
const (
	// Direct is for a workload that is proven to get the same whenever it is scheduled.
	Direct Method = "direct"
	// Explored is for one whose part of the net was explored in full.
	Explored Method = "explored"
	// Bounded is for one with too many runs to explore. Its ranges are proven, and may be wide.
	Bounded Method = "bounded"
)

// PossibleOutcomes is everything that can become of one workload's binding.
type PossibleOutcomes struct {
	policy.Bounds
	Method Method
	// Outcomes has every outcome, nearest first, unless the method is Bounded.
	Outcomes []*policy.Outcome
}

// Exact reports whether every outcome is known.
func (p *PossibleOutcomes) Exact() bool { return p.Method != Bounded }

func exactly(w *resolve.Workload, outcomes []*policy.Outcome, method Method) PossibleOutcomes {
	p := PossibleOutcomes{Bounds: policy.NoBounds(len(w.FeasibleClusters)), Method: method, Outcomes: outcomes}
	for _, o := range outcomes {
		p.Cover(w.FeasibleClusters, o)
	}
	return p
}

// UsageUncertainty is how far a cluster's use can be from what the state says, when that stands for other states too.
type UsageUncertainty struct {
	More, Fewer resources.Vector
	// Largest is at least as large as any of those pods.
	Largest resources.Vector
}

// Table has the possible outcomes of every workload. It never changes.
type Table struct {
	model *model.Model
	// uncertainty is by cluster, or nil.
	uncertainty []*UsageUncertainty
	possible    []PossibleOutcomes
	// contest is set if the bounds have been tightened.
	contest *contest
}

// Model returns the model that the table is about.
func (t *Table) Model() *model.Model { return t.model }

// Of returns a workload's possible outcomes.
func (t *Table) Of(w *resolve.Workload) *PossibleOutcomes { return &t.possible[w.Index] }

// WithExplored returns a table in which some workloads have just the outcomes that exploration found.
func (t *Table) WithExplored(found map[*resolve.Workload][]*policy.Outcome) *Table {
	if len(found) == 0 {
		return t
	}
	refined := &Table{model: t.model, uncertainty: t.uncertainty, possible: slices.Clone(t.possible)}
	for w, outcomes := range found {
		p := exactly(w, outcomes, Explored)
		p.SensitiveTo = t.SensitiveTo(w)
		refined.possible[w.Index] = p
	}
	return refined
}

// clone returns a table whose bounds can be replaced without a change to this one.
func (t *Table) clone() *Table { return &Table{model: t.model, possible: slices.Clone(t.possible)} }

// Uncertainty returns nil for a cluster whose use is just as the state says.
func (t *Table) Uncertainty(cluster policy.ClusterID) *UsageUncertainty {
	if t.uncertainty == nil {
		return nil
	}
	return t.uncertainty[cluster]
}

// SensitiveTo lists the slots whose estimates can change a workload's outcome.
func (t *Table) SensitiveTo(w *resolve.Workload) []int32 { return t.Of(w).SensitiveTo }

// Sensitive reports whether a workload's outcome may depend on what was fired before it.
func (t *Table) Sensitive(w *resolve.Workload) bool { return len(t.SensitiveTo(w)) > 0 || w.Coupled() }

// Targeted reports whether the cluster in a slot is a target in every run, and whether it can be in any.
func (t *Table) Targeted(w *resolve.Workload, slot int) (always, ever bool) {
	p := t.Of(w)
	if p.Ranges[slot].Min > 0 {
		return true, true
	}
	ever = p.Ranges[slot].Max > 0
	if !t.mayTargetWithoutShare(w, slot) {
		return false, ever
	}
	if !p.Exact() {
		return false, true
	}
	always = true
	for _, o := range p.Outcomes {
		_, isTarget := o.Share(w.FeasibleClusters[slot])
		always = always && isTarget && o.Remainder == nil
		ever = ever || isTarget
	}
	return always, ever
}

func (t *Table) mayTargetWithoutShare(w *resolve.Workload, slot int) bool {
	if w.Spec.Replicas == 0 || w.Unit == nil || t.model.Fleet.Config.Karmada.EmptyWorkloadPropagation {
		return true
	}
	if !t.Of(w).Statuses.AnyRefused() {
		return false
	}
	// A refusal keeps the old targets.
	held, isTarget := w.Held(w.FeasibleClusters[slot])
	return isTarget && held == 0
}

// AtLeast returns the change to the cluster in a slot at the fewest replicas that it can get.
func (t *Table) AtLeast(w *resolve.Workload, slot int) resolve.PodChange {
	always, _ := t.Targeted(w, slot)
	return w.PodChange(w.FeasibleClusters[slot], t.Of(w).Ranges[slot].Min, always)
}

// AtMost returns the change to the cluster in a slot at the most replicas that it can get.
func (t *Table) AtMost(w *resolve.Workload, slot int) resolve.PodChange {
	share := t.Of(w).Ranges[slot].Max
	ever := share > 0
	if !ever {
		_, ever = t.Targeted(w, slot)
	}
	return w.PodChange(w.FeasibleClusters[slot], share, ever)
}

// Affects reports whether scheduling a workload can change anything of the cluster in a slot.
func (t *Table) Affects(w *resolve.Workload, slot int) bool {
	if !t.AtMost(w, slot).None() || !t.AtLeast(w, slot).None() {
		return true
	}
	return t.model.HoldsRoom() && w.Unit != nil && t.Of(w).Ranges[slot].Max > 0
}

// Movers lists the workloads whose scheduling can go more than one way, or can change some cluster.
func (t *Table) Movers() (movers []*resolve.Workload) {
	for _, w := range t.model.Fleet.Workloads {
		moves := t.Sensitive(w) || w.InitialOutcomes[0].Remainder != nil
		for slot := 0; !moves && slot < len(w.FeasibleClusters); slot++ {
			moves = t.Affects(w, slot)
		}
		if moves {
			movers = append(movers, w)
		}
	}
	return movers
}

// TargetedIn is Targeted for a cluster, which need not be feasible.
func (t *Table) TargetedIn(w *resolve.Workload, cluster policy.ClusterID) (always, ever bool) {
	if slot, feasible := w.Slot(cluster); feasible {
		return t.Targeted(w, slot)
	}
	return false, false
}
