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

// verdictMeanings is for a reader who has come from a red job, and has read no docs.
var verdictMeanings = map[result.Verdict]string{
	result.Failed:    "Mend the first findings below, or waive them in the rules file with a reason.",
	result.Undecided: "It is not known whether this is safe to apply. The undecided findings say what is missing.",
	result.Invalid:   "The input cannot be used as it is. Mend it, and run the check again.",
}

// CheckMarkdown writes a verdict as a pull-request comment.
func CheckMarkdown(out io.Writer, c *result.Check) error {
	t := &textWriter{out: out}
	t.paragraph("### Karmada placement · " + markdownProse(headline(c)))
	if about := strings.Join(aboutVerdict(c), " "); about != "" {
		t.paragraph(markdownProse(about))
	}
	clusters, err := t.markdownCheckedMoves(c)
	if err != nil {
		return err
	}
	t.markdownFindings(c.Findings)
	t.markdownFullClusters(clusters)
	if unjudged := notJudged(c); unjudged != nil {
		t.paragraph("#### Not judged")
		t.foldedIfLong(result.Plural(len(unjudged), "part")+" of the input", bullets(unjudged))
	}
	t.folded("Assumptions", bullets(c.Assumptions))
	return t.err
}

// headline is the verdict with its counts. Bad input has no workloads to count.
func headline(c *result.Check) string {
	if c.Verdict == result.Invalid && c.Linted == nil {
		return "Bad input: " + result.Plural(len(c.Findings), "problem") + "."
	}
	return verdictLine(c)
}

// aboutVerdict says what a verdict means, what it was judged by, and how many files it covers.
func aboutVerdict(c *result.Check) []string {
	var sentences []string
	if meaning := verdictMeanings[c.Verdict]; meaning != "" {
		sentences = append(sentences, meaning)
	}
	sentences = append(sentences, judgedBy(c)...)
	if c.Coverage != nil {
		sentences = append(sentences, coverageLine(c.Coverage))
	}
	return sentences
}

// markdownCheckedMoves compares with the base or, without one, with the state. It returns the clusters' use.
func (t *textWriter) markdownCheckedMoves(c *result.Check) ([]result.ClusterUse, error) {
	if c.Prediction == nil {
		return nil, nil
	}
	t.paragraph("#### What moves")
	if c.Diff == nil {
		p := c.Prediction()
		t.markdownPlacements(p.Workloads)
		return p.Clusters, nil
	}
	d, err := c.Diff()
	if err != nil {
		return nil, err
	}
	t.markdownMoves(d)
	if c.InWaves {
		t.paragraph("These moves are those of applying everything at once. All else here follows the sync waves.")
		return c.Prediction().Clusters, nil
	}
	return d.Clusters, nil
}

// markdownPlacements lists the workloads whose replicas can differ from their bindings in the state, the worst first.
func (t *textWriter) markdownPlacements(workloads []result.Workload) {
	moving := slices.DeleteFunc(slices.Clone(workloads), func(w result.Workload) bool { return !canMove(&w) })
	if len(moving) == 0 {
		t.paragraph("No replica moves from where the state has it.")
		return
	}
	slices.SortStableFunc(moving, func(a, b result.Workload) int {
		rankA, _ := Attention(&a)
		rankB, _ := Attention(&b)
		return cmp.Compare(rankB, rankA)
	})
	const header = "| Workload | Status | Cluster | Replicas | Can be | Pending |\n|---|---|---|--:|---|---|"
	t.paragraph("The replicas of " + result.Plural(len(moving), "workload") + " can differ from what the state has.")
	t.foldedIfLong("Replicas in each cluster", markdownTable(header, moving, "workload", maxMovesBytes, placementCells))
}

func canMove(w *result.Workload) bool {
	differs := func(c result.ClusterPlacement) bool { return c.Min != c.Before || c.Max != c.Before }
	return w.RemovedFrom != nil || w.ElsewhereMax > 0 || slices.ContainsFunc(w.Clusters, differs)
}

func placementCells(w result.Workload) [][]string {
	var rows [][]string
	for _, row := range placementRows(&w, false) {
		row.workload = codeSpan(row.workload)
		row.status = markdownProse(row.status)
		row.cluster = codeSpan(row.cluster)
		rows = append(rows, row.cells())
	}
	return rows
}

// notJudged lists what a verdict says nothing about.
func notJudged(c *result.Check) []string {
	var parts []string
	switch {
	case c.Linted != nil:
		parts = append(parts, "Where replicas go: lint reads only the files.")
	case c.Verdict == result.Invalid:
		parts = append(parts, "Everything: nothing is judged until the input can be used.")
	}
	undecided := map[string][]string{}
	for _, f := range c.Findings {
		if f.Undecided {
			undecided[f.Rule] = append(undecided[f.Rule], cmp.Or(f.Object, f.File, "the input"))
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(undecided)) {
		subjects := result.Enumerate(slices.Compact(undecided[rule]), "objects")
		parts = append(parts, fmt.Sprintf("Undecided under the rule %s: %s", rule, subjects))
	}
	return append(parts, unjudgedFiles(c)...)
}

// unjudgedFiles lists the files and objects that were left out, or not understood, and that no finding is about.
func unjudgedFiles(c *result.Check) []string {
	if c.Coverage == nil {
		return nil
	}
	reported := map[string]bool{}
	for _, f := range c.Findings {
		if f.Undecided {
			reported[f.File] = true
			reported[f.Object] = true
		}
	}
	words := map[result.Treatment]string{result.Excluded: "excluded", result.Unknown: "not understood"}
	var parts []string
	add := func(name string, state result.Treatment, reason string) {
		if words[state] != "" && !reported[name] {
			parts = append(parts, withDetail(name+" is "+words[state], reason))
		}
	}
	for _, f := range c.Coverage.Files {
		add(f.File, f.State, f.Reason)
	}
	for _, o := range c.Coverage.Objects {
		add(o.Object, o.State, o.Reason)
	}
	return parts
}
