package control

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Step is something that is done to the fleet from outside.
type Step struct {
	Name   string
	arcs   func(*State) arcs
	effect func(*State) error
}

// Perform fires a step.
func (s *State) Perform(step Step) (err error) {
	s.fire(s.addStep(step), firing{effect: func() string {
		err = step.effect(s)
		return step.Name
	}})
	return err
}

func (s *State) addStep(step Step) *transition {
	return s.addTransition(s.net.AddSubnet("scenario"), step.Name, "", step.arcs(s), nil)
}

// Apply applies manifests.
func Apply(objects *manifest.Set) Step {
	return Step{
		arcs: func(s *State) arcs { return edits(s.clusters, s.templates, s.bindings, s.members, s.policies, s.queue) },
		effect: func(s *State) error {
			set, problems := s.Set().Apply(objects)
			if problems != nil {
				return problems
			}
			s.source, s.order = set, nil
			for i, o := range set.Objects {
				if s.order = append(s.order, o.Head().Key); i < len(objects.Objects) {
					s.put(o)
					s.queue.set(o.Head().Key, changed)
				}
			}
			return nil
		},
	}
}

// onWorkloads is a step that does the same to each of some workloads.
func onWorkloads(keys []manifest.Key, a func(*State) arcs, effect func(*State, manifest.Key)) Step {
	return Step{arcs: a, effect: func(s *State) error {
		for _, key := range keys {
			effect(s, key)
		}
		return nil
	}}
}

func editsWorkloads(s *State) arcs { return edits(s.templates, s.bindings, s.queue) }

// Scale sets the count of some workloads.
func Scale(keys []manifest.Key, replicas int32) Step {
	return onWorkloads(keys, editsWorkloads, func(s *State, key manifest.Key) { s.scale(key, replicas) })
}

// Complete ends the pods of some Jobs.
func Complete(keys []manifest.Key) Step {
	return onWorkloads(keys, editsWorkloads, func(s *State, key manifest.Key) {
		s.update(key, func(t *manifest.Template, _ manifest.Fields) { t.Pods.Idle = true })
	})
}

// Delete deletes some workloads.
func Delete(keys []manifest.Key) Step {
	return onWorkloads(keys, func(s *State) arcs { return edits(s.queue) }, func(s *State, key manifest.Key) { s.queue.set(key, deleted) })
}

// Rebalance does what a WorkloadRebalancer does.
func Rebalance(keys []manifest.Key) Step {
	return Step{arcs: func(s *State) arcs { return edits(s.bindings, s.queue).reading(s.clock) }, effect: func(s *State) error {
		for _, b := range s.bindings.list() {
			if slices.Contains(keys, b.Template()) {
				s.editBinding(b.Key, func(b *manifest.Binding) {
					b.Spec.RescheduleTriggeredAt, b.Status.LastScheduled = &metav1.Time{Time: s.Now()}, &metav1.Time{}
				})
			}
		}
		return nil
	}}
}

// Sicken marks the copies of some workloads in a cluster as unhealthy.
func Sicken(keys []manifest.Key, cluster string) Step {
	return onWorkloads(keys, func(s *State) arcs { return edits(s.unhealthy).reading(s.clock) }, func(s *State, key manifest.Key) {
		if !s.Unhealthy(Copy{key, cluster}) {
			s.unhealthy.set(Copy{key, cluster}, s.Now())
		}
	})
}

// Load sets a metric of some workloads' autoscalers, as it is with the pods that they have. "" is the first metric.
func Load(keys []manifest.Key, metric string, value float64) Step {
	return Step{arcs: func(s *State) arcs { return edits(s.scalers).reading(s.templates, s.bindings) }, effect: func(s *State) error {
		censuses := s.censuses()
		for _, h := range Autoscalers(s.templates.list()) {
			if names, _ := h.Metrics(); slices.Contains(keys, h.Target()) {
				memory, _ := s.scalers.get(h.key())
				loads := map[string]float64{}
				maps.Copy(loads, memory.loads)
				loads[cmp.Or(metric, names[0])], memory.loads = value*float64(censuses[h.Target()].pods), loads
				s.scalers.set(h.key(), memory)
			}
		}
		return nil
	}}
}

// update changes the pods of a template, as kubectl would. It reports whether there is such a template.
func (s *State) update(key manifest.Key, change func(*manifest.Template, manifest.Fields)) bool {
	was, _ := s.templates.get(key)
	if was == nil || was.Pods == nil {
		return was != nil
	}
	t := manifest.Copy(was)
	if t.Stored {
		t.Before, t.Stored = was, false
	}
	content := t.Content()
	t.Pods = new(*t.Pods)
	change(t, manifest.Dig(content, "spec"))
	t.JSON, _ = json.Marshal(content) // came from JSON
	if t.Trimmed() {                  // its digests are of the file that it no longer equals
		t.Before, t.Annotations = manifest.Copy(t.Before), maps.Clone(t.Annotations)
		t.Annotations[manifest.TrimmedAnnotation] = ""
		t.Before.Head().Annotations = t.Annotations
	}
	s.templates.set(key, t)
	s.queue.set(key, changed)
	return true
}

