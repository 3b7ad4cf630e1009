package predict

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Narrow cuts a report down to some workloads. With clusters, it keeps those of them that are or can be in one, and
// only those clusters' use. A finding goes only if it is about another workload or its policy.
func (p *Prediction) Narrow(r *result.Prediction, workloads []*resolve.Workload, clusters []policy.ClusterID) {
	isShown := map[string]bool{}
	for _, w := range p.Fleet.Workloads {
		isShown[w.String()] = false
		if w.Claim.Policy != nil {
			isShown[w.Claim.Policy.String()] = false
		}
	}
	used := map[string]bool{}
	for _, w := range workloads {
		reached := p.PossibleTargets(w)
		for _, t := range w.Current.Targets {
			reached = append(reached, t.Cluster)
		}
		if clusters != nil {
			reached = slices.DeleteFunc(reached, func(id policy.ClusterID) bool { return !slices.Contains(clusters, id) })
		}
		if clusters != nil && len(reached) == 0 {
			continue
		}
		isShown[w.String()] = true
		if w.Claim.Policy != nil {
			isShown[w.Claim.Policy.String()] = true
		}
		for _, name := range p.Fleet.Scheduler.Names(reached) {
			used[name] = true
		}
	}
	for _, name := range p.Fleet.Scheduler.Names(clusters) {
		used[name] = true
	}

	r.Workloads = slices.DeleteFunc(r.Workloads, func(w result.Workload) bool { return !isShown[w.String()] })
	r.Clusters = slices.DeleteFunc(r.Clusters, func(c result.ClusterUse) bool { return !used[c.Name] })
	r.Findings = slices.DeleteFunc(r.Findings, func(f result.Finding) bool {
		shown, isOfWorkload := isShown[f.Object]
		return isOfWorkload && !shown
	})
}
