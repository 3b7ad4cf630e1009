package advise

import (
	"context"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/state"
)

// smallPart is how many times fewer workloads a part must have than the input, to be worth a search of its own.
const smallPart = 4

// searchOfPart returns a search of the same edits in just the part of the input that the failures touch, or nil if
// there is no small part that fails. It has the workloads of the policies that may cause the failures, or a sample
// of them, and the other workloads that are on the move if they are few.
//
// A workload at rest is in its clusters' summaries, so that leaving it out changes little. Still, what this search finds
// is only a guess until the whole input has been predicted with it.
func (s *search) searchOfPart(ctx context.Context, parts int) *search {
	most := len(s.prediction.Fleet.Workloads) / smallPart
	suspects := s.unedited.suspects()
	if s.hasManySuspects() {
		suspects = evenSample(suspects, s.limits.AdviceSample)
	}
	kept := s.workloadsOf(suspects)
	if len(kept) > most && len(kept) > s.limits.AdviceSample*smallPart {
		kept = s.sampleOfFailing(suspects)
	}
	if len(kept) == 0 || len(kept) > most {
		return nil
	}
	if withMoving := s.withMovingWorkloads(kept); len(withMoving) <= most && !s.hasManySuspects() {
		kept = withMoving
	}
	p, err := predict.Predict(ctx, s.inputWithOnly(kept), s.optionsFor(s.markingsForCandidate()))
	// Edits and intents go by a cluster's position, which a binding that names an unknown cluster can shift.
	if err != nil || len(p.Fleet.Clusters) != len(s.prediction.Fleet.Clusters) {
		return nil
	}

	part := *s
	part.prediction = p
	part.editable = suspects
	part.options.Objectives = nil // scores are of the whole
	part.budget = s.affordable(p, parts)
	part.ignored = map[findingKey]bool{}
	findings := part.quickFindings(ctx, p)
	for _, f := range findings {
		part.ignored[keyOf(f)] = !s.known[keyOf(f)]
	}
	part.start(findings)
	if part.passes() {
		return nil
	}
	return &part
}

// evenSample returns all of a list that is no longer than size.
func evenSample[T any](all []T, size int) []T {
	sample := make([]T, min(size, len(all)))
	for i := range sample {
		sample[i] = all[i*len(all)/len(sample)]
	}
	return sample
}

// workloadSet is some workloads of the search's own prediction.
type workloadSet map[*resolve.Workload]bool

func (s *search) workloadsOf(policies []int) workloadSet {
	set := workloadSet{}
	for _, i := range policies {
		for _, w := range s.policies[i].workloads {
			set[w] = true
		}
	}
	return set
}

// sampleOfFailing takes from each policy a few of the workloads that have a failure.
func (s *search) sampleOfFailing(policies []int) workloadSet {
	failing := map[string]bool{}
	for _, f := range s.findings {
		failing[f.Object] = failing[f.Object] || s.isFailure(f)
	}
	set := workloadSet{}
	for _, i := range policies {
		passes := func(w *resolve.Workload) bool { return !failing[w.String()] }
		workloads := slices.DeleteFunc(slices.Clone(s.policies[i].workloads), passes)
		for _, w := range evenSample(workloads, max(1, s.limits.AdviceSample/len(policies))) {
			set[w] = true
		}
	}
	return set
}

// withMovingWorkloads adds those that the scheduler looks at, which compete for the same room.
func (s *search) withMovingWorkloads(set workloadSet) workloadSet {
	set = maps.Clone(set)
	for _, w := range s.prediction.Fleet.Workloads {
		if w.HasReplicas() && !s.prediction.Expected(w).Same(w.Current) {
			set[w] = true
		}
	}
	return set
}

// inputWithOnly leaves out the other workloads with replicas, with their bindings, but for those whose bindings bear on
// others. A policy that then has none goes too, with the rest of what it sends, unless kept pods refer to that.
func (s *search) inputWithOnly(kept workloadSet) *state.State {
	dropped := map[manifest.Key]bool{}
	drop := func(w *resolve.Workload) {
		dropped[w.Key] = true
		if w.Binding != nil {
			dropped[w.Binding.Key] = true
		}
	}
	stays := func(w *resolve.Workload) bool { return kept[w] || w.Coupled() }
	needed := map[manifest.Key]bool{}
	for w := range kept {
		for _, reference := range w.References {
			needed[manifest.Key{Kind: reference.Kind, Namespace: w.Key.Namespace, Name: reference.Name}] = true
		}
	}
	isNeeded := func(w *resolve.Workload) bool { return stays(w) || needed[w.Key] }
	for _, e := range s.policies {
		goes := slices.ContainsFunc(e.workloads, (*resolve.Workload).HasReplicas) && !slices.ContainsFunc(e.workloads, isNeeded)
		dropped[e.policy.Key] = goes
		for _, w := range e.workloads {
			if goes || w.HasReplicas() && !stays(w) {
				drop(w)
			}
		}
	}
	input := s.prediction.Input
	set := *input.Set
	set.Objects = slices.DeleteFunc(slices.Clone(set.Objects), func(o manifest.Object) bool { return dropped[o.Head().Key] })
	return input.With(&set)
}

// extended returns the choice of a part's search, and gives each suspect that the part lacks the kind of variant that
// mended the most of its own.
func (s *search) extended(part *search) choice {
	chosen := maps.Clone(part.best().choice)
	uses := map[variantKind]int{}
	for i, position := range chosen {
		uses[s.variant(i, position).kind()]++
	}
	for _, i := range s.unedited.suspects() {
		if len(uses) == 0 || slices.Contains(part.editable, i) {
			continue
		}
		most := 0
		for position, v := range s.policies[i].variants() {
			if uses[v.kind()] > most {
				most = uses[v.kind()]
				chosen[i] = position
			}
		}
	}
	return chosen
}
