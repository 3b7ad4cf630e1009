package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Simulation writes each run's means, and its ticks if there is a series.
func Simulation(out io.Writer, s *result.Simulation, style Style) error {
	p := &page{Style: style, out: out}
	p.line("%s", simulationSummary(s))
	header, rows := meansTable(s)
	p.table(header, rows)
	rows = nil
	for _, r := range s.Runs {
		for _, t := range r.Series {
			rows = append(rows, append([]string{r.Strategy, trigger(r), count(t.Tick)}, measureTexts(&t.Measures, nil)...))
		}
	}
	header, _ = meansTable(s)
	p.table(slices.Insert(header, 2, "TICK"), rows)
	p.list("Assumptions", s.Assumptions)
	return p.err
}

func simulationSummary(s *result.Simulation) string {
	text := fmt.Sprintf("%s, %s a tick. Means for each tick from %d to %d", result.Plural(s.Servers, "server"), result.Plural(s.Arrivals, "task"), s.WarmUp+1, s.Ticks)
	if s.Repeat > 1 {
		text += fmt.Sprintf(", over %d seeds, with 95%% confidence intervals", s.Repeat)
	}
	return text + "."
}

func trigger(r result.Run) string { return strings.TrimPrefix(r.Rebalance, "none") }

func meansTable(s *result.Simulation) (header []string, rows [][]string) {
	for _, r := range s.Runs {
		rows = append(rows, append([]string{r.Strategy, trigger(r)}, measureTexts(&r.Measures, r.Interval)...))
	}
	return strings.Fields("STRATEGY REBALANCE " + strings.ToUpper(strings.Join(result.MeasureNames[:], " "))), rows
}

func measureTexts(m, interval *result.Measures) (texts []string) {
	for k, value := range m.Fields() {
		places := [...]int{3, 3, 3, 3, 3, 5, 1, 1}[k]
		if texts = append(texts, strconv.FormatFloat(*value, 'f', places, 64)); interval != nil {
			texts[k] += "±" + strconv.FormatFloat(*interval.Fields()[k], 'f', places, 64)
		}
	}
	return texts
}

// SimulationCSV writes a row for each run or, if there is a series, for each of its ticks.
func SimulationCSV(out io.Writer, s *result.Simulation) error {
	numbers := func(m *result.Measures) (texts []string) {
		for k := 0; m != nil && k < len(result.MeasureNames); k++ {
			texts = append(texts, strconv.FormatFloat(*m.Fields()[k], 'g', 8, 64))
		}
		return texts
	}
	rows := [][]string{append([]string{"strategy", "rebalance"}, result.MeasureNames[:]...)}
	for _, r := range s.Runs {
		if r.Series == nil {
			rows = append(rows, slices.Concat([]string{r.Strategy, r.Rebalance}, numbers(&r.Measures), numbers(r.Interval)))
		}
		for _, t := range r.Series {
			rows = append(rows, append([]string{r.Strategy, r.Rebalance, count(t.Tick)}, numbers(&t.Measures)...))
		}
	}
	if s.Runs[0].Series != nil {
		rows[0] = slices.Insert(rows[0], 2, "tick")
	}
	for k := 0; s.Runs[0].Series == nil && s.Repeat > 1 && k < len(result.MeasureNames); k++ {
		rows[0] = append(rows[0], result.MeasureNames[k]+"_ci95")
	}
	return csv.NewWriter(out).WriteAll(rows)
}
