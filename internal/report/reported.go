package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/karmadapn/karmadapn/internal/result"
)

// statusText is a workload's status, with what Karmada reports against it.
func statusText(w *result.Workload) string {
	var kinds []string
	for _, trouble := range w.Troubles {
		repeatsStatus := trouble.Kind == result.NotScheduled && w.Status != scheduled
		if !repeatsStatus && !slices.Contains(kinds, trouble.Kind) {
			kinds = append(kinds, trouble.Kind)
		}
	}
	if kinds == nil {
		return w.Status
	}
	return w.Status + " (now " + strings.Join(kinds, ", ") + ")"
}

// reported writes what a binding says: of one cluster, or of all if that is empty.
func (t *textWriter) reported(r *result.Reported, cluster string) {
	if r == nil {
		return
	}
	var lines []string
	for _, c := range r.Conditions {
		lines = append(lines, withDetail(c.Type+"="+c.Status+inBrackets(c.Reason)+since(c.Since), c.Message))
	}
	var well []string
	for _, c := range r.Clusters {
		isWell := c.Applied && c.Health != result.Unhealthy && !c.Stale
		switch {
		case cluster != "" && c.Name != cluster:
		case cluster == "" && isWell && !t.Wide && len(r.Clusters) > maxRowsPerWorkload:
			well = append(well, c.Name)
		default:
			lines = append(lines, clusterReportText(c))
		}
	}
	if well != nil {
		lines = append(lines, result.Enumerate(well, "clusters")+": applied")
	}
	for _, e := range r.Evictions {
		if cluster == "" || e.Cluster == cluster {
			lines = append(lines, evictionText(e))
		}
	}
	t.list("What Karmada reports", lines)
}

func clusterReportText(c result.ClusterReport) string {
	parts := []string{"applied"}
	if !c.Applied {
		parts[0] = withDetail(result.NotApplied, c.Cause)
	} else if c.Health != "" {
		parts = append(parts, "health "+c.Health)
	}
	if c.Ready != "" {
		parts = append(parts, c.Ready+" ready")
	}
	text := c.Name + ": " + strings.Join(parts, ", ")
	if c.Stale {
		text += ". The cluster is not Ready, so this may be out of date"
	}
	return text
}

func evictionText(e result.Eviction) string {
	what := "eviction"
	if e.Replicas > 0 {
		what += " of " + result.Plural(e.Replicas, "replica")
	}
	return fmt.Sprintf("%s: %s in progress%s%s; %s", e.Cluster, what, inBrackets(e.Reason), since(e.Since), e.Ends)
}

func inBrackets(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

func since(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return " since " + moment.Format(time.RFC3339)
}
