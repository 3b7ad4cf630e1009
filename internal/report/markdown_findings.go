package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// maxOpenFindings is how many findings show before the rest are folded away.
	maxOpenFindings = 5
	// maxTraceSteps is how many of the last steps of a run are listed.
	maxTraceSteps = 10
	// maxTraceBytes keeps one finding from taking the room of all.
	maxTraceBytes = 3_000
)

// markdownFindings writes the findings, the worst first, each with its odds, its fix and the run that shows it.
func (t *textWriter) markdownFindings(findings []result.Finding) {
	if len(findings) == 0 {
		return
	}
	groups := t.groups(byUrgency(findings))
	blocks := fitting(groups, maxFindingsBytes, findingMarkdown)
	open := min(len(blocks), maxOpenFindings)
	t.paragraph("#### Findings")
	t.paragraph(strings.Join(blocks[:open], "\n"))
	folded := slices.Concat(groups[open:len(blocks)]...)
	t.folded(result.Plural(len(folded), "more finding"), strings.Join(blocks[open:], "\n"))
	if hidden := slices.Concat(groups[len(blocks):]...); hidden != nil {
		t.paragraph(result.Plural(len(hidden), "more finding") + " did not fit; `-o html` has them all.")
	}
}

// findingMarkdown is one item of a list: the first finding of a group in full, and where the others are.
func findingMarkdown(group []result.Finding) string {
	f := group[0]
	title := []string{"**" + severityText(f) + "**", codeSpan(f.Rule)}
	if f.Object != "" {
		title = append(title, "in", codeSpan(f.Object))
	}
	if f.File != "" {
		title = append(title, "at", codeSpan(position(f)))
	}
	lines := []string{strings.Join(title, " "), markdownProse(f.Message)}
	if odds := findingOddsText(f); odds != "" {
		lines = append(lines, odds)
	}
	if len(group) > 1 {
		others := result.Enumerate(subjectsOf(group[1:]), "places")
		lines = append(lines, markdownProse(fmt.Sprintf("%d more like it: %s.", len(group)-1, others)))
	}
	if fix, command := remedy(f); fix != "" {
		line := "**Fix:** " + markdownProse(fix)
		if command != "" {
			line += " To search for a better policy, run " + codeSpan(command)
		}
		lines = append(lines, line)
	}
	return "- " + strings.Join(lines, "<br>\n  ") + traceMarkdown(f.Trace)
}

// traceMarkdown is folded, and indented to belong to its finding. The end of a run is the part that breaks the rule.
func traceMarkdown(trace []string) string {
	var steps []string
	for i := len(trace) - 1; i >= max(0, len(trace)-maxTraceSteps); i-- {
		steps = append(steps, fmt.Sprintf("  %d. %s", i+1, markdownProse(trace[i])))
	}
	steps = fitting(steps, maxTraceBytes, func(step string) string { return step })
	if len(steps) < 2 { // one step only repeats the message
		return ""
	}
	slices.Reverse(steps)
	title := "How it can happen"
	if len(steps) < len(trace) {
		title += fmt.Sprintf(": the last %d of %d steps", len(steps), len(trace))
	}
	return "\n  <details><summary>" + title + "</summary>\n\n" + strings.Join(steps, "\n") + "\n\n  </details>\n"
}
