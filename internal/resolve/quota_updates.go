package resolve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// enforceQuotas does what Karmada's webhook does when the detector writes new requests or components into a binding.
// That write comes before any scheduling, so it is charged for the replicas that the binding has at the time.
func (d *detector) enforceQuotas(ctx context.Context, workloads []*Workload) {
	f := d.fleet
	if !f.Config.Karmada.On(karmadaconfig.FederatedQuota) {
		return
	}
	members := quotaMembers(workloads)
	quotas := map[string][]*manifest.FederatedQuota{}
	for _, q := range manifest.All[*manifest.FederatedQuota](f.State.Set) {
		quotas[q.Namespace] = append(quotas[q.Namespace], q)
	}
	for _, namespace := range slices.Sorted(maps.Keys(quotas)) {
		d.refusals = f.refusedUpdates(quotas[namespace], members[namespace])
		for _, w := range members[namespace] {
			if d.refusals[w] == "" {
				continue
			}
			*w = Workload{
				Index: w.Index, Key: w.Key, Header: w.Header, Template: w.Template, Binding: w.Binding,
				changesStored: w.changesStored,
			}
			d.resolve(ctx, w)
			w.Request.Changes = true // the binding, and not the template, tells what the members run
		}
	}
}

// refusedUpdates says why, for each workload of a namespace whose binding cannot be updated. The detector tries again
// until it succeeds, so an update gets whatever the others set free, in any order.
func (f *Fleet) refusedUpdates(limits []*manifest.FederatedQuota, members []*Workload) map[*Workload]string {
	var quotas []policy.Quota
	for _, q := range limits {
		quotas = append(quotas, f.quotaLeft(q, f.usedAtStart(q, members)))
	}
	refusals := map[*Workload]string{}
	waiting := members
	for {
		var refused []*Workload
		for _, w := range waiting {
			growth := f.growthByUpdate(w)
			refusals[w] = f.whyRefused(quotas, growth)
			if refusals[w] != "" {
				refused = append(refused, w)
				continue
			}
			growth.Add(f.shrinkage(w), 1)
			for _, quota := range quotas {
				quota.Left.Add(growth, -1)
			}
		}
		if len(refused) == len(waiting) {
			return refusals
		}
		waiting = refused
	}
}

func (f *Fleet) whyRefused(quotas []policy.Quota, growth resources.Vector) string {
	for _, quota := range quotas {
		if resource, refused := quota.Refuses(growth); refused {
			return fmt.Sprintf("its new requests, for the replicas that it has now, would leave %s over its limit "+
				"on %s, so its binding is not updated. Raise the limit, or scale down first",
				quota.Name, f.Space.Name(resource))
		}
	}
	return ""
}

// shrinkage is what scheduling a workload is sure to give back to its quota, as amounts of zero or less.
func (f *Fleet) shrinkage(w *Workload) resources.Vector {
	if w.Unit == nil {
		return f.Space.Zero()
	}
	growth := f.mostGrowth(w)
	for r := range growth {
		growth[r] = min(growth[r], 0)
	}
	return growth
}

// growthByUpdate is how much more of its quota a binding uses once the detector has written it.
func (f *Fleet) growthByUpdate(w *Workload) resources.Vector {
	if w.Claim.Policy == nil || w.Reason.Code == Unclaimed { // the detector writes nothing
		return f.Space.Zero()
	}
	growth := w.Spec.Usage(w.Spec.Targets)
	growth.Add(f.usageAtStart(w), -1)
	return growth
}

// usageAtStart is what a workload's existing binding counts against a quota.
func (f *Fleet) usageAtStart(w *Workload) resources.Vector {
	spec := w.Spec
	switch {
	case w.Binding == nil:
	case len(w.Binding.Spec.Components) > 0:
		spec.Demand = f.Scheduler.DemandOfSet(w.Binding.Spec.Components, w.Binding.Spec.Placement)
	case w.Binding.Spec.ReplicaRequirements != nil:
		spec.Demand = policy.NewDemand(f.Space.Vector(w.Binding.Spec.ReplicaRequirements.ResourceRequest), true)
	case w.Header.Before != nil && w.Edited():
		spec.Demand = policy.NewDemand(f.Space.Zero(), false)
	}
	return spec.Usage(spec.Targets)
}

// usedAtStart adds up the bindings, as Karmada's controller does.
// The quota's status has the last word where it says more, since the input may lack some bindings.
func (f *Fleet) usedAtStart(q *manifest.FederatedQuota, members []*Workload) resources.Vector {
	used := f.Space.Zero()
	for _, w := range members {
		used.Add(f.usageAtStart(w), 1)
	}
	used.Raise(f.Space.Vector(q.Used))
	return used
}

// bindingRefusal is set if a workload's binding cannot be updated, so that its members keep what they have.
func (w *Workload) bindingRefusal() error {
	if w.Reason.Code != RequestsRefused {
		return nil
	}
	return errors.New(w.Reason.Text)
}
