package manifest

import (
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// This file rejects the workloads that the API server refuses to create. It follows the validation
// packages of Kubernetes's apps and batch groups, as far as the mistakes that people make. Package state
// looks for required fields, since a file that updates an object may leave them out.

const (
	// maxCronJobName leaves room for the suffix in the names of its Jobs.
	maxCronJobName = 52
	// defaultProgressDeadline is in seconds.
	defaultProgressDeadline = 600
)

// needsPodValidation is false of a workload without containers, which is rejected for that alone.
func (d *document) needsPodValidation(template *corev1.PodTemplateSpec) bool {
	return d.needsValidation() && len(template.Spec.Containers) > 0
}

func (d *document) checkDeployment(spec *appsv1.DeploymentSpec) {
	d.checkController(spec.Selector, &spec.Template, nil)
	d.notNegative("spec.minReadySeconds", &spec.MinReadySeconds)
	d.notNegative("spec.revisionHistoryLimit", spec.RevisionHistoryLimit)
	if deadline := ptr.Deref(spec.ProgressDeadlineSeconds, defaultProgressDeadline); deadline <= spec.MinReadySeconds {
		d.reject("spec.progressDeadlineSeconds", "%d must be more than minReadySeconds", deadline)
	}

	oneOf(d, "spec.strategy.type", spec.Strategy.Type, "RollingUpdate", "Recreate")
	rolling := spec.Strategy.RollingUpdate
	if rolling == nil {
		return
	}
	const field = "spec.strategy.rollingUpdate"
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		d.reject(field, "must be left out when the type is Recreate")
	}
	if isZeroMargin(rolling.MaxSurge) && isZeroMargin(rolling.MaxUnavailable) {
		d.reject(field+".maxUnavailable", "must not be 0 when maxSurge is 0")
	}
	d.atMostAllPods(field+".maxUnavailable", rolling.MaxUnavailable)
}

func (d *document) checkStatefulSet(spec *appsv1.StatefulSetSpec) {
	var claims []string
	for i := range spec.VolumeClaimTemplates {
		claims = append(claims, spec.VolumeClaimTemplates[i].Name)
		d.checkClaim(item("spec.volumeClaimTemplates", i)+".spec", &spec.VolumeClaimTemplates[i].Spec)
	}
	d.checkController(spec.Selector, &spec.Template, claims)
	d.checkHostName("spec.serviceName", spec.ServiceName) // it becomes each pod's subdomain
	if spec.Ordinals != nil {
		d.notNegative("spec.ordinals.start", &spec.Ordinals.Start)
	}
	if policy := spec.PersistentVolumeClaimRetentionPolicy; policy != nil {
		oneOf(d, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted", policy.WhenDeleted, "Retain", "Delete")
		oneOf(d, "spec.persistentVolumeClaimRetentionPolicy.whenScaled", policy.WhenScaled, "Retain", "Delete")
	}
	d.notNegative("spec.minReadySeconds", &spec.MinReadySeconds)
	oneOf(d, "spec.podManagementPolicy", spec.PodManagementPolicy, "OrderedReady", "Parallel")

	oneOf(d, "spec.updateStrategy.type", spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	rolling := spec.UpdateStrategy.RollingUpdate
	if rolling == nil {
		return
	}
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		d.reject("spec.updateStrategy.rollingUpdate", "must be left out when the type is OnDelete")
	}
	d.notNegative("spec.updateStrategy.rollingUpdate.partition", rolling.Partition)
}

func (d *document) checkDaemonSet(spec *appsv1.DaemonSetSpec) {
	d.checkController(spec.Selector, &spec.Template, nil)
	d.notNegative("spec.minReadySeconds", &spec.MinReadySeconds)

	oneOf(d, "spec.updateStrategy.type", spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	rolling := spec.UpdateStrategy.RollingUpdate
	if rolling == nil || spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	const field = "spec.updateStrategy.rollingUpdate"
	surges := rolling.MaxSurge != nil && !isZeroMargin(rolling.MaxSurge)
	if surges != isZeroMargin(rolling.MaxUnavailable) {
		d.reject(field, "exactly one of maxSurge and maxUnavailable must be 0; their defaults are 0 and 1")
	}
	d.atMostAllPods(field+".maxSurge", rolling.MaxSurge)
	d.atMostAllPods(field+".maxUnavailable", rolling.MaxUnavailable)
}

// isZeroMargin is false of a margin that is left out.
func isZeroMargin(margin *intstr.IntOrString) bool {
	return margin != nil && (margin.String() == "0" || margin.String() == "0%")
}

func (d *document) atMostAllPods(field string, margin *intstr.IntOrString) {
	if margin == nil || margin.Type != intstr.String {
		return
	}
	if percent, err := intstr.GetScaledValueFromIntOrPercent(margin, 100, true); err == nil && percent > 100 {
		d.reject(field, "must be at most 100%%")
	}
}

// checkController checks what the kinds that keep pods running share. claims names a StatefulSet's claim templates.
func (d *document) checkController(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec, claims []string) {
	d.checkLabels("metadata.labels", d.Labels)
	d.checkLabels("spec.template.metadata.labels", template.Labels)
	pod := d.checkPod("spec.template.spec", &template.Spec, claims)
	oneOf(d, "spec.template.spec.restartPolicy", pod.RestartPolicy, "Always")
	if template.Spec.ActiveDeadlineSeconds != nil {
		d.reject("spec.template.spec.activeDeadlineSeconds", "is not allowed in a %s", d.Kind)
	}
	if selector != nil {
		d.checkPodSelector(selector, template.Labels)
	}
}

func (d *document) checkPodSelector(selector *metav1.LabelSelector, podLabels map[string]string) {
	if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		d.reject("spec.selector", "must not be empty")
		return
	}
	// Parsing is slow, and labels that equal the template's are checked there.
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: selector.MatchExpressions})
	if err != nil {
		d.reject("spec.selector.matchExpressions", "%v", err)
		return
	}
	set := labels.Set(podLabels)
	if !labels.ValidatedSetSelector(selector.MatchLabels).Matches(set) || !expressions.Matches(set) {
		d.reject("spec.selector", "%q does not match spec.template.metadata.labels, %q",
			metav1.FormatLabelSelector(selector), set.String())
	}
}

