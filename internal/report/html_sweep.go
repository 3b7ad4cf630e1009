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
	p := newFleetPage("whatif", "", s.Assumptions, nil)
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
	p.concludeSweep(s)
	return p.write(out)
}

func (p *fleetPage) concludeSweep(s *result.Sweep) {
	p.Summary = result.Plural(len(s.Failures), "failure") + " tried."
	if len(s.Failures) == 0 {
		return
	}
	darkening := 0
	for _, f := range s.Failures {
		if slices.ContainsFunc(f.Workloads, func(w result.Survivor) bool { return w.CanGoDark() }) {
			darkening++
		}
	}
	if darkening > 0 {
		p.Summary = fmt.Sprintf("%d of %s can leave a workload dark.", darkening, result.Plural(len(s.Failures), "failure"))
		p.Tone = bad
		var dark []string
		for _, row := range p.Views[0].Rows {
			if slices.Contains(row.problems, canGoDark) {
				dark = append(dark, row.Name)
			}
		}
		p.About = []string{
			"Can be left with no pod that serves: " + result.Enumerate(dark, "workloads") + ".",
			"To mend that, spread each over more clusters or regions. A survives rule lets check keep it so.",
		}
	}
	worst := s.Failures[0]
	p.Summary += fmt.Sprintf(" The worst is %s. Replicas lost: %s.", failureName(worst), replicasLostText(worst))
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
