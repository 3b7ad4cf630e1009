package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/result"
)

// stepSummary is the totals of the fleet after one step, in the expected run.
type stepSummary struct {
	name                         string
	verdict                      result.Verdict
	changed                      int
	serving, minServing, pending int64
	// dark names the workloads that should have pods, and have none running.
	dark []string
}

func summariseSteps(steps []result.Step) []stepSummary {
	summaries := make([]stepSummary, len(steps))
	for i, step := range steps {
		s := stepSummary{name: step.Step, verdict: step.Verdict, pending: pendingIn(step.Clusters), dark: darkWorkloads(step)}
		for _, w := range step.Workloads {
			s.serving += w.Serving
			s.minServing += w.MinServing
			if w.Changed && !w.MakesNoPods {
				s.changed++
			}
		}
		summaries[i] = s
	}
	return summaries
}

func (s stepSummary) isUnmet() bool { return s.verdict != "" && s.verdict != result.Passed }

// runningText is the pods that run in the expected run, with the fewest in any run if that differs.
func (s stepSummary) runningText() string {
	if s.minServing < s.serving {
		return number(s.serving) + ", at least " + number(s.minServing)
	}
	return number(s.serving)
}

// worstStep returns the first expect that is not met, or else the step after which most is dark or pending.
func worstStep(steps []stepSummary) int {
	worst := 0
	for i, s := range steps {
		if s.isUnmet() {
			return i
		}
		known := steps[worst]
		byHarm := cmp.Or(
			order.FalseFirst(s.changed > 0, known.changed > 0),
			cmp.Compare(len(s.dark), len(known.dark)),
			cmp.Compare(s.pending, known.pending),
			cmp.Compare(s.changed, known.changed))
		if byHarm > 0 {
			worst = i
		}
	}
	return worst
}

func storySummary(s *result.ScenarioResult, steps []stepSummary) string {
	if len(steps) == 0 {
		return "The scenario has no steps."
	}
	text := ""
	if i := slices.IndexFunc(steps, func(step stepSummary) bool { return step.verdict == s.Verdict }); i >= 0 {
		text = "Every expect step passed. "
		if steps[i].isUnmet() {
			text = fmt.Sprintf("Scenario %s at step %d. ", s.Verdict, i+1)
		}
	}
	last := steps[len(steps)-1]
	text += fmt.Sprintf("After %s: %s running", result.Plural(len(steps), "step"), result.Plural(last.serving, "pod"))
	if last.pending > 0 {
		text += fmt.Sprintf(", %d pending", last.pending)
	}
	if last.dark != nil {
		text += ", " + result.Plural(len(last.dark), "workload") + " with no running pod"
	}
	darkest := slices.MaxFunc(steps, func(a, b stepSummary) int { return cmp.Compare(len(a.dark), len(b.dark)) })
	if len(darkest.dark) > len(last.dark) {
		return fmt.Sprintf("%s. On the way, %s had no running pod.", text, result.Plural(len(darkest.dark), "workload"))
	}
	return text + "."
}

func (t *textWriter) stepTable(steps []stepSummary) {
	rows := make([][]string, len(steps))
	for i, s := range steps {
		rows[i] = []string{
			fmt.Sprintf("%d. %s", i+1, s.name), number(s.changed), s.runningText(), numberOrBlank(s.pending),
			t.fewNames(s.dark, "workloads"), string(s.verdict),
		}
	}
	// The list of steps is the story, so it is cut only where it would fill the screen alone.
	const maxSteps = 20
	header := []string{"STEP", "WORKLOADS CHANGED", "PODS RUNNING", "PENDING", "NO RUNNING POD", "EXPECT"}
	t.table(header, rows[:min(len(rows), maxSteps)])
	if len(rows) > maxSteps {
		t.line("-o wide lists the other %d too.", len(rows)-maxSteps)
	}
}
