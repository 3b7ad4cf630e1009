package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

//go:embed html/*.js html/page.css html/chartjs/chart.umd.min.js
var assets embed.FS

// pageTemplate has no text from the input. That is all in the data, which the scripts show only as text.
const pageTemplate = `<!doctype html>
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

// writePage writes one file that needs no network, with some scripts that draw some data.
func writePage(out io.Writer, command string, data any, scripts ...string) error {
	text, err := json.Marshal(data,
		json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	style := joinAssets("page.css")
	code := joinAssets(append([]string{"chartjs/chart.umd.min.js", "common.js", "charts.js"}, scripts...)...)
	_, err = fmt.Fprintf(out, pageTemplate, contentHash(style), contentHash(code), command, style, text, code)
	return err
}

func joinAssets(names ...string) []byte {
	var joined []byte
	for _, name := range names {
		text, _ := assets.ReadFile("html/" + name) // They are built in.
		joined = append(joined, text...)
		joined = append(joined, '\n')
	}
	return joined
}

// contentHash is how a Content-Security-Policy allows one inline style or script, and no other.
func contentHash(text []byte) string {
	sum := sha256.Sum256(text)
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
