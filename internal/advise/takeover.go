package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/claim"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// takeover has a policy release the workloads that a better one waits for, if its selectors can say that. Karmada
// leaves a workload with the policy that claimed it first, so that one has to stop selecting it.
func (e *editablePolicy) takeover(findings []result.Finding) (m lint.Mend, isPossible bool) {
	var released, kept []*manifest.Header
	var texts []string
	for _, w := range e.workloads {
		better := waitingPolicy(w, findings)
		if better == nil {
			kept = append(kept, w.Header)
			continue
		}
		released = append(released, w.Header)
		m.About = append(m.About, better.String())
		texts = append(texts, fmt.Sprintf("stop selecting %s, so that %s can take it over", w.Key.Name, better.Name))
	}
	if released == nil {
		return m, false
	}
	selectors, listsNames := patch.Release(e.policy, released, kept)
	m.Rules = []finding.Rule{finding.IneffectiveField}
	m.Object = e.policy
	m.Text = strings.Join(texts, "; ")
	m.EditSpec = func(spec manifest.Fields) { spec["resourceSelectors"] = selectors }
	// A policy that only lists names would silently pass over new workloads.
	return m, selectors != nil && !listsNames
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
