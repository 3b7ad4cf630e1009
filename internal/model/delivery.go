package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// Delivery is what a member receives for a workload.
type Delivery struct {
	// Shape is nil if nothing is known of the workload's pods, or it has none.
	Shape *member.Shape
	Pods  *manifest.Pods
	// Fixed, if set, is the number of replicas whatever the share.
	Fixed *int64
	// Idle is true if the replicas have no pods, as in a suspended Job.
	Idle bool
	// Withheld says why the member is not updated, and keeps what it has.
	Withheld string
}

// holding is a workload's pods in one cluster at the start.
type holding struct {
	shape    *member.Shape
	template *manifest.Pods
	// replicas is what the member was last told to run, and pods how many pods there are for that.
	replicas, pods int64
	// stale is true if the pods are to be replaced by ones of the new template.
	stale bool
	// bound is false for pods that no binding accounts for, which Karmada leaves alone.
	bound bool
}

// Delivery returns what a cluster receives.
func (w *Workload) Delivery(cluster int32) Delivery {
	if d, differs := w.deliveries[cluster]; differs {
		return d
	}
	return w.delivery
}

func (d Delivery) replicas(share int32, isTarget bool) int64 {
	switch {
	case !isTarget:
		return 0
	case d.Fixed != nil:
		return *d.Fixed
	}
	return int64(share)
}

// Effective returns the replicas that a member is told to run for a share.
func (w *Workload) Effective(cluster, share int32, isTarget bool) int64 {
	d := w.Delivery(cluster)
	if d.Withheld == "" || !isTarget {
		return d.replicas(share, isTarget)
	}
	if h := w.holdings[cluster]; h != nil {
		return h.replicas
	}
	return 0
}

// change is what a new binding does to one cluster's pods.
type change struct {
	cluster     int32
	add, remove int64
	added       *member.Shape
	removed     *member.Shape
}

// change works out the pods to add and remove for a share. Both move one way as the share grows.
func (w *Workload) change(cluster, share int32, isTarget bool) change {
	d, h := w.Delivery(cluster), w.holdings[cluster]
	c := change{cluster: cluster, added: d.Shape}
	if d.Shape == nil || isTarget && d.Withheld != "" {
		return c
	}
	if !d.Idle {
		c.add = d.replicas(share, isTarget)
	}
	switch {
	case h == nil:
	case !isTarget && !h.bound:
	case h.stale:
		c.remove, c.removed = h.pods, h.shape
	default:
		c.add, c.remove, c.removed = max(0, c.add-h.replicas), max(0, h.pods-c.add), h.shape
	}
	return c
}

func (c change) none() bool { return c.add == 0 && c.remove == 0 }

// counted is the change as a summary sees it: like pods that replace each other cancel out.
func (c change) counted() change {
	if both := min(c.add, c.remove); both > 0 && slices.Equal(c.added.Counted, c.removed.Counted) {
		c.add, c.remove = c.add-both, c.remove-both
	}
	return c
}

// changes lists what an outcome does to each cluster that it affects.
func (w *Workload) changes(o *policy.Outcome) []change {
	if w.delivery.Shape == nil {
		return nil
	}
	changes := make([]change, 0, len(o.Targets))
	for _, t := range o.Targets {
		changes = append(changes, w.change(t.Cluster, t.Replicas, true))
	}
	for _, old := range w.Spec.Targets {
		if _, stays := o.Share(old.Cluster); !stays {
			changes = append(changes, w.change(old.Cluster, 0, false))
		}
	}
	return slices.DeleteFunc(changes, change.none)
}

func (m *Model) addDeliveries() {
	for _, w := range m.Workloads {
		w.delivery = m.deliveryOf(w, w.Template)
		m.withhold(w)
		if w.delivery.Shape == nil || len(w.Spec.Targets) == 0 {
			continue
		}
		before, stale := m.deliveredBefore(w)
		w.holdings = make(map[int32]*holding, len(w.Spec.Targets))
		for _, t := range w.Spec.Targets {
			h := &holding{shape: before.Shape, template: before.Pods, stale: stale, bound: true}
			if !before.Idle {
				h.replicas = before.replicas(t.Replicas, true)
			}
			h.pods, w.holdings[t.Cluster] = h.replicas, h
		}
	}
}

// deliveryOf reads the pods off a template, or else off the workload's binding.
func (m *Model) deliveryOf(w *Workload, t *manifest.Template) Delivery {
	if t != nil && t.Pods != nil && !t.Pods.PerNode {
		d := Delivery{Shape: m.shapeOf(&t.Pods.Spec), Pods: t.Pods, Idle: t.Pods.Idle}
		if !m.hasReplicas(t) {
			d.Fixed = new(int64(t.Pods.Replicas()))
		}
		return d
	}
	if w.Binding == nil || w.Binding.Spec.Replicas == 0 && w.Binding.Spec.ReplicaRequirements == nil {
		return Delivery{}
	}
	spec := &corev1.PodSpec{Containers: make([]corev1.Container, 1)}
	if r := w.Binding.Spec.ReplicaRequirements; r != nil {
		spec.Containers[0].Resources.Requests = r.ResourceRequest
		if claim := r.NodeClaim; claim != nil {
			spec.NodeSelector, spec.Tolerations = claim.NodeSelector, claim.Tolerations
			spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: claim.HardNodeAffinity}}
		}
	}
	return Delivery{Shape: m.shapeOf(spec), Pods: &manifest.Pods{Spec: *spec}}
}

func (m *Model) shapeOf(spec *corev1.PodSpec) *member.Shape {
	return m.shapes.Of(member.Request(m.Fleet.Space, spec), policy.Counted(m.Fleet.Space, spec), spec)
}

// deliveredBefore returns what the members have now, and whether the new
// template's pods differ from those.
func (m *Model) deliveredBefore(w *Workload) (before Delivery, stale bool) {
	before = w.delivery
	if stored, _ := w.Before.(*manifest.Template); stored != nil {
		before = m.deliveryOf(w, stored)
	} else if r := w.Binding.Spec.ReplicaRequirements; r != nil && !w.Stored && m.hasReplicas(w.Template) {
		// The binding's request is Karmada's reading of the last template.
		last, now := policy.NewDemand(m.Fleet.Space.Vector(r.ResourceRequest), true), policy.DemandOf(m.Fleet.Space, &w.Template.Pods.Spec)
		if !slices.Equal(last.Request, now.Request) {
			before = m.deliveryOf(w, nil)
		}
	}
	if before.Shape == nil {
		before = w.delivery
	}
	// A ReplicaSet keeps the pods that it has, whatever its template becomes.
	return before, before.Shape != w.delivery.Shape && w.Kind != "ReplicaSet"
}

// withhold applies a suspension of dispatching. The binding is still scheduled.
func (m *Model) withhold(w *Workload) {
	if w.Claim.Policy == nil || w.Claim.Policy.Spec.Suspension == nil {
		return
	}
	suspension, withheld := w.Claim.Policy.Spec.Suspension, w.delivery
	withheld.Withheld = "dispatching is suspended"
	if suspension.Dispatching != nil && *suspension.Dispatching {
		w.delivery = withheld
	} else if suspension.DispatchingOnClusters != nil {
		w.deliveries = map[int32]Delivery{}
		for _, name := range suspension.DispatchingOnClusters.ClusterNames {
			if cluster, known := m.Fleet.Find(name); known {
				w.deliveries[cluster] = withheld
			}
		}
	}
}
