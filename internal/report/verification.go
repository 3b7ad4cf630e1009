package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Verification writes how well a prediction held.
func Verification(out io.Writer, v *result.Verification, style Style) error {
	p := &page{Style: style, out: out}
	if v.Impossible == 0 {
		p.line("Everything observed was predicted (%s).", result.Plural(len(v.Workloads), "workload"))
	} else {
		p.line("%d of %s ended in a way that was predicted impossible.", v.Impossible, result.Plural(len(v.Workloads), "workload"))
	}
	var rows [][]string
	for _, s := range v.Strategies {
		share := func(n int) string { return fmt.Sprintf("%d (%.1f%%)", n, 100*float64(n)/float64(s.Workloads)) }
		rows = append(rows, []string{s.Strategy, count(s.Workloads), share(s.Expected), share(s.Among), fmt.Sprintf("%.3f", s.Cosine), fmt.Sprintf("%.3f", s.Euclidean)})
	}
	p.table([]string{"STRATEGY", "WORKLOADS", "AS EXPECTED", "AMONG OUTCOMES", "COSINE", "EUCLIDEAN"}, rows)
	var impossible, other, unobserved []string
	for _, w := range v.Workloads {
		text := fmt.Sprintf("%s: observed %s, expected %s", w.Ref, outcomeText(w.Observed), outcomeText(w.Expected))
		if w.Impossible != nil {
			impossible = append(impossible, text+"; "+strings.Join(w.Impossible, "; "))
		} else if !w.Equal {
			other = append(other, text)
		}
	}
	for _, ref := range v.Unobserved {
		unobserved = append(unobserved, ref.String())
	}
	p.list("Predicted impossible", impossible)
	p.list("Predicted, though not as the expected run", other)
	p.list("No scheduled binding was observed", unobserved)
	p.list("Assumptions", v.Assumptions)
	return p.err
}

func outcomeText(o result.Outcome) string {
	parts := make([]string, len(o.Clusters))
	for i, s := range o.Clusters {
		parts[i] = fmt.Sprintf("%s %d", s.Cluster, s.Replicas)
	}
	return strings.TrimSuffix(o.Status+" ("+strings.Join(parts, ", ")+")", " ()")
}
