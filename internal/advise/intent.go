package advise

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// What an edit may do only if the user allows it, as users name it.
const (
	AllowFewerClusters = "fewer-clusters"
	allowMoveVolumes   = "move-volumes"
	allowPodCount      = "pod-count"
	allowPinAutoscaled = "pin-autoscaled"
)

// Permissions names what can be allowed.
var Permissions = []string{AllowFewerClusters, allowMoveVolumes, allowPodCount, allowPinAutoscaled}

// Allowed is how far edits may depart from what the policies' authors asked for.
type Allowed struct {
	// Clusters picks those that may be added to a policy that leaves them out.
	Clusters selector.Any
	// Permissions has some of the names in [Permissions].
	Permissions []string
}

func (a Allowed) has(permission string) bool { return slices.Contains(a.Permissions, permission) }

func (a Allowed) mayAdd(cluster *resolve.Cluster) bool {
	return cluster.Object != nil && a.Clusters.Matches(cluster.Object.Head())
}

// isEverything reports whether no flag could allow more.
func (a Allowed) isEverything(p *predict.Prediction) bool {
	isBarred := func(cluster *resolve.Cluster) bool { return !cluster.View.Missing && !a.mayAdd(cluster) }
	isLacking := func(permission string) bool { return !a.has(permission) }
	return !slices.ContainsFunc(p.Fleet.Clusters, isBarred) && !slices.ContainsFunc(Permissions, isLacking)
}

// withObjectives adds what some objectives ask for by their nature.
func (a Allowed) withObjectives(objectives []string) Allowed {
	if slices.Contains(objectives, objectiveFewestClusters) || slices.Contains(objectives, objectiveLatency) {
		a.Permissions = append(slices.Clip(a.Permissions), AllowFewerClusters)
	}
	return a
}

// footprint is where a workload runs in the expected run.
type footprint struct {
	// targets has every cluster of its binding.
	targets []policy.ClusterID
	// clusters, regions and running count only the pods that run, where they have a right to.
	clusters, regions int
	running           int64
	// afterCluster and afterRegion count those that are left by the worst failure of one, with nothing failing over.
	afterCluster, afterRegion int64
	// pods counts all that the members are asked for.
	pods int64
}

// footprintOf leaves out of the counts the clusters that mustLeave picks.
func footprintOf(p *predict.Prediction, w *resolve.Workload, mustLeave clusterTest) footprint {
	var f footprint
	var regions []string
	running := p.ExpectedRunning(w)
	for _, t := range p.Expected(w).Targets {
		f.targets = append(f.targets, t.Cluster)
		f.pods += w.Effective(t.Cluster, t.Replicas, true)
		slot, _ := w.Slot(t.Cluster)
		if mustLeave(t.Cluster) || running[slot] == 0 && w.Spec.Replicas > 0 {
			running[slot] = 0
			continue
		}
		f.clusters++
		f.running += running[slot]
		region := p.Fleet.Clusters[t.Cluster].Object.Spec.Region
		if region != "" && !slices.Contains(regions, region) {
			regions = append(regions, region)
		}
	}
	f.regions = len(regions)
	f.afterCluster = p.Fleet.WorstFailure(w, "cluster", 1, running).Left
	f.afterRegion = p.Fleet.WorstFailure(w, "region", 1, running).Left
	return f
}

// intent is what the input says of one workload, and an edit has to keep.
type intent struct {
	footprint
	// policy is the position of its policy.
	policy    int
	mustLeave clusterTest
	mayUse    clusterTest
	// possible has the clusters that it can go to in some run.
	possible []policy.ClusterID
	// isSettled is false if Karmada refuses the workload, so that its count is not the one that its author wants.
	isSettled bool
}

func intentsOf(p *predict.Prediction, policies []*editablePolicy) map[manifest.Key]intent {
	intents := map[manifest.Key]intent{}
	for i, e := range policies {
		reasons := e.reasonsToAvoid()
		mustLeave := func(cluster policy.ClusterID) bool {
			return slices.ContainsFunc(reasons, func(reason reasonToAvoid) bool { return reason.holds(cluster) })
		}
		if len(e.workloads) > 1 { // each answer goes through all of them
			mustLeave = remembered(mustLeave, len(p.Fleet.Clusters))
		}
		mayUse := func(cluster policy.ClusterID) bool {
			return e.isChosen(cluster) || e.allowed.mayAdd(p.Fleet.Clusters[cluster])
		}
		for _, w := range e.workloads {
			own := intent{policy: i, mustLeave: mustLeave, mayUse: mayUse, possible: p.PossibleTargets(w)}
			own.isSettled = p.Expected(w).Status == policy.Scheduled
			if w.Placement.Strategy == manifest.Duplicated && !noCopyFits(p, w) {
				own.mustLeave = func(cluster policy.ClusterID) bool { return mustLeave(cluster) || p.Pending(w, cluster) > 0 }
			}
			own.footprint = footprintOf(p, w, own.mustLeave)
			if noCopyFits(p, w) {
				own.running = 0
				own.afterCluster = 0
				own.afterRegion = 0
			}
			intents[w.Key] = own
		}
	}
	return intents
}

