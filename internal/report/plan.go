package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Plan writes the waves, the findings and the verdict.
func Plan(out io.Writer, p *result.Plan, style Style) error {
	t := &textWriter{Style: style, out: out}
	var rows [][]string
	for i, wave := range p.Waves {
		rows = append(rows, t.waveRows(i+1, wave)...)
	}
	if len(p.Waves) > 1 {
		t.table([]string{"WAVE", "ACTION", "OBJECT"}, rows)
	}
	t.findings(p.Findings)
	t.list("Assumptions", p.Assumptions)
	t.gap()
	for _, line := range slices.Concat(judgedBy(p.Check), []string{verdictLine(p.Check)}, PlanSummary(p)) {
		t.line("%s", line)
	}
	return t.err
}

// maxWaveRows is where the workloads of one wave are cut.
const maxWaveRows = 20

func (t *textWriter) waveRows(wave int, w result.Wave) (rows [][]string) {
	add := func(action string, objects []string) {
		if hidden := len(objects) - maxWaveRows; hidden > 1 && !t.Wide {
			objects = append(objects[:maxWaveRows:maxWaveRows], fmt.Sprintf("and %d more; -o wide lists them", hidden))
		}
		for _, object := range objects {
			rows = append(rows, []string{"", action, object})
		}
	}
	add("apply", w.Workloads)
	switch {
	case t.Wide || len(w.Others) <= 1:
		add("apply", w.Others)
	default:
		add("apply", []string{fmt.Sprintf("%d policies and other objects", len(w.Others))})
	}
	add("delete", w.Deleted)
	if rows != nil {
		rows[0][0] = number(wave)
	}
	return rows
}

// PlanSummary says what came of the search for an order, and what to do next.
func PlanSummary(p *result.Plan) []string {
	switch {
	case len(p.Waves) == 0:
		return []string{"The change touches no object, so there is nothing to put in order."}
	case p.Verdict == result.Passed && len(p.Waves) == 1:
		return []string{"One wave is enough: the change can be applied at once."}
	case p.Verdict == result.Passed:
		fewest := "which is the fewest that pass"
		if !p.Fewest {
			fewest = "though fewer may do: not every split was tried"
		}
		return []string{
			fmt.Sprintf("Apply it in %d waves, %s.", len(p.Waves), fewest),
			"-o script does so with kubectl. -o patch sets Argo CD's sync waves, which need " + WaveDelay(p) + ".",
		}
	case p.NoOrderHelps == "":
		return []string{"No safe order was found, though not all were tried. A larger --max-markings tries more."}
	case len(p.Waves) > 1:
		return []string{"These waves mend what depends on the order. No order helps with the rest."}
	}
	return []string{"No order helps: " + p.NoOrderHelps + "."}
}

// WaveDelay is the setting of Argo CD's application controller that a plan needs.
func WaveDelay(p *result.Plan) string {
	return fmt.Sprintf("ARGOCD_SYNC_WAVE_DELAY=%d", p.WaveDelaySeconds)
}
