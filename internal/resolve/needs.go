package resolve

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/parallel"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// Need is an object that a workload's pods refer to, with the clusters in which they lack it, or may, for one reason.
type Need struct {
	Reference manifest.Reference
	Delivery  *Delivery
	Lack      Lack
	Clusters  []policy.ClusterID
}

// Lack says why a cluster does not have an object, or may not.
type Lack int

// The ways to lack an object.
const (
	// NotLacking is for an object that is there.
	NotLacking Lack = iota
	// NotSent is an object of the input that nothing sends to the cluster.
	NotSent
	// Withdrawn is an object that Karmada has sent, and takes away.
	Withdrawn
	// NotListed is an object that is neither in the input nor among those that are given for the member.
	NotListed
	// KeyMissing is a ConfigMap or a Secret that arrives without the key that the pods read.
	KeyMissing
	// RefusedByQuota is an object that is sent, and for which a quota has no room.
	RefusedByQuota
	// SentInSomeRuns is an object that goes where something goes whose placement is still open.
	SentInSomeRuns
	// Unheard is an object of which the input says nothing. The member may have it.
	Unheard
)

// Certain reports whether the object is missing in every run.
func (l Lack) Certain() bool { return l != NotLacking && l != SentInSomeRuns && l != Unheard }

// Subject names what is needed.
func (n *Need) Subject() string {
	if n.Lack == KeyMissing {
		return fmt.Sprintf("the key %q of %s", n.Reference.DataKey, n.Delivery.Key)
	}
	return n.Delivery.Key.String()
}

// isMissingIn reports whether pods cannot start in a cluster because the object may never be offered to it.
func (n *Need) isMissingIn(cluster policy.ClusterID, targeted Targeting) bool {
	if n.Reference.ToPull || n.Lack == Unheard || n.Lack == RefusedByQuota || !slices.Contains(n.Clusters, cluster) {
		return false
	}
	if n.Lack.Certain() {
		return true
	}
	always, _ := n.Delivery.Reaches(cluster, targeted)
	return !always
}

// LacksIn reports whether a workload's pods can be without an object that they need in a cluster.
func (w *Workload) LacksIn(cluster policy.ClusterID, targeted Targeting) bool {
	for i := range w.Needs {
		if w.Needs[i].isMissingIn(cluster, targeted) {
			return true
		}
	}
	return false
}

// isReadOnNode is true of what a pod is created and scheduled without. The kubelet then waits for it.
func (n *Need) isReadOnNode() bool {
	return n.Reference.Kind == "ConfigMap" || n.Reference.Kind == "Secret"
}

// WaitsOffNodes reports whether some of a workload's pods are given no node, though they would get one and wait there.
func (w *Workload) WaitsOffNodes() bool {
	for _, work := range w.Works.special {
		if work.CannotStart != "" && work.Class.Refused() {
			return true
		}
	}
	return false
}

// resolveNeeds finds what each workload's pods lack in each cluster that they can go to, and where they break Pod
// Security.
func (f *Fleet) resolveNeeds(ctx context.Context) {
	finder, security := f.newLackFinder(), f.newPodSecurity()
	f.MissingNamespaces = finder.missingNamespaces()
	parallel.Each(ctx, len(f.Workloads), func(i int) {
		if w := f.Workloads[i]; w.Works.Usual().Pods != nil {
			w.References = f.referencesOf(ctx, w, w.Works.Usual().Pods)
			w.Needs = finder.needsOf(ctx, w)
			security.check(w)
		}
	})
}

func (l *lackFinder) needsOf(ctx context.Context, w *Workload) []Need {
	f := l.fleet
	var needs []Need
	pods := w.Works.Usual().Pods
	references := l.inDoubt(w, w.References)
	if references == nil && w.Works.special == nil {
		return nil
	}
	for _, id := range w.FeasibleClusters {
		work := w.Works.For(id)
		if work.Pods != pods { // most clusters get the same pods
			pods = work.Pods
			references = l.inDoubt(w, f.referencesOf(ctx, w, pods))
		}
		if references == nil || !w.makesPodsIn(id) {
			continue
		}
		for _, needed := range references {
			if lack := l.lackOf(w, needed, f.Clusters[id]); lack != NotLacking {
				needs = withNeed(needs, Need{Reference: needed.reference, Delivery: needed.delivery, Lack: lack}, id)
			}
		}
	}
	return needs
}

// missingNamespaces returns, for each Namespace of the input that some clusters will not have, those clusters.
func (l *lackFinder) missingNamespaces() map[string][]policy.ClusterID {
	missing := map[string][]policy.ClusterID{}
	anyObject := &Workload{}
	for _, t := range manifest.All[*manifest.Template](l.fleet.State.Set) {
		if t.Kind != "Namespace" || t.Group != "" {
			continue
		}
		for _, needed := range l.inDoubt(anyObject, []manifest.Reference{{Kind: t.Kind, Name: t.Name}}) {
			for _, c := range l.fleet.Clusters {
				if l.lackOf(anyObject, needed, c) != NotLacking {
					missing[t.Name] = append(missing[t.Name], c.ID)
				}
			}
		}
	}
	return missing
}

