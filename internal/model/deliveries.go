package model

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/override"
	"github.com/karmadapn/karmadapn/internal/parallel"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// addDeliveries works out what each member is to get, and what it has now.
func (m *Model) addDeliveries(ctx context.Context) {
	var stored *override.Set
	m.Overrides, stored = m.overrideSets()
	now, before := make([]receipts, len(m.Workloads)), make([]*receipts, len(m.Workloads))
	parallel.Each(ctx, len(m.Workloads), func(i int) {
		w := m.Workloads[i]
		now[i], before[i] = m.receive(ctx, w, w.Template, m.Overrides, w.Reach), m.receivedBefore(ctx, w, stored)
	})
	// Shapes are numbered in order of first use, so this part goes in turn.
	for i, w := range m.Workloads {
		w.consignment = m.consign(w, now[i])
		had := w.consignment
		if before[i] != nil {
			had = m.consign(w, *before[i])
		}
		w.hold(had)
		m.withhold(w)
	}
}

// receivedBefore returns what the targets were last sent, or nil if that is what they get now.
func (m *Model) receivedBefore(ctx context.Context, w *Workload, overrides *override.Set) *receipts {
	if len(w.Spec.Targets) == 0 {
		return nil
	}
	t, _ := w.Before.(*manifest.Template)
	if t == nil && w.Stored && overrides != m.Overrides {
		t = w.Template
	}
	if t != nil {
		return new(m.receive(ctx, w, t, overrides, w.Reach))
	}
	// The binding's request is Karmada's reading of the last template.
	if w.Stored || !w.resized {
		return nil
	}
	return &receipts{usual: m.receiptOfBinding(w)}
}

func (m *Model) consign(w *Workload, r receipts) consignment {
	c := consignment{delivery: m.deliveryOf(w, r.usual)}
	if w.Unreadable != nil {
		c.delivery.Withheld = w.Unreadable.Error()
	}
	made := map[*receipt]Delivery{}
	for _, cluster := range slices.Sorted(maps.Keys(r.other)) {
		other := r.other[cluster]
		if other.broken == nil && (other.pods == nil || r.usual.pods == nil) {
			continue
		} else if _, known := made[other]; !known && other.broken == nil {
			made[other] = m.deliveryOf(w, *other)
		} else if !known {
			d := c.delivery
			d.Broken, d.Withheld = other.broken, other.broken.Error()
			made[other] = d
		}
		c.set(cluster, made[other])
	}
	for i := 0; r.usual.pods != nil && r.usual.pods.PerNode && i < len(w.Reach); i++ {
		d := c.Delivery(w.Reach[i])
		d.Fixed = new(m.Sites[w.Reach[i]].nodesFor(d.Shape))
		c.set(w.Reach[i], d)
	}
	return c
}

func (m *Model) deliveryOf(w *Workload, r receipt) Delivery {
	if r.pods == nil {
		return Delivery{}
	}
	d := Delivery{Pods: r.pods, Idle: r.pods.Idle}
	if r.pods.PerNode {
		d.Shape = m.shapes.Daemon(m.shapeOf(member.DaemonPod(&r.pods.Spec)), int32(1+w.Index))
	} else if d.Shape = m.shapeOf(&r.pods.Spec); !r.byShare {
		d.Fixed = new(int64(r.pods.Replicas()))
	}
	return d
}

func (m *Model) shapeOf(spec *corev1.PodSpec) *member.Shape {
	return m.shapes.Of(member.Request(m.Fleet.Space, spec), policy.Counted(m.Fleet.Space, spec), spec)
}

// hold records the pods that the targets have.
func (w *Workload) hold(had consignment) {
	if w.delivery.Shape == nil || len(w.Spec.Targets) == 0 {
		return
	}
	w.holdings = make(map[int32]*holding, len(w.Spec.Targets))
	for _, t := range w.Spec.Targets {
		before, now := had.Delivery(t.Cluster), w.Delivery(t.Cluster)
		if before.Shape == nil {
			before = now
		}
		// A ReplicaSet keeps the pods that it has, whatever its template becomes.
		h := &holding{shape: before.Shape, template: before.Pods, stale: before.Shape != now.Shape && w.Kind != "ReplicaSet", bound: true}
		if !before.Idle && before.Broken == nil {
			h.replicas = before.replicas(t.Replicas, true)
		}
		h.pods, w.holdings[t.Cluster] = h.replicas, h
	}
}

// withhold applies a suspension of dispatching. The binding is still scheduled.
func (m *Model) withhold(w *Workload) {
	if w.Claim.Policy == nil || w.Claim.Policy.Spec.Suspension == nil {
		return
	}
	s := w.Claim.Policy.Spec.Suspension
	for _, cluster := range w.Reach {
		if s.Dispatching != nil && *s.Dispatching || s.DispatchingOnClusters != nil && slices.Contains(s.DispatchingOnClusters.ClusterNames, m.Sites[cluster].Name) {
			d := w.Delivery(cluster)
			d.Withheld = "dispatching is suspended"
			w.set(cluster, d)
		}
	}
}
