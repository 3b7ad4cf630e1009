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

// SweepPage is Sweep as a web page: a table of the failures, and a heat map with a column for each.
func SweepPage(out io.Writer, s *result.Sweep) error {
	p := newFleetPage("whatif", sweepSummary(s), s.Assumptions, nil)
	p.Failures = &pageTable{
		Title: "Failures, the worst first",
		Header: []string{
			"Failed", "Can go dark", "Replicas lost", "Likely lost", "Workloads hit", "Not proven safe", "Clusters that fill up",
		},
	}
	byName := map[string]*heatRow{}
	for _, f := range s.Failures {
		p.Failures.Rows = append(p.Failures.Rows, failureCells(f))
		column := p.column(failureName(f))
		for _, w := range f.Workloads {
			name := w.String()
			if byName[name] == nil {
				byName[name] = &heatRow{Name: name, File: w.File, Status: servingBeforeText(w)}
			}
			byName[name].addLoss(column, w)
		}
	}
	var rows []heatRow
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		rows = append(rows, *byName[name])
	}
	p.Views = []view{newView(rows, s.Findings, s.Clusters)}
	p.About = darkNotes(rows)
	if p.About != nil {
		p.Tone = bad
	}
	p.Next = commandText("capacity", "--survive", cmp.Or(s.Kind, "cluster"))
	return p.write(out)
}

// darkNotes names the workloads that some failure can leave dark, and says what to do.
func darkNotes(rows []heatRow) []string {
	var dark []string
	for _, row := range rows {
		if slices.Contains(row.problems, canGoDark) {
			dark = append(dark, row.Name)
		}
	}
	if dark == nil {
		return nil
	}
	return []string{
		"Can go dark: " + result.Enumerate(dark, "workloads") + ".",
		"To mend that, spread each over more clusters or regions. A survives rule lets check keep it so.",
	}
}

func servingBeforeText(w result.Survivor) string {
	if w.Before == 0 {
		return "not sure to serve even before"
	}
	return "serves at least " + number(w.Before) + " before"
}

func failureName(f result.Failure) string { return strings.Join(f.Failed, ", ") }

func replicasLostText(f result.Failure) string {
	lost := cmp.Or(upToText(f.ExpectedLost, f.Lost), "0")
	if f.MaxDisplaced > 0 {
		lost += fmt.Sprintf(", and up to %d that failover moves", f.MaxDisplaced)
	}
	return lost
}

func failureCells(f result.Failure) []pageCell {
	dark, unproven := darkAfter(f)
	return []pageCell{
		{Text: failureName(f)},
		namesCell(dark, bad),
		{Text: replicasLostText(f)},
		{Text: likelyLostText(f)},
		{Text: number(len(f.Workloads))},
		namesCell(unproven, warning),
		namesCell(f.Full, warning),
	}
}

// The last number of a lossCell.
const (
	cellSurvives = iota
	cellNotProvenSafe
	cellCanGoDark
)

// addLoss adds a lossCell: what one failure takes from a workload, and what is left of it.
func (r *heatRow) addLoss(column int, w result.Survivor) {
	var fate int64 = cellSurvives
	switch {
	case w.CanGoDark():
		fate = cellCanGoDark
		r.addProblem(canGoDark)
	case w.NotProvenSafe():
		fate = cellNotProvenSafe
		r.addProblem(notProvenSafe)
	}
	r.Cells = append(r.Cells, [7]int64{int64(column), w.ExpectedLost, w.Lost, w.MaxDisplaced, w.Expected, w.Serving, fate})
	r.weight = max(r.weight, w.ExpectedLost)
	if w.LikelyServing != nil && w.Serving != w.Expected {
		r.remark(column, "likely left: "+likelyCountText(w.LikelyServing))
	}
}
