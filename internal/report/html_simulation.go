package report

import (
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

// simulationPage is what simulate.js draws.
type simulationPage struct {
	Summary     string        `json:"summary"`
	About       string        `json:"about"`
	Means       pageTable     `json:"means"`
	Measures    []measure     `json:"measures"`
	Runs        []animatedRun `json:"runs"`
	Series      pageTable     `json:"series"`
	Assumptions []string      `json:"assumptions"`
}

type animatedRun struct {
	Name   string         `json:"name"`
	Frames []result.Frame `json:"frames"`
	Curve  []result.Tick  `json:"curve"`
}

// measure explains one of result.MeasureNames.
type measure struct {
	Name    string `json:"name"`
	Better  string `json:"better"`
	Meaning string `json:"meaning"`
}

const (
	lowerIsBetter = "lower is better"
	describesLoad = "describes the load"
)

var measures = [len(result.MeasureNames)]measure{
	{"cpu", describesLoad, "The mean share of CPU in use. It is lower where replicas are refused."},
	{"memory", describesLoad, "The mean share of memory in use."},
	{"entropy", lowerIsBetter, "How scattered the servers are in their use of CPU and memory, from 0 (all alike) to 1. " +
		"A strategy that refuses much leaves servers empty, and so looks even."},
	{"temperature", describesLoad, "How much load comes and goes in a tick, for each server."},
	{"momentum", lowerIsBetter, "How much a server's use changes in a tick."},
	{"imbalance", lowerIsBetter, "The variance of the servers' loads. At 0 all are equally full."},
	{"refused", lowerIsBetter, "The replicas in a tick that found no room. Compare this first."},
	{"migrations", lowerIsBetter, "The replicas that rebalancing moves in a tick. They are the cost of a lower imbalance."},
}

// SimulationPage shows the strategies side by side, over time.
func SimulationPage(out io.Writer, s *result.Simulation) error {
	page := simulationPage{
		Summary:     simulationConclusion(s),
		About:       simulationSummary(s),
		Means:       measuresTable("Means", meansRows(s), "STRATEGY", "REBALANCE"),
		Measures:    measures[:],
		Series:      measuresTable("Every tick", seriesRows(s), "STRATEGY", "REBALANCE", "TICK"),
		Assumptions: s.Assumptions,
	}
	for _, r := range s.Runs {
		name := r.Strategy
		if trigger := triggerOrBlank(r); trigger != "" {
			name += ", " + trigger
		}
		page.Runs = append(page.Runs, animatedRun{Name: name, Frames: r.Frames, Curve: r.Curve})
	}
	return writePage(out, "simulate", page, "simulate.js")
}

func measuresTable(title string, rows [][]string, leading ...string) pageTable {
	table := pageTable{Title: title, Header: sentenceCase(measuresHeader(leading...))}
	for _, row := range rows {
		table.Rows = append(table.Rows, plainCells(row...))
	}
	return table
}