// makesPodsIn reports whether a cluster can get the workload, and would then make pods of it sooner or later.
func (w *Workload) makesPodsIn(cluster policy.ClusterID) bool {
	work := w.Works.For(cluster)
	if work.Pods == nil || work.Idle && work.Pods.PerJob == 0 {
		return false
	}
	// A copy that only waits for a purge elsewhere goes on making its pods.
	if work.Withheld != "" && !work.awaitsPurge {
		return false
	}
	_, ever := w.Reaches(cluster)
	return ever
}

// withNeed adds a cluster to the need that says the same, or else to a new one.
func withNeed(needs []Need, need Need, cluster policy.ClusterID) []Need {
	need.Reference.Unmounted = false
	if need.Lack != KeyMissing {
		need.Reference.DataKey = ""
	}
	i := slices.IndexFunc(needs, func(n Need) bool { return n.Reference == need.Reference && n.Lack == need.Lack })
	if i < 0 {
		i = len(needs)
		needs = append(needs, need)
	}
	if clusters := needs[i].Clusters; len(clusters) == 0 || clusters[len(clusters)-1] != cluster {
		needs[i].Clusters = append(needs[i].Clusters, cluster)
	}
	return needs
}

// referencesOf returns what some pods of a workload need, their Namespace first.
func (f *Fleet) referencesOf(ctx context.Context, w *Workload, pods *manifest.Pods) []manifest.Reference {
	if pods == nil || w.Template == nil || w.Key.Namespace == "" {
		return nil
	}
	references := []manifest.Reference{{Kind: "Namespace", Name: w.Key.Namespace}}
	if ownPods(w.Template) != nil {
		return append(references, pods.References...)
	}
	// Only its interpreter knows where such a kind keeps its references, and that does not say which are optional.
	mayBeOptional := bytes.Contains(w.Header.JSON, []byte(`"optional":true`))
	pulls := bytes.Contains(w.Header.JSON, []byte(`"imagePullSecrets"`))
	dependencies, _ := f.Interpreters.Dependencies(ctx, w.Template) // a script that fails names nothing
	for _, d := range dependencies {
		r := manifest.Reference{Kind: d.Kind, Name: d.Name, ToPull: pulls && d.Kind == "Secret"}
		isOptional := mayBeOptional && (d.Kind == "ConfigMap" || d.Kind == "Secret")
		if d.APIVersion == "v1" && d.Name != "" && IsNeededKind(r.In(d.Namespace)) && !isOptional {
			references = append(references, r)
		}
	}
	return references
}

// refuseWhatCannotStart has the members refuse the new pods that lack an object, or break Pod Security.
// Classes are numbered in order of first use, so this goes in turn.
func (f *Fleet) refuseWhatCannotStart() {
	for _, w := range f.Workloads {
		f.refuseBrokenTemplates(w)
		for _, breach := range w.BrokenSecurity {
			f.refuse(w, f.Clusters[breach.Cluster], breach.Reason)
		}
		for i := range w.Needs {
			if need := &w.Needs[i]; need.Lack.Certain() && !need.Reference.ToPull {
				f.refuseForLackOf(w, need)
			}
		}
	}
}

func (f *Fleet) refuseBrokenTemplates(w *Workload) {
	usual := w.Works.usual.Pods
	if usual == nil || usual.NeverStarts == "" && w.Works.special == nil {
		return
	}
	for _, id := range w.FeasibleClusters {
		if pods := w.Works.For(id).Pods; pods != nil && pods.NeverStarts != "" && w.makesPodsIn(id) {
			f.refuse(w, f.Clusters[id], pods.NeverStarts)
		}
	}
}

func (f *Fleet) refuseForLackOf(w *Workload, need *Need) {
	reason := "they need " + need.Subject() + ", which the cluster does not have"
	for _, id := range need.Clusters {
		if w.Works.For(id).Idle {
			continue
		}
		if need.isReadOnNode() {
			w.Works.edit(id, func(work *Work) { work.CannotStart = cmp.Or(work.CannotStart, reason) })
		}
		if !need.isReadOnNode() || !w.createsPodsAtOnce(id) {
			f.refuse(w, f.Clusters[id], reason)
		}
	}
}

// createsPodsAtOnce is false if a cluster makes a workload's next pods only as the earlier ones become ready, or only
// on a schedule.
func (w *Workload) createsPodsAtOnce(cluster policy.ClusterID) bool {
	pods, existing := w.Works.For(cluster).Pods, w.Existing[cluster]
	return !pods.Update.Ordered && pods.PerJob == 0 && (existing == nil || !existing.Rolled)
}

// refuse keeps a workload's new pods from running in a cluster. Those that run already go on.
func (f *Fleet) refuse(w *Workload, c *Cluster, reason string) {
	work := w.Works.For(c.ID)
	if work.Class.Refused() {
		return
	}
	work.Class = f.pods.refused(work.Class, reason)
	w.Works.set(c.ID, work)
	existing := w.Existing[c.ID]
	switch {
	case existing == nil:
	case existing.Rolled:
		existing.Replaced = true
	case c.Start.Load.Pending.Of(w.OldPod()) > 0: // the waiting pods are of the same template
		existing.Class = f.pods.refused(existing.Class, reason)
	}
}
