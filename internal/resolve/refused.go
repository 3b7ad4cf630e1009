package resolve

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"
	"k8s.io/utils/ptr"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/state"
)

// This file finds the updates that the control plane accepts and a member refuses. Karmada then keeps
// trying, and the member keeps what it has.

// withholdRefused withholds the works that a member refuses in every run.
func (f *Fleet) withholdRefused(w *Workload, works *Works) {
	withhold := func(cluster policy.ClusterID, fields ...string) {
		work := works.For(cluster)
		work.Withheld = fmt.Sprintf("the member refuses to change %s", strings.Join(fields, " and "))
		works.set(cluster, work)
	}
	for _, refusal := range f.RefusedAfterOverrides(w) {
		withhold(refusal.Cluster, refusal.Fields...)
	}
	if !w.HasCompletions() || w.ReadsCapacity() || w.Coupled() {
		return
	}
	runs := 0
	refusals := map[policy.ClusterID]int{}
	for _, outcome := range w.InitialOutcomes {
		for _, tie := range w.Ties {
			runs++
			for _, change := range f.RefusedCompletions(w, outcome, tie) {
				refusals[change.Cluster]++
			}
		}
	}
	for cluster, count := range refusals {
		if count == runs {
			withhold(cluster, "spec.completions")
		}
	}
}

// MemberRefusal names the immutable fields that would change in one member.
type MemberRefusal struct {
	Cluster policy.ClusterID
	Fields  []string
}

// RefusedAfterOverrides lists the present targets in which other overrides now alter an immutable field.
func (f *Fleet) RefusedAfterOverrides(w *Workload) []MemberRefusal {
	if w.Template == nil || len(w.Spec.Targets) == 0 {
		return nil
	}
	before, after := f.changedChains(w)
	if before == nil && after == nil || !state.HasImmutableFields(w.Header) {
		return nil
	}
	var refusals []MemberRefusal
	for _, target := range w.Spec.Targets {
		if slices.Equal(before.Rules(target.Cluster), after.Rules(target.Cluster)) {
			continue
		}
		fields := cachedForOverrides(f, refusedFields, w.Template, before, after, target.Cluster, func() []string {
			return fieldsRefusedIn(w.Template, before, after, target.Cluster)
		})
		if fields != nil {
			refusals = append(refusals, MemberRefusal{Cluster: target.Cluster, Fields: fields})
		}
	}
	return refusals
}

func fieldsRefusedIn(t *manifest.Template, before, after *override.Chain, cluster policy.ClusterID) []string {
	was, now := overridden(t, before, cluster), overridden(t, after, cluster)
	if was == nil || now == nil {
		return nil
	}
	return state.RefusedFields(now, was)
}

// overridden returns a template as the file that Karmada applies to a member. The chain may be nil.
// The result is nil if an override fails, or if a snapshot has cut some of its values.
func overridden(t *manifest.Template, chain *override.Chain, cluster policy.ClusterID) *manifest.Template {
	content := t.AsStored()
	if chain != nil {
		if slices.ContainsFunc(chain.Rules(cluster), isTrimmedRule) {
			return nil
		}
		var failure *override.Failure
		content, _, failure = chain.Apply(content, cluster)
		if failure != nil {
			return nil
		}
	}
	delete(manifest.Dig(content, "metadata"), "uid")
	if t.Kind == "Job" {
		delete(manifest.Dig(content, "spec", "template", "metadata"), "labels") // Karmada keeps the member's
	}
	applied := manifest.Copy(t)
	applied.JSON, _ = json.Marshal(content) // it came from JSON
	applied.AppliedJSON = nil
	applied.Pods = nil        // they were read before the overrides
	applied.Annotations = nil // Karmada updates in place, whatever they tell other tools
	return applied
}

func isTrimmedRule(rule override.Rule) bool { return rule.Policy.Trimmed() }

// CompletionsChange is another share of a Job's completions for a member that has the Job.
type CompletionsChange struct {
	Cluster  policy.ClusterID
	From, To int32
}

// HasCompletions reports whether it is a Job that members have, and whose completions may be shared out anew.
func (w *Workload) HasCompletions() bool {
	if w.Template == nil || w.Template.Pods == nil || w.Template.Pods.Completions == nil {
		return false
	}
	isReplaced := !w.Header.Stored && state.IsRecreated(w.Header) && w.Edited()
	return len(w.Spec.Targets) > 0 && w.Unit != nil && w.Binding != nil && !isReplaced
}

// RefusedCompletions lists the members that refuse an outcome of a workload that HasCompletions.
func (f *Fleet) RefusedCompletions(w *Workload, o *policy.Outcome, tie policy.Tie) []CompletionsChange {
	completions := *w.Template.Pods.Completions
	hadCompletions := completions
	if stored := w.storedTemplate(); stored != nil && stored.Pods != nil {
		hadCompletions = ptr.Deref(stored.Pods.Completions, completions)
	}
	isDivided := w.Placement.Strategy != manifest.Duplicated
	wasDivided := isDivided
	if placement := w.Binding.Spec.Placement; placement != nil {
		wasDivided = placement.ReplicaSchedulingType() == policyv1.ReplicaSchedulingTypeDivided
	}
	share := func(total int32, targets []policy.Target, divided bool, cluster policy.ClusterID) int32 {
		if divided {
			total, _ = (&policy.Outcome{Targets: f.Scheduler.Apportion(total, targets, tie)}).Share(cluster)
		}
		return total
	}
	var changes []CompletionsChange
	for _, target := range w.Spec.Targets {
		parallelism, stays := o.Share(target.Cluster)
		from := share(hadCompletions, w.Spec.Targets, wasDivided, target.Cluster)
		to := share(completions, o.Targets, isDivided, target.Cluster)
		if stays && from != to && !f.acceptsCompletions(w, target.Cluster, to == parallelism) {
			changes = append(changes, CompletionsChange{Cluster: target.Cluster, From: from, To: to})
		}
	}
	return changes
}

// acceptsCompletions is true if an override replaces the share, or if the Job is Indexed and scales as a whole.
func (f *Fleet) acceptsCompletions(w *Workload, cluster policy.ClusterID, equalsParallelism bool) bool {
	setsCompletions := func(patch policyv1.PlaintextOverrider) bool { return patch.Path == "/spec/completions" }
	for _, rule := range f.Overrides.For(w.Header).Rules(cluster) {
		if slices.ContainsFunc(rule.Plaintext, setsCompletions) {
			return true
		}
	}
	return equalsParallelism && manifest.ValueAt(w.Template.Content(), "spec", "completionMode") == "Indexed"
}
