package manifest

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Template is an object that a policy can propagate.
type Template struct {
	Header
	// Pods is set for the kinds of Kubernetes that run pods.
	Pods *Pods
	// CronPods is set for a CronJob, which has no pods between its Jobs.
	CronPods *Pods
	// Class is set for a PriorityClass.
	Class *Class
	// Autoscaler is set for a HorizontalPodAutoscaler, unless a snapshot has cut its spec.
	Autoscaler *MemberAutoscaler
	// CountOwner says who sets the count of Pods.
	CountOwner CountOwner
}

// CountOwner decides what becomes of a count when a file without one is applied.
type CountOwner uint8

// Who sets a workload's count.
const (
	// CountAsRecorded is for a stored template, of which only kubectl's record of the last file can tell.
	CountAsRecorded CountOwner = iota
	// CountInFile means that the template is from a file that has a count.
	CountInFile
	// CountNotInFile means that the template is from a file that has none.
	CountNotInFile
	// CountLive means that the user has said that applying keeps the stored count.
	CountLive
)

// Pods is the part of a workload that says which pods it runs.
type Pods struct {
	// Count is replicas, or a Job's parallelism. It is nil where it was left out.
	Count       *int32
	Completions *int32
	// Custom marks a kind in which Karmada finds replicas only if it has an interpreter for it.
	Custom bool
	// PerJob is how many pods each Job of a CronJob runs at once.
	PerJob int32
	// PerNode marks a DaemonSet.
	PerNode bool
	// Suspended and Finished are for a Job. Karmada sends the first to the members, and not the second.
	Suspended, Finished bool

	Selector *metav1.LabelSelector
	Labels   map[string]string
	Spec     corev1.PodSpec
	// References has the objects without which the pods cannot start.
	References []Reference
	// NeverStarts says what in the template keeps any kubelet from running the pods.
	NeverStarts string
	// Volumes is true if the pods need persistent volumes.
	Volumes bool
	// ClaimTemplates has a StatefulSet's volumeClaimTemplates, and FirstOrdinal is its ordinals.start.
	ClaimTemplates []corev1.PersistentVolumeClaim
	FirstOrdinal   int32
	Update         Update
}

// defaultReplicas is what the API server gives a workload that leaves out its count.
const defaultReplicas = 1

// Replicas returns the count that Karmada divides. A Job never runs more pods than it needs completions.
func (p *Pods) Replicas() int32 {
	replicas := ptr.Deref(p.Count, defaultReplicas)
	if p.Completions != nil {
		return min(replicas, *p.Completions)
	}
	return replicas
}

func readDeployment(d *document) Object {
	var spec appsv1.DeploymentSpec
	d.decodeBody(&spec, nil)
	if d.needsPodValidation(&spec.Template) {
		d.checkDeployment(&spec)
	}
	pods := &Pods{Count: spec.Replicas, Selector: spec.Selector, Update: d.deploymentUpdate(&spec)}
	return d.workload(pods, &spec.Template)
}

func readStatefulSet(d *document) Object {
	var spec appsv1.StatefulSetSpec
	d.decodeBody(&spec, nil)
	if d.needsPodValidation(&spec.Template) {
		d.checkStatefulSet(&spec)
	}
	pods := &Pods{
		Count:    spec.Replicas,
		Selector: spec.Selector,
		Volumes:  len(spec.VolumeClaimTemplates) > 0,
		Update:   statefulUpdate(&spec),
	}
	pods.ClaimTemplates = spec.VolumeClaimTemplates
	if spec.Ordinals != nil {
		pods.FirstOrdinal = spec.Ordinals.Start
	}
	return d.workload(pods, &spec.Template)
}

func readReplicaSet(d *document) Object {
	var spec appsv1.ReplicaSetSpec
	d.decodeBody(&spec, nil)
	if d.needsPodValidation(&spec.Template) {
		d.checkController(spec.Selector, &spec.Template, nil)
	}
	pods := &Pods{Count: spec.Replicas, Selector: spec.Selector, Update: Update{Keeps: true}}
	return d.workload(pods, &spec.Template)
}

