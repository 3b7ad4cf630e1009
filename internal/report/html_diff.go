package report

import (
	"cmp"
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

// DiffPage is Diff as a web page.
func DiffPage(out io.Writer, d *result.Diff) error {
	p := newFleetPage("diff", diffSummary(d), d.Assumptions, d.Clusters)
	rows := make([]heatRow, len(d.Workloads))
	for i := range d.Workloads {
		rows[i] = p.diffRow(&d.Workloads[i])
	}
	v := newView(rows, d.Findings, d.Clusters)
	v.addList("Rollouts", rolloutNotes(d))
	v.addList(reschedulingTitle, reschedulingNotes(d))
	p.Views = []view{v}
	if d.Coverage != nil {
		p.About = append(judgedBy(&result.Check{Coverage: d.Coverage}), coverageLine(d.Coverage))
	}
	if d.Incomplete {
		p.Tone = warning
	}
	p.Next = commandText("check")
	p.Tables = coverageTables(d.Coverage)
	return p.write(out)
}

func (p *fleetPage) diffRow(w *result.WorkloadDiff) heatRow {
	row := heatRow{
		Name:   w.String(),
		File:   w.File,
		Status: changeText(w),
		Notes:  diffNotes(w),
		Bounds: !w.Exact,
		Copied: w.CopiedWhole,
		Varies: w.Varies,
	}
	if w.Status.After != "" {
		row.Status = w.Status.After + "; " + row.Status
		row.Command = commandText("explain", row.Name)
	}
	after := result.Workload{Status: cmp.Or(w.Status.After, scheduled)}
	for _, c := range w.Clusters {
		column := p.column(c.Name)
		row.add(heatCell{
			column: column, value: int64(c.After), least: int64(c.Min), most: int64(c.Max),
			pending: c.Pending, maxPending: c.MaxPending, before: int64(c.Before),
		})
		usualPods := [2]int64{int64(c.Before), int64(c.After)}
		if w.CopiedWhole { // a diff counts a copy as 1, with or without pods
			row.remark(column, "copy")
			usualPods = [2]int64{}
		}
		if [2]int64{c.EffectiveBefore, c.EffectiveAfter} != usualPods {
			row.remark(column, "runs "+number(c.EffectiveBefore)+" → "+number(c.EffectiveAfter))
		}
		after.Clusters = append(after.Clusters,
			result.ClusterPlacement{Min: c.Min, Max: c.Max, Pending: c.Pending, MaxPending: c.MaxPending})
	}
	row.addAttention(&after)
	if w.Removed > 0 {
		row.addProblem(losesReplicas)
	}
	row.addProblem(problem{isChanged.rank, w.Change})
	row.weight += w.Removed + w.Moved
	return row
}