func (d *document) checkJob(spec *batchv1.JobSpec) {
	d.checkLabels("metadata.labels", d.Labels)
	if !ptr.Deref(spec.ManualSelector, false) {
		d.checkNameLength(validation.LabelValueMaxLength) // the name becomes a label of its pods
		d.checkGeneratedSelector(spec.Selector)
	} else if spec.Selector != nil {
		d.checkPodSelector(spec.Selector, spec.Template.Labels)
	}
	d.checkJobSpec("spec", spec)
}

// checkGeneratedSelector takes only the selector that the API server gives a Job, as an export has it.
func (d *document) checkGeneratedSelector(selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	for key := range selector.MatchLabels {
		if !strings.HasSuffix(key, "controller-uid") && !strings.HasSuffix(key, "job-name") {
			d.reject("spec.selector", "must be left out unless manualSelector is true")
			return
		}
	}
}

func (d *document) checkCronJob(spec *batchv1.CronJobSpec) {
	d.checkLabels("metadata.labels", d.Labels)
	d.checkNameLength(maxCronJobName)
	oneOf(d, "spec.concurrencyPolicy", spec.ConcurrencyPolicy, "Allow", "Forbid", "Replace")
	d.notNegative("spec.successfulJobsHistoryLimit", spec.SuccessfulJobsHistoryLimit)
	d.notNegative("spec.failedJobsHistoryLimit", spec.FailedJobsHistoryLimit)
	if spec.TimeZone != nil {
		if _, err := time.LoadLocation(*spec.TimeZone); err != nil {
			d.reject("spec.timeZone", "%q is no known time zone", *spec.TimeZone)
		}
	}
	if spec.Schedule != "" {
		d.checkJobSchedule(spec.Schedule)
	}
	d.notNegative("spec.jobTemplate.spec.parallelism", spec.JobTemplate.Spec.Parallelism)
	d.notNegative("spec.jobTemplate.spec.completions", spec.JobTemplate.Spec.Completions)
	d.checkJobSpec("spec.jobTemplate.spec", &spec.JobTemplate.Spec)
}

func (d *document) checkJobSchedule(schedule string) {
	// The parser takes a time zone here, and panics if nothing follows it. The field for that is timeZone.
	if strings.HasPrefix(schedule, "TZ=") || strings.HasPrefix(schedule, "CRON_TZ=") {
		return // only newer servers refuse it, and not in a CronJob that already has it
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		d.reject("spec.schedule", "%q is invalid: %v", schedule, err)
	}
}

func (d *document) checkNameLength(most int) {
	if !d.Generated && len(d.Name) > most {
		d.reject("metadata.name", "must be at most %d characters in a %s", most, d.Kind)
	}
}

func (d *document) checkJobSpec(field string, spec *batchv1.JobSpec) {
	d.notNegative(field+".backoffLimit", spec.BackoffLimit)
	d.notNegative(field+".backoffLimitPerIndex", spec.BackoffLimitPerIndex)
	d.notNegative(field+".ttlSecondsAfterFinished", spec.TTLSecondsAfterFinished)
	mode := ptr.Deref(spec.CompletionMode, batchv1.NonIndexedCompletion)
	oneOf(d, field+".completionMode", mode, "NonIndexed", "Indexed")
	// With neither count, both default to 1.
	if mode == batchv1.IndexedCompletion && spec.Completions == nil && spec.Parallelism != nil {
		d.reject(field+".completions", "is required when completionMode is Indexed")
	}

	d.checkLabels(field+".template.metadata.labels", spec.Template.Labels)
	pod := d.checkPod(field+".template.spec", &spec.Template.Spec, nil)
	oneOf(d, field+".template.spec.restartPolicy", pod.RestartPolicy, "Never", "OnFailure")
	if spec.PodFailurePolicy != nil && pod.RestartPolicy == corev1.RestartPolicyOnFailure {
		d.reject(field+".template.spec.restartPolicy", "must be Never when there is a podFailurePolicy")
	}
	oneOf(d, field+".podReplacementPolicy", ptr.Deref(spec.PodReplacementPolicy, ""), "TerminatingOrFailed", "Failed")
	if spec.SuccessPolicy != nil && mode != batchv1.IndexedCompletion {
		d.reject(field+".successPolicy", "needs completionMode: Indexed")
	}
	if spec.MaxFailedIndexes != nil && spec.BackoffLimitPerIndex == nil {
		d.reject(field+".maxFailedIndexes", "needs backoffLimitPerIndex")
	}
	if spec.BackoffLimitPerIndex != nil && mode != batchv1.IndexedCompletion {
		d.reject(field+".backoffLimitPerIndex", "needs completionMode: Indexed")
	}
}
