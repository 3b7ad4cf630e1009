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
	return onOneScreen(out, style, func(t *textWriter) {
		t.line("%s", conclusion(a))
		var shortages []string
		for _, shortage := range a.Missing {
			shortages = append(shortages, t.shortageText(shortage))
		}
		t.list("Missing capacity", shortages)
		for i, r := range a.Recommendations {
			t.recommendation(i, r, a.Objectives)
		}
		t.gap()
		before := "As it is"
		if t.Written {
			before = "Before the files were edited"
		}
		t.line("%s: check %s%s.", before, a.Before.Verdict, scoresText(a.Objectives, a.Before.Scores))
		t.findings(t.worthAdvice(a.Before.Findings))
		t.assumptions(a.Assumptions)
		t.next(t.afterAdvice(a)...)
	})
}

// recommendation writes only the changes of any but the first, if the screen is short.
func (t *textWriter) recommendation(position int, r result.Recommendation, objectives []string) {
	t.gap()
	t.line("Recommendation %d: check %s%s.", position+1, r.Verdict, scoresText(objectives, r.Scores))
	if position > 0 && t.cut > 0 {
		t.line("It has %s; --pick %d shows them.", result.Plural(len(r.Changes), "change"), position+1)
		return
	}
	t.longTable(diffHeader, allDiffRows(r.Workloads, t.Wide))
	t.patch(r.Patch)
	t.findings(t.worthAdvice(r.Findings))
}

func (t *textWriter) afterAdvice(a *result.Advice) []string {
	switch {
	case len(a.Recommendations) > 0:
		return t.afterPatch("advise", a.Recommendations[0].Patch)
	case a.WouldHelp != nil:
		return append([]string{"advise"}, strings.Fields(strings.Join(a.WouldHelp, " "))...)
	case len(a.Missing) > 0:
		return []string{"capacity", a.Missing[0].Workloads[0]}
	case !a.Mended:
		return []string{"check"}
	}
	return []string{"advise", "--objective", "survival"}
}

func (t *textWriter) shortageText(s result.Shortage) string {
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(s.Resources)) {
		amounts = append(amounts, name+" "+s.Resources[name])
	}
	text := fmt.Sprintf("in %s: room for %s (%s) of %s",
		t.someNames(s.Clusters), result.Plural(s.Pods, "pod"), strings.Join(amounts, ", "), t.someNames(s.Workloads))
	if s.Add != nil {
		text += fmt.Sprintf(", which takes at least %s of %s in %s",
			result.Plural(s.Add.Nodes, "node"), nodeSizeText(*s.Add), s.Add.Cluster)
	}
	return withDetail(text, s.Why)
}

// worthAdvice returns findings without their traces and, if the screen is short, only those that fail the check.
func (t *textWriter) worthAdvice(findings []result.Finding) []result.Finding {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return t.cut > 0 && !f.Blocks })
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
	case !a.Mended && a.Search.Tried == 0 && a.Search.Method == "local":
		return "No edit was tried: too many workloads fail for the default --budget. Give one, or apply fewer at once."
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
