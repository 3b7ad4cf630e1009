package check

import (
	"fmt"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/result"
)

// findings collects the findings about one analysis.
type findings struct {
	*model.Analysis
	list        []result.Finding
	suggestions map[string]string
}

func (f *findings) add(rule Rule, object fmt.Stringer, at manifest.Source, format string, args ...any) *result.Finding {
	f.list = append(f.list, New(rule, object.String(), at, fmt.Sprintf(format, args...)))
	return &f.list[len(f.list)-1]
}

// New returns a finding with its rule's usual severity.
func New(rule Rule, object string, at manifest.Source, message string) result.Finding {
	return result.Finding{Rule: string(rule), Severity: builtIn[rule].severity, Object: object, File: at.File, Line: at.Line, Message: message}
}

// label is an object that is only a name.
type label string

func (l label) String() string { return string(l) }

// Advisories returns the findings that hold whatever the run: doubts about the
// input, fields that do nothing, and what is not modelled.
func Advisories(a *model.Analysis) []result.Finding {
	f := &findings{Analysis: a}
	f.notices()
	f.clusters()
	f.unmodelled()
	f.policies()
	f.claims()
	f.overrides()
	f.quotas()
	for _, w := range a.Workloads {
		f.retry(w)
		f.uneven(w)
		f.inMembers(w)
		f.distances(w)
	}
	return f.list
}

// FromProblems turns bad input into findings.
func FromProblems(problems manifest.Problems) []result.Finding {
	f := &findings{}
	for _, p := range problems {
		object := p.Object
		p.Object = ""
		f.add(BadInput, label(object), p.Source, "%s", p.Message())
	}
	return f.list
}
