// Package report writes results as tables, JSON, graphs and so on. It decides
// nothing, and treats every name and message from the input as plain text.
package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/karmadapn/karmadapn/internal/result"
)

// Plain spells out control and formatting characters, so that text from the
// input cannot start a line, move the cursor or reorder what is shown.
func Plain(text string) string {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var plain strings.Builder
	for _, r := range text {
		if unprintable(r) {
			plain.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			plain.WriteRune(r)
		}
	}
	return plain.String()
}

// Style says how to lay out text.
type Style struct {
	// Wide lists every cluster, where the default folds long lists.
	Wide bool
	// Colour uses a terminal's colours.
	Colour bool
}

// page writes text and remembers the first error.
type page struct {
	Style
	out     io.Writer
	err     error
	started bool
}

func (p *page) Write(data []byte) (int, error) {
	if p.err == nil {
		_, p.err = p.out.Write(data)
	}
	p.started = true
	return len(data), nil
}

// line writes one line. Its arguments may come from the input.
func (p *page) line(format string, args ...any) {
	_, _ = io.WriteString(p, Plain(fmt.Sprintf(format, args...))+"\n") // p keeps the error
}

// gap separates a section from the one before, if there is one.
func (p *page) gap() {
	if p.started {
		p.line("")
	}
}

// list writes a titled list, or nothing if it is empty.
func (p *page) list(title string, items []string) {
	if len(items) == 0 {
		return
	}
	p.gap()
	p.line("%s", title)
	for _, item := range items {
		p.line("  - %s", item)
	}
}

var severityColours = map[result.Severity]string{result.Error: "31", result.Warning: "33", result.Note: "36"}

func (p *page) findings(findings []result.Finding) {
	if len(findings) > 0 {
		p.gap()
	}
	shown := map[string]int{}
	for _, f := range findings {
		if shown[f.Rule]++; shown[f.Rule] > maxPerRule && !p.Wide {
			continue
		}
		label := string(f.Severity)
		if p.Colour {
			label = "\x1b[1;" + severityColours[f.Severity] + "m" + label + "\x1b[0m"
		}
		_, _ = io.WriteString(p, label) // p keeps the error
		p.line(" [%s] %s", f.Rule, strings.TrimSpace(position(f)+" "+f.Object))
		p.line("  %s", f.Message)
		for i, step := range f.Trace {
			p.line("    %d. %s", i+1, step)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(shown)) {
		if shown[rule] > maxPerRule && !p.Wide {
			p.line("[%s] has %d more; -o wide lists them.", rule, shown[rule]-maxPerRule)
		}
	}
}

func position(f result.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

func count[T ~int | ~int32 | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }
