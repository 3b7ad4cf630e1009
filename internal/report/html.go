package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/karmadapn/karmadapn/internal/result"
)

//go:embed html/*.js html/page.css html/chartjs/chart.umd.min.js
var assets embed.FS

// pageFrame has no text from the input. That is all in the data, which the scripts show only as text.
const pageFrame = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>karmadapn %s</title>
<style>%s</style>
<main><noscript>This page needs JavaScript. The same command without -o html prints text.</noscript></main>
<script type="application/json" id="data">%s</script>
<script>%s</script>
</html>
`

// writePage writes one file that needs no network, with a script that draws some data.
func writePage(out io.Writer, command, script string, data any) error {
	read := func(names ...string) (text []byte) {
		for _, name := range names {
			part, _ := assets.ReadFile("html/" + name) // they are built in
			text = append(append(text, part...), '\n')
		}
		return text
	}
	digest := func(text []byte) string {
		sum := sha256.Sum256(text)
		return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
	}
	style, code := read("page.css"), read("chartjs/chart.umd.min.js", "common.js", script)
	text, err := json.Marshal(data, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = fmt.Fprintf(out, pageFrame, digest(style), digest(code), command, style, text, code)
	}
	return err
}

// SimulationPage shows the strategies side by side, over time.
func SimulationPage(out io.Writer, s *result.Simulation) error {
	type pictured struct {
		Name   string         `json:"name"`
		Frames []result.Frame `json:"frames"`
		Curve  []result.Tick  `json:"curve"`
	}
	data := struct {
		Summary     string     `json:"summary"`
		Header      []string   `json:"header"`
		Means       [][]string `json:"means"`
		Runs        []pictured `json:"runs"`
		Assumptions []string   `json:"assumptions"`
	}{Summary: simulationSummary(s), Assumptions: s.Assumptions}
	data.Header, data.Means = meansTable(s)
	for _, r := range s.Runs {
		name := r.Strategy
		if trigger(r) != "" {
			name += ", " + r.Rebalance
		}
		data.Runs = append(data.Runs, pictured{name, r.Frames, r.Curve})
	}
	return writePage(out, "simulate", "simulate.js", data)
}
