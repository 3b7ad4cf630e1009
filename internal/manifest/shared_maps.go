package manifest

import (
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// shareEqualMaps keeps one copy of the maps that a workload repeats. Even the smallest map takes several hundred bytes,
// which adds up over tens of thousands of workloads. No later stage changes them.
func (d *document) shareEqualMaps(pods *Pods) {
	if len(pods.Labels) > 0 && maps.Equal(d.Labels, pods.Labels) {
		d.Labels = pods.Labels
	}
	if pods.Selector != nil && len(pods.Labels) > 0 && maps.Equal(pods.Selector.MatchLabels, pods.Labels) {
		pods.Selector.MatchLabels = pods.Labels
	}
	for i := range pods.Spec.Containers {
		resources := &pods.Spec.Containers[i].Resources
		resources.Requests = sharedAmounts(resources.Requests)
		resources.Limits = sharedAmounts(resources.Limits)
	}
}

// usualAmounts has the lists of just CPU and memory that have been read, by those two quantities.
var usualAmounts sync.Map

func sharedAmounts(list corev1.ResourceList) corev1.ResourceList {
	cpu, hasCPU := list[corev1.ResourceCPU]
	memory, hasMemory := list[corev1.ResourceMemory]
	if !hasCPU || !hasMemory || len(list) != 2 {
		return list
	}
	shared, _ := usualAmounts.LoadOrStore([2]resource.Quantity{cpu, memory}, list)
	return shared.(corev1.ResourceList)
}
