package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Verification writes how well a prediction held.
func Verification(out io.Writer, v *result.Verification, style Style) error {
	return onOneScreen(out, style, func(t *textWriter) { t.verification(v) })
}

func (t *textWriter) verification(v *result.Verification) {
	workloads := result.Plural(len(v.Workloads), "workload")
	if v.Impossible == 0 {
		t.line("Everything observed was predicted (%s).", workloads)
	} else {
		t.line("%d of %s ended in a way that was predicted impossible.", v.Impossible, workloads)
	}
	var rows [][]string
	for _, accuracy := range v.Strategies {
		rows = append(rows, accuracyRow(accuracy))
	}
	t.table([]string{"STRATEGY", "WORKLOADS", "AS EXPECTED", "AMONG OUTCOMES", "COSINE", "EUCLIDEAN"}, rows)

	t.oddsScore(v.Odds)

	var impossible, unexpected, unobserved []string
	for _, w := range v.Workloads {
		text := fmt.Sprintf("%s: observed %s, expected %s", w.Ref, outcomeText(w.Observed), outcomeText(w.Expected))
		if w.Odds != nil && w.Impossible == nil {
			text += "; the odds gave it " + result.Percent(w.Odds.Probability)
		}
		if w.Impossible != nil {
			impossible = append(impossible, text+"; "+strings.Join(w.Impossible, "; "))
		} else if !w.Equal {
			unexpected = append(unexpected, text)
		}
	}
	for _, ref := range v.Unobserved {
		unobserved = append(unobserved, ref.String())
	}
	t.list("Predicted impossible", impossible)
	t.list("Predicted, though not as the expected run", unexpected)
	t.list("No scheduled binding was observed", unobserved)
	t.assumptions(v.Assumptions)
	isImpossible := func(w result.Observed) bool { return w.Impossible != nil }
	if i := slices.IndexFunc(v.Workloads, isImpossible); i >= 0 {
		t.next("explain", v.Workloads[i].String())
	} else {
		t.next("snapshot", "--kubeconfig", "KARMADA_CONFIG", "--nodes", "--out", "state/")
	}
}

func (t *textWriter) oddsScore(score *result.OddsScore) {
	if score == nil {
		return
	}
	t.list("Odds", []string{
		fmt.Sprintf("%d of %d replica counts are in their likely ranges", score.LikelyCounts, score.Counts),
		"The observed outcomes had a mean probability of " + result.Percent(score.Probability),
		fmt.Sprintf("The Brier score is %.3f; lower is better, and true odds would average %.3f",
			score.Brier, score.ExpectedBrier),
	})
}

func accuracyRow(a result.Accuracy) []string {
	withPercent := func(count int) string {
		return fmt.Sprintf("%d (%.1f%%)", count, 100*float64(count)/float64(a.Workloads))
	}
	return []string{
		a.Strategy, number(a.Workloads), withPercent(a.Expected), withPercent(a.Among),
		fmt.Sprintf("%.3f", a.Cosine), fmt.Sprintf("%.3f", a.Euclidean),
	}
}

func outcomeText(o result.Outcome) string {
	if len(o.Clusters) == 0 {
		return o.Status
	}
	var shares []string
	for _, s := range o.Clusters {
		shares = append(shares, fmt.Sprintf("%s %d", s.Cluster, s.Replicas))
	}
	return o.Status + " (" + strings.Join(shares, ", ") + ")"
}
