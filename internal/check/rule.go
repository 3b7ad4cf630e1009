package check

import "github.com/karmadapn/karmadapn/internal/result"

// Rule names a kind of finding.
type Rule string

// The built-in rules.
const (
	NotModelled    Rule = "not-modelled"
	UnknownField   Rule = "unknown-field"
	Unread         Rule = "unread"
	MissingSummary Rule = "missing-summary"
	Retry          Rule = "retry"
)

var severities = map[Rule]result.Severity{
	NotModelled:    result.Warning,
	UnknownField:   result.Warning,
	Unread:         result.Warning,
	MissingSummary: result.Warning,
	Retry:          result.Note,
}
