package manifest

import (
	"reflect"
	"slices"
	"strings"

	clusterv1 "github.com/karmada-io/api/cluster/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// fieldUse says who takes a field from an object.
type fieldUse int

const (
	// decoded fields are filled in by the decoder.
	decoded fieldUse = 1 << iota
	// inTemplates fields are kept by every snapshot of the control plane, so they must hold nothing secret.
	// They make up FirstMask, and so must stay as they are. Later masks add to them in kept_references.go.
	inTemplates
	// inMemberPods fields are kept by a snapshot of a member's pods, with the same care.
	inMemberPods

	// fromContent fields are read from the object's JSON, by whoever needs them.
	fromContent

	unused     fieldUse = 0
	everywhere          = decoded | inTemplates | inMemberPods
)

// fieldRow has some fields of one type, with spaces between their names.
type fieldRow struct {
	rating Rating
	use    fieldUse
	names  string
}

// fieldTable has every field of the types that make up pods and workloads. The
// decoder, snapshots and RateField all go by it, and docs/fidelity.md shows it.
// What lies under a field whose type is not here is treated as that field is.
var fieldTable = map[reflect.Type][]fieldRow{
	reflect.TypeFor[metav1.ObjectMeta](): {
		{Modelled, everywhere, "name namespace uid labels"},
		{Modelled, decoded, "generateName"},
		{Modelled, everywhere, "creationTimestamp deletionTimestamp"},
		{Modelled, decoded, "annotations ownerReferences"},
		{NoEffect, unused, "finalizers generation resourceVersion selfLink deletionGracePeriodSeconds"},
		{Modelled, fromContent, "managedFields"},
	},

	reflect.TypeFor[appsv1.DeploymentSpec](): {
		{Modelled, everywhere, "replicas selector template strategy paused"},
		{NoEffect, decoded, "minReadySeconds revisionHistoryLimit progressDeadlineSeconds"},
	},
	reflect.TypeFor[appsv1.ReplicaSetSpec](): {
		{Modelled, everywhere, "replicas selector template"},
		{NoEffect, decoded, "minReadySeconds"},
	},
	reflect.TypeFor[appsv1.StatefulSetSpec](): {
		{Modelled, everywhere, "replicas selector template updateStrategy volumeClaimTemplates"},
		{Modelled, everywhere, "podManagementPolicy"},
		{Modelled, decoded, "persistentVolumeClaimRetentionPolicy"},
		{NoEffect, decoded, "serviceName minReadySeconds revisionHistoryLimit"},
		{NotModelled, decoded, "ordinals"},
	},
	reflect.TypeFor[appsv1.RollingUpdateStatefulSetStrategy](): {
		{Modelled, everywhere, "partition"},
		{NotModelled, everywhere, "maxUnavailable"},
	},
	reflect.TypeFor[appsv1.DaemonSetSpec](): {
		{Modelled, everywhere, "selector template updateStrategy"},
		{NoEffect, decoded, "minReadySeconds revisionHistoryLimit"},
	},
	reflect.TypeFor[appsv1.RollingUpdateDaemonSet](): {
		{NoEffect, everywhere, "maxUnavailable"},
		{NotModelled, everywhere, "maxSurge"},
	},
	reflect.TypeFor[batchv1.JobSpec](): {
		{Modelled, everywhere, "parallelism completions suspend template"},
		{Modelled, decoded, "manualSelector completionMode"},
		{NoEffect, everywhere, "selector"},
		{NoEffect, decoded, `activeDeadlineSeconds ttlSecondsAfterFinished backoffLimit
			backoffLimitPerIndex maxFailedIndexes podFailurePolicy successPolicy podReplacementPolicy`},
		{NotModelled, decoded, "managedBy"},
	},
	reflect.TypeFor[batchv1.CronJobSpec](): {
		{Modelled, decoded, "jobTemplate suspend"},
		{NoEffect, decoded, `schedule timeZone concurrencyPolicy startingDeadlineSeconds
			successfulJobsHistoryLimit failedJobsHistoryLimit`},
	},

	reflect.TypeFor[corev1.PodSpec](): {
		{Modelled, everywhere, `containers initContainers overhead resources nodeName nodeSelector tolerations
			hostNetwork affinity topologySpreadConstraints priority priorityClassName preemptionPolicy
			activeDeadlineSeconds`},
		{Modelled, decoded | inTemplates, "volumes"},
		{Modelled, decoded, "serviceAccount serviceAccountName"},
		{NotModelled, everywhere, "schedulerName schedulingGates schedulingGroup resourceClaims runtimeClassName"},
		{Modelled, fromContent, "securityContext hostPID hostIPC imagePullSecrets"},
		{NotModelled, unused, "hostUsers os readinessGates setHostnameAsFQDN"},
		{NoEffect, unused, `ephemeralContainers restartPolicy terminationGracePeriodSeconds dnsPolicy dnsConfig
			automountServiceAccountToken shareProcessNamespace hostname hostnameOverride subdomain
			hostAliases enableServiceLinks`},
	},
	reflect.TypeFor[corev1.PodSecurityContext](): {
		{Modelled, decoded, "runAsUser runAsNonRoot seLinuxOptions seccompProfile appArmorProfile windowsOptions"},
		{NotModelled, decoded, "sysctls"},
		{NoEffect, decoded, `runAsGroup fsGroup fsGroupChangePolicy supplementalGroups supplementalGroupsPolicy
			seLinuxChangePolicy`},
	},
	reflect.TypeFor[corev1.Container](): {
		{Modelled, everywhere, "resources restartPolicy ports"},
		{NoEffect, everywhere, "name"},
		// A snapshot keeps a template's images to tell that a change starts a rollout.
		{NoEffect, inTemplates, "image"},
		{Modelled, fromContent, "env envFrom volumeMounts volumeDevices securityContext"},
		{NoEffect, unused, `imagePullPolicy command args workingDir livenessProbe readinessProbe startupProbe lifecycle
			resizePolicy restartPolicyRules terminationMessagePath terminationMessagePolicy stdin stdinOnce tty`},
	},
	reflect.TypeFor[corev1.ResourceRequirements](): {
		{Modelled, everywhere, "requests limits"},
		{NotModelled, everywhere, "claims"},
	},
	reflect.TypeFor[corev1.ContainerPort](): {
		{Modelled, everywhere, "containerPort hostPort hostIP protocol"},
		{NoEffect, decoded, "name"},
	},
	reflect.TypeFor[corev1.Volume](): {
		{Modelled, decoded | inTemplates, "persistentVolumeClaim"},
		{Modelled, decoded, "ephemeral"},
		{NoEffect, decoded, "name"},
		{Modelled, fromContent, "configMap secret projected csi hostPath"},
		{NoEffect, unused, "downwardAPI emptyDir"},
		{NotModelled, unused, `image nfs iscsi fc awsElasticBlockStore azureDisk azureFile cephfs cinder flexVolume
			flocker gcePersistentDisk gitRepo glusterfs photonPersistentDisk portworxVolume quobyte rbd scaleIO
			storageos vsphereVolume`},
	},
}

// statusFields lists the only fields to decode of some statuses, whose rest is
// bulky and has no bearing on placement.
var statusFields = map[reflect.Type][]string{
	reflect.TypeFor[corev1.PodStatus]():      {"phase"},
	reflect.TypeFor[corev1.NodeStatus]():     {"allocatable", "capacity", "conditions"},
	reflect.TypeFor[corev1.NodeCondition]():  {"type", "status"},
	reflect.TypeFor[metav1.Condition]():      {"type", "status", "reason", "message"},
	reflect.TypeFor[clusterv1.APIResource](): {"kind"},
}

// objectSchemas makes the decoder skip the fields that nothing reads.
var objectSchemas = yamldoc.Schemas{Decodes: isDecoded}

func isDecoded(t reflect.Type, name string) bool {
	if names, isStatus := statusFields[t]; isStatus {
		return slices.Contains(names, name)
	}
	return rowOf(t, name).use&decoded != 0
}

// rowOf returns the table's row for a field. A type that the table lacks is taken whole.
func rowOf(t reflect.Type, name string) fieldRow {
	rows, listed := fieldTable[t]
	if !listed {
		return fieldRow{rating: Modelled, use: everywhere}
	}
	for _, row := range rows {
		if slices.Contains(strings.Fields(row.names), name) {
			return row
		}
	}
	return fieldRow{rating: NotModelled, use: unused}
}

// elementType looks through pointers and lists.
func elementType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t
}
