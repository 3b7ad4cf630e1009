package manifest

import (
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// This file has what the second mask adds to the first: the names of the objects that
// a pod needs, what Pod Security reads, and the objects that act on pods in a member.

// keptOfVolume keeps each volume's type, and the names that it refers to.
var keptOfVolume = volumeMask()

func volumeMask() FieldMask {
	mask := FieldMask{}
	for source := range yamldoc.JSONFields(reflect.TypeFor[corev1.VolumeSource]()) {
		mask[source] = FieldMask{"secretRef": MaskOf("name")}
	}
	files := MaskOf("name", "secretName", "optional").With("items", MaskOf("key"))
	return mask.Plus(FieldMask{
		"name":                  nil,
		"persistentVolumeClaim": nil,
		"configMap":             files,
		"secret":                files,
		"projected":             {"sources": {"configMap": files, "secret": files}},
		"csi":                   MaskOf("driver", "nodePublishSecretRef"),
		"azureFile":             MaskOf("secretName"),
		"ephemeral":             {"volumeClaimTemplate": {"spec": keptOfClaimSpec}},
	})
}

// referencesMask keeps the names in a pod spec. Of a variable it keeps neither name nor value, only its source.
func referencesMask() FieldMask {
	container := FieldMask{
		"env":           {"valueFrom": MaskOf("configMapKeyRef", "secretKeyRef")},
		"envFrom":       MaskOf("configMapRef", "secretRef"),
		"volumeMounts":  MaskOf("name"),
		"volumeDevices": MaskOf("name"),
	}
	return MaskOf("serviceAccountName", "serviceAccount", "imagePullSecrets").
		With("volumes", keptOfVolume).
		With("containers", container).
		With("initContainers", container)
}

// podSecurityMask keeps what Pod Security reads of a pod spec. It leaves out Windows's credentials.
func podSecurityMask() FieldMask {
	context := MaskOf("runAsUser", "runAsGroup", "runAsNonRoot", "fsGroup", "privileged", "allowPrivilegeEscalation",
		"readOnlyRootFilesystem", "capabilities", "procMount", "seLinuxOptions", "seccompProfile", "appArmorProfile").
		With("sysctls", MaskOf("name")).
		With("windowsOptions", MaskOf("hostProcess"))
	handler := FieldMask{"httpGet": MaskOf("host"), "tcpSocket": MaskOf("host")}
	container := FieldMask{
		"securityContext": context,
		"livenessProbe":   handler,
		"readinessProbe":  handler,
		"startupProbe":    handler,
		"lifecycle":       {"postStart": handler, "preStop": handler},
	}
	return MaskOf("hostPID", "hostIPC", "hostUsers", "os").
		With("securityContext", context).
		With("containers", container).
		With("initContainers", container)
}

var (
	keptOfClaimSpec = MaskOf("accessModes", "resources", "storageClassName", "volumeMode", "volumeName", "selector",
		"volumeAttributesClassName")
	addedToPodSpec = referencesMask().Plus(podSecurityMask())
	addedToJobSpec = MaskOf("completionMode").With("template", FieldMask{"spec": addedToPodSpec})
	addedToSpec    = addedToJobSpec.
			Plus(MaskOf("serviceName", "ordinals", "persistentVolumeClaimRetentionPolicy")).
			With("volumeClaimTemplates", FieldMask{"spec": keptOfClaimSpec})
	addedToAnySpec = addedToSpec.With("jobTemplate", FieldMask{"spec": addedToJobSpec})
	addedToBinding = MaskOf("propagateDeps", "conflictResolution", "preserveResourcesOnDeletion", "schedulePriority").
			With("requiredBy", MaskOf("namespace", "name", "clusters"))

	secondOfAnyWorkload = keptOfAnyWorkload.Plus(FieldMask{"spec": addedToAnySpec})
	// secondOfPatches also has what overrides set in autoscalers and quotas.
	secondOfPatches = secondOfAnyWorkload.Plus(FieldMask{"spec": MaskOf("minReplicas", "maxReplicas", "hard")})
	secondByKind    = secondMasks()
)

func secondMasks() map[schema.GroupKind]FieldMask {
	addedToSpecOf := map[schema.GroupKind]FieldMask{
		{Group: "apps", Kind: "Deployment"}:  addedToSpec,
		{Group: "apps", Kind: "StatefulSet"}: addedToSpec,
		{Group: "apps", Kind: "ReplicaSet"}:  addedToSpec,
		{Group: "apps", Kind: "DaemonSet"}:   addedToSpec,
		{Group: "batch", Kind: "Job"}:        addedToSpec,
		{Kind: "Pod"}:                        addedToPodSpec,

		{Group: WorkGroup, Kind: "ResourceBinding"}:        addedToBinding,
		{Group: WorkGroup, Kind: "ClusterResourceBinding"}: addedToBinding,

		{Kind: "ResourceQuota"}:         nil,
		{Kind: "LimitRange"}:            nil,
		{Kind: "PersistentVolumeClaim"}: keptOfClaimSpec,
		{Kind: "Service"}: MaskOf("selector", "type", "allocateLoadBalancerNodePorts").
			With("ports", MaskOf("port", "protocol", "nodePort")),
		{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}: nil,
		{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: MaskOf("group", "names", "scope").
			With("versions", MaskOf("name", "served", "storage")),
	}
	masks := maps.Clone(keptByKind)
	for kind, added := range addedToSpecOf {
		masks[kind] = keptOfEveryObject.Plus(keptByKind[kind]).Plus(FieldMask{"spec": added})
	}
	masks[schema.GroupKind{Kind: "ConfigMap"}] = keptOfEveryObject.With("immutable", nil)
	interpreter := schema.GroupKind{Group: ConfigGroup, Kind: "ResourceInterpreterCustomization"}
	masks[interpreter] = masks[interpreter].Plus(FieldMask{"spec": {"customizations": MaskOf("retention")}})
	for _, kind := range []string{"ResourceBinding", "ClusterResourceBinding"} {
		binding := schema.GroupKind{Group: WorkGroup, Kind: kind}
		masks[binding] = masks[binding].Plus(reportsMask())
	}
	return masks
}

// reportsMask keeps what Karmada reports in a binding. Package trim replaces each appliedMessage by its cause.
func reportsMask() FieldMask {
	report := MaskOf("clusterName", "applied", "appliedMessage", "health").
		With("status", MaskOf("replicas", "readyReplicas"))
	return FieldMask{
		"spec":   {"gracefulEvictionTasks": MaskOf("reason", "producer", "suppressDeletion")},
		"status": {"aggregatedStatus": report, "conditions": MaskOf("lastTransitionTime")},
	}
}

// Kinds inside a member that are read as a MemberObject.
var (
	keptOfMemberObject   = keptOfEveryObject.With("metadata", MaskOf("name", "namespace", "labels"))
	keptOfMemberWorkload = keptOfMemberObject.With("spec", MaskOf("replicas"))
	keptOfMemberJob      = keptOfMemberObject.
				With("spec", MaskOf("parallelism", "completions")).
				With("status", FieldMask{"conditions": keptOfConditions, "succeeded": nil})
	keptOfMemberVolume = keptOfMemberObject.With("spec",
		MaskOf("nodeAffinity", "persistentVolumeReclaimPolicy").With("claimRef", MaskOf("namespace", "name")))
)
