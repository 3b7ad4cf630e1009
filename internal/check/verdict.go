package check

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/result"
)

// DecidesWithout reports whether the user has waived a doubt, or has made it a note.
func (s *RuleSet) DecidesWithout(doubt result.Finding) bool {
	severity := s.severity(doubt)
	return severity == ignored || severity == result.Note
}

// Conclude applies the user's severities to findings, and reaches a verdict.
func Conclude(findings []result.Finding, workloads int, assumptions []string, o Options) *result.Check {
	c := &result.Check{
		SchemaVersion: result.SchemaVersion,
		Workloads:     workloads,
		Assumptions:   assumptions,
		Rules:         o.Rules.summaries(),
		FailOn:        o.FailOn,
	}
	for _, f := range findings {
		f = o.weigh(f)
		if f.Severity != ignored {
			c.Findings = append(c.Findings, f)
		}
	}
	decide(c)
	return c
}

// weigh gives a finding the user's severity, and says whether it keeps the check from passing.
func (o Options) weigh(f result.Finding) result.Finding {
	f.Severity = o.Rules.severity(f)
	f = o.accept(f)
	if finding.Rule(f.Rule) == finding.UnknownField && f.Severity != result.Warning {
		f.Undecided = false // the user has said what it is worth
	}
	switch {
	case finding.IsDoubt(f):
		f.Undecided = true
		f.Blocks = o.doubtsBlock()
	case f.Undecided:
		f.Blocks = f.Severity.Reaches(o.FailOn) && !o.AllowUndecided
	default:
		f.Blocks = f.Severity.Reaches(o.FailOn)
	}
	if f.Undecided && f.Severity == result.Error {
		f.Severity = result.Warning // nothing has been shown to go wrong
	}
	return f
}

// doubtsBlock reports whether something unknown keeps the check from passing. It counts as the error that it could
// hide.
func (o Options) doubtsBlock() bool {
	return result.Error.Reaches(o.FailOn) && !o.AllowUndecided
}

// decide sets the verdict from the findings, and puts the gravest of them first.
func decide(c *result.Check) {
	var failed, undecided, stale bool
	for _, f := range c.Findings {
		switch {
		case !f.Blocks:
		case !f.Undecided:
			failed = true
		case finding.Rule(f.Rule) == finding.StaleState:
			undecided = true
			stale = true
		default:
			undecided = true
		}
	}
	switch {
	case failed && !stale: // a violation on so old a state proves nothing
		c.Verdict = result.Failed
	case undecided:
		c.Verdict = result.Undecided
	default:
		c.Verdict = result.Passed
	}
	slices.SortStableFunc(c.Findings, func(x, y result.Finding) int {
		return cmp.Or(rank(x)-rank(y), cmp.Compare(x.File, y.File), x.Line-y.Line)
	})
}

// rank orders findings, the gravest first.
func rank(f result.Finding) int {
	switch {
	case f.Severity == result.Error:
		return 0
	case f.Undecided:
		return 1
	case f.Severity == result.Warning:
		return 2
	}
	return 3
}

// Invalid is the result of a check whose input could not be used.
func Invalid(findings []result.Finding) *result.Check {
	return &result.Check{
		SchemaVersion: result.SchemaVersion,
		Verdict:       result.Invalid,
		Findings:      findings,
		Rules:         finding.Summaries(),
		FailOn:        result.Error,
	}
}
