package advise

import (
	"context"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// mendedRules has those whose findings can have a mend.
var mendedRules = []finding.Rule{
	finding.MissingDependency, finding.UnknownDependency, finding.AutoscalerConflict, finding.SelectsNothing,
	finding.NoPolicy, finding.Orphaned, finding.UnknownCluster,
}

// mends returns the edits that the findings call for, and that need no search.
//
// A warning that does not fail the check is mended only in a file that can be patched, so that it never stands in the way
// of the rest. A field that does nothing is removed only if that fails the check, since its author may mean to make it work.
func (s *search) mends(ctx context.Context) []lint.Mend {
	mayHaveMend := func(f result.Finding) bool {
		rule := finding.Rule(f.Rule)
		return slices.Contains(mendedRules, rule) || rule == finding.IneffectiveField && s.isFailure(f)
	}
	var mends []lint.Mend
	if slices.ContainsFunc(s.findings, mayHaveMend) {
		failing := countFindings(s.findings, s.isFailure)
		warned := countFindings(s.findings, isNoNote)
		mends = slices.DeleteFunc(lint.Mends(s.prediction), func(m lint.Mend) bool {
			h := m.Object.Head()
			// A snapshot leaves fields out of a template, and a chart may have put a secret into one.
			if _, isPolicy := m.Object.(*manifest.Policy); !isPolicy && (h.Stored || h.Generated || h.SecretValues != nil) {
				return true
			}
			return failing.of(m) == 0 && (m.OnlyRemoves || warned.of(m) == 0 || !s.canPatch(ctx, m))
		})
	}
	// These come last, since they replace a policy's selectors.
	for _, e := range s.policies {
		if m, isPossible := e.takeover(s.findings); isPossible {
			mends = append(mends, m)
		}
	}
	return mends
}

func isNoNote(f result.Finding) bool { return f.Severity != result.Note }

type findingCounts map[findingKey]int

func countFindings(findings []result.Finding, counts func(result.Finding) bool) findingCounts {
	all := findingCounts{}
	for _, f := range findings {
		if counts(f) {
			all[keyOf(f)]++
		}
	}
	return all
}

// of counts the findings that a mend is for.
func (c findingCounts) of(m lint.Mend) (count int) {
	for _, rule := range m.Rules {
		for _, object := range m.About {
			count += c[findingKey{string(rule), object}]
		}
	}
	return count
}

func (s *search) canPatch(ctx context.Context, m lint.Mend) bool {
	p, err := patch.Make(ctx, s.options.Reader, s.editsFor([]lint.Mend{m}))
	return err == nil && p.NotInDiff == nil
}

// editsFor returns one edit for each object that some mends change.
func (s *search) editsFor(mends []lint.Mend) []patch.Edit {
	var edits []patch.Edit
	positions := map[manifest.Object]int{}
	for _, m := range mends {
		if _, known := positions[m.Object]; !known {
			positions[m.Object] = len(edits)
			edits = append(edits, patch.Edit{Object: m.Object, IsSoleBuild: s.builds[m.Object.Head().Source] == 1})
		}
		edit := &edits[positions[m.Object]]
		switch {
		case m.EditSpec == nil && edit.Labels == nil:
			edit.Labels = maps.Clone(m.Labels)
		case m.EditSpec == nil:
			maps.Copy(edit.Labels, m.Labels)
		default:
			if edit.Spec == nil {
				edit.Spec = patch.SpecOf(m.Object)
			}
			m.EditSpec(edit.Spec)
		}
	}
	return edits
}

// after returns a search that starts from the input with some mends, and those of them that Karmada accepts.
func (s *search) after(ctx context.Context, mends []lint.Mend) (*search, []lint.Mend, error) {
	var edited []manifest.Object
	for _, edit := range s.editsFor(mends) {
		object, err := edit.Read(s.prediction.Options.Karmada)
		if err != nil {
			mends = slices.DeleteFunc(mends, func(m lint.Mend) bool { return m.Object == edit.Object })
			continue
		}
		edited = append(edited, object)
	}
	if edited == nil {
		return s, nil, nil
	}
	p, err := predict.Predict(ctx, patch.Over(s.prediction.Input, edited), s.prediction.Options)
	if err != nil {
		return nil, nil, err
	}
	next := newSearch(p, check.Run(ctx, p, s.options.Check), s.options)
	next.originalTargets = s.originalTargets
	return next, mends, nil
}

// soundMends returns those of some mends that have removed a finding and done no harm. after is the prediction with all
// of them, and with whatever the search has added. Harm that is no one mend's is taken to be that of all.
func (s *search) soundMends(mends []lint.Mend, after *predict.Prediction, findings []result.Finding) []lint.Mend {
	harmed := s.harmedObjects(mends, after, findings)
	before, now := countFindings(s.findings, isNoNote), countFindings(findings, isNoNote)
	isHarmed := func(object string) bool { return harmed[object] }
	sound := slices.DeleteFunc(slices.Clone(mends), func(m lint.Mend) bool {
		return now.of(m) >= before.of(m) || harmed[m.Object.Head().String()] || slices.ContainsFunc(m.About, isHarmed)
	})
	if len(sound) == len(mends) && len(harmed) > 0 {
		return nil
	}
	return sound
}

// harmedObjects names those with a new finding or a broken intent, and their policies.
func (s *search) harmedObjects(mends []lint.Mend, after *predict.Prediction, findings []result.Finding) map[string]bool {
	harmed := map[string]bool{}
	for _, f := range findings {
		if s.isNewHarm(f) {
			harmed[f.Object] = true
		}
	}
	reworded, trimmed := map[manifest.Key]bool{}, map[manifest.Key]bool{}
	for _, m := range mends {
		key := m.Object.Head().Key
		reworded[key] = reworded[key] || m.ChangesIntent
		trimmed[key] = trimmed[key] || m.OnlyRemoves
	}
	for _, w := range after.Fleet.Workloads {
		if w.Claim.Policy == nil {
			continue
		}
		// A workload that goes to another policy, or whose author meant something else, has another intent.
		isReworded := reworded[w.Key] || reworded[w.Claim.Policy.Key]
		before, hasIntent := s.intents[w.Key]
		if hasIntent && s.policies[before.policy].policy.Key == w.Claim.Policy.Key && !isReworded {
			isWider := trimmed[w.Claim.Policy.Key] && s.opensClusters(after, w)
			if isWider || !before.isKept(after, w, s.options.Allowed) {
				harmed[w.String()] = true
			}
		}
		if harmed[w.String()] {
			harmed[w.Claim.Policy.String()] = true
		}
	}
	return harmed
}

// opensClusters reports whether a workload may now go to a cluster that was closed to it. A spread constraint whose
// counts do nothing still keeps out the clusters that lack its field.
func (s *search) opensClusters(after *predict.Prediction, w *resolve.Workload) bool {
	own := s.policies[s.intents[w.Key].policy].workloads
	old := own[slices.IndexFunc(own, func(old *resolve.Workload) bool { return old.Key == w.Key })]
	wereOpen := s.prediction.OpenClusters(old)
	return slices.ContainsFunc(after.OpenClusters(w), func(cluster policy.ClusterID) bool {
		return !slices.Contains(wereOpen, cluster) && !s.options.Allowed.mayAdd(after.Fleet.Clusters[cluster])
	})
}
