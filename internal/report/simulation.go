package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Simulation writes each run's means, and its ticks if there is a series.
func Simulation(out io.Writer, s *result.Simulation, style Style) error {
	t := &textWriter{Style: style, out: out}
	t.line("%s", simulationConclusion(s))
	t.line("%s", simulationSummary(s))
	t.table(measuresHeader("STRATEGY", "REBALANCE"), meansRows(s))
	t.line("CPU and MEMORY are the shares in use. IMBALANCE and ENTROPY are lower where the load is more even.")
	t.table(measuresHeader("STRATEGY", "REBALANCE", "TICK"), seriesRows(s))
	t.assumptions(s.Assumptions)
	t.next("simulate", "-o", "html")
	return t.err
}

// simulationConclusion names the run that refuses the fewest replicas, and of those the one with the most even load.
func simulationConclusion(s *result.Simulation) string {
	best := slices.MinFunc(s.Runs, func(a, b result.Run) int {
		return cmp.Or(cmp.Compare(a.Refused, b.Refused), cmp.Compare(a.Imbalance, b.Imbalance))
	})
	name := best.Strategy + inBrackets(triggerOrBlank(best))
	if len(s.Runs) == 1 {
		return fmt.Sprintf("%s refuses %.1f replicas a tick.", name, best.Refused)
	}
	return fmt.Sprintf("%s does best, by refused replicas (%.1f a tick) and then by imbalance.", name, best.Refused)
}

func simulationSummary(s *result.Simulation) string {
	text := fmt.Sprintf("%s, %s a tick. Means for each tick from %d to %d",
		result.Plural(s.Servers, "server"), result.Plural(s.Arrivals, "task"), s.WarmUp+1, s.Ticks)
	if s.Repeat > 1 {
		text += fmt.Sprintf(", over %d seeds, with 95%% confidence intervals", s.Repeat)
	}
	return text + "."
}

// measuresHeader returns some leading columns, followed by one for each measure.
func measuresHeader(leading ...string) []string {
	header := slices.Clone(leading)
	for _, name := range result.MeasureNames {
		header = append(header, strings.ToUpper(name))
	}
	return header
}

func meansRows(s *result.Simulation) [][]string {
	var rows [][]string
	for _, r := range s.Runs {
		row := []string{r.Strategy, triggerOrBlank(r)}
		rows = append(rows, append(row, measureTexts(&r.Measures, r.Interval)...))
	}
	return rows
}

func seriesRows(s *result.Simulation) [][]string {
	var rows [][]string
	for _, r := range s.Runs {
		for _, tick := range r.Series {
			row := []string{r.Strategy, triggerOrBlank(r), number(tick.Tick)}
			rows = append(rows, append(row, measureTexts(&tick.Measures, nil)...))
		}
	}
	return rows
}

// triggerOrBlank is empty for a run that never rebalances, so that the column is left out if none does.
func triggerOrBlank(r result.Run) string {
	if r.Rebalance == "none" {
		return ""
	}
	return r.Rebalance
}

// decimalPlaces is in the order of result.MeasureNames. The imbalance is small, and the last two count replicas.
var decimalPlaces = [len(result.MeasureNames)]int{3, 3, 3, 3, 3, 5, 1, 1}

// measureTexts writes each measure, with its confidence interval unless that is nil.
func measureTexts(m, interval *result.Measures) []string {
	var texts []string
	for i, value := range m.Fields() {
		text := strconv.FormatFloat(*value, 'f', decimalPlaces[i], 64)
		if interval != nil {
			text += "±" + strconv.FormatFloat(*interval.Fields()[i], 'f', decimalPlaces[i], 64)
		}
		texts = append(texts, text)
	}
	return texts
}
