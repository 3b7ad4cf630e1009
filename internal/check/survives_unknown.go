package check

import (
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// unknownDomains leaves a survives rule undecided where the input does not say what would fail together.
func (j *judge) unknownDomains(r *userRule, base *predict.Prediction) {
	p := j.prediction
	undecidedBefore := r.undecidedInBase(base)
	var workloads, clusters []string
	for _, w := range p.Fleet.Workloads {
		if !r.mustSurvive(w) || j.rules.ignores(r.id(), w.String()) {
			continue
		}
		if r.Survives.tooManyFailures(p, w) {
			j.addUndecided(r.id(), w.String(), w.Header.Source,
				"its clusters span zones in too many ways to try every failure; lower the rule's count")
		}
		names := r.Survives.clustersWithoutDomain(p, w)
		if names == nil {
			continue
		}
		if before, found := undecidedBefore[w.String()]; found && maps.Equal(before, runningByName(p, w)) {
			continue // its pods stay where they are, so the change makes nothing worse
		}
		workloads = append(workloads, w.String())
		clusters = append(clusters, names...)
	}
	if workloads == nil {
		return
	}
	slices.Sort(clusters)
	clusters = slices.Compact(clusters)
	j.addUndecided(r.id(), r.Name, r.source,
		"no %s is given for %s, so what is left of %s when one fails is not known. Set it in the spec of each Cluster",
		r.Survives.Failure, result.Enumerate(clusters, "clusters"), result.Enumerate(workloads, "workloads"))
}

// tooManyFailures reports whether the search for the worst failure gives up. It can only for zones, since a cluster
// may be in several.
func (s *survival) tooManyFailures(p *predict.Prediction, w *resolve.Workload) bool {
	if s.Failure != "zone" || p.FailsOver() {
		return false
	}
	return p.Fleet.WorstFailure(w, s.Failure, s.Count, p.MostByCluster(w)).Unfinished
}

// clustersWithoutDomain names the clusters that do not say which domain they are in, if the answer for w may depend on
// that. At worst they all lie in a domain that fails.
func (s *survival) clustersWithoutDomain(p *predict.Prediction, w *resolve.Workload) []string {
	lacksDomain := func(cluster policy.ClusterID) bool {
		return p.Fleet.Clusters[cluster].Ready() && len(p.Fleet.Clusters[cluster].Domains(s.Failure)) == 0
	}
	clusters := p.PossibleTargets(w)
	if p.FailsOver() {
		clusters = append(clusters, p.OpenClusters(w)...)
	}
	var names []string
	for _, cluster := range clusters {
		if lacksDomain(cluster) {
			names = append(names, p.Fleet.Clusters[cluster].Name)
		}
	}
	if names == nil {
		return nil
	}
	asGiven := s.outage(p, w)
	leftAtWorst := p.LeastLeft(w, func(pods []int64) int64 {
		pods = slices.Clone(pods)
		for slot, cluster := range w.FeasibleClusters {
			if lacksDomain(cluster) {
				pods[slot] = 0
			}
		}
		return asGiven(pods)
	})
	if leftAtWorst >= s.needed(p.MostAssigned(w)) {
		return nil // the rule holds wherever they are
	}
	if !p.FailsOver() && leftAtWorst == p.LeastLeft(w, asGiven) {
		return nil // as many are left wherever they are
	}
	return names
}

// undecidedInBase returns, for each workload that the base could not decide either, where its pods ran.
func (r *userRule) undecidedInBase(base *predict.Prediction) map[string]map[string]int64 {
	if base == nil {
		return nil
	}
	running := map[string]map[string]int64{}
	for _, w := range base.Fleet.Workloads {
		if r.mustSurvive(w) && r.Survives.clustersWithoutDomain(base, w) != nil {
			running[w.String()] = runningByName(base, w)
		}
	}
	return running
}

func runningByName(p *predict.Prediction, w *resolve.Workload) map[string]int64 {
	running := map[string]int64{}
	for slot, pods := range p.ExpectedRunning(w) {
		if pods > 0 {
			running[p.Fleet.Clusters[w.FeasibleClusters[slot]].Name] = pods
		}
	}
	return running
}
