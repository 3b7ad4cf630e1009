package predict

import (
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Background returns the assumptions that cannot change an answer about this input. They are those that say how
// thorough the model is, and those about something that the input does not have scheduled.
func (p *Prepared) Background() Assumptions {
	var scheduled []*resolve.Workload
	for _, w := range p.Fleet.Workloads {
		if w.Unit != nil && !w.MakesNoPods() && (w.Binding == nil || w.Edited() || w.ReadsCapacity()) {
			scheduled = append(scheduled, w)
		}
	}
	isCustom := func(w *resolve.Workload) bool { return strings.Contains(w.Key.Group, ".") }
	isPerNode := func(w *resolve.Workload) bool { return w.Works.Usual().Pods != nil && w.Works.Usual().Pods.PerNode }
	competes := len(scheduled) > 1 && slices.ContainsFunc(scheduled, (*resolve.Workload).ReadsCapacity)
	isBackground := map[AssumptionCode]bool{
		AnyRefresh:          true,
		PartialRefresh:      true,
		BindingsQueued:      true,
		WholeShares:         !competes,
		EveryAPIServed:      !slices.ContainsFunc(p.Fleet.Workloads, isCustom),
		DaemonsWithoutNodes: !slices.ContainsFunc(scheduled, isPerNode),
	}
	candidates := append(p.clusterAssumptions(true), Assumption{Code: AnyRefresh}, Assumption{Code: PartialRefresh},
		Assumption{Code: BindingsQueued}, Assumption{Code: WholeShares})
	return slices.DeleteFunc(candidates, func(a Assumption) bool { return !isBackground[a.Code] })
}
