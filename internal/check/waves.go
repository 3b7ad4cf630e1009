package check

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// Revise gives a check other findings, which have been weighed already, and reaches its verdict anew.
func Revise(c *result.Check, findings []result.Finding) {
	c.Findings = findings
	decide(c)
}

// Defines reports whether a rule is one of the user's own.
func (s *RuleSet) Defines(rule string) bool {
	return slices.ContainsFunc(s.Rules, func(r *userRule) bool { return string(r.id()) == rule })
}

// ReadsAllBindings reports whether the verdict on one workload can depend on where each of the others is. It does if a
// rule asks what survives an outage that moves them.
func (s *RuleSet) ReadsAllBindings(p *predict.Prediction) bool {
	hasSurvives := slices.ContainsFunc(s.Rules, func(r *userRule) bool { return r.Survives != nil })
	return hasSurvives && p.FailsOver()
}
