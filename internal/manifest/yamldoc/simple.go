package yamldoc

import (
	"bytes"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	// maxSimpleBytes is the longest text for simpleParser, which holds all its documents at once.
	maxSimpleBytes = 1 << 20
	// maxSimpleDepth and maxSimpleKey stay below the YAML library's limits on nesting and on the length of a key.
	maxSimpleDepth = 100
	maxSimpleKey   = 1000
	// noLine is the indent at the end of a document.
	noLine = -1
)

// simpleParser reads the YAML in which most manifests are written, several times faster than the library does: ASCII
// mappings, lists and comments, with each scalar and each flow collection on one line. It gives up on all else, mistakes
// included, and the library then reads the text. A test holds its nodes equal to the library's.
//
// A method that returns a node returns nil to give up.
type simpleParser struct {
	// line is what is left of the current line, and rest the text after it.
	line, rest []byte
	// number is the current line's, and indent is the column of the mapping key or list item at which line starts.
	number, indent int
	// atSeparator is true if the document ends with "---", and not with the text.
	atSeparator bool
	depth       int

	nodes   nodeStore
	scalars scalarCache
}

var simpleParsers = sync.Pool{New: func() any { return &simpleParser{} }}

// parse returns the root of each document, or nil to give up. The next call overwrites the nodes.
func (p *simpleParser) parse(text []byte) (roots []*Node) {
	if len(text) > maxSimpleBytes || !isPrintableASCII(text) {
		return nil
	}
	p.nodes.reset()
	p.rest = text
	p.number = 0
	p.nextLine()
	if p.atSeparator {
		p.nextLine()
	}
	for p.indent != noLine {
		root := p.block()
		if root == nil || p.indent != noLine {
			return nil
		}
		roots = append(roots, root)
		if !p.atSeparator {
			return roots
		}
		p.nextLine()
	}
	return nil // a document is empty
}

func isPrintableASCII(text []byte) bool {
	for _, c := range text {
		if (c < ' ' || c > '~') && c != '\n' {
			return false
		}
	}
	return true
}

// nextLine moves to the next line that has more than a comment.
func (p *simpleParser) nextLine() {
	p.indent = noLine
	p.atSeparator = false
	for len(p.rest) > 0 {
		p.line, p.rest, _ = bytes.Cut(p.rest, []byte("\n"))
		p.number++
		if bytes.Equal(p.line, separator) {
			p.atSeparator = true
			return
		}
		if indent := p.skipSpaces(); len(p.line) > 0 && p.line[0] != '#' {
			p.indent = indent
			return
		}
	}
}

// skipSpaces returns how many it has skipped.
func (p *simpleParser) skipSpaces() (count int) {
	for count < len(p.line) && p.line[count] == ' ' {
		count++
	}
	p.line = p.line[count:]
	return count
}

// at reports whether the line goes on with an indicator, which has a space or nothing after it.
func (p *simpleParser) at(indicator byte) bool {
	return len(p.line) > 0 && p.line[0] == indicator && (len(p.line) == 1 || p.line[1] == ' ')
}

// skip moves past a character, if it comes next.
func (p *simpleParser) skip(c byte) bool {
	found := len(p.line) > 0 && p.line[0] == c
	if found {
		p.line = p.line[1:]
	}
	return found
}

// endLine moves to the next line if this one has at most a comment left, and reports whether it has.
func (p *simpleParser) endLine() bool {
	spaces := p.skipSpaces()
	ends := len(p.line) == 0 || spaces > 0 && p.line[0] == '#'
	if ends {
		p.nextLine()
	}
	return ends
}

// block reads the list, the mapping or the lone value that starts at the current indent.
func (p *simpleParser) block() *Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxSimpleDepth {
		return nil
	}
	if p.at('-') {
		return p.blockList()
	}
	length := len(p.line)
	first := p.value(false)
	if first != nil && p.skipColonAfter(first, length) {
		return p.blockMapping(first)
	}
	if first == nil || !p.endLine() {
		return nil
	}
	return first
}

// skipColonAfter moves past the colon that makes a node a key, if there is one. length is what the line had left before it.
func (p *simpleParser) skipColonAfter(key *Node, length int) bool {
	return key.Kind == yaml.ScalarNode && length-len(p.line) <= maxSimpleKey && p.at(':') && p.skip(':')
}

func (p *simpleParser) key(inFlow bool) *Node {
	length := len(p.line)
	if key := p.value(inFlow); key != nil && p.skipColonAfter(key, length) {
		return key
	}
	return nil
}

func (p *simpleParser) blockList() *Node {
	indent := p.indent
	list := p.nodes.open(yaml.SequenceNode, "!!seq", p.number)
	for p.indent == indent && p.at('-') {
		p.skip('-')
		p.indent += 1 + p.skipSpaces()
		if !p.nodes.add(p.block()) {
			return nil
		}
	}
	return p.nodes.close(list)
}

// blockMapping starts after the colon of its first key. A line that is indented further is left for parse to give up on.
func (p *simpleParser) blockMapping(key *Node) *Node {
	indent := p.indent
	mapping := p.nodes.open(yaml.MappingNode, "!!map", p.number)
	for p.nodes.add(key) && p.nodes.add(p.blockValue(indent)) {
		if p.indent != indent {
			return p.nodes.close(mapping)
		}
		key = p.key(false)
	}
	return nil
}

// blockValue reads what follows the colon of a key that has some indent.
func (p *simpleParser) blockValue(indent int) *Node {
	keyLine := p.number
	if !p.endLine() {
		if value := p.value(false); value != nil && p.endLine() {
			return value
		}
		return nil
	}
	if p.indent > indent || p.indent == indent && p.at('-') {
		return p.block()
	}
	return p.nodes.create(yaml.ScalarNode, "!!null", keyLine)
}
