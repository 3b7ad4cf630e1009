package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/karmadapn/karmadapn/internal/common/prose"
	"github.com/karmadapn/karmadapn/internal/result"
)

const (
	// columnGap is the number of spaces between columns, as in kubectl.
	columnGap = 3
	// maxTableRows is where a long table is cut.
	maxTableRows = 50
	// namesInCell is how many names a cell lists before it counts the rest.
	namesInCell = 3
)

// table writes rows in aligned columns, as kubectl does. A column that is empty in every row is left out.
func (t *textWriter) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	t.gap()
	columns := usedColumns(rows)
	var text bytes.Buffer
	aligned := tabwriter.NewWriter(&text, 0, 0, columnGap, ' ', 0)
	cells := make([]string, len(columns))
	for _, row := range slices.Concat([][]string{header}, rows) {
		for i, column := range columns {
			cells[i] = Plain(row[column])
		}
		_, _ = io.WriteString(aligned, strings.Join(cells, "\t")+"\n") // Writing to memory cannot fail.
	}
	_ = aligned.Flush()
	for line := range strings.Lines(text.String()) {
		t.raw(strings.TrimRight(line, " \n") + "\n")
	}
}

// usedColumns returns the positions of the columns that have text in some row.
func usedColumns(rows [][]string) []int {
	var used []int
	for column := range rows[0] {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
			used = append(used, column)
		}
	}
	return used
}

// longTable is table, cut after some rows unless the style is wide.
func (t *textWriter) longTable(header []string, rows [][]string) {
	most := t.limit(maxTableRows)
	if len(rows) <= most+1 {
		t.table(header, rows)
		return
	}
	t.table(header, rows[:most])
	t.line("-o wide lists the other %d too.", len(rows)-most)
}

// fewNames is someNames for a narrow cell, such as "20 workloads (a, ...)".
func (t *textWriter) fewNames(names []string, noun string) string {
	const narrow = 36
	if all := strings.Join(names, ", "); t.Wide || len(names) <= 1 || len(all) <= narrow {
		return all
	}
	return fmt.Sprintf("%d %s (%s, ...)", len(names), noun, names[0])
}

// sharesText is like "a 5, b 5 and 3 more", with the largest shares first.
func (t *textWriter) sharesText(shares result.Shares) string {
	largestFirst := slices.SortedStableFunc(slices.Values(shares), func(a, b result.Share) int {
		return cmp.Compare(b.Replicas, a.Replicas)
	})
	texts := make([]string, len(shares))
	for i, s := range largestFirst {
		texts[i] = s.Cluster + " " + number(s.Replicas)
	}
	return t.someNames(texts)
}

// someNames lists names in a cell, and counts those beyond the first few. It never says "and 1 more".
func (t *textWriter) someNames(names []string) string {
	if t.Wide || len(names) <= namesInCell+1 {
		return strings.Join(names, ", ")
	}
	return prose.FirstFew(namesInCell, names)
}

func number[T ~int | ~int32 | ~int64](n T) string {
	return strconv.FormatInt(int64(n), 10)
}

// numberOrBlank leaves a cell empty for zero, so that a column of zeros is left out.
func numberOrBlank[T ~int32 | ~int64](n T) string {
	if n <= 0 {
		return ""
	}
	return number(n)
}

func yesOrBlank(yes bool) string {
	if yes {
		return "yes"
	}
	return ""
}

// withDetail returns "text: detail", or the text alone if there is no detail.
func withDetail(text, detail string) string {
	return strings.TrimSuffix(text+": "+detail, ": ")
}
