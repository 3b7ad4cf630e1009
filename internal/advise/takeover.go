package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// takeovers is the edits that hand workloads to a better policy. Karmada leaves a workload with the policy that
// claimed it first, so that one has to stop selecting it.
type takeovers struct {
	edits   []patch.Edit
	changes []result.Change
	// edited has the policies that result.
	edited []*manifest.Policy
}

// afterTakeovers returns a search that starts from the input with the takeovers that the findings call for.
// If there are none, or they do harm, it returns the given search and no takeovers.
func afterTakeovers(ctx context.Context, s *search, findings []result.Finding) (*search, takeovers, error) {
	var released takeovers
	for _, e := range s.policies {
		released.add(e, findings)
	}
	if released.edits == nil {
		return s, takeovers{}, nil
	}
	after, err := predict.Predict(ctx, patch.Over(s.prediction.Input, released.edited), s.prediction.Options)
	if err != nil {
		return nil, takeovers{}, err
	}
	next := newSearch(after, check.Run(ctx, after, s.options.Check).Findings, s.options)
	if compareHarm(next.best(), s.best()) > 0 {
		return s, takeovers{}, nil
	}
	next.originalTargets = s.originalTargets
	return next, released, nil
}

// add has a policy release the workloads that a better one waits for, if its selectors can say that.
func (t *takeovers) add(e *editablePolicy, findings []result.Finding) {
	var released, kept []*manifest.Header
	var changes []result.Change
	for _, w := range e.workloads {
		better := waitingPolicy(w, findings)
		if better == nil {
			kept = append(kept, w.Header)
			continue
		}
		released = append(released, w.Header)
		changes = append(changes, result.Change{
			Object: e.policy.String(),
			Text:   fmt.Sprintf("stop selecting %s, so that %s can take it over", w.Key.Name, better.Name),
		})
	}
	if released == nil {
		return
	}
	selectors, listsNames := patch.Release(e.policy, released, kept)
	if selectors == nil || listsNames {
		return // a policy that only lists names would silently pass over new workloads
	}
	edit := patch.Edit{Policy: e.policy, Spec: patch.SpecOf(e.policy)}
	edit.Spec["resourceSelectors"] = selectors
	edited, err := edit.Read(e.prediction.Options.Karmada)
	if err != nil {
		return // Karmada would refuse it
	}
	t.edits = append(t.edits, edit)
	t.changes = append(t.changes, changes...)
	t.edited = append(t.edited, edited)
}

// waitingPolicy returns the policy that would claim a workload were that not claimed already, if the check warns
// that this policy has no effect. Otherwise it returns nil.
func waitingPolicy(w *resolve.Workload, findings []result.Finding) *manifest.Policy {
	if w.Claim.Reason != claim.Kept || len(w.Claim.Matches) < 2 {
		return nil
	}
	best := w.Claim.Matches[0].Policy
	if best == w.Claim.Policy {
		return nil
	}
	warned := slices.ContainsFunc(findings, func(f result.Finding) bool {
		return finding.Rule(f.Rule) == finding.IneffectiveField && f.Object == best.String()
	})
	if !warned {
		return nil
	}
	return best
}
