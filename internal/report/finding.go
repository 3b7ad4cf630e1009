package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// maxPerRule is how many findings of one rule are shown before the rest are counted.
const maxPerRule = 20

// severityColours has the ANSI sequences for bold red, yellow and cyan.
var severityColours = map[result.Severity]string{
	result.Error:   "\x1b[1;31m",
	result.Warning: "\x1b[1;33m",
	result.Note:    "\x1b[1;36m",
}

const resetColour = "\x1b[0m"

func (t *textWriter) findings(findings []result.Finding) {
	if len(findings) == 0 {
		return
	}
	t.gap()
	shown, hidden := map[string]int{}, map[string]int{}
	for _, group := range t.groups(findings) {
		rule := group[0].Rule
		if t.Wide || shown[rule] < maxPerRule {
			shown[rule]++
			t.group(group)
		} else {
			hidden[rule] += len(group)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(hidden)) {
		t.line("[%s] has %d more; -o wide lists them.", rule, hidden[rule])
	}
}

func (t *textWriter) finding(f result.Finding) {
	severity := string(f.Severity)
	if t.Colour {
		severity = severityColours[f.Severity] + severity + resetColour
	}
	t.raw(severity)
	t.line(" [%s] %s", f.Rule, strings.TrimSpace(position(f)+" "+f.Object))
	t.line("  %s", f.Message)
	for i, step := range f.Trace {
		t.line("    %d. %s", i+1, step)
	}
}

// position returns "file:line", or as much of that as is known.
func position(f result.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// fullText is a finding's message with its trace, one step to a line.
func fullText(f result.Finding) string {
	message := f.Message
	if f.Object != "" {
		message = f.Object + ": " + message
	}
	lines := []string{Plain(message)}
	for i, step := range f.Trace {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, Plain(step)))
	}
	return strings.Join(lines, "\n")
}

// fullTextWithPosition is for a finding that a CI service cannot show on its file, such as one from stdin.
func fullTextWithPosition(f result.Finding) string {
	if f.File == "" {
		return fullText(f)
	}
	return Plain(position(f)) + ": " + fullText(f)
}

// effect is what a finding does to the verdict. The worst sorts first.
type effect int

const (
	failsCheck effect = iota
	leavesUndecided
	onlyInforms
)

func effectOf(f result.Finding, failOn result.Severity) effect {
	switch {
	case f.Undecided:
		return leavesUndecided
	case f.Severity.Reaches(failOn):
		return failsCheck
	}
	return onlyInforms
}
