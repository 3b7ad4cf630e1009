package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// A GitHub comment holds 65,536 characters. Each part has a share of that, in bytes, which no input can exceed.
// A comment has one share for findings, one for moves and at most seven lists, which leaves 4,000 for the rest.
const (
	maxFindingsBytes = 22_000
	maxMovesBytes    = 18_000
	maxListBytes     = 3_000
)

const (
	// maxNameRunes and maxSentenceRunes are where one piece of text is cut.
	maxNameRunes     = 300
	maxSentenceRunes = 1_000
	// maxOpenLines is the longest table or list that is not folded away.
	maxOpenLines = 24
)

// paragraph writes Markdown that is escaped already.
func (t *textWriter) paragraph(markdown string) {
	t.gap()
	t.raw(markdown + "\n")
}

// folded writes some Markdown that shows only once its title is clicked. The title must not come from the input.
func (t *textWriter) folded(title, markdown string) {
	if markdown != "" {
		t.paragraph("<details><summary>" + title + "</summary>\n\n" + markdown + "\n\n</details>")
	}
}

// foldedIfLong keeps a long table or list from pushing what follows it off the screen.
func (t *textWriter) foldedIfLong(title, markdown string) {
	switch {
	case strings.Count(markdown, "\n") > maxOpenLines:
		t.folded(title, markdown)
	case markdown != "":
		t.paragraph(markdown)
	}
}

// fitting returns the Markdown of as many of the first items as fit into some bytes.
func fitting[T any](items []T, bytes int, markdown func(T) string) []string {
	var blocks []string
	for _, item := range items {
		block := markdown(item)
		bytes -= len(block) + len("\n")
		if bytes < 0 {
			break
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// bullets lists as many sentences as fit, and counts the rest.
func bullets(sentences []string) string {
	lines := fitting(sentences, maxListBytes, func(sentence string) string { return "- " + markdownProse(sentence) })
	if hidden := len(sentences) - len(lines); hidden > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", hidden))
	}
	return strings.Join(lines, "\n")
}

// markdownTable has a header, the rows of as many items as fit, and a count of the rest.
func markdownTable[T any](header string, items []T, noun string, bytes int, rows func(T) [][]string) string {
	if len(items) == 0 {
		return ""
	}
	blocks := fitting(items, bytes, func(item T) string {
		var lines []string
		for _, cells := range rows(item) {
			lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		}
		return strings.Join(lines, "\n")
	})
	table := header + "\n" + strings.Join(blocks, "\n")
	if hidden := len(items) - len(blocks); hidden > 0 {
		table += fmt.Sprintf("\n\n%s did not fit; `-o html` has them all.", result.Plural(hidden, "more "+noun))
	}
	return table
}

// codeSpanEscape replaces backticks, which would end the span, and bars, which would end a table's cell.
var codeSpanEscape = strings.NewReplacer("`", "'", "|", "¦")

// codeSpan puts text where no markup, mention or link is live.
func codeSpan(text string) string {
	if text == "" {
		return ""
	}
	return "`" + codeSpanEscape.Replace(cutAfter(Plain(text), maxNameRunes)) + "`"
}

func cutAfter(text string, runes int) string {
	if start := fmt.Sprintf("%.*s", runes, text); start != text {
		return start + "…"
	}
	return text
}

var (
	// wordParts splits the punctuation of a sentence off a word.
	wordParts = regexp.MustCompile(`^(\(?)(.*?)([).,:;]*)$`)
	// inertWord matches the words and numbers to which neither Markdown nor GitHub gives a meaning.
	inertWord = regexp.MustCompile(`^("?[A-Za-z]+(['-][A-Za-z]+)*'?"?|\d{1,6}([.,-]\d{1,6})*%?)$`)
	// listMarker matches the start of a line that Markdown reads as an item of a numbered list.
	listMarker = regexp.MustCompile(`^(\d+)([.)]( |$))`)
)

// markdownProse writes a sentence that may quote the input. A backslash does not keep GitHub from making a mention or a link
// of a word, so each word that is not known to be inert goes into a code span.
func markdownProse(sentence string) string {
	words := strings.Fields(cutAfter(Plain(sentence), maxSentenceRunes))
	for i, word := range words {
		parts := wordParts.FindStringSubmatch(word)
		opening, core, closing := parts[1], parts[2], parts[3]
		if !inertWord.MatchString(core) {
			words[i] = opening + codeSpan(core) + closing
		}
	}
	return listMarker.ReplaceAllString(strings.Join(words, " "), `$1\$2`)
}
