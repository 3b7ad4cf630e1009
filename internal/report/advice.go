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
	p := &page{Style: style, out: out}
	p.line("As it is: check %s%s.", a.Before.Verdict, scoresText(a.Objectives, a.Before.Scores))
	p.findings(withoutTraces(a.Before.Findings))
	for i, r := range a.Recommendations {
		p.gap()
		p.line("Recommendation %d: check %s%s.", i+1, r.Verdict, scoresText(a.Objectives, r.Scores))
		var rows [][]string
		for k := range r.Workloads {
			rows = append(rows, diffRows(&r.Workloads[k], style.Wide)...)
		}
		p.longTable(slices.Clone(diffHeader), rows)
		p.patch(r.Patch)
		p.findings(withoutTraces(r.Findings))
	}
	var shortages []string
	for _, m := range a.Missing {
		var amounts []string
		for _, name := range slices.Sorted(maps.Keys(m.Resources)) {
			amounts = append(amounts, name+" "+m.Resources[name])
		}
		text := fmt.Sprintf("in %s: room for %s (%s) of %s: %s", p.some(m.Clusters), result.Plural(m.Pods, "pod"), strings.Join(amounts, ", "), p.some(m.Workloads), m.Why)
		shortages = append(shortages, strings.TrimSuffix(text, ": "))
	}
	p.list("Missing capacity", shortages)
	p.list("Assumptions", a.Assumptions)
	p.gap()
	p.line("%s", conclusion(a))
	return p.err
}

func withoutTraces(findings []result.Finding) []result.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Trace = nil
	}
	return findings
}

var objectiveFormats = map[string]string{
	"balance": "imbalance: %.4g", "fewest-clusters": "clusters in use: %.0f", "survival": "share of a workload lost with its largest cluster: %.2f",
	"latency": "mean latency: %.4g ms", "fewest-moves": "replicas moved: %.0f",
}

func scoresText(objectives []string, scores map[string]float64) (text string) {
	for _, objective := range objectives {
		text += "; " + fmt.Sprintf(objectiveFormats[objective], scores[objective])
	}
	return text
}

func conclusion(a *result.Advice) string {
	how := map[string]string{
		"exhaustive": fmt.Sprintf(" The search was exhaustive (%s).", result.Plural(a.Search.Tried, "candidate")),
		"local":      fmt.Sprintf(" The search was local (%s, seed %d), so a larger --budget may find more.", result.Plural(a.Search.Tried, "candidate"), a.Search.Seed),
	}[a.Search.Method]
	switch {
	case !a.Mended && a.Search.Method == "none":
		return "No edit of a policy can help: the Ready clusters together lack the room."
	case !a.Mended:
		return "No edit was found that makes the check pass." + how
	case a.Recommendations != nil:
		return result.Plural(len(a.Recommendations), "recommendation") + "." + how
	case a.Objectives != nil:
		return "No edit was found that does better." + how
	}
	return "No policy needs an edit. --objective looks for better ones."
}
