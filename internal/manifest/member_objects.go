package manifest

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// DefaultClassAnnotation marks the StorageClass that a claim gets if it names none.
const DefaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// MemberObject is an object in a member that pods can need, or that Karmada may find in its way.
// A ConfigMap or a Secret has only its name and labels. Any other has its Content too.
type MemberObject struct {
	Header
	// Replicas is a workload's count in the member, if it is known.
	Replicas *int64
	// Finished is true of a Job that has ended.
	Finished bool
	// Remaining is the most pods that a Job still runs at once, if it is known.
	Remaining *int64
	// Predicted is true of a copy that a prediction has left, and that no list of the member's objects had.
	Predicted bool
	// Autoscaler is set for a HorizontalPodAutoscaler, unless its spec was cut.
	Autoscaler *MemberAutoscaler

	// Only a prediction sets the rest, where the binding that it leaves would mislead the next one.

	// NeverStarted is true if the work did not arrive, or arrived paused.
	NeverStarted bool
	// Outdated is what a workload's pods were made from, if an update has not reached them all.
	Outdated *Pods
}

// memberObjectKinds are the kinds that are read as a MemberObject.
var memberObjectKinds = map[schema.GroupKind]bool{
	{Kind: "ServiceAccount"}:        true,
	{Kind: "ConfigMap"}:             true,
	{Kind: "Secret"}:                true,
	{Kind: "Service"}:               true,
	{Kind: "PersistentVolumeClaim"}: true,
	{Kind: "PersistentVolume"}:      true,

	{Group: "storage.k8s.io", Kind: "StorageClass"}:         true,
	{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}: true,

	{Group: "apps", Kind: "Deployment"}:  true,
	{Group: "apps", Kind: "StatefulSet"}: true,
	{Group: "apps", Kind: "DaemonSet"}:   true,
	{Group: "batch", Kind: "Job"}:        true,
	{Group: "batch", Kind: "CronJob"}:    true,
}

func (d *document) readMemberObject(jsonBuffer *[]byte) Object {
	if d.Kind == "ConfigMap" || d.Kind == "Secret" {
		d.Annotations = nil // they can hold a copy of the values
	} else {
		d.keepJSON(jsonBuffer)
	}
	object := &MemberObject{Header: d.Header}
	switch d.Kind {
	case "Deployment", "StatefulSet":
		d.decoder.DecodeField(d.node("spec"), "replicas", &object.Replicas)
		if object.Replicas != nil && *object.Replicas < 0 {
			d.reject("spec.replicas", "must not be negative")
		}
	case "Job":
		var conditions []batchv1.JobCondition
		d.decoder.DecodeField(d.node("status"), "conditions", &conditions)
		object.Finished = jobHasEnded(conditions)
		object.Remaining = d.remainingPods()
	case "HorizontalPodAutoscaler":
		object.Autoscaler = d.memberAutoscaler()
	}
	return object
}

// remainingPods returns how many pods a Job's controller still wants, or nil if its counts are not given.
func (d *document) remainingPods() *int64 {
	var parallelism, completions *int64
	var succeeded int64
	d.decoder.DecodeField(d.node("spec"), "parallelism", &parallelism)
	d.decoder.DecodeField(d.node("spec"), "completions", &completions)
	d.decoder.DecodeField(d.node("status"), "succeeded", &succeeded)
	switch {
	case parallelism == nil:
		return nil
	case completions != nil:
		return new(min(*parallelism, *completions-succeeded))
	case succeeded > 0:
		return new(int64(0)) // without completions, no pod is made once one has succeeded
	}
	return parallelism
}
