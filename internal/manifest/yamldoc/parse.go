package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parse calls visit with the root of each document in text, until it returns false.
func parse(text []byte, visit func(root *Node) bool) *Fault {
	// JSON is nearly YAML, but for its escapes and its streams without separators.
	if roots, isJSON := parseJSON(text); isJSON {
		for _, root := range roots {
			if !visit(root) {
				break
			}
		}
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return explainSyntax(err, text)
		}
		if !visit(document.Content[0]) {
			return nil
		}
	}
}

// explainSyntax turns the parser's error into a fault. The parser's messages
// seldom name the real mistake, so it first looks for the common ones.
func explainSyntax(err error, text []byte) *Fault {
	reported := parserFault(err)
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if cause := commonMistake(line, number, reported.Line); cause != "" {
			return &Fault{Line: number, Cause: cause}
		}
	}
	reported.Line = max(reported.Line, 1)
	return &reported
}

var parserMessage = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)

// parserFault takes the parser's message apart. The line is 0 if the message has none.
func parserFault(err error) Fault {
	match := parserMessage.FindStringSubmatch(err.Error())
	if match == nil {
		return Fault{Cause: err.Error()}
	}
	line, _ := strconv.Atoi(match[1])
	message := match[2]
	// This is the one message that quotes the text, and a password that starts with * is read as an alias.
	if strings.HasPrefix(message, "unknown anchor ") {
		message = "an alias names no anchor; if the value is meant to start with *, put it in quotes"
	}
	return Fault{Line: line, Cause: "not valid YAML: " + message}
}

const nonBreakingSpace = "\u00a0"

// commonMistake says what is wrong with a line, or returns "". The parser gave up at reportedLine.
func commonMistake(line string, number, reportedLine int) string {
	unindented := strings.TrimLeft(line, " \t"+nonBreakingSpace)
	indent := line[:len(line)-len(unindented)]
	nearReported := number == reportedLine || number == reportedLine+1
	switch {
	case strings.HasPrefix(line, "<<<<<<< "):
		return "unresolved merge conflict"
	case reportedLine == 0 && strings.ToValidUTF8(line, "") != line:
		return "not UTF-8 text; save the file as UTF-8"
	case nearReported && strings.Contains(indent, "\t"):
		return "a tab is used for indentation; YAML allows only spaces"
	case strings.Contains(indent, nonBreakingSpace),
		number <= reportedLine && strings.Contains(line, ":"+nonBreakingSpace):
		return "a non-breaking space stands where YAML needs a plain one"
	case strings.HasPrefix(line, "```"):
		return "a Markdown code fence was pasted with the YAML; remove it"
	}
	return ""
}
