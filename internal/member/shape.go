// Package member has Kubernetes's rules inside one member cluster: what a pod
// needs, which nodes can take it, and which one the scheduler would pick.
package member

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/karmadapn/karmadapn/internal/resources"
)

// Shape is all that matters of a pod for placing it. Equal pods share one.
type Shape struct {
	// ID numbers the shapes in order of first use.
	ID int32
	// Request is what Kubernetes reserves, with the pod's slot.
	Request resources.Vector
	// Counted is what Karmada's summary counts for the pod.
	Counted resources.Vector
	// Nodes is nil if any untainted node will do.
	Nodes *NodeRules
	// Daemon numbers the pod's DaemonSet, or is 0.
	Daemon int32
}

// NodeRules is a pod's demands on a node's name, labels and taints.
type NodeRules struct {
	name        string
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration
}

// Shapes interns shapes. It is not safe for concurrent use.
type Shapes struct {
	List  []*Shape
	byKey map[shapeKey]*Shape
	rules map[string]*NodeRules
}

type shapeKey struct {
	amounts string
	nodes   *NodeRules
	daemon  int32
}

// Request returns what Kubernetes reserves for a pod: sidecars and pod-level
// resources count, unlike in Karmada's own reckoning.
func Request(space *resources.Space, spec *corev1.PodSpec) resources.Vector {
	var request resources.Vector
	if len(spec.Containers) == 1 && len(spec.InitContainers) == 0 && spec.Resources == nil && spec.Overhead == nil {
		request = space.Vector(resources.Requests(&spec.Containers[0].Resources))
	} else {
		request = space.Vector(resourcehelper.PodRequests(defaulted(spec), resourcehelper.PodResourcesOptions{}))
	}
	request[resources.Pods] = 1
	return request
}

// defaulted fills in missing requests from limits, as the API server does.
func defaulted(spec *corev1.PodSpec) *corev1.Pod {
	pod := &corev1.Pod{Spec: *spec}
	for _, containers := range []*[]corev1.Container{&pod.Spec.Containers, &pod.Spec.InitContainers} {
		*containers = slices.Clone(*containers)
		for i := range *containers {
			(*containers)[i].Resources.Requests = resources.Requests(&(*containers)[i].Resources)
		}
	}
	if spec.Resources != nil {
		// A pod-level limit stands in only where no container requests the resource.
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: resources.Requests(spec.Resources.DeepCopy())}
		for name := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
			if _, stated := spec.Resources.Requests[name]; !stated {
				delete(pod.Spec.Resources.Requests, name)
			}
		}
	}
	return pod
}

// Of returns the shape of a pod with those amounts and the node rules of spec.
func (s *Shapes) Of(request, counted resources.Vector, spec *corev1.PodSpec) *Shape {
	if s.byKey == nil {
		s.byKey, s.rules = map[shapeKey]*Shape{}, map[string]*NodeRules{}
	}
	key := nodeRulesKey(spec)
	if key != "" && s.rules[key] == nil {
		s.rules[key] = &NodeRules{spec.NodeName, nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec}), spec.Tolerations}
	}
	return s.Resized(&Shape{Nodes: s.rules[key]}, request, counted)
}

// Resized returns the shape that has other amounts and is otherwise the same.
func (s *Shapes) Resized(like *Shape, request, counted resources.Vector) *Shape {
	key := shapeKey{string(counted.AppendKey(request.AppendKey(nil))), like.Nodes, like.Daemon}
	if s.byKey[key] == nil {
		s.byKey[key] = &Shape{int32(len(s.List)), request, counted, like.Nodes, like.Daemon}
		s.List = append(s.List, s.byKey[key])
	}
	return s.byKey[key]
}

// RequiredNodes returns a pod's required node affinity, or nil.
func RequiredNodes(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func nodeRulesKey(spec *corev1.PodSpec) string {
	required := RequiredNodes(spec)
	if spec.NodeName == "" && required == nil && len(spec.NodeSelector)+len(spec.Tolerations) == 0 {
		return ""
	}
	key, _ := json.Marshal([]any{spec.NodeName, spec.NodeSelector, required, spec.Tolerations}) // plain data
	return string(key)
}

// objection says why the node is ruled out, or returns "".
func (r *NodeRules) objection(node *corev1.Node) string {
	var tolerations []corev1.Toleration
	if r != nil {
		if matches, _ := r.affinity.Match(node); !matches || r.name != "" && r.name != node.Name { // a bad term matches nothing
			return "do not match the node selector or affinity"
		}
		if r.name != "" {
			return "" // the scheduler, which looks at taints, never sees such a pod
		}
		tolerations = r.tolerations
	}
	taint, found := corehelpers.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, tolerations, func(t *corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectPreferNoSchedule
	}, false)
	switch {
	case !found:
		return ""
	case taint.Key == corev1.TaintNodeUnschedulable:
		return "are cordoned"
	}
	return "have the taint " + taint.ToString()
}
