package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/plane"
)

// unmodelledKinds says what objects of each kind can do that predictions leave out.
var unmodelledKinds = map[string]string{
	"policy.karmada.io/OverridePolicy":                          "overrides can change replicas, requests and node selectors",
	"policy.karmada.io/ClusterOverridePolicy":                   "overrides can change replicas, requests and node selectors",
	"policy.karmada.io/FederatedResourceQuota":                  "a quota can refuse a binding or its pods",
	"policy.karmada.io/ClusterTaintPolicy":                      "it can taint clusters",
	"config.karmada.io/ResourceInterpreterCustomization":        "an interpreter can give a kind replicas to divide",
	"config.karmada.io/ResourceInterpreterWebhookConfiguration": "an interpreter can give a kind replicas to divide",
	"apps.karmada.io/WorkloadRebalancer":                        "it has workloads scheduled afresh",
	"autoscaling.karmada.io/FederatedHPA":                       "it changes a workload's replicas",
	"autoscaling.karmada.io/CronFederatedHPA":                   "it changes a workload's replicas",
}

// bundledGroups are the API groups for which Karmada ships an interpreter that finds replicas.
var bundledGroups = []string{"apps.kruise.io", "argoproj.io", "flink.apache.org", "ray.io", "kubeflow.org", "batch.volcano.sh", "sparkoperator.k8s.io"}

// unmodelled reports everything in the input that affects placement and is left out.
func (f *findings) unmodelled() {
	for _, t := range manifest.All[*manifest.Template](f.Set) {
		if effect, listed := unmodelledKinds[t.Group+"/"+t.Kind]; listed {
			f.add(NotModelled, t, t.Source, "%s is not modelled: %s", t.Kind, effect)
		}
	}
	for _, p := range manifest.All[*manifest.Policy](f.Set) {
		if p.Spec.Placement.WorkloadAffinity != nil && f.Plane.On(plane.WorkloadAffinity) {
			f.add(NotModelled, p, p.FieldSource("workloadAffinity"), "workloadAffinity is not modelled")
		}
	}
	if f.Plane.SchedulerEstimator {
		f.add(NotModelled, label("--enable-scheduler-estimator"), manifest.Source{}, "the scheduler estimator is not modelled; it can only lower estimates")
	}
	for _, w := range f.Workloads {
		if w.Template != nil && w.Claim.Policy != nil {
			f.unmodelledWorkload(w)
		}
	}
}

func (f *findings) unmodelledWorkload(w *model.Workload) {
	if slices.Contains(bundledGroups, w.Group) {
		f.add(NotModelled, w, w.Source, "Karmada may have its own interpreter for %s, which is not modelled; it is shown as copied whole", w.Kind)
	}
	if f.Plane.NoExecuteEviction && f.Plane.On(plane.Failover) && f.onEvictingCluster(w) {
		f.add(NotModelled, w, w.Source, "it is on a cluster with a NoExecute taint, and eviction is not modelled")
	}
	pods := w.Template.Pods
	if pods == nil {
		return
	}
	if pods.PerNode {
		f.add(NotModelled, w, w.Source, "a DaemonSet's pods are not modelled: they take no room here")
	}
	for _, field := range unmodelledPodFields(&pods.Spec) {
		f.add(NotModelled, w, w.FieldSource("template"), "%s is not modelled, so pods shown as running may stay pending", field)
	}
}

func (f *findings) onEvictingCluster(w *model.Workload) bool {
	for _, t := range f.Expected(w).Targets {
		if slices.ContainsFunc(f.Sites[t.Cluster].Spec.Taints, func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute }) {
			return true
		}
	}
	return false
}

func unmodelledPodFields(pod *corev1.PodSpec) []string {
	var fields []string
	add := func(field string, set bool) {
		if set {
			fields = append(fields, field)
		}
	}
	if a := pod.Affinity; a != nil {
		add("required podAffinity", a.PodAffinity != nil && len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0)
		add("required podAntiAffinity", a.PodAntiAffinity != nil && len(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0)
	}
	add("topologySpreadConstraints with DoNotSchedule", slices.ContainsFunc(pod.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != corev1.ScheduleAnyway
	}))
	add("hostPort", slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort != 0 || pod.HostNetwork })
	}))
	add("priorityClassName", pod.PriorityClassName != "")
	add("schedulerName", pod.SchedulerName != "" && pod.SchedulerName != corev1.DefaultSchedulerName)
	add("schedulingGates", len(pod.SchedulingGates) > 0)
	add("resourceClaims", len(pod.ResourceClaims) > 0)
	add("runtimeClassName", pod.RuntimeClassName != nil)
	return fields
}
