package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/change"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// Change is what is to be applied and deleted, and the state that it starts from.
type Change struct {
	// AtOnce is the prediction for applying all of it together.
	AtOnce *predict.Prediction
	// base is nil if there is nothing to compare with.
	base    *predict.Prediction
	applied *manifest.Set
	// readings says where the applied objects come from.
	readings []manifest.Reading
	// edits has the applied objects that can be put into a wave. The others are there from the first wave on.
	edits   []manifest.Object
	deleted []manifest.Object
	// start returns the state before the first wave, without some objects.
	start func(ctx context.Context, deleted map[manifest.Key]bool) *state.State
}

// Wave has the keys of the objects that are applied or deleted together.
type Wave map[manifest.Key]bool

// Applying returns the change that applies some manifests to a stored state. p is its prediction.
func Applying(p *predict.Prediction, stored, applied *manifest.Set) *Change {
	c := &Change{AtOnce: p, applied: applied, readings: applied.Readings}
	c.edits = slices.DeleteFunc(slices.Clone(applied.Objects), describesFleet)
	c.start = func(context.Context, map[manifest.Key]bool) *state.State { return state.Of(stored) }
	return c
}

// FromBase returns the change that leads from a base to its head.
func FromBase(compared *change.Change) *Change {
	c := &Change{AtOnce: compared.Head, base: compared.Base, applied: compared.Applied}
	c.readings = compared.Sides.Head.Readings
	base := compared.Sides.Base.ByKey()
	c.edits = slices.DeleteFunc(slices.Clone(c.applied.Objects), func(o manifest.Object) bool {
		return describesFleet(o) || manifest.Same(o, base[o.Head().Key])
	})
	for _, o := range compared.Sides.Base.Objects {
		if compared.Deleted[o.Head().Key] && !describesFleet(o) {
			c.deleted = append(c.deleted, o)
		}
	}
	c.start = func(ctx context.Context, deleted map[manifest.Key]bool) *state.State {
		gone := maps.Clone(compared.Deleted)
		for _, o := range c.deleted {
			gone[o.Head().Key] = deleted[o.Head().Key]
		}
		return compared.Stored(ctx, gone)
	}
	return c
}

// describesFleet reports whether an object says what the clusters are and hold, which no wave can do without.
func describesFleet(o manifest.Object) bool {
	switch o.(type) {
	case *manifest.Cluster, *manifest.Binding, *manifest.Snapshot:
		return true
	}
	return o.Head().Member != ""
}

// all returns the one wave that has the whole change.
func (c *Change) all() Wave {
	wave := Wave{}
	for _, o := range slices.Concat(c.edits, c.deleted) {
		wave[o.Head().Key] = true
	}
	return wave
}

// appliedIn returns the manifests of a wave, in input order.
func (c *Change) appliedIn(wave Wave, isFirst bool) *manifest.Set {
	if !isFirst {
		return &manifest.Set{Objects: wave.pick(c.edits)}
	}
	all := c.all()
	set := &manifest.Set{Notices: c.applied.Notices, Skipped: c.applied.Skipped}
	set.Objects = slices.DeleteFunc(slices.Clone(c.applied.Objects), func(o manifest.Object) bool {
		return all[o.Head().Key] && !wave[o.Head().Key]
	})
	return set
}

// deletedIn returns what a wave deletes. Policies go at its start, so that others can take their place. Templates go
// at its end, since their room is free only for a later wave.
func (c *Change) deletedIn(wave Wave) (atStart, atEnd []manifest.Object) {
	for _, o := range wave.pick(c.deleted) {
		if _, isTemplate := o.(*manifest.Template); isTemplate {
			atEnd = append(atEnd, o)
		} else {
			atStart = append(atStart, o)
		}
	}
	return atStart, atEnd
}

// creates reports whether an object exists only once the change has applied it.
func (c *Change) creates(key manifest.Key) bool {
	o := c.AtOnce.Fleet.Object(key)
	return o != nil && !o.Head().Stored && o.Head().Before == nil
}

// pick returns those of some objects that are in the wave.
func (w Wave) pick(objects []manifest.Object) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return !w[o.Head().Key] })
}

// isActive reports whether a workload is scheduled, or gains or loses pods.
func isActive(p *predict.Prediction, w *resolve.Workload) bool {
	changesPods := func(c resolve.PodChange) bool { return !c.None() }
	return w.Unit != nil || slices.ContainsFunc(w.PodChanges(p.Expected(w)), changesPods)
}

func activeIn(p *predict.Prediction) []*resolve.Workload {
	return slices.DeleteFunc(slices.Clone(p.Fleet.Workloads), func(w *resolve.Workload) bool { return !isActive(p, w) })
}

func hasPods(w *resolve.Workload) bool { return w.Works.Usual().Class != nil || w.PodsKnown() }
