package report

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/result"
)

func withPrediction(c *result.Check, p *result.Prediction) *result.Check {
	c.Prediction = func() *result.Prediction { return p }
	return c
}

func withDiff(c *result.Check, d *result.Diff) *result.Check {
	c.Diff = func() (*result.Diff, error) { return d, nil }
	return withPrediction(c, prediction())
}

func comment(t *testing.T, c *result.Check) string {
	var out strings.Builder
	if err := CheckMarkdown(&out, c); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// checkFullOf has some text in every place that the input reaches, and many of everything.
func checkFullOf(text string, count int) *result.Check {
	c := &result.Check{Verdict: result.Failed, SettingsFile: text, RulesFile: text, Coverage: &result.Coverage{Base: text}}
	d := &result.Diff{}
	for i := range count {
		name := fmt.Sprint(text, i)
		c.Assumptions = append(c.Assumptions, name)
		c.Findings = append(c.Findings, result.Finding{
			Rule: name, Severity: result.Warning, Object: name, File: name, Message: name, Undecided: i%2 == 0,
			Trace: slices.Repeat([]string{name}, 20),
		})
		c.Coverage.Files = append(c.Coverage.Files, result.ChangedFile{File: name, State: result.Excluded, Reason: name})
		d.Workloads = append(d.Workloads, workloadDiff(name))
		d.Clusters = append(d.Clusters, result.ClusterUse{
			Name: name, Pending: 1, Resources: []result.ResourceUse{{Name: name, Allocatable: 1, After: 1}},
		})
	}
	d.AtNextRescheduling = d.Workloads
	return withDiff(c, d)
}

func TestACommentFitsAndKeepsWhatFailsTheCheck(t *testing.T) {
	const limit = 65_536 - 500 // the Action adds a marker and a last line
	for _, text := range []string{"a", strings.Repeat("web ", 40), strings.Repeat("𝕏 ", 600), strings.Repeat("\x00", 1200)} {
		c := checkFullOf(text, 400)
		c.Findings = append(c.Findings, result.Finding{Rule: "pending", Severity: result.Error, Message: "the cause", Blocks: true})
		got := comment(t, c)
		if len(got) > limit || !strings.Contains(got, "the cause") || !strings.Contains(got, "more findings did not fit") {
			t.Errorf("with %.10q, the comment has %d bytes:\n%.2000s", text, len(got), got)
		}
	}
}

func TestOnlyInertWordsStandOutsideCodeSpans(t *testing.T) {
	pieces := []string{
		"@all", "#1", "GH-1", ":x:", "www.a.test", "http://a.test", "a@b.test", "<b>", "<!--", "&amp;", "[a]", "(b)", "!", "`",
		"``", "|", "\\", "*", "_", "~", "$", "-", "+", "=", ">", "1.", "2)", " ", " ", " ", "\n", "\t", "word", "(", ")", ".", ":",
	}
	span := regexp.MustCompile("`[^`]+`")
	live := regexp.MustCompile("[]@#<>&[!`|*_~$+=/\n]|:[a-z]+:|www\\.|GH-1|^(-|\\d+[.)]( |$))")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		got := markdownProse(text)
		if live.MatchString(span.ReplaceAllString(got, "X")) || strings.Contains(got, "|") {
			t.Fatalf("%q becomes %q", text, got)
		}
	}
	const sentence = `2 of its pods (in eu-1) don't fit, in 24% of 10,000 runs: see --max-risk.`
	if got, want := markdownProse(sentence), "2 of its pods (in `eu-1`) don't fit, in 24% of 10,000 runs: see `--max-risk`."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
