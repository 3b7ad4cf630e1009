package resolve

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Subset is some of a fleet's workloads, with their policies. A question about those alone can leave the others out of
// the state, as long as they are at rest, since the clusters' summaries count their pods.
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
		if w.Claim.Policy != nil {
			s.addKey(w.Claim.Policy.Key)
		}
	}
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
		return s.has(o.Key) || o.Pods == nil && (IsNeededKind(o.Key) || o.Kind == "Namespace")
	case *manifest.Policy, *manifest.Autoscaler, *manifest.CronAutoscaler, *manifest.Rebalancer:
		return s.has(o.Head().Key)
	}
	return true
}
