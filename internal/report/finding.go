package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// maxFindingLines is the room for findings that are written out, and maxTraceLines that for one trace.
	maxFindingLines = 50
	maxTraceLines   = 12
)

// severityColours has the ANSI sequences for bold red, yellow and cyan.
var severityColours = map[result.Severity]string{
	result.Error:   "\x1b[1;31m",
	result.Warning: "\x1b[1;33m",
	result.Note:    "\x1b[1;36m",
}

const resetColour = "\x1b[0m"

// findings writes the gravest first. Those for which there is no room are named, on a line for each rule.
func (t *textWriter) findings(findings []result.Finding) {
	if len(findings) == 0 {
		return
	}
	t.gap()
	groups := t.groups(byUrgency(findings))
	var hidden [][]result.Finding
	for i, isShown := range t.chooseGroups(groups) {
		if isShown {
			t.group(groups[i])
			continue
		}
		isAlike := func(others []result.Finding) bool { return ruleLabel(others[0]) == ruleLabel(groups[i][0]) }
		if at := slices.IndexFunc(hidden, isAlike); at >= 0 {
			hidden[at] = append(hidden[at], groups[i]...)
		} else {
			hidden = append(hidden, slices.Clone(groups[i]))
		}
	}
	for _, alike := range hidden {
		t.line("%d more of %s: %s. -o wide shows them.", len(alike), ruleLabel(alike[0]), t.someNames(subjectsOf(alike)))
	}
}

func ruleLabel(f result.Finding) string { return severityText(f) + " [" + f.Rule + "]" }

// chooseGroups says which groups are written out. Each rule gets one before any gets a second, and the first group is
// always among them.
func (t *textWriter) chooseGroups(groups [][]result.Finding) (shown []bool) {
	shown = make([]bool, len(groups))
	room := t.limit(maxFindingLines)
	hasOne := map[string]bool{}
	for _, onlyFirsts := range []bool{true, false} {
		for i, group := range groups {
			if shown[i] || onlyFirsts && hasOne[ruleLabel(group[0])] || room <= 0 {
				continue
			}
			hasOne[ruleLabel(group[0])] = true
			shown[i] = true
			room -= 2 + min(len(group)-1, 1) + min(len(group[0].Trace), t.limit(maxTraceLines))
		}
	}
	return shown
}

func (t *textWriter) finding(f result.Finding) {
	severity := severityText(f)
	if t.Colour {
		severity = severityColours[f.Severity] + severity + resetColour
	}
	t.raw(severity)
	t.line(" [%s] %s", f.Rule, strings.TrimSpace(position(f)+" "+f.Object))
	t.line("  %s", strings.TrimPrefix(f.Message, severityText(f)+": "))
	// The last steps are those in which it goes wrong.
	skipped := len(f.Trace) - max(3, t.limit(maxTraceLines))
	if skipped > 1 {
		t.line("    (%d earlier steps)", skipped)
	}
	for i, step := range f.Trace {
		if skipped <= 1 || i >= skipped {
			t.line("    %d. %s", i+1, step)
		}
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
