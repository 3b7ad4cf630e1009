package resolve

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Subset is some of a fleet's workloads, with their policies and overrides. A question about those alone can leave the
// others out of the state, as long as they are at rest, since the clusters' summaries count their pods.
type Subset struct {
	fleet *Fleet
	keys  map[manifest.Key]bool
	// names is quicker to look up, and rules out nearly every object of a large fleet.
	names map[string]bool
}

// NewSubset returns an empty subset.
func (f *Fleet) NewSubset() Subset {
	return Subset{fleet: f, keys: map[manifest.Key]bool{}, names: map[string]bool{}}
}

func (s Subset) has(key manifest.Key) bool { return s.names[key.Name] && s.keys[key] }

func (s Subset) addKey(key manifest.Key) {
	s.keys[key] = true
	s.names[key.Name] = true
}

// Add adds some workloads.
func (s Subset) Add(workloads []*Workload) {
	for _, w := range workloads {
		s.addKey(w.Key)
		for _, key := range s.fleet.possibleOverrides(w.Header) {
			s.addKey(key)
		}
		if p := w.Claim.Policy; p != nil {
			s.addKey(p.Key)
			for _, key := range dependentOverrides(p) {
				s.addKey(key)
			}
		}
	}
}

// isInEverySubset is true of the objects that pods may need, and that are kept whoever asks.
func isInEverySubset(t *manifest.Template) bool {
	return t.Pods == nil && (IsNeededKind(t.Key) || t.Kind == "Namespace")
}

// findCommonOverrides returns the overrides of the objects that are in every subset.
func (f *Fleet) findCommonOverrides() map[manifest.Key]bool {
	common := map[manifest.Key]bool{}
	for _, t := range manifest.All[*manifest.Template](f.State.Set) {
		if isInEverySubset(t) {
			for _, key := range f.possibleOverrides(&t.Header) {
				common[key] = true
			}
		}
	}
	return common
}

// possibleOverrides lists the overrides that can apply to an object, and those that made what the members have of it.
func (f *Fleet) possibleOverrides(h *manifest.Header) (keys []manifest.Key) {
	stored := h
	if h.Before != nil {
		stored = h.Before.Head()
	}
	for _, o := range slices.Concat(f.Overrides.For(h).PossiblePolicies(), f.StoredOverrides.For(stored).PossiblePolicies()) {
		keys = append(keys, o.Key)
	}
	return keys
}

// AddWhatPodsNeed adds the objects that decide whether the subset's pods start: those without pods in their namespaces
// or in none, and the workloads that take along what they refer to.
func (s Subset) AddWhatPodsNeed() {
	namespaces := map[string]bool{"": true}
	for _, w := range s.fleet.Workloads {
		if !s.has(w.Key) {
			continue
		}
		namespaces[w.Key.Namespace] = true
		for _, r := range w.References {
			if key := r.In(w.Key.Namespace); IsNeededKind(key) && !slices.Contains(w.Dependencies, key) {
				s.Add(s.fleet.DeliveryOf(key).With)
			}
		}
	}
	for _, w := range s.fleet.Workloads {
		if !w.PodsKnown() && namespaces[w.Key.Namespace] {
			s.Add([]*Workload{w})
		}
	}
}

// Needs reports whether an object can bear on the subset's workloads.
func (s Subset) Needs(o manifest.Object) bool {
	switch o := o.(type) {
	case *manifest.Binding:
		return s.names[o.Spec.Resource.Name] && s.has(o.Template())
	case *manifest.Template:
		return s.has(o.Key) || isInEverySubset(o)
	case *manifest.Override:
		return s.has(o.Key) || s.fleet.commonOverrides()[o.Key]
	case *manifest.Policy, *manifest.Autoscaler, *manifest.CronAutoscaler, *manifest.Rebalancer:
		return s.has(o.Head().Key)
	}
	return true
}
