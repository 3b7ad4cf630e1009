package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Check writes the findings and the verdict.
func Check(out io.Writer, c *result.Check, style Style) error {
	t := &textWriter{Style: style, out: out}
	t.findings(c.Findings)
	t.list("Assumptions", c.Assumptions)
	t.coverage(c.Coverage)
	t.gap()
	for _, line := range closingLines(c) {
		t.line("%s", line)
	}
	return t.err
}

// closingLines is how a check's text ends: what it was judged by, the verdict, and the count of files.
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
	parts = append(parts, result.Plural(c.Workloads, "workload"))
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
