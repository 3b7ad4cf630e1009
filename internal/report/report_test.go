package report

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/result"
)

var update = flag.Bool("update", false, "rewrite the expected outputs in testdata")

type writeFunc = func(io.Writer) error

func styled[T any](write func(io.Writer, T, Style) error, value T, style Style) writeFunc {
	return func(out io.Writer) error { return write(out, value, style) }
}

func unstyled[T any](write func(io.Writer, T) error, value T) writeFunc {
	return func(out io.Writer) error { return write(out, value) }
}

func sarifWithoutInputs(out io.Writer, c *result.Check) error {
	return SARIF(out, c, nil)
}

// pageData keeps only the line of a web page that has its data. The rest is the same for every result.
func pageData[T any](write func(io.Writer, T) error, value T) writeFunc {
	return func(out io.Writer) error {
		var page strings.Builder
		if err := write(&page, value); err != nil {
			return err
		}
		_, rest, _ := strings.Cut(page.String(), `<script type="application/json" id="data">`)
		data, _, _ := strings.Cut(rest, "</script>")
		_, err := io.WriteString(out, data+"\n")
		return err
	}
}

// outputs has a writer for each file of expected output in testdata.
func outputs() map[string]writeFunc {
	narrow := Style{}
	wide := Style{Wide: true}
	check := failedCheck(findings())
	hostileCheck := failedCheck(hostileFindings())
	// A SARIF ruleId is never read as markup, so only the messages are escaped there.
	hostileMessages := failedCheck(hostileFindings())
	hostileMessages.Findings[0].Rule = "pending"
	ticks := []result.Tick{{Tick: 1, Measures: result.Measures{Momentum: 0.25}}}
	return map[string]writeFunc{
		"predict":           styled(Prediction, prediction(), narrow),
		"predict-wide":      styled(Prediction, prediction(), wide),
		"predict-hostile":   styled(Prediction, hostilePrediction(), narrow),
		"check":             styled(Check, check, narrow),
		"check-wide":        styled(Check, check, wide),
		"check-colour":      styled(Check, check, Style{Colour: true}),
		"diff":              styled(Diff, diff("web", findings()), narrow),
		"diff-incomplete":   styled(Diff, &result.Diff{Incomplete: true}, narrow),
		"explain":           styled(Explanation, explanation(), narrow),
		"whatif":            styled(Story, scenarioResult(), narrow),
		"whatif-wide":       styled(Story, scenarioResult(), wide),
		"sweep":             styled(Sweep, sweep(), narrow),
		"advise":            styled(Advice, advice(), narrow),
		"advise-no-room":    styled(Advice, adviceWithoutRoom(), narrow),
		"rebalance":         styled(Migration, migration(), narrow),
		"simulate":          styled(Simulation, simulation(ticks), narrow),
		"verify":            styled(Verification, verification(), narrow),
		"render":            styled(Rendering, rendering(), narrow),
		"graph-stats":       unstyled(Stats, result.GraphStats{Places: 4, Transitions: 3, Markings: 9, CutShort: true}),
		"graph-dot":         markingDiagram().DOT,
		"graph-mermaid":     markingDiagram().Mermaid,
		"csv":               unstyled(SimulationCSV, simulation(nil)),
		"csv-series":        unstyled(SimulationCSV, simulation(ticks)),
		"markdown":          unstyled(Markdown, diff("web", findings())),
		"markdown-hostile":  unstyled(Markdown, diff(hostile, hostileFindings())),
		"comment":           unstyled(CheckMarkdown, withDiff(failedCheck(findings()), diff("web", nil))),
		"comment-no-base":   unstyled(CheckMarkdown, withPrediction(failedCheck(findings()), prediction())),
		"comment-hostile":   unstyled(CheckMarkdown, withDiff(failedCheck(hostileFindings()), diff(hostile, nil))),
		"github":            unstyled(GitHub, check),
		"github-hostile":    unstyled(GitHub, hostileCheck),
		"junit":             unstyled(JUnit, check),
		"junit-hostile":     unstyled(JUnit, hostileCheck),
		"sarif":             unstyled(sarifWithoutInputs, check),
		"sarif-hostile":     unstyled(sarifWithoutInputs, hostileMessages),
		"html-predict":      pageData(PredictionPage, prediction()),
		"html-hostile":      pageData(PredictionPage, hostilePrediction()),
		"html-check":        pageData(CheckPage, check),
		"html-diff":         pageData(DiffPage, diff("web", nil)),
		"html-whatif":       pageData(StoryPage, scenarioResult()),
		"html-sweep":        pageData(SweepPage, sweep()),
		"html-simulate":     pageData(SimulationPage, simulation(nil)),
		"yaml-of-a-finding": unstyled[any](YAML, findings()[1]),
	}
}

func TestWholeOutputs(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir()) // SARIF looks in the working directory for a file to point at.
	for name, write := range outputs() {
		t.Run(name, func(t *testing.T) {
			var got strings.Builder
			if err := write(&got); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(testdata, name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got.String() != string(want) {
				t.Errorf("got:\n%s\nwant:\n%s", &got, want)
			}
		})
	}
}

// This holds whatever -update has written.
func TestHostileTextStaysText(t *testing.T) {
	t.Chdir(t.TempDir())
	forbidden := map[string][]string{
		"predict-hostile":  nil,
		"render":           nil,
		"graph-dot":        {`<&"`},
		"graph-mermaid":    {"</script>", "`"},
		"markdown-hostile": {"`|@all"},
		"comment-hostile":  {"`|@all"},
		"github-hostile":   {"##["},
		"junit-hostile":    {"</script>"},
		"sarif-hostile":    {"[a](b)", " {0} "},
		"html-hostile":     {"<"},
	}
	for name, texts := range forbidden {
		var got strings.Builder
		if err := outputs()[name](&got); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(got.String(), "@all") {
			t.Errorf("%s lacks the hostile text", name)
		}
		for _, text := range append(texts, "\n::error::y", "\x1b") {
			if strings.Contains(got.String(), text) {
				t.Errorf("%s has %q", name, text)
			}
		}
	}
}

type fullDisk struct{}

var errFullDisk = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFullDisk }

func TestAFailedWriteIsReported(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, write := range outputs() {
		if err := write(fullDisk{}); !errors.Is(err, errFullDisk) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
