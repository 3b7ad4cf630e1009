package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Check writes the verdict, and the findings behind it.
func Check(out io.Writer, c *result.Check, style Style) error {
	return onOneScreen(out, style, func(t *textWriter) {
		t.verdict(c)
		t.findings(c.Findings)
		t.remedies(c.Findings)
		t.assumptions(c.Assumptions)
		t.coverage(c.Coverage)
		t.next(afterCheck(c)...)
	})
}

// verdict writes how a check has ended, what it has read, and what it was judged by.
func (t *textWriter) verdict(c *result.Check) {
	t.line("%s", verdictLine(c))
	if c.Verdict == result.Undecided {
		t.line("Nothing was shown to go wrong, but what is marked undecided could not be ruled out.")
	}
	isWarning := func(f result.Finding) bool { return f.Severity == result.Warning }
	if c.Verdict == result.Passed && c.FailOn == result.Error && slices.ContainsFunc(c.Findings, isWarning) {
		t.line("Warnings fail it only with --fail-on warning.")
	}
	details := judgedBy(c)
	if c.Coverage != nil {
		details = append([]string{coverageLine(c.Coverage)}, details...)
	}
	for _, line := range details {
		t.line("%s", line)
	}
}

// remedies says what to do about each rule that keeps a check from passing, unless its message does.
func (t *textWriter) remedies(findings []result.Finding) {
	var lines []string
	for _, f := range byUrgency(findings) {
		fix, _ := remedy(f)
		if line := ruleLabel(f) + ": " + fix; f.Blocks && fix != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	t.list("What to do", lines)
}

// afterCheck returns the command that helps most with the gravest finding.
func afterCheck(c *result.Check) []string {
	switch {
	case c.Linted != nil && c.Verdict == result.Passed:
		return []string{"snapshot", "--kubeconfig", "KARMADA_CONFIG", "--nodes", "--out", "state/"}
	case c.Linted != nil:
		return []string{"lint", "-o", "wide"}
	case c.Verdict == result.Passed && c.Coverage != nil && c.Coverage.Base != "":
		return []string{"diff"}
	case c.Verdict == result.Passed || len(c.Findings) == 0:
		return []string{"predict"}
	}
	gravest := byUrgency(c.Findings)[0]
	fix, command := remedy(gravest)
	switch {
	case command != "":
		return []string{"advise"}
	case gravest.Group == result.TooManyRuns:
		return []string{"plan"}
	case gravest.Object == "" || gravest.Undecided:
		return []string{"check", "-o", "wide"}
	case fix != "": // there is nothing more to find out before mending it
		return []string{"check"}
	}
	return []string{"explain", gravest.Object}
}

// closingLines is how a job's log ends: what it was judged by, the verdict, and the count of files.
func closingLines(c *result.Check) []string {
	lines := append(judgedBy(c), verdictLine(c))
	if c.Coverage != nil {
		lines = append(lines, coverageLine(c.Coverage))
	}
	return lines
}

// judgedBy names the base, and the settings and rules files in force.
func judgedBy(c *result.Check) []string {
	var lines []string
	if c.Coverage != nil && c.Coverage.Base != "" {
		lines = append(lines, "Compared with "+c.Coverage.Base+".")
	}
	var files []string
	if c.SettingsFile != "" {
		files = append(files, "the settings in "+c.SettingsFile)
	}
	if c.RulesFile != "" {
		files = append(files, "the rules in "+c.RulesFile)
	}
	if files != nil {
		lines = append(lines, "Judged by "+strings.Join(files, " and ")+".")
	}
	return lines
}

// verdictLine counts the findings, as in "Check failed: 12 workloads, 1 error, 2 undecided."
func verdictLine(c *result.Check) string {
	undecided := 0
	bySeverity := map[result.Severity]int{}
	for _, f := range c.Findings {
		if f.Undecided {
			undecided++
		} else {
			bySeverity[f.Severity]++
		}
	}
	command := "Check"
	var parts []string
	if c.Linted != nil {
		command = "Lint"
		parts = appendCount(parts, c.Linted.Policies, "policy", "policies")
	}
	parts = append(parts, result.Plural(c.Workloads-c.WithoutPods, "workload"))
	parts = appendCount(parts, c.WithoutPods, "object without pods", "objects without pods")
	parts = appendCount(parts, bySeverity[result.Error], "error", "errors")
	parts = appendCount(parts, undecided, "undecided", "undecided")
	parts = appendCount(parts, bySeverity[result.Warning], "warning", "warnings")
	parts = appendCount(parts, bySeverity[result.Note], "note", "notes")
	return fmt.Sprintf("%s %s: %s.", command, c.Verdict, strings.Join(parts, ", "))
}

// appendCount adds a count with the words for one or for many. It adds nothing for zero.
func appendCount[T int | int64](parts []string, count T, one, many string) []string {
	switch {
	case count == 1:
		return append(parts, "1 "+one)
	case count > 1:
		return append(parts, number(count)+" "+many)
	}
	return parts
}
