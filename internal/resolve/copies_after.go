package resolve

import (
	"maps"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// CopyAfter returns the object that the next state has for a workload in one of an outcome's targets.
// It is nil if the binding tells all that there is to know.
func (f *Fleet) CopyAfter(w *Workload, t policy.Target) *manifest.MemberObject {
	work, existing, inMember := w.Works.For(t.Cluster), w.Existing[t.Cluster], w.inMembers[t.Cluster]
	switch {
	case work.Unmanaged:
		return f.copyAtStart(w, t.Cluster, false)
	case work.Class == nil && !manifest.IsMemberAutoscaler(w.Key):
		if inMember == nil || work.Withheld != "" {
			return inMember
		}
		return f.copyAtStart(w, t.Cluster, true)
	case work.Withheld != "":
		return f.withheldCopy(w, t.Cluster)
	case work.Class == nil:
		return nil
	}
	if existing == nil && work.FollowsShare() && !work.Retains {
		return nil
	}
	object := f.newCopy(w, t.Cluster, true)
	object.NeverStarted = work.NotStarted
	object.Finished = existing != nil && existing.finished
	if work.Retains || work.Autoscaler != nil {
		object.Replicas = new(work.Replicas(t.Replicas, true))
	}
	update := work.Pods.Update
	if existing != nil && existing.outdated && (update.Paused || update.Partition > 0 || existing.Stuck) {
		object.Outdated = withUpdate(existing.Template, update)
	}
	if !object.NeverStarted && !object.Finished && object.Replicas == nil && object.Outdated == nil {
		return nil
	}
	return object
}

// CopyLeft returns what a member has of a workload once Karmada has deleted the work, or nil.
func (f *Fleet) CopyLeft(w *Workload, cluster policy.ClusterID) *manifest.MemberObject {
	inMember := w.inMembers[cluster]
	switch {
	case inMember != nil && !isManaged(inMember):
		return inMember
	case inMember != nil && inMember.NeverStarted || !w.PreservesCopies():
		return nil
	case inMember == nil && IsNeededKind(w.Key):
		return nil // Sent records it, and one object would pass for a list of all of its kind
	}
	return f.copyAtStart(w, cluster, false)
}

// HasCopies reports whether the members' objects of a workload's kind are kept as a manifest.MemberObject.
func (w *Workload) HasCopies() bool {
	return !manifest.AdmitsPods(w.Key) && w.Key.Kind != "Namespace" && w.Key.Kind != "Pod"
}

// withheldCopy returns the copy of a member that is not updated.
func (f *Fleet) withheldCopy(w *Workload, cluster policy.ClusterID) *manifest.MemberObject {
	inMember, existing := w.inMembers[cluster], w.Existing[cluster]
	object := f.copyAtStart(w, cluster, inMember == nil || isManaged(inMember))
	if inMember == nil && !w.IsIn(cluster) && existing == nil {
		object.NeverStarted = true
	}
	if existing != nil && existing.outdated {
		object.Outdated = existing.Template
	}
	return object
}

// copyAtStart returns a member's copy as it is now, but for Karmada's label.
func (f *Fleet) copyAtStart(w *Workload, cluster policy.ClusterID, managed bool) *manifest.MemberObject {
	object := f.newCopy(w, cluster, managed)
	if inMember := w.inMembers[cluster]; inMember != nil {
		object = manifest.Copy(inMember)
		object.Labels = withManagedLabel(inMember.Labels, managed)
	}
	if existing := w.Existing[cluster]; existing != nil {
		object.Replicas = new(existing.Replicas)
		object.Finished = existing.finished
	}
	if manifest.IsMemberAutoscaler(w.Key) {
		object.Autoscaler = f.autoscalerAtStart(w, cluster)
	}
	return object
}

func (f *Fleet) newCopy(w *Workload, cluster policy.ClusterID, managed bool) *manifest.MemberObject {
	return &manifest.MemberObject{Predicted: true, Header: manifest.Header{
		Key:        f.KeyIn(w, cluster),
		Source:     w.Header.Source,
		APIVersion: w.Header.APIVersion,
		Labels:     withManagedLabel(nil, managed),
		Stored:     true,
	}}
}

func withManagedLabel(labels map[string]string, managed bool) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, labels)
	delete(changed, managedLabel)
	if managed {
		changed[managedLabel] = "true"
	}
	return changed
}

// EvictedPods returns how many pods a copy that is on its way out of a cluster has.
func (w *Workload) EvictedPods(t policy.Target) int64 {
	switch object := w.inMembers[t.Cluster]; {
	case object == nil:
	case object.NeverStarted || object.Finished:
		return 0
	case object.Replicas != nil:
		return *object.Replicas
	}
	return w.Works.at(t.Cluster).Sent(t.Replicas)
}
