package whatif

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

const notReadyTaint = manifest.ClusterGroup + "/not-ready"

// headOf returns an object's header; for a binding, that of its template as far as the binding tells.
func headOf(o manifest.Object) *manifest.Header {
	if b, isBinding := o.(*manifest.Binding); isBinding {
		return &manifest.Header{Key: b.Template()}
	}
	return o.Head()
}

// chosen returns the templates that a step names, or their bindings where there is no more.
func chosen(set *manifest.Set, st *step) (objects []manifest.Object) {
	selector := st.workload()
	if selector == nil || selector.String() == "" {
		return nil
	}
	index := set.ByKey()
	for _, o := range set.Objects {
		t, isTemplate := o.(*manifest.Template)
		b, isBinding := o.(*manifest.Binding)
		// A bare name means the workload, not a Service or an autoscaler that shares it.
		isWorkload := isTemplate && (t.Pods != nil || strings.Contains(selector.String(), t.Kind+"/"))
		if (isWorkload || isBinding && index[b.Template()] == nil) && selector.Matches(headOf(o)) {
			objects = append(objects, o)
		}
	}
	return objects
}

func keysOf(objects []manifest.Object) map[manifest.Key]bool {
	keys := map[manifest.Key]bool{}
	for _, o := range objects {
		keys[headOf(o).Key] = true
	}
	return keys
}

func scalable(o manifest.Object) bool {
	t, isTemplate := o.(*manifest.Template)
	return !isTemplate || t.Pods != nil && !t.Pods.PerNode && t.Kind != "Pod"
}

// edit changes copies of some objects of one type, since worlds share them. It reports whether there were any.
func edit[T manifest.Object](w *world, wanted func(T) bool, change func(T)) (edited bool) {
	for i, o := range w.set.Objects {
		if typed, ok := o.(T); ok && wanted(typed) {
			if !edited {
				w.set = &manifest.Set{Objects: slices.Clone(w.set.Objects), Notices: w.set.Notices, Skipped: w.set.Skipped}
			}
			typed = manifest.Copy(typed)
			change(typed)
			w.set.Objects[i], edited = typed, true
		}
	}
	return edited
}

// update applies a change to the pods of some templates, as kubectl would.
func (w *world) update(keys map[manifest.Key]bool, change func(*manifest.Template, manifest.Fields)) {
	edit(w, func(t *manifest.Template) bool { return keys[t.Key] && t.Pods != nil }, func(t *manifest.Template) {
		if t.Stored {
			t.Before, t.Stored = manifest.Copy(t), false
		}
		content := t.Content()
		t.Pods = new(*t.Pods)
		change(t, manifest.Dig(content, "spec"))
		t.JSON, _ = json.Marshal(content) // came from JSON
		t.Annotations = maps.Clone(t.Annotations)
		if t.Trimmed() { // its digests are of the file that it no longer equals
			t.Before = manifest.Copy(t.Before)
			t.Annotations[manifest.TrimmedAnnotation] = ""
			t.Before.Head().Annotations = t.Annotations
		}
	})
}

func (w *world) scale(keys map[manifest.Key]bool, replicas int32) {
	w.update(keys, func(t *manifest.Template, spec manifest.Fields) {
		t.Pods.Count, spec[t.CountField()] = &replicas, replicas
	})
	index := w.set.ByKey()
	edit(w, func(b *manifest.Binding) bool { return keys[b.Template()] && index[b.Template()] == nil }, func(b *manifest.Binding) { b.Spec.Replicas = replicas })
}

func withTaint(taints []corev1.Taint, taint corev1.Taint, present bool) []corev1.Taint {
	same := func(t corev1.Taint) bool {
		return t.Key == taint.Key && (taint.Effect == "" || t.Effect == taint.Effect)
	}
	if !present {
		return slices.DeleteFunc(slices.Clone(taints), same)
	} else if slices.ContainsFunc(taints, same) {
		return taints
	}
	return append(slices.Clip(taints), taint)
}

