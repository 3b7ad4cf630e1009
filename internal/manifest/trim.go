package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// keep names the fields to keep. A nil entry keeps the whole value, and a
// list is trimmed item by item. Whatever is not named is dropped, so that a
// field which Kubernetes adds later cannot leak.
type keep map[string]keep

func only(names string) keep {
	k := keep{}
	for name := range strings.FieldsSeq(names) {
		k[name] = nil
	}
	return k
}

func (k keep) with(name string, inner keep) keep {
	k = maps.Clone(k)
	k[name] = inner
	return k
}

var (
	keepMetadata = only("name namespace uid labels creationTimestamp deletionTimestamp")
	keepObject   = only("apiVersion kind").with("metadata", keepMetadata)
	keepStates   = keep{"conditions": only("type status")}

	keepContainer = only("name resources restartPolicy").with("ports", only("containerPort hostPort hostIP protocol"))
	keepPod       = only(`nodeName nodeSelector affinity tolerations topologySpreadConstraints overhead resources hostNetwork
		priority priorityClassName preemptionPolicy schedulerName schedulingGates resourceClaims runtimeClassName activeDeadlineSeconds`).
		with("containers", keepContainer).with("initContainers", keepContainer)
	// A template keeps its images, to tell a rollout, and its volume claims.
	keepPodTemplate = keepPod.with("containers", keepContainer.with("image", nil)).with("initContainers", keepContainer.with("image", nil)).
			with("volumes", only("persistentVolumeClaim"))
	keepWorkload = keepObject.with("status", keepStates).with("spec",
		only("replicas parallelism completions suspend paused selector strategy updateStrategy podManagementPolicy").
			with("volumeClaimTemplates", keep{"metadata": only("name")}).
			with("template", keep{"metadata": only("labels"), "spec": keepPodTemplate}))
	keepBinding = keepObject.with("status", keepStates.with("conditions", only("type status reason")).with("schedulerObservingAffinityName", nil).with("lastScheduledTime", nil)).
			with("spec", only(`replicas replicaRequirements components clusters placement schedulerName suspension rescheduleTriggeredAt
			workloadAffinityGroups failover`).with("resource", only("apiVersion kind namespace name uid")).with("gracefulEvictionTasks", only("fromCluster purgeMode replicas gracePeriodSeconds creationTimestamp")))
	keepSpec     = keepObject.with("spec", nil)
	keepOverride = keepObject.with("spec", only("resourceSelectors targetCluster overriders overrideRules"))
)

var keepByKind = map[string]keep{
	"apps/Deployment": keepWorkload, "apps/StatefulSet": keepWorkload, "apps/ReplicaSet": keepWorkload, "apps/DaemonSet": keepWorkload, "batch/Job": keepWorkload,
	"/Pod":                            keepObject.with("spec", keepPodTemplate),
	"scheduling.k8s.io/PriorityClass": keepObject.with("value", nil).with("globalDefault", nil).with("preemptionPolicy", nil),
	ClusterGroup + "/Cluster": keepObject.with("spec", only("syncMode provider region zone zones taints resourceModels")).
		with("status", keepStates.with("apiEnablements", nil).with("nodeSummary", nil).with("resourceSummary", nil)),
	WorkGroup + "/ResourceBinding": keepBinding, WorkGroup + "/ClusterResourceBinding": keepBinding,
	PolicyGroup + "/PropagationPolicy": keepSpec, PolicyGroup + "/ClusterPropagationPolicy": keepSpec, PolicyGroup + "/ClusterTaintPolicy": keepSpec,
	PolicyGroup + "/OverridePolicy": keepOverride, PolicyGroup + "/ClusterOverridePolicy": keepOverride,
	PolicyGroup + "/FederatedResourceQuota": keepSpec.with("status", only("overallUsed")),
	"autoscaling.karmada.io/FederatedHPA":   keepSpec, "autoscaling.karmada.io/CronFederatedHPA": keepSpec,
	ConfigGroup + "/ResourceInterpreterCustomization": keepObject.with("spec",
		only("target").with("customizations", only("replicaResource replicaRevision componentResource dependencyInterpretation"))),
	ConfigGroup + "/ResourceInterpreterWebhookConfiguration": keepObject.with("webhooks", only("name rules")),
}

