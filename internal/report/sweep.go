package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

var sweepHeader = []string{
	"FAILED", "REPLICAS LOST", "WORKLOADS HIT", "CAN GO DARK", "NOT PROVEN SAFE", "FILLS UP", "LIKELY LOST",
}

// Sweep writes each failure on a line, the worst first.
func Sweep(out io.Writer, s *result.Sweep, style Style) error {
	t := &textWriter{Style: style, out: out}
	var rows [][]string
	for _, f := range s.Failures {
		rows = append(rows, t.failureRow(f))
	}
	t.table(sweepHeader, rows)
	t.findings(s.Findings)
	t.list("Assumptions", s.Assumptions)
	return t.err
}

func (t *textWriter) failureRow(f result.Failure) []string {
	var canLoseAll, unproven []string
	for _, w := range f.Workloads {
		// A least of zero that is only a bound does not show that any run gets there.
		someRunHasNone := w.Expected == 0 || (w.Serving == 0 && w.Exact)
		if someRunHasNone && w.Before > 0 {
			canLoseAll = append(canLoseAll, w.String())
		} else if w.Serving == 0 && !w.Exact {
			unproven = append(unproven, w.String())
		}
	}
	lost := cmp.Or(upToText(f.ExpectedLost, f.Lost), "0")
	if f.MaxDisplaced > 0 {
		lost += fmt.Sprintf(", and up to %d that failover moves", f.MaxDisplaced)
	}
	return []string{
		strings.Join(f.Failed, ", "),
		lost,
		number(len(f.Workloads)),
		t.someNames(canLoseAll),
		t.someNames(unproven),
		t.someNames(f.Full),
		likelyLostText(f),
	}
}
