package resolve

import (
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
)

// IsPickedBy reports whether some selectors mean this workload. A name that a Service or the like shares with a
// workload that has pods means only that workload, unless the selector gives the kind or has a wildcard.
func (w *Workload) IsPickedBy(selectors selector.Any) bool {
	return slices.ContainsFunc(selectors, func(s selector.Selector) bool {
		return s.Matches(w.Header) && (!w.sharesNameWithPods || s.HasWildcard() || s.NamesKind(w.Key.Kind))
	})
}

// markNamesakes finds the objects without pods that have the name of a workload with pods.
func (f *Fleet) markNamesakes() {
	type name struct{ namespace, name string }
	withoutPods := map[name][]*Workload{}
	for _, w := range f.workloadsThat((*Workload).MakesNoPods) {
		key := name{w.Key.Namespace, w.Key.Name}
		withoutPods[key] = append(withoutPods[key], w)
	}
	for _, w := range f.Workloads {
		for _, namesake := range withoutPods[name{w.Key.Namespace, w.Key.Name}] {
			namesake.sharesNameWithPods = namesake.sharesNameWithPods || !w.MakesNoPods()
		}
	}
}

// Pick returns, in input order, the workloads that the arguments of a command mean. Each has to mean one at least.
func (f *Fleet) Pick(arguments []string) ([]*Workload, error) {
	picked := make([]bool, len(f.Workloads))
	for _, argument := range arguments {
		s, err := selector.Parse(argument)
		if err != nil {
			return nil, err
		}
		meant := f.workloadsThat(func(w *Workload) bool { return w.IsPickedBy(selector.Any{s}) })
		if meant == nil {
			return nil, fmt.Errorf("no workload is called %q%s", argument, manifest.Suggest(argument, f.workloadNames()))
		}
		for _, w := range meant {
			picked[w.Index] = true
		}
	}
	return f.workloadsThat(func(w *Workload) bool { return picked[w.Index] }), nil
}

// CountWithoutPods counts the workloads that make no pods.
func (f *Fleet) CountWithoutPods() int { return len(f.workloadsThat((*Workload).MakesNoPods)) }

func (f *Fleet) workloadsThat(test func(*Workload) bool) (found []*Workload) {
	for _, w := range f.Workloads {
		if test(w) {
			found = append(found, w)
		}
	}
	return found
}

func (f *Fleet) workloadNames() (names []string) {
	for _, w := range f.Workloads {
		names = append(names, w.Key.Name, w.Key.Namespace+"/"+w.Key.Name, w.String())
	}
	return names
}
