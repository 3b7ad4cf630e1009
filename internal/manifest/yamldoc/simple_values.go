package yamldoc

import (
	"bytes"
	"hash/maphash"

	"go.yaml.in/yaml/v3"
)

// value reads a scalar or a flow collection that ends on the current line.
func (p *simpleParser) value(inFlow bool) *Node {
	if len(p.line) == 0 {
		return nil
	}
	switch p.line[0] {
	case '"':
		return p.quoted(yaml.DoubleQuotedStyle)
	case '\'':
		return p.quoted(yaml.SingleQuotedStyle)
	case '[':
		return p.flow(yaml.SequenceNode, "!!seq", ']')
	case '{':
		return p.flow(yaml.MappingNode, "!!map", '}')
	case '?', ':', ',', ']', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`', '<':
		return nil
	}
	if p.at('-') || bytes.HasPrefix(p.line, separator) || bytes.HasPrefix(p.line, []byte("...")) {
		return nil
	}
	return p.plain(inFlow)
}

// quoted gives up on a backslash. After a doubled single quote, its caller finds no place for the second.
func (p *simpleParser) quoted(style yaml.Style) *Node {
	text, rest, closed := bytes.Cut(p.line[1:], p.line[:1])
	if !closed || bytes.IndexByte(text, '\\') >= 0 {
		return nil
	}
	p.line = rest
	n := p.nodes.create(yaml.ScalarNode, "!!str", p.number)
	n.Value = p.scalars.lookUp(text).value
	n.Style = style
	return n
}

// plain reads a scalar without quotes.
func (p *simpleParser) plain(inFlow bool) *Node {
	line := p.line
	end := 1 // after the last character that is no space
	for i := 1; i < len(line); i++ {
		c := line[i]
		endsKey := c == ':' && (i+1 == len(line) || line[i+1] == ' ')
		startsComment := c == '#' && line[i-1] == ' '
		if endsKey || startsComment || inFlow && isFlowIndicator(c) {
			break
		}
		if c != ' ' {
			end = i + 1
		}
	}
	p.line = line[end:]
	scalar := p.scalars.lookUp(line[:end])
	n := p.nodes.create(yaml.ScalarNode, scalar.plainTag, p.number)
	n.Value = scalar.value
	return n
}

func isFlowIndicator(c byte) bool {
	return c == ',' || c == '?' || c == '[' || c == ']' || c == '{' || c == '}'
}

// flow reads a list in brackets or a mapping in braces.
func (p *simpleParser) flow(kind yaml.Kind, tag string, closer byte) *Node {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxSimpleDepth {
		return nil
	}
	collection := p.nodes.open(kind, tag, p.number)
	collection.node.Style = yaml.FlowStyle
	p.line = p.line[1:]
	p.skipSpaces()
	for isFirst := true; !p.skip(closer); isFirst = false {
		if !isFirst && !p.skip(',') {
			return nil
		}
		p.skipSpaces()
		if kind == yaml.MappingNode && !p.nodes.add(p.key(true)) {
			return nil
		}
		p.skipSpaces()
		if !p.nodes.add(p.value(true)) {
			return nil
		}
		p.skipSpaces()
	}
	return p.nodes.close(collection)
}

// scalarCache has recent scalars. Manifests repeat most of theirs, so the objects come to share their strings.
type scalarCache [4096]cachedScalar

type cachedScalar struct {
	value string
	// plainTag is the type that the value has without quotes.
	plainTag string
}

var scalarSeed = maphash.MakeSeed()

func (c *scalarCache) lookUp(text []byte) *cachedScalar {
	scalar := &c[maphash.Bytes(scalarSeed, text)%uint64(len(c))]
	if scalar.value != string(text) {
		scalar.value = string(text)
		scalar.plainTag = (&Node{Kind: yaml.ScalarNode, Value: scalar.value}).ShortTag()
	}
	return scalar
}

// nodeStore hands out nodes whose memory is used again after a reset.
type nodeStore struct {
	nodes []Node
	// children has the Content of the closed collections, and pending that of the open ones.
	children, pending []*Node
}

// openCollection is a list or a mapping whose children start at some position of nodeStore.pending.
type openCollection struct {
	node  *Node
	start int
}

func (s *nodeStore) reset() {
	s.nodes = s.nodes[:0]
	s.children = s.children[:0]
	s.pending = s.pending[:0]
}

// create returns a new node. When the slice grows, the earlier nodes stay in use where they are.
func (s *nodeStore) create(kind yaml.Kind, tag string, line int) *Node {
	s.nodes = append(s.nodes, Node{Kind: kind, Tag: tag, Line: line})
	return &s.nodes[len(s.nodes)-1]
}

func (s *nodeStore) open(kind yaml.Kind, tag string, line int) openCollection {
	return openCollection{node: s.create(kind, tag, line), start: len(s.pending)}
}

// add gives the innermost open collection a child, and reports whether there is one.
func (s *nodeStore) add(child *Node) bool {
	s.pending = append(s.pending, child)
	return child != nil
}

func (s *nodeStore) close(c openCollection) *Node {
	from := len(s.children)
	s.children = append(s.children, s.pending[c.start:]...)
	s.pending = s.pending[:c.start]
	c.node.Content = s.children[from:len(s.children):len(s.children)]
	return c.node
}
