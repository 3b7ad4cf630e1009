package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Story writes how a scenario ends and, for each step, the workloads that it changes and the findings that it brings.
// If that is too long, each step gets a line, and only the worst is told.
func Story(out io.Writer, s *result.ScenarioResult, style Style) error {
	steps := summariseSteps(s.Steps)
	return onOneScreen(out, style, func(t *textWriter) {
		t.line("%s", storySummary(s, steps))
		next := []string{"whatif", "--fail-each", "cluster"}
		if t.cut <= cutOfSections {
			for i := range s.Steps {
				t.step(s.Steps[i], i)
				t.findings(findingsBroughtBy(s, i))
			}
		} else {
			t.stepTable(steps)
			worst := worstStep(steps)
			t.step(s.Steps[worst], worst)
			var findings []result.Finding
			for i := range s.Steps {
				findings = append(findings, newFindings(findingsBroughtBy(s, i), findings)...)
			}
			t.findings(findings)
			next = []string{"whatif", "-o", "wide"}
		}
		t.assumptions(s.Assumptions)
		t.next(next...)
	})
}

func (t *textWriter) step(step result.Step, position int) {
	t.gap()
	t.line("%s", stepTitle(position, step))
	t.stepWorkloads(step)
	t.list("What happens in the expected run", step.Trace)
}

func findingsBroughtBy(s *result.ScenarioResult, position int) []result.Finding {
	step := s.Steps[position]
	if isExpectStep(step) || position == 0 {
		return step.Findings
	}
	return newFindings(step.Findings, s.Steps[position-1].Findings)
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
	for _, w := range changedWorstFirst(step, t.Wide) {
		for i, row := range placementRows(&w.Workload, t.Wide) {
			if i == 0 {
				rows = append(rows, append(row.cells(), servingText(w), numberOrBlank(w.Stranded)))
			} else {
				rows = append(rows, append(row.cells(), "", ""))
			}
		}
		notes = append(notes, workloadNotes(&w.Workload)...)
	}
	t.longTable(slices.Concat(placementHeader, []string{"SERVING", "STRANDED"}), rows)
	if rows == nil && !isExpectStep(step) {
		t.line("No workload changes.")
	}
	t.list("Why", notes)
}

// changedWorstFirst returns the workloads that a step changes, or all. Those that serve the least of their replicas
// come first.
func changedWorstFirst(step result.Step, all bool) []result.WorkloadStatus {
	changed := slices.DeleteFunc(slices.Clone(step.Workloads), func(w result.WorkloadStatus) bool {
		rank, _ := Attention(&w.Workload)
		return !all && (!w.Changed || w.MakesNoPods && rank == isFine)
	})
	servedShare := func(w result.WorkloadStatus) float64 {
		if !w.ShouldServe() || w.Replicas == 0 {
			return 1
		}
		return min(1, float64(w.Serving)/float64(w.Replicas))
	}
	slices.SortStableFunc(changed, func(a, b result.WorkloadStatus) int { return cmp.Compare(servedShare(a), servedShare(b)) })
	return changed
}

// newFindings leaves out the findings that the step before had too.
func newFindings(findings, earlier []result.Finding) []result.Finding {
	type key struct{ object, message string }
	known := map[key]bool{}
	for _, f := range earlier {
		known[key{f.Object, f.Message}] = true
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return known[key{f.Object, f.Message}] })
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
