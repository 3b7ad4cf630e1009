package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Explanation writes each stage of one object's way to the members.
func Explanation(out io.Writer, e *result.Explanation, style Style) error {
	return onOneScreen(out, style, func(t *textWriter) {
		if e.Cluster != nil {
			t.list(fmt.Sprintf("%s and %s", e.Workload.Ref, e.Cluster.Name), e.Cluster.Answer)
		}
		if e.Cluster != nil && !t.Wide {
			t.aboutCluster(e)
		} else {
			t.aboutObject(e)
		}
		t.findings(e.Findings)
		t.assumptions(e.Assumptions)
		t.next(afterExplanation(e)...)
	})
}

func afterExplanation(e *result.Explanation) []string {
	switch rank, _ := Attention(&e.Workload); {
	case e.Scheduling == "":
		return []string{"predict"}
	case slices.Contains([]int{isRefused, isPending, mayBeRefused, mayBePending}, rank):
		return []string{"advise"}
	case len(e.Workload.Clusters) > 0:
		return []string{"render", "--cluster", e.Workload.Clusters[0].Name}
	}
	return []string{"check"}
}

// workloadSummary is like "Deployment/shop/web goes to 2 clusters, and all its pods can start."
func workloadSummary(w *result.Workload, findings []result.Finding) string {
	text := fmt.Sprintf("%s goes to %s", w, result.Plural(len(w.ExpectedOutcome().Clusters), "cluster"))
	if w.CopiedWhole {
		text = fmt.Sprintf("%s is copied to %s", w, result.Plural(len(w.Clusters), "cluster"))
	}
	pending, _ := pendingOf(w)
	switch rank, _ := Attention(w); {
	case rank == isPending:
		return fmt.Sprintf("%s, and %d of its pods cannot start.", text, pending)
	case rank == isRefused || rank == isNotPropagated:
		return fmt.Sprintf("%s %s.", w, problemPhrases[rank][0])
	case rank != isFine:
		return text + ", and " + problemPhrases[rank][0] + "."
	case w.MakesNoPods || gravestFindings(findings) != nil:
		return text + "."
	}
	return text + ", and all its pods can start."
}

// aboutObject writes all that bears on an object.
func (t *textWriter) aboutObject(e *result.Explanation) {
	if e.Scheduling == "" {
		t.gap()
		t.line("%s: %s", e.Workload.Ref, e.Claim)
	} else {
		t.gap()
		t.line("%s", workloadSummary(&e.Workload, e.Findings))
		t.scheduling(e)
	}
	t.list("Acts on", e.ActsOn)
	t.list("Delivery", e.Delivery)
	t.list("Overrides", e.Overrides)
	t.list("Dependencies", e.Dependencies)
	t.list("Needed by", e.NeededBy)
	t.list("What makes it vary", e.Variation)
	t.list("What would change it", e.Levers)
}

// aboutCluster writes what else bears on a question about one cluster.
func (t *textWriter) aboutCluster(e *result.Explanation) {
	if e.Scheduling != "" {
		t.workloads([]result.Workload{e.Workload})
	}
	t.reported(e.Reported, e.Cluster.Name)
	if e.Fresh != nil {
		t.list(triggersTitle, e.Fresh.Triggers)
	}
}

const triggersTitle = "What would have it scheduled again"

// scheduling writes which policy claims a workload, and what the scheduler does.
func (t *textWriter) scheduling(e *result.Explanation) {
	t.workloads([]result.Workload{e.Workload})
	if t.cut == 0 || e.Workload.Troubles != nil || e.Reported != nil && e.Reported.Evictions != nil {
		t.reported(e.Reported, "")
	}
	var policies [][]string
	for _, m := range e.Policies {
		policies = append(policies, []string{m.String(), number(m.Priority), m.Selects, m.Source, yesOrBlank(m.Claims)})
	}
	claim := e.Claim
	if t.cut > 0 && len(policies) == 1 {
		claim += " It is at " + e.Policies[0].Source + "."
	} else {
		t.longTable([]string{"POLICY", "PRIORITY", "SELECTS", "WRITTEN AT", "CLAIMS IT"}, policies)
	}
	t.gap()
	t.line("%s", claim)
	t.line("%s", e.Scheduling)
	if !e.Workload.CopiedWhole {
		t.line("Replicas: %d, each of which Karmada takes to request %s.", e.Workload.Replicas, e.Request)
	}
	for _, a := range e.Attempts {
		t.attempt(a)
	}
	if e.Fresh == nil {
		return
	}
	t.gap()
	t.line("%s", e.Fresh.Summary)
	for _, a := range e.Fresh.Attempts {
		if t.cut >= cutOfSections { // how a scheduling that does not happen would go is the first thing to spare
			a.Selection = nil
			a.Division = nil
		}
		t.attempt(a)
	}
	t.list(triggersTitle, e.Fresh.Triggers)
}

// attempt writes how the scheduler filtered, selected and divided for one affinity group.
func (t *textWriter) attempt(a result.Attempt) {
	if a.Group != "" {
		t.gap()
		t.line("Affinity group %s", a.Group)
	}
	shown := a.Clusters
	if most := t.limit(maxClusters); len(shown) > most+1 {
		shown = slices.Clone(shown)
		slices.SortStableFunc(shown, func(x, y result.ClusterVerdict) int {
			return cmp.Or(cmp.Compare(relevance(y), relevance(x)), cmp.Compare(y.Estimate, x.Estimate))
		})
		shown = shown[:most]
	}
	var rows [][]string
	for _, v := range shown {
		rows = append(rows, clusterVerdictRow(v))
	}
	t.table(clusterVerdictHeader, rows)
	if hidden := len(a.Clusters) - len(shown); hidden > 0 {
		t.line("-o wide lists the other %d too.", hidden)
	}
	t.list("Selection", a.Selection)
	division := slices.Clone(a.Division)
	if a.Message != "" {
		division = append(division, fmt.Sprintf("Refused (%s): %s.", a.Status, a.Message))
	}
	t.list("Division", division)
}

// relevance is higher the closer a cluster is to having the workload's replicas.
func relevance(v result.ClusterVerdict) int {
	switch {
	case v.Held > 0:
		return 3
	case v.Selected:
		return 2
	case v.Filtered == "":
		return 1
	}
	return 0
}

var clusterVerdictHeader = []string{
	"CLUSTER", "FILTERS", "ESTIMATE", "FROM", "LIMITED BY", "THE SUMMARY GIVES", "HOLDS", "SELECTED",
}

func clusterVerdictRow(v result.ClusterVerdict) []string {
	filters := "passes"
	if v.Filtered != "" {
		filters = "out: " + v.Filtered
	}
	estimate := numberOrBlank(v.Estimate)
	if v.Estimator != "" {
		estimate = number(v.Estimate) // Here zero is an answer, so it is shown.
	}
	return []string{
		v.Name, filters, estimate, v.Estimator, v.Limit,
		numberOrBlank(v.BySummary), numberOrBlank(v.Held), yesOrBlank(v.Selected),
	}
}