func readDaemonSet(d *document) Object {
	var spec appsv1.DaemonSetSpec
	d.decodeBody(&spec, nil)
	if d.needsPodValidation(&spec.Template) {
		d.checkDaemonSet(&spec)
	}
	pods := &Pods{PerNode: true, Selector: spec.Selector, Update: daemonUpdate(&spec)}
	return d.workload(pods, &spec.Template)
}

func readJob(d *document) Object {
	var spec batchv1.JobSpec
	var status batchv1.JobStatus
	d.decodeBody(&spec, &status)
	if d.needsPodValidation(&spec.Template) {
		d.checkJob(&spec)
	}
	d.notNegative("spec.parallelism", spec.Parallelism)
	d.notNegative("spec.completions", spec.Completions)
	pods := &Pods{
		Count:       spec.Parallelism,
		Completions: spec.Completions,
		Suspended:   ptr.Deref(spec.Suspend, false),
		Finished:    jobHasEnded(status.Conditions),
	}
	return d.workload(pods, &spec.Template)
}

func jobHasEnded(conditions []batchv1.JobCondition) bool {
	return slices.ContainsFunc(conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
	})
}

// readPodTemplate reads a Pod on the control plane, which a policy can propagate.
func readPodTemplate(d *document) Object {
	template := corev1.PodTemplateSpec{ObjectMeta: d.meta}
	d.decodeBody(&template.Spec, nil)
	// Karmada's control plane runs neither a scheduler nor workload controllers, so such a pod is a member's.
	if template.Spec.NodeName != "" && metav1.GetControllerOfNoCopy(&d.meta) != nil {
		return rejectWithoutMember(d)
	}
	if d.needsPodValidation(&template) {
		d.checkLabels("metadata.labels", d.Labels)
		d.checkPod("spec", &template.Spec, nil)
	}
	return d.workload(&Pods{}, &template)
}

// workload adds a pod template to pods, and checks what all workloads share.
func (d *document) workload(pods *Pods, template *corev1.PodTemplateSpec) Object {
	pods.Labels = template.Labels
	pods.Spec = template.Spec
	pods.References = d.references()
	pods.NeverStarts = d.whyNeverStarts()
	isClaim := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil }
	if slices.ContainsFunc(pods.Spec.Volumes, isClaim) {
		pods.Volumes = true
	}

	podSpec := "spec.template.spec"
	if d.Kind == "Pod" {
		podSpec = "spec"
	}
	if d.Kind != "Pod" && d.Kind != "Job" {
		d.notNegative("spec.replicas", pods.Count)
	}
	if len(pods.Spec.Containers) == 0 && !d.hasFaults() {
		d.reject(podSpec+".containers", "at least one container is required")
	}
	d.checkContainers(podSpec+".containers", pods.Spec.Containers)
	d.checkContainers(podSpec+".initContainers", pods.Spec.InitContainers)
	d.notNegativeAmounts(podSpec+".overhead", pods.Spec.Overhead)
	d.rememberLines("spec")
	d.shareEqualMaps(pods)
	return &Template{Header: d.Header, Pods: pods, CountOwner: d.countOwner(pods)}
}

func (d *document) countOwner(pods *Pods) CountOwner {
	switch {
	case d.Stored:
		return CountAsRecorded
	case pods.Count != nil:
		return CountInFile
	}
	return CountNotInFile
}

func (d *document) checkContainers(field string, containers []corev1.Container) {
	for i := range containers {
		d.checkResources(item(field, i)+".resources", &containers[i].Resources)
	}
}

func (d *document) checkResources(field string, resources *corev1.ResourceRequirements) {
	d.notNegativeAmounts(field+".requests", resources.Requests)
	d.notNegativeAmounts(field+".limits", resources.Limits)
	for name, limit := range resources.Limits {
		request := resources.Requests[name]
		if limit.Sign() >= 0 && request.Cmp(limit) > 0 {
			d.reject(field+".requests."+string(name), "%s is more than the limit of %s", request.String(), limit.String())
		}
	}
}

// CountField names the field of spec that holds the replicas.
func (t *Template) CountField() string { return CountFieldOf(t.Kind) }

// CountFieldOf is Template.CountField for a kind.
func CountFieldOf(kind string) string {
	if kind == "Job" {
		return "parallelism"
	}
	return "replicas"
}
