package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/result"
)

// byAttention orders workloads by the attention that they need, and then puts first those that the input moves.
// An object without pods is left out unless something is wrong with it, or there is nothing else, or all are wanted.
func byAttention(workloads []result.Workload, all bool) []result.Workload {
	type ranked struct {
		position, rank int
		stays          bool
		pending        int64
	}
	all = all || !slices.ContainsFunc(workloads, func(w result.Workload) bool { return !w.MakesNoPods })
	var ranking []ranked
	for i := range workloads {
		w := &workloads[i]
		if rank, _ := Attention(w); all || rank > isFine || !w.MakesNoPods {
			pending, _ := pendingOf(w)
			ranking = append(ranking, ranked{i, rank, !moves(w), pending})
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(b.pending, a.pending), order.FalseFirst(a.stays, b.stays))
	})
	sorted := make([]result.Workload, len(ranking))
	for i, r := range ranking {
		sorted[i] = workloads[r.position]
	}
	return sorted
}

// moves reports whether the expected run changes a workload's replicas in any cluster.
func moves(w *result.Workload) bool {
	changes := func(c result.ClusterPlacement) bool { return c.Replicas != c.Before }
	return w.RemovedFrom != nil || slices.ContainsFunc(w.Clusters, changes)
}

// pendingOf sums a workload's pending pods over the clusters that it lists: in the expected run, and at most in any.
func pendingOf(w *result.Workload) (expected, most int64) {
	for _, c := range w.Clusters {
		expected += c.Pending
		most += c.MaxPending
	}
	return expected, most
}

// predictionSummary is like "48 workloads on 8 clusters: 1 is refused by Karmada, 2 have pods pending."
func predictionSummary(workloads []result.Workload, r *result.Prediction) string {
	problems, worst := problemCounts(workloads)
	doubts := gravestFindings(r.Findings)
	state := strings.Join(problems, ", ")
	if worst <= varies {
		state = "all are scheduled, and every pod can start"
		switch {
		case len(workloads) == 1 && doubts == nil:
			state = "it is scheduled, and every pod can start"
		case len(workloads) == 1:
			state = "it is scheduled, and is not short of room"
		case doubts != nil:
			state = "all are scheduled, and none is short of room"
		}
		if problems != nil {
			state += ". " + problems[0]
		}
	}
	text := fmt.Sprintf("%s on %s: %s.", result.Plural(len(workloads), "workload"), result.Plural(len(r.Clusters), "cluster"), state)
	if pending := pendingIn(r.Clusters); pending > 0 {
		text += " In all, " + result.Plural(pending, "pod") + " cannot start."
	}
	if doubts != nil {
		text += " See " + strings.Join(doubts, " and ") + " below."
	}
	return text
}

// gravestFindings counts the errors and warnings, any of which can make a placement beside the point.
func gravestFindings(findings []result.Finding) (counts []string) {
	bySeverity := map[result.Severity]int{}
	for _, f := range findings {
		bySeverity[f.Severity]++
	}
	counts = appendCount(counts, bySeverity[result.Error], "error", "errors")
	return appendCount(counts, bySeverity[result.Warning], "warning", "warnings")
}

// problemPhrases follow a count of workloads, for one and for many.
var problemPhrases = map[int][2]string{
	isRefused:       {"is refused by Karmada", "are refused by Karmada"},
	isPending:       {"has pods pending", "have pods pending"},
	isInTrouble:     {"is in trouble now", "are in trouble now"},
	mayBeRefused:    {"may be refused", "may be refused"},
	mayBePending:    {"may have pods pending", "may have pods pending"},
	isNotPropagated: {"is not scheduled", "are not scheduled"},
	varies:          {"can be placed in more than one way", "can be placed in more than one way"},
}

// problemCounts counts workloads by their worst problem, the gravest first.
func problemCounts(workloads []result.Workload) (phrases []string, worst int) {
	var counts [isRefused + 1]int
	for i := range workloads {
		rank, _ := Attention(&workloads[i])
		counts[rank]++
		worst = max(worst, rank)
	}
	for rank := isRefused; rank > isFine; rank-- {
		phrases = appendCount(phrases, counts[rank], problemPhrases[rank][0], problemPhrases[rank][1])
	}
	return phrases, worst
}

var overviewHeader = []string{"WORKLOAD", "STATUS", "REPLICAS", "PENDING", "ATTENTION"}

// overview writes a row for each of some workloads, and counts the others.
func (t *textWriter) overview(shown, others []result.Workload) {
	rows := make([][]string, len(shown))
	for i := range shown {
		rows[i] = t.overviewRow(&shown[i])
	}
	t.table(overviewHeader, rows)
	if len(others) == 0 {
		return
	}
	problems, _ := problemCounts(others)
	t.line("Of the other %d, %s. Name workloads to see their ranges; -o wide lists all.",
		len(others), cmp.Or(strings.Join(problems, ", "), "none needs attention"))
}

func (t *textWriter) overviewRow(w *result.Workload) []string {
	where := t.sharesText(w.ExpectedOutcome().Clusters)
	if w.CopiedWhole && len(w.Clusters) > 0 {
		where = "a copy in " + clusterNames(w.Clusters)
	}
	rank, problem := Attention(w)
	if rank == varies {
		problem += " (" + strings.Join(w.Varies, ", ") + ")"
	}
	return []string{w.String(), statusText(w), cmp.Or(where, "-"), pendingText(w), problem}
}

// pendingText gives no upper bound where that is not known for the clusters together.
func pendingText(w *result.Workload) string {
	expected, most := pendingOf(w)
	if w.ElsewhereMaxPending > 0 {
		return number(expected) + ", maybe more"
	}
	return upToText(expected, most)
}
