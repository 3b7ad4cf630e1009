package report

import (
	"io"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// PredictionPage is Prediction as a web page.
func PredictionPage(out io.Writer, r *result.Prediction) error {
	p := predictionPage("predict", r)
	workloads := byAttention(r.Workloads, false)
	p.Summary = predictionSummary(workloads, r)
	if problems := p.Views[0].Problems; problems != nil {
		p.Tone = problems[0].Tone
	}
	p.Next = commandText(afterPrediction(workloads)...)
	return p.write(out)
}

// CheckPage is Check as a web page, with the prediction that was judged.
func CheckPage(out io.Writer, c *result.Check) error {
	var judged result.Prediction
	if c.Prediction != nil {
		judged = *c.Prediction()
	}
	// The page can show odds where the text has none, and then has to say what they assume.
	ofOdds := slices.DeleteFunc(slices.Clone(judged.Assumptions), func(a string) bool {
		return !strings.HasPrefix(a, "Odds ") || slices.Contains(c.Assumptions, a)
	})
	judged.Assumptions = slices.Concat(c.Assumptions, ofOdds)
	judged.Findings = c.Findings
	command := "check"
	if c.Linted != nil {
		command = "lint"
	}
	p := predictionPage(command, &judged)
	p.Summary = headline(c)
	p.Tone = verdictTones[c.Verdict]
	p.About = aboutVerdict(c)
	if c.Verdict != result.Invalid {
		p.Next = commandText(afterCheck(c)...)
	}
	p.Views[0].addList("Not judged", notJudged(c))
	p.Tables = append(p.Tables, coverageTables(c.Coverage)...)
	return p.write(out)
}

func predictionPage(command string, r *result.Prediction) *fleetPage {
	p := newFleetPage(command, "", r.Assumptions, r.Clusters)
	rows := make([]heatRow, len(r.Workloads))
	hasState := slices.ContainsFunc(r.Workloads, isBound) // without one, every workload would stand out as new
	for i, w := range r.Workloads {
		rows[i] = p.workloadRow(&w)
		switch {
		case !hasState || !canMove(&w):
		case isBound(w):
			rows[i].addProblem(isChanged)
		default:
			rows[i].addProblem(isNew)
		}
	}
	p.Views = []view{newView(rows, r.Findings, r.Clusters)}
	p.Tables = []pageTable{latencyTable(r.Workloads)}
	return p
}

// isBound reports whether a workload had replicas somewhere before.
func isBound(w result.Workload) bool {
	return w.RemovedFrom != nil || slices.ContainsFunc(w.Clusters, func(c result.ClusterPlacement) bool { return c.Before > 0 })
}

func latencyTable(workloads []result.Workload) pageTable {
	table := pageTable{Title: "Latencies", Header: sentenceCase(latencyHeader)}
	for i := range workloads {
		for _, c := range workloads[i].Clusters {
			if c.Nearness != nil {
				table.Rows = append(table.Rows, plainCells(new(textWriter).latencyRow(&workloads[i], c)...))
			}
		}
	}
	return table
}

// sentenceCase turns the header of a text table into that of a page's.
func sentenceCase(header []string) []string {
	words := make([]string, len(header))
	for i, word := range header {
		words[i] = strings.Replace(word[:1]+strings.ToLower(word[1:]), "Cpu", "CPU", 1)
	}
	return words
}

// coverageTables accounts for the files and objects of a change.
func coverageTables(c *result.Coverage) []pageTable {
	if c == nil {
		return nil
	}
	files := pageTable{Title: "Files", Header: []string{"File", "Change", "State", "Why"}}
	for _, f := range c.Files {
		files.Rows = append(files.Rows, plainCells(f.File, string(f.Edit), string(f.State), f.Reason))
	}
	objects := pageTable{Title: "Objects", Header: []string{"Object", "Change", "State", "Why"}}
	for _, o := range c.Objects {
		row := plainCells(o.Object, string(o.Edit), string(o.State), o.Reason)
		for _, f := range o.Fields {
			row[1].More = append(row[1].More, f.Field+": "+string(f.State))
		}
		objects.Rows = append(objects.Rows, row)
	}
	return []pageTable{files, objects}
}
