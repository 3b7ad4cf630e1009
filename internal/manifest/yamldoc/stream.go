package yamldoc

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
)

// Document is one normalised document of a file, or some items of a List that Split has cut.
type Document struct {
	Root *Node
	// Fault is set if the document could not be normalised. Root must then not be used.
	Fault *Fault
	// MayBeObject is false only if the document is certainly no Kubernetes object and no list of them.
	MayBeObject bool
	// Overwritten has a warning for each value that a later one with the same key replaced.
	Overwritten []Fault
}

// Parser parses the pieces of one file. They may be parsed at the same time.
type Parser struct {
	Limits Limits
	// Line, if set, is the line of every node. It is for generated text, whose own lines no user can see.
	Line int

	// aliasNodes counts the nodes that aliases stand for, since the limit is for the whole file.
	aliasNodes atomic.Int64
}

// Parse calls visit with each document of a piece, until it returns false.
// It returns the mistake in the syntax that ended the piece, if there is one.
func (p *Parser) Parse(piece Piece, visit func(Document) bool) *Fault {
	z := normaliser{limits: p.Limits, linesBefore: piece.linesBefore, onlyLine: p.Line, aliasNodes: &p.aliasNodes}
	return parse(piece.Text, func(root *Node) bool {
		mayBeObject := piece.List != nil || couldBeObject(root)
		z.depthBefore = piece.depthAbove(root)
		fault := z.document(root)
		return visit(Document{Root: root, Fault: fault, MayBeObject: mayBeObject, Overwritten: z.overwritten})
	})
}

// couldBeObject looks at a document before it is normalised, so it
// takes any alias or merge key to stand for apiVersion and kind.
func couldBeObject(n *Node) bool {
	switch n.Kind {
	case yaml.AliasNode:
		return true
	case yaml.SequenceNode:
		return slices.ContainsFunc(n.Content, couldBeObject)
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if key.Value == "apiVersion" || key.Value == "kind" || isMergeKey(key) || key.Kind == yaml.AliasNode {
			return true
		}
	}
	return false
}

// SameData reports whether two texts are YAML or JSON with the same values, whatever their comments and layout.
func SameData(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	first, firstValid := valuesOf(a)
	second, secondValid := valuesOf(b)
	return firstValid && secondValid && reflect.DeepEqual(first, second)
}

// valuesOf returns the value of each document that is not empty.
func valuesOf(text []byte) (values []any, valid bool) {
	valid = true
	parser := Parser{Limits: DefaultLimits()}
	fault := parser.Parse(Piece{Text: text}, func(d Document) bool {
		if d.Fault != nil {
			valid = false
			return false
		}
		if value := Value(d.Root); value != nil {
			values = append(values, value)
		}
		return true
	})
	return values, valid && fault == nil
}

// Value returns a normalised node as encoding/json would decode it: nested maps, slices and scalars.
func Value(n *Node) any {
	var value any
	_ = json.Unmarshal(AppendJSON(nil, n), &value) // AppendJSON writes only valid JSON
	return value
}
