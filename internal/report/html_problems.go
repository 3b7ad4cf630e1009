package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// problem is one reason to look at a row. Its rank is on the scale of Attention, which pages extend upwards.
type problem struct {
	rank int
	name string
}

// These are the problems that Attention cannot know from a workload's placement alone.
var (
	isFailing     = problem{isRefused + 3, "failing"}
	goesDark      = problem{isRefused + 2, "dark"}
	canGoDark     = problem{isRefused + 1, "can go dark"}
	hasAnError    = problem{isRefused, "with an error"}
	isStranded    = problem{isInTrouble, "pods stranded"}
	notProvenSafe = problem{mayBeRefused, "not proven safe"}
	isUndecided   = problem{mayBePending, "undecided"}
	hasAWarning   = problem{isNotPropagated, "with a warning"}
	losesReplicas = problem{isNotPropagated, "losing replicas"}
	leavesCluster = problem{varies, "leaving a cluster"}
	hasANote      = problem{varies, "with a note"}
	isNew         = problem{varies, "new"}
	isChanged     = problem{varies, "changed"}
)

func (p problem) tone() tone {
	switch {
	case p.rank >= isInTrouble:
		return bad
	case p.rank > varies:
		return warning
	}
	return ""
}

func worseProblemFirst(a, b problem) int {
	return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.name, b.name))
}

func findingProblem(f result.Finding) problem {
	switch {
	case f.Undecided:
		return isUndecided
	case f.Blocks:
		return isFailing
	case f.Severity == result.Error:
		return hasAnError
	case f.Severity == result.Warning:
		return hasAWarning
	}
	return hasANote
}

func (r *heatRow) addProblem(p problem) {
	if p.rank > isFine && !slices.Contains(r.problems, p) {
		r.problems = append(r.problems, p)
	}
}

// addFindings gives each row the problems of the findings about it.
func addFindings(rows []heatRow, findings []result.Finding) {
	byObject := map[string][]result.Finding{}
	for _, f := range findings {
		byObject[f.Object] = append(byObject[f.Object], f)
	}
	for i := range rows {
		row := &rows[i]
		for _, f := range byObject[row.Name] {
			row.addProblem(findingProblem(f))
		}
	}
}

// worstRowsFirst sorts rows by their worst problem, then by their next, and so on. It also fills in their Problems.
func worstRowsFirst(rows []heatRow) []heatRow {
	for i := range rows {
		row := &rows[i]
		slices.SortFunc(row.problems, worseProblemFirst)
		for _, p := range row.problems {
			row.Problems = append(row.Problems, p.name)
		}
	}
	byRank := func(a, b problem) int { return cmp.Compare(a.rank, b.rank) }
	slices.SortStableFunc(rows, func(a, b heatRow) int {
		return cmp.Or(slices.CompareFunc(b.problems, a.problems, byRank), cmp.Compare(b.weight, a.weight))
	})
	return rows
}

// problemCount is how many rows have a problem. A row counts for each of its problems.
type problemCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Tone  tone   `json:"tone,omitempty"`
}

func countProblems(rows []heatRow) []problemCount {
	counts := map[problem]int{}
	for _, row := range rows {
		for _, p := range row.problems {
			counts[p]++
		}
	}
	var list []problemCount
	for _, p := range slices.SortedFunc(maps.Keys(counts), worseProblemFirst) {
		list = append(list, problemCount{Name: p.name, Count: counts[p], Tone: p.tone()})
	}
	return list
}
