package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// table writes rows in aligned columns, as kubectl does. A column that is
// empty in every row is left out.
func (p *page) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.gap()
	rows = slices.Insert(rows, 0, header)
	for column := len(header) - 1; column >= 0; column-- {
		used := slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" })
		for i, row := range rows {
			if row[column] = Plain(row[column]); !used {
				rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	var text bytes.Buffer
	aligned := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		_, _ = io.WriteString(aligned, strings.Join(row, "\t")+"\n") // into memory
	}
	_ = aligned.Flush()
	for line := range bytes.Lines(text.Bytes()) {
		_, _ = p.Write(append(bytes.TrimRight(line, " \n"), '\n')) // p keeps the error
	}
}

// maxTableRows is where a long table is cut.
const maxTableRows = 50

// longTable is table, cut after some rows unless the style is wide.
func (p *page) longTable(header []string, rows [][]string) {
	if p.Wide || len(rows) <= maxTableRows {
		p.table(header, rows)
		return
	}
	p.table(header, rows[:maxTableRows:maxTableRows])
	p.line("-o wide lists the other %d too.", len(rows)-maxTableRows)
}

// some lists names in a cell, and counts those beyond the first few.
func (p *page) some(names []string) string {
	if len(names) > 4 && !p.Wide {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:3], ", "), len(names)-3)
	}
	return strings.Join(names, ", ")
}
