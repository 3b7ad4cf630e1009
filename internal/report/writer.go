package report

import (
	"fmt"
	"io"
	"slices"
)

// Style says how to lay out text.
type Style struct {
	// Wide leaves nothing out, where the default fits a screen.
	Wide bool
	// Colour uses a terminal's colours.
	Colour bool
	// Written is true if the edits that a report shows have been made to the files.
	Written bool
	// Background has the assumptions that cannot change this answer, which only wide output lists.
	Background []string
	// CommandLine, if set, completes the words of a command with the program's name and the input that it was given.
	CommandLine func(words []string) []string
}

// textWriter writes a report section by section. After the first error it writes nothing, and keeps that error.
type textWriter struct {
	Style
	out io.Writer
	err error
	// cut is the percentage by which each list is shortened, so that all fits a screen.
	cut int
	// started is true once anything has been written.
	started bool
}

// Write never fails, since the error is kept in t.err.
func (t *textWriter) Write(data []byte) (int, error) {
	if t.err == nil {
		_, t.err = t.out.Write(data)
	}
	t.started = true
	return len(data), nil
}

// raw writes text as it is. Anything in it that comes from the input must be escaped already.
func (t *textWriter) raw(text string) {
	_, _ = t.Write([]byte(text))
}

// line writes one line. Its arguments may come from the input.
func (t *textWriter) line(format string, args ...any) {
	t.raw(Plain(fmt.Sprintf(format, args...)) + "\n")
}

// gap separates a section from the one before, if there is one.
func (t *textWriter) gap() {
	if t.started {
		t.line("")
	}
}

// maxListItems is where a list is cut, even if the screen has room.
const maxListItems = 30

// list writes a titled list, or nothing if it is empty.
func (t *textWriter) list(title string, items []string) {
	t.listUpTo(title, items, t.limit(maxListItems))
}

// listUpTo counts the items after the first so many. It never says "and 1 more".
func (t *textWriter) listUpTo(title string, items []string, most int) {
	if len(items) == 0 {
		return
	}
	t.gap()
	t.line("%s", title)
	for i, item := range items {
		if i == most && len(items) > most+1 {
			t.line("  - and %d more; -o wide lists them", len(items)-most)
			return
		}
		t.line("  - %s", item)
	}
}

// assumptions lists those that could change the answer. They are cut last, since they say how far it holds.
func (t *textWriter) assumptions(all []string) {
	const alwaysListed = 6
	shown := slices.DeleteFunc(slices.Clone(all), func(a string) bool { return !t.Wide && slices.Contains(t.Background, a) })
	t.listUpTo("Assumptions", shown, max(alwaysListed, t.limit(maxListItems)))
}

// next ends a report with the command to run after it, if there are any words.
func (t *textWriter) next(words ...string) {
	if len(words) == 0 {
		return
	}
	if t.CommandLine == nil {
		words = slices.Concat([]string{"karmadapn"}, words)
	} else {
		words = t.CommandLine(words)
	}
	t.gap()
	t.line("Next: %s", shellWords(words...))
}
