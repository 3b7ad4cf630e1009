package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// maxListedOutcomes is how many of a workload's outcomes its notes spell out.
const maxListedOutcomes = 5

// heatRow is one workload in the heat map.
type heatRow struct {
	Name     string   `json:"name"`
	File     string   `json:"file,omitempty"`
	Status   string   `json:"status"`
	Problems []string `json:"problems,omitempty"`
	// Notes shows once the name is clicked, and ends with Command.
	Notes   []string `json:"notes,omitempty"`
	Command string   `json:"command,omitempty"`
	// Cells has each heatCell or lossCell as an array, which keeps the page of a large fleet small.
	Cells [][7]int64 `json:"cells"`
	// Remarks has more lines for some cells, by their column.
	Remarks map[int][]string `json:"remarks,omitempty"`
	// Elsewhere bounds the replicas and the pending pods of each cell that is not listed.
	Elsewhere [2]int64 `json:"elsewhere,omitzero"`
	// Bounds is true if the ranges may be wider than the truth.
	Bounds bool     `json:"bounds,omitzero"`
	Copied bool     `json:"copied,omitzero"`
	Varies []string `json:"varies,omitempty"`

	problems []problem
	// weight orders the rows whose problems are equally bad. The highest comes first.
	weight int64
}

// heatCell is the replicas in the expected run, with their range over every run.
type heatCell struct {
	column              int
	value, least, most  int64
	pending, maxPending int64
	// before is the earlier value, or noEarlierValue.
	before int64
}

const noEarlierValue = -1

func (r *heatRow) add(c heatCell) {
	r.Cells = append(r.Cells, [7]int64{int64(c.column), c.value, c.least, c.most, c.pending, c.maxPending, c.before})
	r.weight += c.pending
}

func (r *heatRow) remark(column int, text string) {
	if r.Remarks == nil {
		r.Remarks = map[int][]string{}
	}
	r.Remarks[column] = append(r.Remarks[column], text)
}

func (p *fleetPage) workloadRow(w *result.Workload) heatRow {
	row := heatRow{
		Name:      w.String(),
		File:      w.File,
		Status:    statusText(w),
		Notes:     slices.Concat(workloadNotes(w), policyNotes(w), outcomeNotes(w)),
		Command:   commandText("explain", w.String()),
		Elsewhere: [2]int64{int64(w.ElsewhereMax), w.ElsewhereMaxPending},
		Bounds:    !w.Exact,
		Copied:    w.CopiedWhole,
		Varies:    w.Varies,
	}
	row.addAttention(w)
	if w.MakesNoPods {
		row.weight = -1
	}
	for _, c := range w.Clusters {
		row.addPlacement(p.column(c.Name), c)
	}
	for _, removed := range w.RemovedFrom {
		row.add(heatCell{column: p.column(removed.Cluster), before: int64(removed.Replicas)})
		row.remark(p.column(removed.Cluster), "removed")
		row.addProblem(leavesCluster)
	}
	return row
}

// addAttention gives a row the problem that the text reports name, and says what to do about it.
func (r *heatRow) addAttention(w *result.Workload) {
	rank, name := Attention(w)
	r.addProblem(problem{rank, name})
	switch rank {
	case isRefused:
		r.Notes = append(r.Notes, "What to do: "+fixes["unschedulable"])
	case isPending:
		r.Notes = append(r.Notes, "What to do: "+fixes["pending"])
	}
}

func (r *heatRow) addPlacement(column int, c result.ClusterPlacement) {
	before := int64(c.Before)
	if before == 0 {
		before = noEarlierValue
	}
	r.add(heatCell{
		column: column, value: int64(c.Replicas), least: int64(c.Min), most: int64(c.Max),
		pending: c.Pending, maxPending: c.MaxPending, before: before,
	})
	switch {
	case c.Idle:
		r.remark(column, "no pods")
	case c.Effective != int64(c.Replicas):
		r.remark(column, "runs "+number(c.Effective))
	}
	if c.Likely != nil && c.Min != c.Max {
		r.remark(column, number(c.LikelyReplicas)+" "+inRunsText(c.LikelyProbability))
	}
	if c.Likely != nil && c.PendingProbability != nil && c.MaxPending > 0 {
		r.remark(column, "pending "+inRunsText(*c.PendingProbability))
	}
	if c.Nearness != nil && c.TooFar {
		r.remark(column, "too far")
	}
}

func policyNotes(w *result.Workload) []string {
	if w.Policy == nil {
		return nil
	}
	return []string{withDetail("Placed by "+w.Policy.String(), w.Strategy)}
}

// outcomeNotes spells out the likeliest outcomes of a workload that has several or, without odds, the first.
func outcomeNotes(w *result.Workload) []string {
	var notes []string
	switch {
	case len(w.Odds) > 1:
		for _, chance := range w.Odds[:min(len(w.Odds), maxListedOutcomes)] {
			notes = append(notes, fmt.Sprintf("In %s of runs: %s", result.Percent(chance.Probability), chanceText(chance.Outcome)))
		}
	case len(w.Outcomes) > 1:
		count := max(int64(len(w.Outcomes)), w.OutcomeCount)
		for i, outcome := range w.Outcomes[:min(len(w.Outcomes), maxListedOutcomes)] {
			notes = append(notes, fmt.Sprintf("Outcome %d of %d: %s", i+1, count, chanceText(outcome)))
		}
	}
	return notes
}

// chanceText is "east 2, west 1", with the status if that is not Scheduled.
func chanceText(o result.Outcome) string {
	const maxShares = 12
	var shares []string
	for _, share := range o.Clusters[:min(len(o.Clusters), maxShares)] {
		shares = append(shares, share.Cluster+" "+number(share.Replicas))
	}
	if hidden := len(o.Clusters) - len(shares); hidden > 0 {
		shares = append(shares, "and "+result.Plural(hidden, "more cluster"))
	}
	if o.Status == scheduled && shares != nil {
		return strings.Join(shares, ", ")
	}
	return withDetail(o.Status, strings.Join(shares, ", "))
}

// causeRemedies says what to do about each of causes.
var causeRemedies = map[string]string{
	"tie":     "To avoid it, choose a count of replicas that the weights divide evenly.",
	"order":   "To narrow it, apply in waves (karmadapn plan), or use static weights, which do not depend on room.",
	"refresh": "If you wait for the summaries to refresh between workloads, say so with --timing settled.",
}

// causeNotes explains why some rows vary, and what to do about it.
func causeNotes(rows []heatRow) []string {
	hasCause := func(name string) bool {
		return slices.ContainsFunc(rows, func(r heatRow) bool { return slices.Contains(r.Varies, name) })
	}
	var notes []string
	for _, cause := range causes {
		if hasCause(cause.name) {
			notes = append(notes, fmt.Sprintf("%s: %s. %s", cause.name, cause.meaning, causeRemedies[cause.name]))
		}
	}
	if hasCause("earlier steps") {
		notes = append(notes, "earlier steps: they can end in several ways, and this step starts from each. "+
			"Real bindings in --state settle most of that.")
	}
	return notes
}
