package manifest

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/json"
)

// customWorkload is a kind that is laid out like a Deployment, and in which Karmada's own code finds no replicas.
// It is read in any version.
type customWorkload struct {
	// version is the one that a snapshot lists.
	version string
	// describe adds what is particular to the kind.
	describe func(d *document, pods *Pods)
}

var customWorkloads = map[schema.GroupKind]customWorkload{
	{Kind: "ReplicationController"}:                        {"v1", describeReplicationController},
	{Group: "argoproj.io", Kind: "Rollout"}:                {"v1alpha1", describeRollout},
	{Group: "apps.openshift.io", Kind: "DeploymentConfig"}: {"v1", describeDeploymentConfig},
	{Group: "apps.kruise.io", Kind: "CloneSet"}:            {"v1alpha1", describeCloneSet},
	{Group: "apps.kruise.io", Kind: "StatefulSet"}:         {"v1beta1", describeKruiseStatefulSet},
	{Group: "apps.kruise.io", Kind: "DaemonSet"}:           {"v1alpha1", describeKruiseDaemonSet},
}

// rateCustomField rates the fields that a custom workload shares with a Deployment as those, and no others.
func rateCustomField(path []string) Rating {
	// Whatever is left out of a strategy is reported when there is a rollout.
	if len(path) > 1 && path[0] == "spec" && (path[1] == "strategy" || path[1] == "updateStrategy") {
		return Modelled
	}
	return RateField("apps", "Deployment", path)
}

// specOf decodes the fields of spec that T has. A custom resource has many more, which are no mistake.
func specOf[T any](d *document) *T {
	var object struct {
		Spec T `json:"spec"`
	}
	err := CheckQuantities(d.JSON)
	if err == nil {
		err = json.Unmarshal(d.JSON, &object)
	}
	if err != nil && !d.hasFaults() {
		d.reject("spec", "%v", err)
	}
	return &object.Spec
}

// readTemplate reads a kind that has no reader of its own.
func readTemplate(d *document) Object {
	d.findUnknownFields()
	if d.Group == batchv1.GroupName && d.Kind == "CronJob" {
		return readCronJob(d)
	}
	if IsMemberAutoscaler(d.Key) {
		return &Template{Header: d.Header, Autoscaler: d.memberAutoscaler()}
	}
	kind, known := customWorkloads[d.GroupKind()]
	if !known {
		return &Template{Header: d.Header}
	}
	spec := specOf[struct {
		Replicas             *int32                  `json:"replicas"`
		Template             *corev1.PodTemplateSpec `json:"template"`
		VolumeClaimTemplates []struct{}              `json:"volumeClaimTemplates"`
	}](d)
	// A Rollout may take its template from another object, and an old snapshot has dropped it.
	if spec.Template == nil || len(spec.Template.Spec.Containers) == 0 {
		return &Template{Header: d.Header}
	}
	pods := &Pods{Custom: true, Count: spec.Replicas, Volumes: len(spec.VolumeClaimTemplates) > 0}
	kind.describe(d, pods)
	return d.workload(pods, spec.Template)
}

func readCronJob(d *document) Object {
	spec := specOf[batchv1.CronJobSpec](d)
	job := &spec.JobTemplate.Spec
	if len(job.Template.Spec.Containers) == 0 {
		return &Template{Header: d.Header}
	}
	if d.needsValidation() {
		d.checkCronJob(spec)
	}
	d.checkContainers("spec.jobTemplate.spec.template.spec.containers", job.Template.Spec.Containers)
	d.checkContainers("spec.jobTemplate.spec.template.spec.initContainers", job.Template.Spec.InitContainers)
	pods := &Pods{Count: new(int32(0)), Suspended: true, Labels: job.Template.Labels, Spec: job.Template.Spec}
	pods.References = d.references()
	pods.NeverStarts = d.whyNeverStarts()
	pods.Volumes = len(ClaimNames(&pods.Spec)) > 0
	if spec.Suspend == nil || !*spec.Suspend {
		pods.PerJob = (&Pods{Count: job.Parallelism, Completions: job.Completions}).Replicas()
	}
	return &Template{Header: d.Header, CronPods: pods}
}

// matchLabels reads the selector of the kinds that write it as a plain map.
func matchLabels(d *document) *metav1.LabelSelector {
	spec := specOf[struct {
		Selector map[string]string `json:"selector"`
	}](d)
	if len(spec.Selector) == 0 {
		return nil
	}
	return &metav1.LabelSelector{MatchLabels: spec.Selector}
}

