package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Story writes, for each step of a scenario, the workloads that it changes and the findings that it brings.
func Story(out io.Writer, s *result.ScenarioResult, style Style) error {
	t := &textWriter{Style: style, out: out}
	var earlier []result.Finding
	for i, step := range s.Steps {
		t.gap()
		t.line("%s", stepTitle(i, step))
		t.stepWorkloads(step)
		t.list("What happens in the expected run", step.Trace)
		if isExpectStep(step) {
			t.findings(step.Findings)
		} else {
			t.findings(newFindings(step.Findings, earlier))
		}
		earlier = step.Findings
	}
	t.list("Assumptions", s.Assumptions)
	return t.err
}

func isExpectStep(step result.Step) bool {
	return step.Verdict != ""
}

func stepTitle(position int, step result.Step) string {
	return withDetail(fmt.Sprintf("Step %d: %s", position+1, step.Step), string(step.Verdict))
}

// stepWorkloads writes the workloads that a step changes, or all of them if the style is wide.
func (t *textWriter) stepWorkloads(step result.Step) {
	var rows [][]string
	var notes []string
	for _, w := range step.Workloads {
		if !w.Changed && !t.Wide {
			continue
		}
		for i, row := range placementRows(&w.Workload, t.Wide) {
			if i == 0 {
				rows = append(rows, append(row.cells(), servingText(w), numberOrBlank(w.Stranded)))
			} else {
				rows = append(rows, append(row.cells(), "", ""))
			}
		}
		notes = append(notes, workloadNotes(&w.Workload)...)
	}
	t.table(slices.Concat(placementHeader, []string{"SERVING", "STRANDED"}), rows)
	if rows == nil && !isExpectStep(step) {
		t.line("No workload changes.")
	}
	t.list("Why", notes)
}

// newFindings leaves out the findings that the step before had too.
func newFindings(findings, earlier []result.Finding) []result.Finding {
	var added []result.Finding
	for _, f := range findings {
		same := func(old result.Finding) bool { return old.Object == f.Object && old.Message == f.Message }
		if !slices.ContainsFunc(earlier, same) {
			added = append(added, f)
		}
	}
	return added
}

func servingText(w result.WorkloadStatus) string {
	if w.MinServing < w.Serving {
		if w.LikelyServing != nil {
			return fmt.Sprintf("%s, at least %d", likelyCountText(w.LikelyServing), w.MinServing)
		}
		return fmt.Sprintf("%d, at least %d", w.Serving, w.MinServing)
	}
	return number(w.Serving)
}
