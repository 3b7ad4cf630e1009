package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// StoryPage writes a scenario's result as a web page, with a list of the steps. It opens at the worst.
func StoryPage(out io.Writer, s *result.ScenarioResult) error {
	summaries := summariseSteps(s.Steps)
	p := newFleetPage("whatif", storySummary(s, summaries), s.Assumptions, s.Steps[0].Clusters)
	p.FirstView = worstStep(summaries)
	p.Next = commandText("whatif", "--fail-each", "cluster")
	p.Steps = &pageTable{Title: "Steps", Header: []string{
		"Step", "Expectation", "Dark", "Clusters down", "Pods running", "Pods stranded", "Pods pending", "Workloads changed",
	}}
	for i, step := range s.Steps {
		rows := make([]heatRow, len(step.Workloads))
		for j := range step.Workloads {
			rows[j] = p.statusRow(&step.Workloads[j])
		}
		v := newView(rows, step.Findings, step.Clusters)
		for j := range v.Findings {
			v.Findings[j].Command = "" // advise knows nothing of the steps
		}
		v.Title = stepTitle(i, step)
		v.addList("What happens in the expected run", step.Trace)
		p.Views = append(p.Views, v)
		p.Steps.Rows = append(p.Steps.Rows, stepCells(i, step, summaries[i]))
		if summaries[i].isUnmet() {
			p.About = append(p.About, unmetExpectation(i, step))
		}
	}
	if slices.ContainsFunc(s.Steps, isExpectStep) {
		p.Tone = verdictTones[s.Verdict]
	}
	return p.write(out)
}

func unmetExpectation(position int, step result.Step) string {
	text := fmt.Sprintf("The expectation of step %d is undecided", position+1)
	if step.Verdict == result.Failed {
		text = fmt.Sprintf("The expectation of step %d failed", position+1)
	}
	var objects []string
	for _, f := range byUrgency(step.Findings) {
		decides := f.Blocks && f.Undecided == (step.Verdict == result.Undecided)
		if decides && f.Object != "" && !slices.Contains(objects, f.Object) {
			objects = append(objects, f.Object)
		}
	}
	if objects == nil {
		return text + "."
	}
	return text + ", for " + result.Enumerate(objects, "objects") + "."
}

func darkWorkloads(step result.Step) []string {
	var names []string
	for i := range step.Workloads {
		if w := &step.Workloads[i]; w.IsDark() {
			names = append(names, w.String())
		}
	}
	return names
}

func stepCells(position int, step result.Step, summary stepSummary) []pageCell {
	var down []string
	for _, c := range step.Clusters {
		if !c.Ready {
			down = append(down, c.Name)
		}
	}
	var stranded int64
	for _, w := range step.Workloads {
		stranded += w.Stranded
	}
	return []pageCell{
		{Text: fmt.Sprintf("%d. %s", position+1, step.Step)},
		{Text: string(step.Verdict), Tone: verdictTones[step.Verdict]},
		namesCell(summary.dark, bad),
		{Text: result.Enumerate(down, "clusters"), Tone: bad},
		{Text: summary.runningText()},
		{Text: numberOrBlank(stranded), Tone: bad},
		{Text: numberOrBlank(summary.pending), Tone: bad},
		{Text: number(summary.changed)},
	}
}

// namesCell counts some names, and lists them once it is clicked.
func namesCell(names []string, t tone) pageCell {
	return pageCell{Text: numberOrBlank(int64(len(names))), Tone: t, More: names}
}

func (p *fleetPage) statusRow(w *result.WorkloadStatus) heatRow {
	row := p.workloadRow(&w.Workload)
	switch {
	case w.IsDark():
		row.Status = "No pod serves"
		row.Notes = append(row.Notes, "Karmada's own status for it is "+w.Status+", which does not say that pods run")
		row.addProblem(goesDark)
	case w.MinServing == 0 && w.ShouldServe() && w.Exact:
		row.addProblem(canGoDark)
	case w.MinServing == 0 && w.ShouldServe():
		row.addProblem(notProvenSafe)
	}
	if w.IsDark() && w.Status != scheduled {
		row.Status += "; " + statusText(&w.Workload)
	}
	if w.Serving > 0 {
		row.Status += "; serving " + servingText(*w)
	}
	if w.Stranded > 0 {
		row.Status += "; stranded " + number(w.Stranded)
		row.Notes = append(row.Notes, "What to do: Spread it over more clusters, or let failover move it.")
		row.addProblem(isStranded)
		row.weight += w.Stranded
	}
	if w.Changed && !w.MakesNoPods {
		row.addProblem(isChanged)
	}
	row.Command = "" // explain knows nothing of the steps
	return row
}