// remembered asks a test about each cluster at once, and returns one that looks up the answers.
func remembered(test clusterTest, clusters int) clusterTest {
	answers := make([]bool, clusters)
	for i := range answers {
		answers[i] = test(policy.ClusterID(i))
	}
	return func(cluster policy.ClusterID) bool { return answers[cluster] }
}

// noCopyFits reports whether a new Duplicated workload has pods pending in each of its clusters. The number of pods that
// it asks for cannot be had then, so dividing it takes away nothing that its author has. One that already runs as copies
// is meant to.
func noCopyFits(p *predict.Prediction, w *resolve.Workload) bool {
	targets := p.Expected(w).Targets
	fits := func(t policy.Target) bool { return p.Pending(w, t.Cluster) == 0 }
	isNew := len(w.Spec.Targets) == 0
	return w.Placement.Strategy == manifest.Duplicated && isNew && len(targets) > 0 && !slices.ContainsFunc(targets, fits)
}

// isChosen reports whether the policy's author lets workloads into a cluster. A list of static weights leaves out the
// clusters that it does not name, as an affinity does. So does a spread constraint those that lack its field.
func (e *editablePolicy) isChosen(cluster policy.ClusterID) bool {
	weighted := e.weighted()
	isWeighted := weighted == nil || slices.Contains(weighted, cluster)
	return e.workloads[0].Placement.Admits(cluster) && isWeighted && !e.lacksSpreadField(cluster)
}

// lacksSpreadField reports whether a cluster lacks a field that the policy spreads by. A field that none of the policy's
// clusters has is a mistake, and no choice among them.
func (e *editablePolicy) lacksSpreadField(cluster policy.ClusterID) bool {
	clusters := e.prediction.Fleet.Clusters
	for _, constraint := range e.policy.Spec.Placement.SpreadConstraints {
		hasField := func(c *resolve.Cluster) bool {
			return len(c.View.Domains(constraint.SpreadByField)) > 0 && e.workloads[0].Placement.Admits(c.ID)
		}
		if !hasField(clusters[cluster]) && slices.ContainsFunc(clusters, hasField) {
			return true
		}
	}
	return false
}

func (e *editablePolicy) listWeighted() (clusters []policy.ClusterID) {
	placement := &e.policy.Spec.Placement
	if placement.Strategy() != manifest.StaticWeights || placement.ReplicaScheduling.WeightPreference == nil {
		return nil
	}
	for _, entry := range placement.ReplicaScheduling.WeightPreference.StaticWeightList {
		clusters = append(clusters, e.prediction.Fleet.Scheduler.Match(&entry.TargetCluster)...)
	}
	return clusters
}

// isKept reports whether a prediction of some edits keeps to the intent.
func (before intent) isKept(p *predict.Prediction, w *resolve.Workload, allowed Allowed) bool {
	for _, cluster := range w.FeasibleClusters {
		_, ever := p.Targeted(w, cluster)
		if !ever || slices.Contains(before.targets, cluster) {
			continue
		}
		_, isExpected := p.Expected(w).Share(cluster)
		isNew := !slices.Contains(before.possible, cluster)
		copiesVolumes := w.HasClaims() && before.targets != nil && !allowed.has(allowMoveVolumes)
		if copiesVolumes && (isNew || isExpected) || isNew && !before.mayUse(cluster) {
			return false
		}
	}
	after := footprintOf(p, w, before.mustLeave)
	leavesVolumes := w.HasClaims() && w.Binding != nil && len(after.targets) < len(before.targets)
	isNarrower := after.clusters < before.clusters || after.regions < before.regions
	// A Duplicated workload has fewer pods in fewer clusters.
	mayShrink := isNarrower && allowed.has(AllowFewerClusters)
	hasFewerPods := after.pods < before.running && !mayShrink
	hasMorePods := after.pods > before.pods && before.isSettled
	mayLosePods := mayShrink || after.pods < before.pods && allowed.has(allowPodCount)
	isMoreFragile := after.afterCluster < before.afterCluster || after.afterRegion < before.afterRegion
	switch {
	case after.running < before.running && !mayLosePods:
		return false
	case isMoreFragile && !mayLosePods && !allowed.has(AllowFewerClusters):
		return false
	case leavesVolumes && !allowed.has(allowMoveVolumes):
		return false
	case isNarrower && !allowed.has(AllowFewerClusters):
		return false
	}
	return !hasFewerPods && !hasMorePods || allowed.has(allowPodCount)
}
