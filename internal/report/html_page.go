package report

import (
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

// fleetPage is what fleet.js draws. All counting, ranking and wording is done here, and the scripts only filter and page.
type fleetPage struct {
	Command string `json:"command"`
	Summary string `json:"summary"`
	Tone    tone   `json:"tone,omitempty"`
	// About has the sentences under the summary.
	About []string `json:"about,omitempty"`
	// Steps has a row for each view of a scenario, and FirstView is the one that shows at first.
	Steps     *pageTable `json:"steps,omitempty"`
	FirstView int        `json:"firstView,omitzero"`
	// Failures has a row for each column of a sweep. The cells of the heat map are then lossCells.
	Failures *pageTable `json:"failures,omitempty"`
	// Columns names the columns of the heat map, and Views has its rows: once, or for each step of a scenario.
	Columns []string `json:"columns"`
	Views   []view   `json:"views"`
	// Tables are folded, at the end of the page.
	Tables      []pageTable `json:"tables,omitempty"`
	Assumptions []string    `json:"assumptions"`
	// Next is the command to run after this one, without its input flags.
	Next string `json:"next,omitempty"`

	// positions finds a name in Columns.
	positions map[string]int
}

// view is the fleet at one time. Its problems, findings, rows and clusters have the worst first.
type view struct {
	Title    string         `json:"title,omitempty"`
	Problems []problemCount `json:"problems"`
	Findings []pageFinding  `json:"findings"`
	Rows     []heatRow      `json:"rows"`
	// Causes explains why the rows vary.
	Causes []string `json:"causes,omitempty"`
	// Lists has the other things that the text says.
	Lists []pageList `json:"lists,omitempty"`
	// ClusterUse has a row for each of Clusters.
	Clusters   []result.ClusterUse `json:"clusters"`
	ClusterUse pageTable           `json:"clusterUse"`
}

type pageList struct {
	Title string   `json:"title"`
	Items []string `json:"items"`
}

// tone is how something is coloured. The words always say the same.
type tone string

const (
	good    tone = "good"
	warning tone = "warn"
	bad     tone = "bad"
)

var verdictTones = map[result.Verdict]tone{
	result.Passed: good, result.Undecided: warning, result.Failed: bad, result.Invalid: bad,
}

// pageTable is a table of text. A column that is empty in every row is not shown.
type pageTable struct {
	Title  string       `json:"title"`
	Header []string     `json:"header"`
	Rows   [][]pageCell `json:"rows"`
}

type pageCell struct {
	Text string `json:"text"`
	Tone tone   `json:"tone,omitempty"`
	// More shows once the text is clicked.
	More []string `json:"more,omitempty"`
}

func plainCells(texts ...string) []pageCell {
	cells := make([]pageCell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

func newFleetPage(command, summary string, assumptions []string, clusters []result.ClusterUse) *fleetPage {
	p := &fleetPage{Command: command, Summary: summary, Assumptions: assumptions, positions: map[string]int{}}
	for _, c := range clusters {
		p.column(c.Name)
	}
	return p
}

// column returns the position of a column, and adds the column if it is new.
func (p *fleetPage) column(name string) int {
	position, known := p.positions[name]
	if !known {
		position = len(p.Columns)
		p.positions[name] = position
		p.Columns = append(p.Columns, name)
	}
	return position
}

// newView ranks some rows by their problems and by the findings about them.
func newView(rows []heatRow, findings []result.Finding, clusters []result.ClusterUse) view {
	addFindings(rows, findings)
	v := view{Rows: worstRowsFirst(rows), Problems: countProblems(rows), Causes: causeNotes(rows)}
	for _, f := range byUrgency(findings) {
		v.Findings = append(v.Findings, newPageFinding(f))
	}
	v.Clusters, v.ClusterUse = clusterUseTable(clusters)
	return v
}

func (v *view) addList(title string, items []string) {
	if len(items) > 0 {
		v.Lists = append(v.Lists, pageList{title, items})
	}
}

type pageFinding struct {
	Severity string   `json:"severity"`
	Tone     tone     `json:"tone,omitempty"`
	Rule     string   `json:"rule"`
	Object   string   `json:"object"`
	Position string   `json:"position"`
	Message  string   `json:"message"`
	Odds     string   `json:"odds,omitempty"`
	Fix      string   `json:"fix,omitempty"`
	Command  string   `json:"command,omitempty"`
	Trace    []string `json:"trace,omitempty"`
}

func newPageFinding(f result.Finding) pageFinding {
	fix, command := remedy(f)
	return pageFinding{
		Severity: severityText(f), Tone: findingProblem(f).tone(), Rule: f.Rule, Object: f.Object, Position: position(f),
		Message: f.Message, Odds: findingOddsText(f), Fix: fix, Command: command, Trace: f.Trace,
	}
}

func commandText(words ...string) string {
	return "karmadapn " + shellWords(words...)
}

func (p *fleetPage) write(out io.Writer) error {
	return writePage(out, p.Command, p, "findings.js", "heat.js", "clusters.js", "fleet.js")
}