func describeReplicationController(d *document, pods *Pods) {
	pods.Selector = matchLabels(d)
	pods.Update = Update{Keeps: true}
}

func describeDeploymentConfig(d *document, pods *Pods) {
	spec := specOf[struct {
		Paused   bool `json:"paused"`
		Strategy struct {
			Type          string  `json:"type"`
			RollingParams margins `json:"rollingParams"`
		} `json:"strategy"`
	}](d)
	pods.Selector = matchLabels(d)
	switch {
	case spec.Paused:
		pods.Update.Keeps = true
	case spec.Strategy.Type == "Custom":
		pods.Update.Unmodelled = "Custom strategy"
	case spec.Strategy.Type != "Recreate":
		pods.Update = d.rollingUpdate("spec.strategy.rollingParams", spec.Strategy.RollingParams, "25%", "25%")
	}
}

type canaryStrategy struct {
	margins
	TrafficRouting     *struct{}    `json:"trafficRouting"`
	DynamicStableScale bool         `json:"dynamicStableScale"`
	Steps              []canaryStep `json:"steps"`
}

type canaryStep struct {
	Experiment     *struct{} `json:"experiment"`
	SetCanaryScale struct {
		Replicas int32 `json:"replicas"`
	} `json:"setCanaryScale"`
}

func describeRollout(d *document, pods *Pods) {
	spec := specOf[struct {
		Selector *metav1.LabelSelector `json:"selector"`
		Paused   bool                  `json:"paused"`
		Strategy struct {
			BlueGreen *struct{}      `json:"blueGreen"`
			Canary    canaryStrategy `json:"canary"`
		} `json:"strategy"`
	}](d)
	pods.Selector = spec.Selector
	canary := &spec.Strategy.Canary
	addsPods := func(step canaryStep) bool {
		return step.Experiment != nil || step.SetCanaryScale.Replicas > pods.Replicas()
	}
	switch {
	case spec.Paused:
		pods.Update.Keeps = true
	case slices.ContainsFunc(canary.Steps, addsPods):
		pods.Update.Unmodelled = "step that starts extra pods"
	case spec.Strategy.BlueGreen != nil || canary.TrafficRouting != nil:
		// Traffic is switched between two full sets of pods.
		pods.Update = d.rollingUpdate("spec.strategy", margins{}, "100%", "0")
		pods.Update.SideBySide = true
		if canary.DynamicStableScale {
			pods.Update.Unmodelled = "dynamicStableScale"
		}
	default:
		pods.Update = d.rollingUpdate("spec.strategy.canary", canary.margins, "25%", "25%")
	}
}

type cloneSetStrategy struct {
	margins
	Type      string             `json:"type"`
	Paused    bool               `json:"paused"`
	Partition intstr.IntOrString `json:"partition"`
	// RollingUpdate holds the other fields in later versions.
	RollingUpdate *cloneSetStrategy `json:"rollingUpdate"`
}

func describeCloneSet(d *document, pods *Pods) {
	spec := specOf[struct {
		Selector       *metav1.LabelSelector `json:"selector"`
		UpdateStrategy cloneSetStrategy      `json:"updateStrategy"`
	}](d)
	strategy := cmp.Or(spec.UpdateStrategy.RollingUpdate, &spec.UpdateStrategy)
	pods.Selector = spec.Selector
	pods.Update = d.rollingUpdate("spec.updateStrategy", strategy.margins, "0", "20%")
	pods.Update.Keeps = strategy.Paused || spec.UpdateStrategy.Type == "OnDelete"
	if partition := strategy.Partition.String(); partition != "0" && partition != "0%" {
		pods.Update.Unmodelled = "partition"
	}
}

func describeKruiseStatefulSet(d *document, pods *Pods) {
	spec := specOf[appsv1.StatefulSetSpec](d)
	pods.Selector = spec.Selector
	pods.ClaimTemplates = spec.VolumeClaimTemplates
	pods.Update = statefulUpdate(spec)
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil && rolling.MaxUnavailable != nil {
		d.checkMargin("spec.updateStrategy.rollingUpdate.maxUnavailable", rolling.MaxUnavailable)
		pods.Update.Unavailable = rolling.MaxUnavailable
	}
}

func describeKruiseDaemonSet(d *document, pods *Pods) {
	spec := specOf[appsv1.DaemonSetSpec](d)
	pods.PerNode = true
	pods.Selector = spec.Selector
	pods.Update = daemonUpdate(spec)
}
