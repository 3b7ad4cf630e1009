package report

import (
	"bytes"
	"io"
	"math"
)

// screenLines is the length that a report keeps to, unless it is wide.
const screenLines = 50

// cutOfSections is the cut at which a report begins to leave out whole sections.
const cutOfSections = 50

// cuts has the percentages by which a report's lists are shortened, one after another, until it fits.
var cuts = []int{0, 10, 20, 30, 40, 50, 60, 66, 72, 76, 80, 84, 88, 92, 96}

// onOneScreen writes a report with its lists as long as a screen allows. If even the shortest do not fit, as with a
// scenario of a hundred steps, it writes those.
func onOneScreen(out io.Writer, style Style, write func(*textWriter)) error {
	if style.Wide {
		t := &textWriter{Style: style, out: out}
		write(t)
		return t.err
	}
	var text bytes.Buffer
	for _, cut := range cuts {
		text.Reset()
		write(&textWriter{Style: style, out: &text, cut: cut})
		if bytes.Count(text.Bytes(), []byte("\n")) <= screenLines {
			break
		}
	}
	_, err := text.WriteTo(out)
	return err
}

// limit returns how many lines or items a list gets, given the most that it would get on an empty screen.
func (t *textWriter) limit(most int) int {
	if t.Wide {
		return math.MaxInt32
	}
	return max(1, most*(100-t.cut)/100)
}
