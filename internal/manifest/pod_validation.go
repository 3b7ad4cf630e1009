package manifest

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/manifest/yamldoc"
)

// This file rejects the pod specs that the API server refuses. It follows ValidatePodSpec in
// Kubernetes, as far as the mistakes that people make.

const (
	maxPort     = 65535
	maxFileMode = 0o777
)

// skippedSchemas decodes the fields of a pod that objectSchemas skips, and the lists that lead to them.
var skippedSchemas = yamldoc.Schemas{Decodes: func(t reflect.Type, name string) bool {
	switch t {
	case reflect.TypeFor[corev1.PodSpec]():
		return !isDecoded(t, name) || name == "containers" || name == "initContainers" || name == "volumes"
	case reflect.TypeFor[corev1.Container]():
		return !isDecoded(t, name)
	}
	return true
}}

// decodeSkipped returns what a pod spec has besides the fields that predictions read, and rejects values of the
// wrong type there. These fields are bulky and may be secret, so they are not kept.
func (d *document) decodeSkipped(field string) *corev1.PodSpec {
	skipped := &corev1.PodSpec{}
	node := yamldoc.Find(d.root, field)
	if node == nil {
		return skipped
	}
	decoder := yamldoc.Decoder{Schemas: &skippedSchemas}
	decoder.Decode(node, skipped)
	for _, fault := range decoder.Faults {
		fault.Field = field + "." + fault.Field
		d.decoder.Faults = append(d.decoder.Faults, fault)
	}
	return skipped
}

// checkPod checks the pod spec at a field, and returns its skipped fields. claims names the
// volumes that a controller adds.
func (d *document) checkPod(field string, pod *corev1.PodSpec, claims []string) *corev1.PodSpec {
	skipped := d.decodeSkipped(field)
	d.checkLabels(field+".nodeSelector", pod.NodeSelector)
	d.checkPodTolerations(field+".tolerations", pod.Tolerations)
	d.checkTopologySpread(field+".topologySpreadConstraints", pod.TopologySpreadConstraints)
	d.checkPodAffinities(field+".affinity", pod.Affinity)
	d.checkPodSettings(field, pod, skipped)
	d.checkPodNetwork(field, skipped)
	var volumes []string
	for i := range skipped.Volumes {
		at := item(field+".volumes", i)
		volumes = d.addName(volumes, at+".name", skipped.Volumes[i].Name)
		d.checkVolume(at, &skipped.Volumes[i].VolumeSource)
	}
	volumes = append(volumes, claims...)

	var names []string
	checkList := func(list string, containers, skippedFields []corev1.Container) {
		for i := range min(len(containers), len(skippedFields)) {
			at := item(list, i)
			container := &containers[i]
			if container.Name != "" {
				names = d.addName(names, at+".name", container.Name)
			}
			d.checkLimitsWithoutOvercommit(at+".resources", &container.Resources)
			d.checkPorts(at+".ports", container.Ports, pod.HostNetwork)
			d.checkSkippedOfContainer(at, &skippedFields[i], volumes)
		}
	}
	checkList(field+".containers", pod.Containers, skipped.Containers)
	checkList(field+".initContainers", pod.InitContainers, skipped.InitContainers)
	for i := range min(len(pod.InitContainers), len(skipped.InitContainers)) {
		c := &skipped.InitContainers[i]
		hasProbes := c.LivenessProbe != nil || c.ReadinessProbe != nil || c.StartupProbe != nil || c.Lifecycle != nil
		at := item(field+".initContainers", i)
		if policy := pod.InitContainers[i].RestartPolicy; policy != nil {
			oneOf(d, at+".restartPolicy", *policy, "Always", "Never", "OnFailure")
		} else if hasProbes {
			d.reject(at, "can have probes and hooks only with restartPolicy: Always")
		}
	}
	return skipped
}

// checkPodSettings checks the single values of a pod, some of which are among its skipped fields.
func (d *document) checkPodSettings(field string, pod, skipped *corev1.PodSpec) {
	if pod.ServiceAccountName != "" {
		d.checkObjectName(field+".serviceAccountName", pod.ServiceAccountName)
	}
	if pod.PriorityClassName != "" {
		d.checkObjectName(field+".priorityClassName", pod.PriorityClassName)
	}
	if seconds := pod.ActiveDeadlineSeconds; seconds != nil && *seconds < 1 {
		d.reject(field+".activeDeadlineSeconds", "must be at least 1")
	}
	if len(skipped.EphemeralContainers) > 0 {
		d.reject(field+".ephemeralContainers", "can be added only to a pod that exists")
	}
	if skipped.HostPID && ptr.Deref(skipped.ShareProcessNamespace, false) {
		d.reject(field+".shareProcessNamespace", "cannot be true together with hostPID")
	}
	if context := skipped.SecurityContext; context != nil {
		d.checkID(field+".securityContext.runAsUser", context.RunAsUser)
		d.checkID(field+".securityContext.runAsGroup", context.RunAsGroup)
		d.checkID(field+".securityContext.fsGroup", context.FSGroup)
		oneOf(d, field+".securityContext.fsGroupChangePolicy", ptr.Deref(context.FSGroupChangePolicy, ""),
			"Always", "OnRootMismatch")
		for i := range context.SupplementalGroups {
			d.checkID(item(field+".securityContext.supplementalGroups", i), &context.SupplementalGroups[i])
		}
		d.checkSeccomp(field+".securityContext.seccompProfile", context.SeccompProfile)
	}
}

