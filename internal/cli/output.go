package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/karmadapn/karmadapn/internal/report"
)

// output is the -o flag of a command whose result has type R.
type output[R any] struct {
	*session
	chosen  string
	formats []format[R]
}

type format[R any] struct {
	name  string
	write func(io.Writer, R) error
}

// addOutput offers text, wide text, JSON, YAML and any other formats.
func addOutput[R any](
	cmd *cobra.Command, s *session, text func(io.Writer, R, report.Style) error, others ...format[R],
) *output[R] {
	standard := []format[R]{
		{"text", func(out io.Writer, r R) error { return text(out, r, s.style(cmd, false)) }},
		{"wide", func(out io.Writer, r R) error { return text(out, r, s.style(cmd, true)) }},
		{"json", func(out io.Writer, r R) error { return report.JSON(out, r) }},
		{"yaml", func(out io.Writer, r R) error { return report.YAML(out, r) }},
	}
	o := &output[R]{session: s, chosen: "text", formats: slices.Concat(standard, others)}
	cmd.Flags().VarP(o, "output", "o", "one of "+strings.Join(o.names(), ", "))
	complete(cmd, "output", cobra.FixedCompletions(o.names(), cobra.ShellCompDirectiveNoFileComp))
	return o
}

func (s *session) style(cmd *cobra.Command, wide bool) report.Style {
	style := report.Style{Colour: s.colour, Wide: wide, Written: s.wrote}
	style.CommandLine = func(words []string) []string { return s.commandLine(cmd, words) }
	if s.background != nil && !wide {
		style.Background = s.background()
	}
	return style
}

func (o *output[R]) names() []string {
	names := make([]string, len(o.formats))
	for i, f := range o.formats {
		names[i] = f.name
	}
	return names
}

func (o *output[R]) format(name string) *format[R] {
	return &o.formats[slices.Index(o.names(), name)]
}

// replace has one format write what another does.
func (o *output[R]) replace(name, with string) {
	o.format(name).write = o.format(with).write
}

func (o *output[R]) String() string { return o.chosen }
func (o *output[R]) Type() string   { return "FORMAT" }

func (o *output[R]) Set(name string) error {
	if name == "table" {
		name = "text"
	}
	if !slices.Contains(o.names(), name) {
		return fmt.Errorf("not one of %s", strings.Join(o.names(), ", "))
	}
	o.chosen = name
	return nil
}

// isText reports whether the output is for a person to read.
func (o *output[R]) isText() bool { return o.chosen == "text" || o.chosen == "wide" }

func (o *output[R]) write(r R) error {
	o.progress.doing("writing the report")
	return o.print(func(out io.Writer) error { return o.format(o.chosen).write(out, r) })
}