var keepInMember = map[string]keep{
	"Node": keepObject.with("metadata", only("name labels")).with("spec", only("unschedulable").with("taints", only("key value effect"))).
		with("status", keepStates.with("allocatable", nil)),
	"Pod":           keepObject.with("metadata", only("name namespace labels deletionTimestamp").with("ownerReferences", only("kind name controller"))).with("spec", keepPod).with("status", only("phase")),
	"ResourceQuota": keepSpec.with("status", only("used")),
	"LimitRange":    keepSpec,
	"Namespace":     keepObject.with("metadata", only("name labels")),
	"PriorityClass": keepByKind["scheduling.k8s.io/PriorityClass"],
}

func (k keep) trim(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i := range value {
			items[i] = k.trim(value[i])
		}
		return items
	case Fields:
		if k == nil {
			return value
		}
		kept := Fields{}
		for name, inner := range k {
			if value[name] != nil {
				kept[name] = inner.trim(value[name])
			}
		}
		return kept
	}
	return value
}

// at follows a JSON pointer, and reports whether anything there is kept.
func (k keep) at(pointer string) (inner keep, kept bool) {
	for _, step := range strings.Split(pointer, "/")[1:] {
		if k == nil || strings.Trim(step, "0123456789-") == "" {
			continue
		}
		if k, kept = k[step]; !kept {
			return nil, false
		}
	}
	return k, true
}

func keepFor(content Fields) keep {
	if k, known := keepByKind[fmt.Sprint(GroupOf(fmt.Sprint(content["apiVersion"])), "/", content["kind"])]; known {
		return k
	}
	return keepObject
}

// Trim returns only the fields of an object that placement needs. member is empty on the control plane.
func Trim(content Fields, member string) Fields {
	if member != "" {
		kept := keepInMember[fmt.Sprint(content["kind"])].trim(content).(Fields)
		Dig(kept, "metadata")["annotations"] = Fields{MemberAnnotation: member}
		return kept
	}
	kept, annotations := keepFor(content).trim(content).(Fields), Fields{TrimmedAnnotation: ""}
	for key, value := range Dig(content, "metadata", "annotations") {
		if strings.Contains(key, "propagationpolicy.karmada.io/") || key == AppliedPlacementAnnotation {
			annotations[key] = value
		}
	}
	var last Fields
	overrides := strings.HasSuffix(fmt.Sprint(content["kind"]), "OverridePolicy")
	if text, _ := Dig(content, "metadata", "annotations")[LastAppliedAnnotation].(string); (Dig(kept, "spec", "template") != nil || overrides) && json.Unmarshal([]byte(text), &last) == nil {
		annotations[TrimmedAnnotation] = digest(last, nil) + " " + digest(last, PodTemplatePath)
	}
	if Dig(kept, "metadata")["annotations"] = annotations; overrides {
		for _, rule := range append(Items(Dig(kept, "spec")["overrideRules"]), Dig(kept, "spec")) {
			if overriders := Dig(rule, "overriders"); overriders != nil {
				rule["overriders"] = TrimOverriders(overriders)
			}
		}
	}
	return kept
}

// TrimOverriders keeps the patches to fields that a trimmed workload has.
func TrimOverriders(overriders Fields) Fields {
	kept, patches := only("labelsOverrider").trim(overriders).(Fields), []any{}
	for _, patch := range Items(overriders["plaintext"]) {
		if inner, matters := keepWorkload.at(fmt.Sprint(patch["path"])); matters {
			patches = append(patches, only("path operator").with("value", inner).trim(patch))
		}
	}
	if len(patches) > 0 {
		kept["plaintext"] = patches
	}
	return kept
}

// PodTemplatePath is the part of a workload that starts a rollout when it changes.
var PodTemplatePath = []string{"spec", "template"}

// digest stands for a part of a file as it was applied, so that a change to a field that is not kept still shows.
func digest(content Fields, path []string) string {
	part := dig(UserContent(content), path)
	maps.DeleteFunc(Dig(content, "metadata"), func(_ string, value any) bool { values, _ := value.(Fields); return len(values) == 0 })
	text, _ := json.Marshal(part) // came from JSON
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// changesTrimmed is Changes for a stored object that a snapshot has trimmed.
func changesTrimmed(applied, stored *Header, path []string) bool {
	content := applied.Content()
	if !within(dig(UserContent(Trim(applied.Content(), "")), path), dig(UserContent(stored.Content()), path)) {
		return true
	}
	digests := strings.Fields(stored.Annotations[TrimmedAnnotation])
	return len(digests) > 0 && (path == nil || slices.Equal(path, PodTemplatePath)) && !slices.Contains(digests, digest(content, path))
}
