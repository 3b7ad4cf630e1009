package advise

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// findingKey is the same for a finding before and after some edits.
type findingKey struct{ rule, object string }

func keyOf(f result.Finding) findingKey { return findingKey{f.Rule, f.Object} }

// quickFindings checks a prediction without looking for the runs that break a rule.
func (s *search) quickFindings(ctx context.Context, p *predict.Prediction) []result.Finding {
	options := s.options.Check
	options.Quick = true
	options.Odds = nil
	options.MostTraces = 1
	return check.Run(ctx, p, options).Findings
}

func (s *search) countFailures(c *candidate, findings []result.Finding) {
	c.failuresByPolicy = map[int]int{}
	for _, f := range findings {
		fails, isNew := s.isFailure(f), s.isNewHarm(f)
		if s.ignored[keyOf(f)] || !fails && !isNew {
			continue
		}
		if fails {
			c.failures++
			c.surelyFails = c.surelyFails || !f.Undecided
		}
		if isNew {
			c.breaches++
		}
		for _, i := range s.policiesByObject[f.Object] {
			c.failuresByPolicy[i]++
			if isNew && !fails {
				c.failuresByPolicy[i] += breachWeight
			}
		}
	}
}

// unrelatedToPolicies has the rules whose findings no edit of a policy removes.
var unrelatedToPolicies = []finding.Rule{finding.NotModelled, finding.StaleState, finding.MissingState}

// isFailure reports whether a finding keeps the check from passing, and an edit of a policy might remove it.
func (s *search) isFailure(f result.Finding) bool {
	options := s.options.Check
	rule := finding.Rule(f.Rule)
	if slices.Contains(unrelatedToPolicies, rule) {
		return false
	}
	if rule == finding.UnknownLatency && options.AllowUndecided {
		return false
	}
	if f.Undecided && result.Error.Reaches(options.FailOn) {
		return true
	}
	return f.Severity.Reaches(options.FailOn)
}

// ofAnyEdit has the warnings that come of applying a policy or of starting pods at all, whatever the edit is.
var ofAnyEdit = []finding.Rule{finding.ClaimRace, finding.UnknownDependency}

// isNewHarm reports whether a finding is a failure or a warning that the input does not have.
func (s *search) isNewHarm(f result.Finding) bool {
	if s.known[keyOf(f)] {
		return false
	}
	if s.isFailure(f) {
		return true
	}
	rule := finding.Rule(f.Rule)
	// A workload that Karmada refused or passed over had no pods to warn about.
	had := func(rule finding.Rule) bool { return s.known[findingKey{string(rule), f.Object}] }
	wasRefused := had(finding.Unschedulable) || had(finding.NoPolicy)
	isExcused := wasRefused || slices.Contains(unrelatedToPolicies, rule) || slices.Contains(ofAnyEdit, rule)
	return f.Severity != result.Note && !isExcused
}

// worsensARule reports whether a rule of the user's is broken by more in a prediction than in the input.
// findings are those of that prediction.
func (s *search) worsensARule(ctx context.Context, p *predict.Prediction, findings []result.Finding) bool {
	breaksOwnRule := func(f result.Finding) bool {
		return f.Severity != result.Note && !f.Undecided && s.options.Check.Rules.Has(f.Rule)
	}
	if !slices.ContainsFunc(findings, breaksOwnRule) {
		return false
	}
	return slices.ContainsFunc(s.options.Check.Rules.Worsened(ctx, s.prediction, p), breaksOwnRule)
}
