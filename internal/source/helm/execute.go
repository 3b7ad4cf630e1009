package helm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/karmadapn/karmadapn/internal/source/templating"
)

// The comments that end the output of a template which has called lookup.
const (
	secretLookupMark = "\n# karmadapn: it looked up a Secret\n"
	otherLookupMark  = "\n# karmadapn: it looked up an object\n"
)

// execution follows one run of the engine. The engine does not say which template calls a function, so each template
// is made to report where it starts and ends.
type execution struct {
	run *templating.Run
	// depth counts the templates that have started and not ended. One can include another.
	depth int
	// marks has those for the lookups of the outermost template.
	marks []string
	found func() map[string]any
}

// execute returns the text of each template. found gives what every lookup finds.
func execute(c *chart.Chart, top common.Values, found func() map[string]any) (map[string]string, error) {
	markTemplates(c)
	e := &execution{run: templating.NewRun(), found: found}
	functions := e.run.Functions()
	functions["karmadapnStart"] = e.start
	functions["karmadapnEnd"] = e.end
	functions["lookup"] = e.lookup
	return engine.Engine{CustomTemplateFuncs: functions}.Render(c, top)
}

const startCall = "{{karmadapnStart "

// markTemplates adds the calls of start and end to the templates of a chart and its subcharts. It adds no line, so
// errors keep their line numbers.
func markTemplates(c *chart.Chart) {
	for _, t := range templatesOf(c) {
		isPartial := strings.HasPrefix(path.Base(t.Name), "_")
		if !isPartial && !strings.HasPrefix(string(t.Data), startCall) {
			t.Data = fmt.Appendf(nil, "%s%q}}%s{{karmadapnEnd}}", startCall, t.Name, t.Data)
		}
	}
}

func (e *execution) start(name string) string {
	if e.depth == 0 {
		e.run.Seed(name)
		e.marks = nil
	}
	e.depth++
	return ""
}

func (e *execution) end() string {
	e.depth--
	if e.depth > 0 {
		return ""
	}
	return strings.Join(e.marks, "")
}

func (e *execution) lookup(_, kind, _, _ string) map[string]any {
	mark := otherLookupMark
	if kind == "Secret" {
		mark = secretLookupMark
	}
	if !slices.Contains(e.marks, mark) {
		e.marks = append(e.marks, mark)
	}
	return e.found()
}
