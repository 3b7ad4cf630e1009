package manifest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/source"
)

// templateSuffixes are the endings of files that are templates of manifests.
var templateSuffixes = []string{".j2", ".jinja", ".jinja2", ".gotmpl", ".tmpl"}

var (
	// A tag where YAML cannot have one: at the start of a line, a value or a list item.
	bareTag = regexp.MustCompile(`(?m)^(?:[ \t]*(?:\{\{-|\{%)|\{\{|[^#"'\n]*(?:: |- )\{\{)`)
	goTag   = regexp.MustCompile(`\{\{-?\s*(?:[.$]|include |template |range |with |end |if |toYaml )`)
)

// replaceIfUnrendered replaces all that came out of a Helm, Go or Jinja template
// with one problem that says how to render it.
func (r *fileResult) replaceIfUnrendered(file source.Document, text []byte) {
	if file.Line > 0 && file.IsRendered {
		return // what looks like a tag is the output of one
	}
	if !bytes.Contains(text, []byte("{{")) && !bytes.Contains(text, []byte("{%")) {
		return
	}
	chart := chartOf(file)
	line := r.lineOfHarmfulTag(text)
	if line == 0 && chart != "" {
		line = lineAt(text, bytes.Index(text, []byte("{{")))
	}
	if line == 0 {
		return
	}
	*r = fileResult{counted: r.counted}
	mentionsObject := bytes.Contains(text, []byte("kind")) || bytes.Contains(text, []byte("apiVersion"))
	if !mentionsObject && chart == "" {
		r.skipped++
		return
	}
	cause := renderHint(file.Name, chart, text) + ", or leave it out with --exclude"
	r.problems = Problems{{Source: Source{File: file.Name, Line: line}, Cause: cause}}
	r.unrendered = true
}

func renderHint(name, chart string, text []byte) string {
	const hint = "this is an unrendered %s template; render it with: %s | karmadapn predict -f -"
	switch {
	case chart != "":
		return fmt.Sprintf(hint, "Helm", "helm template "+chart)
	case goTag.Match(text):
		return fmt.Sprintf(hint, "Helm or Go", "helm template CHART")
	}
	return fmt.Sprintf(hint, "Jinja", "jinja2 "+name+" VALUES.yaml")
}

// lineOfHarmfulTag returns the line of a template tag that broke the syntax, caused a problem
// or ended up in a name, or else 0. A tag inside a string, as alerting rules have, does no harm.
func (r *fileResult) lineOfHarmfulTag(text []byte) int {
	if r.malformed {
		if match := bareTag.FindIndex(text); match != nil {
			return lineAt(text, match[1])
		}
	}
	if len(r.problems) > 0 {
		lines := bytes.Split(text, []byte("\n"))
		for _, p := range r.problems {
			if p.Line > 0 && p.Line <= len(lines) && bytes.Contains(lines[p.Line-1], []byte("{{")) {
				return p.Line
			}
		}
	}
	for _, o := range r.objects {
		if strings.Contains(o.Head().String(), "{{") {
			return o.Head().Line
		}
	}
	return 0
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }

// chartOf returns the Helm chart that has the file among its templates, or "".
func chartOf(d source.Document) string {
	if d.File == nil || d.File.Chart == "" || d.Line > 0 {
		return ""
	}
	relative, _ := filepath.Rel(d.File.Chart, d.Name) // the file was found below the chart
	if !strings.Contains("/"+filepath.ToSlash(relative), "/templates/") {
		return ""
	}
	return d.File.Chart
}

// templateNotices names the files that are templates by their names, and so were not read.
func templateNotices(files []*source.File) []Notice {
	var notices []Notice
	for _, f := range files {
		if f.Use != source.Other || !slices.Contains(templateSuffixes, filepath.Ext(f.Name)) {
			continue
		}
		text, err := f.Text()
		if err == nil && bytes.Contains(text, []byte("kind:")) {
			problem := Problem{Source: Source{File: f.Name}, Cause: renderHint(f.Name, "", text)}
			notices = append(notices, Notice{Problem: problem, Kind: Unread})
		}
	}
	return notices
}
