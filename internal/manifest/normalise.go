package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// normaliser rewrites a document so that later steps meet only mappings,
// sequences and scalars: no aliases, merge keys or repeated keys.
type normaliser struct {
	limits Limits
	// linesBefore is added to every line, unless onlyLine replaces them all.
	linesBefore, onlyLine int
	// done has the extent of each anchored node that has been rewritten.
	done map[*yaml.Node]extent
	// expanded counts the nodes that aliases stand for, over the whole file.
	expanded int
	fault    *syntaxError
}

type extent struct{ nodes, depth int }

func (z *normaliser) document(root *yaml.Node) *syntaxError {
	z.fault = nil
	z.node(&root, 1)
	return z.fault
}

func (z *normaliser) fail(n *yaml.Node, format string, args ...any) {
	if z.fault == nil {
		z.fault = &syntaxError{n.Line, fmt.Sprintf(format, args...)}
	}
}

func (z *normaliser) node(at **yaml.Node, depth int) extent {
	n, size := *at, extent{1, 1}
	n.Line = cmp.Or(z.onlyLine, n.Line+z.linesBefore)
	if n.Kind == yaml.AliasNode {
		size = z.alias(n)
		*at = n.Alias
	}
	if depth+size.depth-1 > z.limits.Depth {
		z.fail(n, "nested deeper than the limit of %d; raise it with --max-depth", z.limits.Depth)
	}
	for i := 0; i < len(n.Content) && z.fault == nil; i++ {
		child := z.node(&n.Content[i], depth+1)
		size = extent{size.nodes + child.nodes, max(size.depth, child.depth+1)}
	}
	if n.Kind == yaml.MappingNode && z.fault == nil {
		z.mapping(n)
	}
	if n.Anchor != "" && z.fault == nil {
		if z.done == nil {
			z.done = map[*yaml.Node]extent{}
		}
		z.done[n] = size
	}
	return size
}

func (z *normaliser) alias(n *yaml.Node) extent {
	size, done := z.done[n.Alias]
	if !done {
		z.fail(n, "the alias *%s is inside its own anchor, or names one that could not be read", n.Value)
	}
	if z.expanded += size.nodes; z.expanded > z.limits.AliasNodes {
		z.fail(n, "aliases expand to more than the limit of %d values; raise it with --max-alias-values", z.limits.AliasNodes)
	}
	return size
}

func (z *normaliser) mapping(n *yaml.Node) {
	var merged []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			z.fail(key, "a key must be plain text")
			return
		}
		if key.Tag != "!!merge" {
			continue
		}
		if value.Kind == yaml.SequenceNode {
			merged = append(merged, value.Content...)
		} else {
			merged = append(merged, value)
		}
		n.Content = slices.Delete(n.Content, i, i+2)
		i -= 2
	}
	z.rejectRepeats(n)
	if merged != nil {
		z.merge(n, merged)
	}
}

// merge adds the keys that n lacks. Earlier sources win over later ones.
func (z *normaliser) merge(n *yaml.Node, sources []*yaml.Node) {
	present := map[string]bool{}
	own := n.Content
	n.Content = nil
	for _, source := range append([]*yaml.Node{{Kind: yaml.MappingNode, Content: own}}, sources...) {
		if source.Kind != yaml.MappingNode {
			z.fail(source, "<< can merge only mappings")
			return
		}
		for i := 0; i < len(source.Content); i += 2 {
			if name := source.Content[i].Value; !present[name] {
				present[name] = true
				n.Content = append(n.Content, source.Content[i:i+2]...)
			}
		}
	}
}

func (z *normaliser) rejectRepeats(n *yaml.Node) {
	var seen map[string]*yaml.Node
	if len(n.Content) > 64 { // below this a scan is quicker than a map
		seen = make(map[string]*yaml.Node, len(n.Content)/2)
	}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		first := seen[key.Value]
		if seen != nil {
			seen[key.Value] = key
		} else {
			first, _ = entry(n.Content[:i], key.Value)
		}
		if first != nil {
			z.fail(key, "%s", explainRepeat(n, key, first))
			return
		}
	}
}

func explainRepeat(mapping, key, first *yaml.Node) string {
	cause := fmt.Sprintf("the key %q is repeated (first at line %d)", key.Value, first.Line)
	switch {
	case key.Value != "apiVersion" && key.Value != "kind" && key.Value != "items":
		return cause
	case child(mapping, "items") != nil:
		return cause + ": this is several Lists with no --- between them, as karmadactl get prints for several clusters, " +
			"and nothing says which member each came from. Export each member to its own file " +
			"(kubectl --context MEMBER get nodes,pods -A -o yaml > MEMBER.yaml) and pass --member MEMBER=MEMBER.yaml"
	}
	return cause + "; put a line with --- between objects"
}

// entry finds a key and its value among a mapping's contents.
func entry(contents []*yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; i+1 < len(contents); i += 2 {
		if contents[i].Value == name {
			return contents[i], contents[i+1]
		}
	}
	return nil, nil
}

// child follows keys down from n, and returns nil if one is missing.
func child(n *yaml.Node, names ...string) *yaml.Node {
	for _, name := range names {
		if n == nil || n.Kind != yaml.MappingNode {
			return nil
		}
		_, n = entry(n.Content, name)
	}
	return n
}

func text(n *yaml.Node) string {
	if n == nil || n.Kind != yaml.ScalarNode || isNull(n) {
		return ""
	}
	return n.Value
}