// setReady does what Karmada's cluster controller does about an outage: it adds a NoSchedule taint, and no more.
func (w *world) setReady(p *place, ready bool) {
	edit(w, func(c *manifest.Cluster) bool { return p.Node == "" && p.has(c) }, func(c *manifest.Cluster) {
		c.Status.Conditions = slices.Clone(c.Status.Conditions)
		meta.SetStatusCondition(&c.Status.Conditions, metav1.Condition{Type: "Ready", Status: map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[ready]})
		c.Spec.Taints = withTaint(c.Spec.Taints, corev1.Taint{Key: manifest.ClusterGroup + "/unreachable", Effect: corev1.TaintEffectNoSchedule}, false)
		c.Spec.Taints = withTaint(c.Spec.Taints, corev1.Taint{Key: notReadyTaint, Effect: corev1.TaintEffectNoSchedule}, !ready)
	})
	lost := map[manifest.Key]bool{}
	edit(w, func(n *manifest.Node) bool {
		return n.Member == p.Cluster && n.Name == p.Node || p.Zone != "" && n.Labels[corev1.LabelTopologyZone] == p.Zone
	}, func(n *manifest.Node) {
		n.Taints, lost[n.Key] = withTaint(n.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}, !ready), !ready
	})
	edit(w, func(pod *manifest.Pod) bool {
		return lost[manifest.Key{Member: pod.Member, Kind: "Node", Name: pod.Spec.NodeName}]
	}, func(pod *manifest.Pod) {
		// A controller makes another, except that a DaemonSet's belongs to the node.
		pod.Spec.NodeName, pod.Deleting = "", pod.OwnerKind == "" || pod.OwnerKind == "DaemonSet"
	})
}

// perform makes a step's own edits.
func (s *simulation) perform(w *world, st *step) error {
	keys, in := keysOf(chosen(w.set, st)), st.place()
	switch t := cmp.Or(st.Taint, st.Untaint); {
	case st.objects != nil:
		var problems manifest.Problems
		if w.set, problems = w.set.Apply(st.objects); problems != nil {
			return problems
		}
	case st.Scale != nil:
		w.scale(keys, *st.Scale.Replicas)
	case st.Complete != nil:
		w.update(keys, func(t *manifest.Template, _ manifest.Fields) { t.Pods.Idle = true })
	case st.Delete != nil:
		w.deleted = keys
	case st.Remove != nil:
		edit(w, in.has, func(c *manifest.Cluster) { c.Deleting = true })
	case st.Fail != nil || st.Recover != nil:
		w.setReady(in, st.Recover != nil)
	case t != nil:
		taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect, TimeAdded: &metav1.Time{Time: w.now}}
		edit(w, in.has, func(c *manifest.Cluster) { c.Spec.Taints = withTaint(c.Spec.Taints, taint, st.Taint != nil) })
	case st.Label != nil:
		edit(w, in.has, func(c *manifest.Cluster) { c.Labels = relabelled(c.Labels, st.Label.Labels) })
	case st.Rebalance != nil:
		edit(w, func(b *manifest.Binding) bool { return keys[b.Template()] }, func(b *manifest.Binding) {
			b.Spec.RescheduleTriggeredAt, b.Status.LastScheduled = &metav1.Time{Time: w.now}, &metav1.Time{}
		})
	case st.Unhealthy != nil:
		for key := range keys {
			w.unhealthy[copyIn{key, in.Cluster}] = w.now
		}
	case st.Load != nil:
		for key := range keys {
			w.demand[key] = st.Load.Value.AsApproximateFloat64() * float64(w.replicas(key))
		}
	}
	return nil
}

func relabelled(old map[string]string, changes map[string]*string) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, old)
	for key, value := range changes {
		if delete(labels, key); value != nil {
			labels[key] = *value
		}
	}
	return labels
}
