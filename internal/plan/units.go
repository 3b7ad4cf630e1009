package plan

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/secret"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// unit is some objects that go into one wave.
type unit struct {
	own []manifest.Key
	// needs has the objects that go into its wave, unless an earlier one has them.
	needs     []manifest.Key
	workloads []*resolve.Workload
	traits
}

// splitter divides a change into units.
type splitter struct {
	*Change
	inChange Wave
	// unitOf has the unit that owns each object.
	unitOf map[manifest.Key]*unit
	// overrides has a set for each version of each override that the change touches.
	overrides map[*manifest.Override]*override.Set
}

// split returns the objects that go into the first wave whatever happens, and the units, in input order.
func (c *Change) split() (first Wave, units []*unit) {
	s := &splitter{Change: c, inChange: c.all(), unitOf: map[manifest.Key]*unit{}}
	s.findOverrides()
	p := c.AtOnce
	var movable []*resolve.Workload
	for _, w := range p.Fleet.Workloads {
		if hasPods(w) && (isActive(p, w) || s.inChange[w.Key] && w.Edited()) {
			movable = append(movable, w)
			s.addWorkload(w)
		}
	}
	isListed := map[*unit]bool{}
	for _, w := range movable {
		if u := s.unitOf[w.Key]; !isListed[u] {
			isListed[u] = true
			u.traits = traitsOf(p, u.workloads)
			units = append(units, u)
		}
	}
	return s.firstWave(units), slices.DeleteFunc(units, func(u *unit) bool { return !s.isMovable(u) })
}

// isMovable is false of a workload that is scheduled for a reason outside the change, or because a cluster changes.
func (s *splitter) isMovable(u *unit) bool {
	return slices.ContainsFunc(u.own, func(key manifest.Key) bool { return s.inChange[key] })
}

func (s *splitter) findOverrides() {
	s.overrides = map[*manifest.Override]*override.Set{}
	fleet := s.AtOnce.Fleet
	for _, o := range slices.Concat(s.edits, s.deleted) {
		if _, isOverride := o.(*manifest.Override); !isOverride {
			continue
		}
		versions := []manifest.Object{o}
		if merged := fleet.Object(o.Head().Key); merged != nil {
			versions = append(versions, merged.Head().Before)
		}
		for _, version := range versions {
			if v, exists := version.(*manifest.Override); exists {
				s.overrides[v] = override.NewSet(fleet.Scheduler, []*manifest.Override{v})
			}
		}
	}
}

// addWorkload gives a workload its unit. A changed policy acts at once on every existing workload that it selects, so
// those share a unit with it. A new workload only needs its policies to be there.
func (s *splitter) addWorkload(w *resolve.Workload) {
	u := &unit{own: []manifest.Key{w.Key}, workloads: []*resolve.Workload{w}}
	s.unitOf[w.Key] = u
	exists := w.Binding != nil || !s.creates(w.Key)
	for _, key := range s.policiesOf(w.Header) {
		if exists && s.alters(key) {
			s.attach(u, key)
		} else {
			u.needs = append(u.needs, key)
		}
	}
	for _, key := range dependenciesOf(w) {
		u.needs = append(u.needs, key)
		if o := s.AtOnce.Fleet.Object(key); o != nil {
			u.needs = append(u.needs, s.policiesOf(o.Head())...)
		}
	}
	// What its old pods need may go only once they have been replaced.
	if s.base != nil && s.base.Fleet.Workload(w.Key) != nil {
		for _, key := range dependenciesOf(s.base.Fleet.Workload(w.Key)) {
			if s.inChange[key] && s.AtOnce.Fleet.Object(key) == nil {
				s.attach(u, key)
			}
		}
	}
}

// attach gives a unit an object, and with it the unit that has it already.
func (s *splitter) attach(u *unit, key manifest.Key) {
	other := s.unitOf[key]
	if other == u {
		return
	}
	if other == nil {
		other = &unit{own: []manifest.Key{key}}
	}
	u.own = append(u.own, other.own...)
	u.needs = append(u.needs, other.needs...)
	u.workloads = append(u.workloads, other.workloads...)
	for _, key := range other.own {
		s.unitOf[key] = u
	}
}

// policiesOf lists the policies and overrides of the change that select an object, or did so.
func (s *splitter) policiesOf(h *manifest.Header) (keys []manifest.Key) {
	if w := s.AtOnce.Fleet.Workload(h.Key); w != nil {
		keys = append(keys, w.Claim.Was)
		for _, match := range w.Claim.Matches {
			keys = append(keys, match.Policy.Key)
		}
	}
	for o, set := range s.overrides {
		if set.For(h) != nil {
			keys = append(keys, o.Key)
		}
	}
	slices.SortFunc(keys, manifest.Key.Compare)
	return slices.DeleteFunc(slices.Compact(keys), func(key manifest.Key) bool { return !s.inChange[key] })
}

// alters reports whether the change creates, edits or deletes an object, and does not just apply it again.
func (c *Change) alters(key manifest.Key) bool {
	o := c.AtOnce.Fleet.Object(key)
	if o == nil || o.Head().Before == nil {
		return true
	}
	return state.Changes(o.Head(), o.Head().Before.Head())
}

func dependenciesOf(w *resolve.Workload) []manifest.Key {
	keys := slices.Clone(w.Dependencies)
	for _, reference := range w.References {
		keys = append(keys, reference.In(w.Key.Namespace))
	}
	return keys
}

// firstWave returns what no unit owns or needs, such as deleted workloads and quotas, with its policies. Secrets are
// there too, so that no patch has to show one. A unit's needs lose the objects that another unit owns.
func (s *splitter) firstWave(units []*unit) Wave {
	isOwned := func(key manifest.Key) bool { return s.unitOf[key] != nil }
	needed := map[manifest.Key]bool{}
	for _, u := range units {
		u.needs = slices.DeleteFunc(u.needs, func(key manifest.Key) bool { return !s.inChange[key] || isOwned(key) })
		for _, key := range u.needs {
			needed[key] = s.isMovable(u) || needed[key]
		}
	}
	first := Wave{}
	for _, o := range slices.Concat(s.edits, s.deleted) {
		h := o.Head()
		if isOwned(h.Key) || needed[h.Key] && !secret.IsKind(h.Kind) && s.alters(h.Key) {
			continue
		}
		first[h.Key] = true
		for _, key := range slices.DeleteFunc(s.policiesOf(h), isOwned) {
			first[key] = true
		}
	}
	return first
}
