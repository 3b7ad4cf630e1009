package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Capacity writes how far each workload can grow, the tightest first, or else which nodes to add.
func Capacity(out io.Writer, c *result.Capacity, style Style) error {
	return onOneScreen(out, style, func(t *textWriter) {
		var next []string
		switch {
		case c.NodePlan != nil:
			next = t.nodePlan(c.NodePlan)
		case c.PodSize != nil:
			next = t.podSize(c)
		default:
			next = t.headroom(c.Workloads)
		}
		t.findings(c.Findings)
		t.assumptions(c.Assumptions)
		t.next(next...)
	})
}

func (t *textWriter) podSize(c *result.Capacity) (next []string) {
	var requests []string
	for _, name := range slices.Sorted(maps.Keys(c.PodSize)) {
		requests = append(requests, name+" "+c.PodSize[name])
	}
	w := c.Workloads[0]
	t.line("%s more pods with %s run; Karmada accepts %s.", runsText(w), strings.Join(requests, " and "), acceptedText(w))
	if w.Limit != nil {
		t.line("The limit is %s.", t.limitText(w.Limit))
	}
	return []string{"capacity"}
}

func (t *textWriter) headroom(workloads []result.WorkloadCapacity) (next []string) {
	growth := func(w result.WorkloadCapacity) float64 { return float64(w.Runs) / float64(max(1, w.Replicas)) }
	tightestFirst := slices.SortedStableFunc(slices.Values(workloads), func(a, b result.WorkloadCapacity) int {
		return cmp.Compare(growth(a), growth(b))
	})
	tightest := tightestFirst[0]
	lead := tightest.String()
	if len(workloads) > 1 {
		lead = fmt.Sprintf("Of %d workloads, %s has the least room to grow: it", len(workloads), tightest)
	}
	t.line("%s has %s, and %s can run.", lead, result.Plural(tightest.Replicas, "replica"), runsText(tightest))
	isTooLarge := tightest.Runs < tightest.Replicas
	if isTooLarge && tightest.Runs > 0 {
		t.line("Set its replicas to %d or fewer, or make room.", tightest.Runs)
	}

	var rows [][]string
	overfilling := 0
	for _, w := range tightestFirst {
		rows = append(rows, []string{w.String(), number(w.Replicas), runsText(w), acceptedText(w), t.limitText(w.Limit)})
		if w.Accepted > w.Runs {
			overfilling++
		}
	}
	if overfilling > 0 {
		t.line("Karmada accepts more than can run for %s; the rest would stay pending.", result.Plural(overfilling, "workload"))
	}
	t.longTable([]string{"WORKLOAD", "NOW", "MOST THAT RUN", "MOST ACCEPTED", "LIMITED BY"}, rows)
	if isTooLarge {
		return []string{"check"}
	}
	return []string{"capacity", "--survive", "cluster"}
}

func runsText(w result.WorkloadCapacity) string {
	switch {
	case w.Limit == nil:
		return "any number"
	case !w.Exact:
		return "at least " + number(w.Runs)
	}
	return number(w.Runs)
}

func acceptedText(w result.WorkloadCapacity) string {
	if w.AcceptsAny {
		return "any"
	}
	return number(w.Accepted)
}

// limitText is like "cpu in eu-1: static weights ignore room".
func (t *textWriter) limitText(limit *result.CapacityLimit) string {
	if limit == nil {
		return ""
	}
	where := t.fewNames(limit.Clusters, "clusters")
	if limit.Resource != "" {
		where = limit.Resource + " in " + where
	}
	return strings.TrimPrefix(withDetail(where, limit.Why), ": ")
}
