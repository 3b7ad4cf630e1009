package capacity

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// shortfalls has each workload's worst.
type shortfalls map[result.Ref]result.Shortfall

// note keeps a shortfall unless the workload has a larger one.
func (s shortfalls) note(short result.Shortfall) {
	if known := s[short.Ref]; short.Needed-short.Serving > known.Needed-known.Serving {
		s[short.Ref] = short
	}
}

const noOtherCluster = "the policy allows no other cluster; add one to it"

// whyNoNodesHelp is for a workload that falls short although Karmada may move it. down is by cluster.
func (s *nodeSearch) whyNoNodesHelp(w *resolve.Workload, short result.Shortfall, down []bool) string {
	var others []string
	for _, c := range s.rest.Fleet.Clusters {
		if !down[c.ID] && w.Placement != nil && w.Placement.Admits(c.ID) {
			others = append(others, c.Name)
		}
	}
	isShapeless := func(name string) bool { return slices.Contains(s.shapeless, name) }
	switch {
	case w.Placement == nil:
		return "no policy places it"
	case others == nil:
		return noOtherCluster
	case slices.ContainsFunc(others, isShapeless):
		return "the size of a new node is not known; set nodeShapes in the settings"
	case short.Expected >= short.Needed:
		return "it runs in the expected run, but that could not be proven of every run"
	case len(w.Placement.Placement.SpreadConstraints) > 0:
		return "its spread constraints cannot be met by the clusters that are left"
	}
	return "Karmada does not replace its replicas; whatif --scenario shows the steps"
}

// wholeCount is how many of a workload's pods have to run for it to be whole: all its replicas, or one whole copy.
func wholeCount(p *predict.Prediction, w *resolve.Workload) int64 {
	if w.MakesNoPods() || w.Works.Usual().Idle || w.Works.Usual().Class == nil || w.Key.Kind == "CronJob" {
		return 0
	}
	var perCluster []int64
	var total int64
	for _, t := range p.Expected(w).Targets {
		if pods := w.Effective(t.Cluster, t.Replicas, true); pods > 0 {
			perCluster = append(perCluster, pods)
			total += pods
		}
	}
	switch {
	case w.Works.Usual().Pods != nil && w.Works.Usual().Pods.PerNode:
		return 0 // its pods go with their nodes
	case p.Expected(w).Status.Refused():
		return int64(w.Spec.Replicas)
	case perCluster != nil && (w.CopiedWhole() || w.Placement != nil && w.Placement.Strategy == manifest.Duplicated):
		return slices.Min(perCluster)
	}
	return total
}

func wholeCounts(p *predict.Prediction) map[result.Ref]int64 {
	counts := map[result.Ref]int64{}
	for _, w := range p.Fleet.Workloads {
		if count := wholeCount(p, w); count > 0 {
			counts[predict.RefOf(w.Key)] = count
		}
	}
	return counts
}

// servingOutside says how many pods the workloads with needs run outside some clusters, with nothing more moving.
func servingOutside(p *predict.Prediction, needs map[result.Ref]int64, down []bool) (all []result.Shortfall) {
	for _, w := range p.Fleet.Workloads {
		if ref := predict.RefOf(w.Key); needs[ref] > 0 {
			serving, expected := p.Serving(w, down), p.ExpectedServing(w, down)
			all = append(all, result.Shortfall{Ref: ref, Serving: serving, Expected: expected, Needed: needs[ref]})
		}
	}
	return all
}
