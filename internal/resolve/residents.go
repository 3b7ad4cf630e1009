package resolve

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
)

func (o *occupier) placeResidents() {
	c := o.cluster
	for _, w := range o.start.Residents {
		existing := w.Existing[c.ID]
		if existing.Bound && c.Admission.ChangesIn(w.Key.Namespace) {
			o.keepEarlierAdmission(w, existing)
		}
		o.start.MayLeave[w.OldPod()] = existing.Rolled || w.mayShrinkIn(c.ID)
		switch {
		case c.Member.Pool:
			o.placeInPool(w.OldPod(), existing, o.owned[w])
		case c.PodsKnown:
			o.placeKnownPods(w, o.owned[w])
		default:
			o.inferPodPlacement(w.OldPod(), existing, w.Progress.Pending[c.Name])
		}
		existing.Unstarted = min(existing.Pods, o.unstartedPods(w))
		// Its pods stay where they are and keep their ID, but they are made anew.
		if work := w.Works.For(c.ID); c.PodsKnown && existing.Rolled && !existing.Replaced && work.Withheld == "" {
			o.start.Examples[w.OldPod()] = o.predictedPod(w)
		}
	}
	if !c.Member.Pool && !c.PodsKnown {
		o.spreadRemainingUse()
	}
}

// unstartedPods counts a workload's pods that wait for a node, or wait on one.
func (o *occupier) unstartedPods(w *Workload) int64 {
	count := o.start.Assignments[PodsOnNode{w.OldPod(), NoNode}] + w.Progress.Starting[o.cluster.Name]
	for _, group := range o.podsOf(w) {
		if !group.Pod.Starting || group.Pod.Spec.NodeName == "" {
			continue
		}
		if _, predicted := o.fleet.State.PodCounts[group.Pod.Key]; !predicted {
			count += group.Count
		}
	}
	return count
}

// keepEarlierAdmission gives running pods the class that they were admitted with, since a new quota or limit range
// does nothing to them. If some have yet to be created, all keep the class that the new ones give.
func (o *occupier) keepEarlierAdmission(w *Workload, existing *ExistingPods) {
	c := o.cluster
	listed := countPods(o.owned[w])
	someMissing := c.PodsKnown && listed < existing.Pods || c.Member.Pool && listed > 0 || w.Progress.Pending[c.Name] > 0
	if someMissing {
		return
	}
	pod := o.podOf(w, existing.Template, existing.revision)
	pod.Admitted = true
	class := o.fleet.pods.classOf(pod, c.Admission.earlierRanges[w.Key.Namespace], c.Admission.priorityClasses)
	if class.Refused() {
		return
	}
	existing.Class = class
	existing.Replaced = existing.Rolled && class != w.Works.For(c.ID).Class
}

// mayShrinkIn reports whether scheduling can take any of the workload's pods out of a cluster.
func (w *Workload) mayShrinkIn(cluster policy.ClusterID) bool {
	return w.ReadsCapacity() || w.Coupled() || slices.ContainsFunc(w.InitialOutcomes, func(o *policy.Outcome) bool {
		least, _ := o.Range(cluster)
		_, isTarget := o.Share(cluster)
		surelyTarget := isTarget && (least > 0 || o.Remainder == nil)
		return w.PodChange(cluster, least, surelyTarget).Remove > 0
	})
}

// placeInPool gives back the room that the summary counts for a workload's waiting pods.
func (o *occupier) placeInPool(pod PodID, existing *ExistingPods, listed []PodGroup) {
	waiting := min(countPods(listed), existing.Pods)
	running := existing.Pods - waiting
	pool := &o.start.Nodes[0]
	pool.Free.Add(existing.Class.Counted, waiting)
	*pool = pool.WithTerms(existing.Class.MatchedTerms, running)
	o.countWaiting(existing.Class, listed, waiting)
	o.assign(PodsOnNode{pod, NoNode}, waiting)
	o.assign(PodsOnNode{pod, 0}, running)
}

// countWaiting notes that the quotas count up to so many pods that have no node. They do not count predicted ones,
// which stand for refused pods too.
func (o *occupier) countWaiting(class *member.PodClass, listed []PodGroup, most int64) {
	var count int64
	for _, group := range listed {
		if !o.isPredictedPending(group) {
			count += group.Count
		}
	}
	o.waiting = o.waiting.WithTerms(class.MatchedTerms, min(count, most))
}

// placeKnownPods squares what a binding accounts for with the pods that are really there.
func (o *occupier) placeKnownPods(w *Workload, pods []PodGroup) {
	c, old := o.cluster, w.OldPod()
	existing := w.Existing[c.ID]
	if existing.Template.PerNode {
		pods = o.withoutStrayDaemons(existing.Class, pods)
	}
	if len(pods) > 0 {
		o.start.Examples[old] = o.smallest(pods)
		existing.Class = o.classLike(o.start.Examples[old], existing)
	}
	switch missing := existing.Pods - countPods(pods); {
	case missing < 0:
		o.start.Load.Leaving = append(o.start.Load.Leaving, PodCount{old, -missing})
		o.start.MayLeave[old] = true
	case w.Key.Kind == "Job" || manifest.PodPath(w.Key.Group, w.Key.Kind) == nil:
		wanted := min(missing, w.podsYetToCreate(c.ID, countPods(pods)))
		existing.Pods -= missing - wanted // the others have finished, or an operator owns them
		o.assign(PodsOnNode{old, NoNode}, wanted)
	default:
		o.assign(PodsOnNode{old, NoNode}, missing)
	}
	for _, group := range pods {
		node, onNode := c.Member.Find(group.Pod.Spec.NodeName)
		if !onNode {
			o.countWaiting(existing.Class, []PodGroup{group}, group.Count)
			o.assign(PodsOnNode{old, NoNode}, group.Count)
			continue
		}
		o.start.Nodes[node] = o.start.Nodes[node].WithTerms(existing.Class.MatchedTerms, group.Count)
		o.countOwnLabels(w, group, node)
		if existing.Rolled && !c.Member.Eligible(w.Works.For(c.ID).Class)[node] {
			existing.Displaced = true
			existing.Replaced = true
		}
		o.assign(PodsOnNode{old, int32(node)}, group.Count)
	}
}