func (s *State) scale(key manifest.Key, replicas int32) {
	if s.update(key, func(t *manifest.Template, spec manifest.Fields) {
		t.Pods.Count, spec[t.CountField()] = &replicas, replicas
	}) {
		return
	}
	for _, b := range s.bindings.list() {
		if b.Template() == key {
			s.editBinding(b.Key, func(b *manifest.Binding) { b.Spec.Replicas = replicas })
		}
	}
}

// onClusters is a step that edits some clusters.
func onClusters(chosen func(*manifest.Cluster) bool, change func(*State, *manifest.Cluster)) Step {
	return Step{arcs: func(s *State) arcs { return edits(s.clusters, s.queue) }, effect: func(s *State) error {
		for _, c := range s.clusters.list() {
			if chosen(c) {
				s.editCluster(c, func(c *manifest.Cluster) { change(s, c) })
			}
		}
		return nil
	}}
}

// Remove unjoins clusters.
func Remove(chosen func(*manifest.Cluster) bool) Step {
	return onClusters(chosen, func(_ *State, c *manifest.Cluster) { c.Deleting = true })
}

// Taint adds a taint to clusters, or removes it.
func Taint(chosen func(*manifest.Cluster) bool, taint corev1.Taint, present bool) Step {
	return onClusters(chosen, func(s *State, c *manifest.Cluster) {
		taint := taint
		taint.TimeAdded = &metav1.Time{Time: s.Now()}
		c.Spec.Taints = withTaint(c.Spec.Taints, taint, present)
	})
}

// Label sets labels of clusters. A nil value removes one.
func Label(chosen func(*manifest.Cluster) bool, changes map[string]*string) Step {
	return onClusters(chosen, func(_ *State, c *manifest.Cluster) {
		labels := map[string]string{}
		maps.Copy(labels, c.Labels)
		for key, value := range changes {
			if delete(labels, key); value != nil {
				labels[key] = *value
			}
		}
		c.Labels = labels
	})
}

// SetReady fails or recovers clusters and nodes. About an outage Karmada's cluster controller adds a NoSchedule taint, and no more.
func SetReady(clusters func(*manifest.Cluster) bool, nodes func(*manifest.Node) bool, ready bool) Step {
	step := onClusters(clusters, func(_ *State, c *manifest.Cluster) {
		status := metav1.ConditionTrue
		if c.LastReport = cmp.Or(c.LastReport, c.Status.ResourceSummary); ready {
			c.LastReport = nil
		} else {
			status = metav1.ConditionFalse
		}
		c.Status.Conditions = slices.Clone(c.Status.Conditions)
		meta.SetStatusCondition(&c.Status.Conditions, metav1.Condition{Type: "Ready", Status: status})
		c.Spec.Taints = withTaint(c.Spec.Taints, corev1.Taint{Key: manifest.ClusterGroup + "/unreachable", Effect: corev1.TaintEffectNoSchedule}, false)
		c.Spec.Taints = withTaint(c.Spec.Taints, corev1.Taint{Key: manifest.ClusterGroup + "/not-ready", Effect: corev1.TaintEffectNoSchedule}, !ready)
	})
	return Step{arcs: func(s *State) arcs { return edits(s.clusters, s.members, s.queue) }, effect: func(s *State) error {
		s.setNodesReady(nodes, ready)
		return step.effect(s)
	}}
}

func (s *State) setNodesReady(chosen func(*manifest.Node) bool, ready bool) {
	objects, lost := s.members.list(), map[manifest.Key]bool{}
	for _, o := range objects {
		if n, isNode := o.(*manifest.Node); isNode && chosen(n) {
			n = manifest.Copy(n)
			n.Taints, lost[n.Key] = withTaint(n.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}, !ready), !ready
			s.put(n)
		}
	}
	for _, o := range objects {
		if pod, isPod := o.(*manifest.Pod); isPod && lost[manifest.Key{Member: pod.Member, Kind: "Node", Name: pod.Spec.NodeName}] {
			// A controller makes another, except that a DaemonSet's belongs to the node.
			pod = manifest.Copy(pod)
			pod.Spec.NodeName, pod.Deleting = "", pod.OwnerKind == "" || pod.OwnerKind == "DaemonSet"
			s.put(pod)
		}
	}
}
