package report

import (
	"fmt"
	"io"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Plan writes the waves, the findings and the verdict.
func Plan(out io.Writer, p *result.Plan, style Style) error {
	return onOneScreen(out, style, func(t *textWriter) {
		for _, line := range PlanSummary(p) {
			t.line("%s", line)
		}
		t.verdict(p.Check)
		var rows [][]string
		for i, wave := range p.Waves {
			rows = append(rows, t.waveRows(i+1, wave)...)
		}
		if len(p.Waves) > 1 {
			t.longTable([]string{"WAVE", "ACTION", "OBJECT"}, rows)
		}
		t.findings(p.Findings)
		t.remedies(p.Findings)
		t.assumptions(p.Assumptions)
		if p.Verdict == result.Passed && len(p.Waves) > 1 {
			t.next("plan", "-o", "script")
		} else if next := afterCheck(p.Check); next[0] == "plan" {
			t.next("capacity")
		} else {
			t.next(next...)
		}
	})
}

// maxWaveRows is where the workloads of one wave are cut.
const maxWaveRows = 20

func (t *textWriter) waveRows(wave int, w result.Wave) (rows [][]string) {
	add := func(action string, objects []string) {
		most := t.limit(maxWaveRows)
		if hidden := len(objects) - most; hidden > 1 {
			objects = append(objects[:most:most], fmt.Sprintf("and %d more; -o wide lists them", hidden))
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