// podsYetToCreate returns how many more pods than some a member's Job wants. Only the member's own object tells that.
func (w *Workload) podsYetToCreate(cluster policy.ClusterID, listed int64) int64 {
	job := w.inMembers[cluster]
	if job == nil || job.Remaining == nil {
		return 0
	}
	return max(0, *job.Remaining-listed)
}

// countOwnLabels lets other pods' rules see the labels that only some of a workload's pods have, such as role=primary.
// They stay on their node while the workload stays in the cluster, since some pod will have them.
func (o *occupier) countOwnLabels(w *Workload, group PodGroup, node int) {
	tracker, existing := o.fleet.pods.tracker, w.Existing[o.cluster.ID]
	if !tracker.HasSelectors() || !w.mayKeepPodsIn(o.cluster.ID) {
		return
	}
	pod := memberPod(group.Pod)
	pod.Labels = labels.Merge(pod.Labels, w.standInLabels(existing.Template, existing.revision))
	own := slices.DeleteFunc(tracker.SelectedBy(pod), func(term member.Count) bool {
		return existing.Class.MatchedTerms.Of(term.ID) > 0
	})
	o.start.Nodes[node] = o.start.Nodes[node].WithTerms(own, group.Count)
}

// mayKeepPodsIn reports whether the workload has pods in a cluster at the end of any run.
func (w *Workload) mayKeepPodsIn(cluster policy.ClusterID) bool {
	if _, ever := w.Reaches(cluster); !ever {
		return !w.Existing[cluster].Bound
	}
	return w.Effective(cluster, w.Spec.Replicas, true) > 0
}

// smallest returns the pod whose request removing any one of them is sure to free.
func (o *occupier) smallest(pods []PodGroup) *manifest.Pod {
	space := o.fleet.Space
	return slices.MinFunc(pods, func(a, b PodGroup) int {
		return slices.Compare(member.Request(space, &a.Pod.Spec), member.Request(space, &b.Pod.Spec))
	}).Pod
}

// classLike returns a template's class with what a real pod shows, since admission may have added to it.
func (o *occupier) classLike(example *manifest.Pod, existing *ExistingPods) *member.PodClass {
	class := *existing.Class
	class.Request = member.Request(o.fleet.Space, &example.Spec)
	class.Counted = policy.Counted(o.fleet.Space, &example.Spec)
	if example.Spec.Priority != nil || example.Spec.PriorityClassName != "" {
		class.Priority = o.cluster.Admission.PriorityOf(&example.Spec)
	}
	if existing.Template.Labels == nil { // only the binding tells of the template
		class.MatchedTerms = o.fleet.MatchedTerms(example)
	}
	return o.fleet.pods.classes.Intern(class)
}

// withoutStrayDaemons leaves out a DaemonSet's pods on the nodes that would no longer get one. They stay there.
func (o *occupier) withoutStrayDaemons(class *member.PodClass, pods []PodGroup) (kept []PodGroup) {
	for _, group := range pods {
		node, onNode := o.cluster.Member.Find(group.Pod.Spec.NodeName)
		if onNode && !o.cluster.Member.Eligible(class)[node] {
			o.start.Others = append(o.start.Others, group)
		} else {
			kept = append(kept, group)
		}
	}
	return kept
}

// inferPodPlacement puts pods where the scheduler would have, in a member whose Nodes are known and whose Pods are not.
// The pods that an earlier prediction left pending stay so.
func (o *occupier) inferPodPlacement(pod PodID, existing *ExistingPods, pending int64) {
	left := existing.Pods
	running := max(0, existing.Pods-pending)
	placed := o.cluster.Member.ScheduleByScore(existing.Class, running, o.start.Nodes, o.fleet.Config.Budget)
	for node, count := range placed {
		if count > 0 {
			o.start.Nodes[node] = o.start.Nodes[node].With(existing.Class, count)
			o.assign(PodsOnNode{pod, int32(node)}, count)
			left -= count
		}
	}
	o.assign(PodsOnNode{pod, NoNode}, left)
}

// spreadRemainingUse takes what the summary says is in use, beyond the inferred pods, off the nodes in proportion to
// their room.
func (o *occupier) spreadRemainingUse() {
	summary := o.cluster.Object.Status.ResourceSummary
	if summary == nil {
		return
	}
	allocated := o.fleet.Space.Vector(summary.Allocated)
	for _, w := range o.start.Residents {
		// A predicted summary counts the pending pods too.
		allocated.Add(w.Existing[o.cluster.ID].Class.Counted, -w.Progress.Pending[o.cluster.Name])
	}
	for r, remaining := range allocated {
		var free int64
		for i, node := range o.start.Nodes {
			free = resources.Sum(free, node.Free[r])
			remaining -= o.cluster.Member.Nodes[i].Allocatable[r] - node.Free[r]
		}
		for _, node := range o.start.Nodes {
			if remaining <= 0 || free <= 0 {
				break
			}
			taken := min(node.Free[r], int64(float64(remaining)*float64(node.Free[r])/float64(free)+0.5))
			free -= node.Free[r]
			remaining -= taken
			node.Free[r] -= taken
			if node.Uncounted != nil {
				node.Uncounted[r] -= taken
			}
		}
	}
}
