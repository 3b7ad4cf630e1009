package advise

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// whatWouldHelp searches again with everything allowed, and returns the flags that the edits it finds would need.
// It returns nil if that mends nothing either.
func whatWouldHelp(ctx context.Context, s *search) (flags []string) {
	const parts = 3 // it gets a third of the work of the first search
	if s.options.Allowed.isEverything(s.prediction) || s.isTooLarge() || fleetTooSmall(s.prediction) {
		return nil
	}
	o := s.options
	o.Objectives = nil
	anyCluster, _ := selector.Parse("*") // it is valid
	o.Allowed = Allowed{Clusters: selector.Any{anyCluster}, Permissions: Permissions}
	wider := newSearch(s.prediction, s.checked, o)
	wider.searchWork = s.searchWork
	wider.runWith(ctx, parts)
	if !wider.passes() {
		return nil
	}
	after, err := predict.Predict(ctx, wider.editedInput(ctx, wider.best()), s.optionsFor(s.limits.MinAdviceMarkings))
	if err != nil {
		return nil
	}
	return s.flagsNeededBy(wider, after)
}

// mostNamedClusters keeps the flags on one line.
const mostNamedClusters = 8

// flagsNeededBy says what the best edits of a wider search do that this one may not. after is their prediction.
func (s *search) flagsNeededBy(wider *search, after *predict.Prediction) (flags []string) {
	var added []string
	for _, w := range after.Fleet.Workloads {
		before, known := s.intents[w.Key]
		for _, t := range after.Expected(w).Targets {
			if known && !before.mayUse(t.Cluster) && !slices.Contains(before.targets, t.Cluster) {
				added = append(added, after.Fleet.Clusters[t.Cluster].Name)
			}
		}
	}
	slices.Sort(added)
	added = slices.Compact(added)
	if len(added) > mostNamedClusters {
		added = []string{"'*'"}
	}
	for _, name := range added {
		flags = append(flags, "--allow-clusters "+name)
	}
	for _, permission := range Permissions {
		without := wider.options.Allowed
		without.Permissions = slices.DeleteFunc(slices.Clone(Permissions), func(p string) bool { return p == permission })
		isNeeded := slices.ContainsFunc(after.Fleet.Workloads, func(w *resolve.Workload) bool {
			before, known := wider.intents[w.Key]
			return known && !before.isKept(after, w, without)
		})
		for i, position := range wider.best().choice {
			needsIt := func(t tweak) bool { return t.needs == permission }
			isNeeded = isNeeded || slices.ContainsFunc(wider.variant(i, position).tweaks, needsIt)
		}
		if isNeeded && !s.options.Allowed.has(permission) {
			flags = append(flags, "--allow "+permission)
		}
	}
	return flags
}
