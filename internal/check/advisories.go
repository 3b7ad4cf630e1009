// Package check judges a model: it finds what the user should know before applying it.
package check

import (
	"fmt"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/result"
)

// findings collects findings.
type findings struct {
	*model.Analysis
	list []result.Finding
}

func (f *findings) add(rule Rule, object fmt.Stringer, at manifest.Source, format string, args ...any) {
	f.list = append(f.list, result.Finding{
		Rule: string(rule), Severity: severities[rule], Object: object.String(), File: at.File, Line: at.Line, Message: fmt.Sprintf(format, args...),
	})
}

// Advisories returns what qualifies a prediction: doubts about the input, and
// what is not modelled.
func Advisories(a *model.Analysis) []result.Finding {
	f := &findings{Analysis: a, list: []result.Finding{}}
	f.notices()
	f.clusters()
	f.unmodelled()
	for _, w := range a.Workloads {
		f.retry(w)
	}
	return f.list
}

type label string

func (l label) String() string { return string(l) }

func (f *findings) notices() {
	for _, n := range f.Set.Notices {
		switch n.Kind {
		case manifest.UnknownField:
			f.add(UnknownField, label(n.Object), n.Source, "%s: %s. It is ignored here, and kubectl may refuse it", n.Field, n.Cause)
		case manifest.UnknownRule:
			f.add(NotModelled, label(n.Object), n.Source, "%s: %s. If a newer Karmada acts on it, the prediction may be wrong", n.Field, n.Cause)
		case manifest.Unread:
			f.add(Unread, label(n.Object), n.Source, "%s", n.Cause)
		}
	}
}

func (f *findings) clusters() {
	for _, s := range f.Sites {
		summary := s.Status.ResourceSummary
		switch {
		case s.Missing:
		case summary == nil:
			f.add(MissingSummary, s, s.Source, "status.resourceSummary is missing, so Karmada counts no room here")
		case summary.Allocatable.Pods().IsZero():
			f.add(MissingSummary, s, s.Source, "status.resourceSummary.allocatable.pods is missing, so Karmada counts no room here")
		}
	}
}

// retry notes a refusal for lack of room that others are about to free.
func (f *findings) retry(w *model.Workload) {
	if status := f.Expected(w).Status; status != policy.Unschedulable && status != policy.SchedulerError {
		return
	}
	if f.FitsLater(w) {
		f.add(Retry, w, w.Source, "this is its first attempt; Karmada retries, and that could succeed once other workloads have freed their room")
	}
}
