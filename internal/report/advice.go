package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Advice writes what is wrong, and each recommendation with its patch.
func Advice(out io.Writer, a *result.Advice, style Style) error {
	t := &textWriter{Style: style, out: out}
	t.line("As it is: check %s%s.", a.Before.Verdict, scoresText(a.Objectives, a.Before.Scores))
	t.findings(withoutTraces(a.Before.Findings))
	for i, r := range a.Recommendations {
		t.gap()
		t.line("Recommendation %d: check %s%s.", i+1, r.Verdict, scoresText(a.Objectives, r.Scores))
		t.longTable(diffHeader, allDiffRows(r.Workloads, style.Wide))
		t.patch(r.Patch)
		t.findings(withoutTraces(r.Findings))
	}
	var shortages []string
	for _, shortage := range a.Missing {
		shortages = append(shortages, t.shortageText(shortage))
	}
	t.list("Missing capacity", shortages)
	t.list("Assumptions", a.Assumptions)
	t.gap()
	t.line("%s", conclusion(a))
	return t.err
}

func (t *textWriter) shortageText(s result.Shortage) string {
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(s.Resources)) {
		amounts = append(amounts, name+" "+s.Resources[name])
	}
	text := fmt.Sprintf("in %s: room for %s (%s) of %s",
		t.someNames(s.Clusters), result.Plural(s.Pods, "pod"), strings.Join(amounts, ", "), t.someNames(s.Workloads))
	return withDetail(text, s.Why)
}

func withoutTraces(findings []result.Finding) []result.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Trace = nil
	}
	return findings
}

// objectiveFormats says how to write each objective's score.
var objectiveFormats = map[string]string{
	"balance":         "imbalance: %.4g",
	"fewest-clusters": "clusters in use: %.0f",
	"survival":        "share of a workload lost with its largest cluster: %.2f",
	"latency":         "mean latency: %.4g ms",
	"fewest-moves":    "replicas moved: %.0f",
}

func scoresText(objectives []string, scores map[string]float64) string {
	var text strings.Builder
	for _, objective := range objectives {
		text.WriteString("; ")
		fmt.Fprintf(&text, objectiveFormats[objective], scores[objective])
	}
	return text.String()
}

func conclusion(a *result.Advice) string {
	search := searchText(a.Search)
	switch {
	case !a.Mended && a.Search.Method == "none":
		return "No edit of a policy can help: the Ready clusters together lack the room."
	case !a.Mended && a.WouldHelp != nil:
		return "No edit that keeps to what the policies' authors asked for makes the check pass. One does with " +
			strings.Join(a.WouldHelp, " ") + "."
	case !a.Mended:
		return "No edit was found that makes the check pass." + search
	case a.Recommendations != nil:
		return result.Plural(len(a.Recommendations), "recommendation") + "." + search
	case a.Objectives != nil:
		return "No edit was found that does better." + search
	}
	return "No policy needs an edit. --objective looks for better ones."
}

// searchText is a sentence to follow the conclusion, or empty if there was no search.
func searchText(s result.Search) string {
	tried := result.Plural(s.Tried, "candidate")
	switch s.Method {
	case "exhaustive":
		return fmt.Sprintf(" The search was exhaustive (%s).", tried)
	case "local":
		return fmt.Sprintf(" The search was local (%s, seed %d), so a larger --budget may find more.", tried, s.Seed)
	}
	return ""
}
