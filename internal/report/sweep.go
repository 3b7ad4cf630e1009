package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

var sweepHeader = []string{
	"FAILED", "REPLICAS LOST", "WORKLOADS HIT", "CAN GO DARK", "NOT PROVEN SAFE", "FILLS UP", "LIKELY LOST",
}

// Sweep writes each failure on a line, the worst first.
func Sweep(out io.Writer, s *result.Sweep, style Style) error {
	return onOneScreen(out, style, func(t *textWriter) {
		t.line("%s", sweepSummary(s))
		rows := make([][]string, len(s.Failures))
		for i, f := range s.Failures {
			if i <= t.limit(maxTableRows) { // the rest are only counted
				rows[i] = t.failureRow(f)
			}
		}
		t.longTable(sweepHeader, rows)
		if slices.ContainsFunc(s.Failures, hasRangeWithoutOdds) {
			t.line("Counts are of the expected run, and then a proven limit. --odds says what is likely.")
		}
		t.findings(s.Findings)
		t.assumptions(s.Assumptions)
		t.next("capacity", "--survive", cmp.Or(s.Kind, "cluster"))
	})
}

func hasRangeWithoutOdds(f result.Failure) bool {
	return f.Lost > f.ExpectedLost && f.LikelyLost == nil
}

func sweepSummary(s *result.Sweep) string {
	if len(s.Failures) == 0 {
		return "There is no such failure to try."
	}
	darkening := 0
	for _, f := range s.Failures {
		if canLoseAll, _ := darkAfter(f); canLoseAll != nil {
			darkening++
		}
	}
	worst := s.Failures[0]
	text := fmt.Sprintf("Of %s, %d can leave a workload with no running pod (dark).",
		result.Plural(len(s.Failures), "failure"), darkening)
	if worst.Lost == 0 {
		displaces := func(f result.Failure) bool { return f.MaxDisplaced > 0 }
		if slices.ContainsFunc(s.Failures, displaces) {
			return text + " No replica is lost in a failed cluster, but failover may stop some in the others."
		}
		return text + " None loses a replica."
	}
	lost := result.Plural(worst.Lost, "replica")
	if worst.ExpectedLost != worst.Lost {
		lost = fmt.Sprintf("%d to %s", worst.ExpectedLost, lost)
	}
	return fmt.Sprintf("%s The worst is %s, which loses %s.", text, strings.Join(worst.Failed, " with "), lost)
}

// darkAfter names the workloads that some run leaves with no running pod, and those of which that is not ruled out.
func darkAfter(f result.Failure) (dark, unproven []string) {
	for _, w := range f.Workloads {
		switch {
		case w.CanGoDark():
			dark = append(dark, w.String())
		case w.NotProvenSafe():
			unproven = append(unproven, w.String())
		}
	}
	return dark, unproven
}

func (t *textWriter) failureRow(f result.Failure) []string {
	canLoseAll, unproven := darkAfter(f)
	return []string{
		failureName(f),
		replicasLostText(f),
		number(len(f.Workloads)),
		t.fewNames(canLoseAll, "workloads"),
		t.fewNames(unproven, "workloads"),
		t.fewNames(f.Full, "clusters"),
		likelyLostText(f),
	}
}