// checkVolume takes a volume without a source, which becomes an emptyDir.
func (d *document) checkVolume(field string, source *corev1.VolumeSource) {
	var files []corev1.KeyToPath
	switch {
	case countSources(source) > 1:
		d.reject(field, "must have only one source")
	case source.ConfigMap != nil:
		d.required(field+".configMap.name", source.ConfigMap.Name)
		d.inRange(field+".configMap.defaultMode", source.ConfigMap.DefaultMode, 0, maxFileMode)
		field, files = field+".configMap.items", source.ConfigMap.Items
	case source.Secret != nil:
		d.required(field+".secret.secretName", source.Secret.SecretName)
		d.inRange(field+".secret.defaultMode", source.Secret.DefaultMode, 0, maxFileMode)
		field, files = field+".secret.items", source.Secret.Items
	case source.PersistentVolumeClaim != nil:
		d.required(field+".persistentVolumeClaim.claimName", source.PersistentVolumeClaim.ClaimName)
	case source.DownwardAPI != nil:
		for i, file := range source.DownwardAPI.Items {
			d.checkDownwardFile(item(field+".downwardAPI.items", i), file)
		}
	case source.HostPath != nil:
		d.required(field+".hostPath.path", source.HostPath.Path)
		oneOf(d, field+".hostPath.type", ptr.Deref(source.HostPath.Type, ""),
			"Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	}
	for i, file := range files {
		d.required(item(field, i)+".key", file.Key)
		d.required(item(field, i)+".path", file.Path)
		d.checkRelativePath(item(field, i)+".path", file.Path)
	}
}

// checkDownwardFile takes fewer fields than a variable can have: only those of the pod's metadata.
func (d *document) checkDownwardFile(field string, file corev1.DownwardAPIVolumeFile) {
	d.required(field+".path", file.Path)
	d.checkRelativePath(field+".path", file.Path)
	d.requireOneSource(field, &corev1.EnvVarSource{FieldRef: file.FieldRef, ResourceFieldRef: file.ResourceFieldRef},
		"fieldRef and resourceFieldRef")
	if ref := file.FieldRef; ref != nil && !strings.HasSuffix(ref.FieldPath, "']") {
		oneOf(d, field+".fieldRef.fieldPath", ref.FieldPath,
			"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations")
	}
}

// addName checks the name of a container or a volume, and adds it to those that are taken.
func (d *document) addName(taken []string, field, name string) []string {
	switch {
	case name == "":
		d.reject(field, "is required")
	case slices.Contains(taken, name):
		d.reject(field, "%q is used twice", name)
	default:
		d.rejectEach(field, name, validation.IsDNS1123Label(name))
	}
	return append(taken, name)
}

func (d *document) checkPodTolerations(field string, tolerations []corev1.Toleration) {
	for i, toleration := range tolerations {
		at := item(field, i)
		oneOf(d, at+".operator", toleration.Operator, "Equal", "Exists", "Lt", "Gt")
		oneOf(d, at+".effect", toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
		exists := toleration.Operator == corev1.TolerationOpExists
		if toleration.Key != "" {
			d.checkLabelKey(at+".key", toleration.Key)
		}
		if exists && toleration.Value != "" {
			d.reject(at+".value", "must be left out when the operator is Exists")
		}
		if !exists && toleration.Key == "" {
			d.reject(at+".operator", "must be Exists when there is no key")
		}
		if toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute {
			d.reject(at+".effect", "must be NoExecute when there is tolerationSeconds")
		}
	}
}

// checkLimitsWithoutOvercommit checks extended resources and huge pages, of which a pod gets exactly its limit.
func (d *document) checkLimitsWithoutOvercommit(field string, resources *corev1.ResourceRequirements) {
	for name, request := range resources.Requests { // in any order, since faults are sorted
		if !isExtendedResource(name) && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			continue
		}
		if limit, limited := resources.Limits[name]; !limited || limit.Cmp(request) > 0 {
			d.reject(field+".limits."+string(name), "must equal the request of %s, since this resource "+
				"cannot be overcommitted", request.String())
		}
	}
	for name, limit := range resources.Limits {
		if isExtendedResource(name) && limit.MilliValue()%1000 != 0 {
			d.reject(field+".limits."+string(name), "must be a whole number")
		}
	}
	d.checkResourceNames(field+".requests.", resources.Requests)
	d.checkResourceNames(field+".limits.", resources.Limits)
}

func (d *document) checkResourceNames(prefix string, amounts corev1.ResourceList) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	for key := range amounts {
		name := string(key)
		isOther := strings.Contains(name, "/") || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
		if !isOther && !slices.Contains(standard, name) {
			d.reject(prefix+name, "is no resource of a container%s", Suggest(name, standard))
		}
	}
}

func (d *document) checkPorts(field string, ports []corev1.ContainerPort, hostNetwork bool) {
	for i, port := range ports {
		at := item(field, i)
		d.inRange(at+".containerPort", &port.ContainerPort, 1, maxPort)
		d.inRange(at+".hostPort", &port.HostPort, 0, maxPort)
		oneOf(d, at+".protocol", port.Protocol, "TCP", "UDP", "SCTP")
		if hostNetwork && port.HostPort != 0 && port.HostPort != port.ContainerPort {
			d.reject(at+".hostPort", "must equal containerPort under hostNetwork")
		}
		sameHostPort := func(other corev1.ContainerPort) bool {
			return other.HostPort == port.HostPort && other.Protocol == port.Protocol && other.HostIP == port.HostIP
		}
		if port.HostPort != 0 && slices.ContainsFunc(ports[:i], sameHostPort) {
			d.reject(at+".hostPort", "%d is used twice", port.HostPort)
		}
		if port.Name == "" {
			continue
		}
		d.rejectEach(at+".name", port.Name, validation.IsValidPortName(port.Name))
		if slices.ContainsFunc(ports[:i], func(other corev1.ContainerPort) bool { return other.Name == port.Name }) {
			d.reject(at+".name", "%q is used twice", port.Name)
		}
	}
}
