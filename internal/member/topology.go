package member

import (
	"slices"
	"strings"
)

// noDomain is the domain of a node that lacks the topology label.
const noDomain = -1

// topology is the domains that one node label makes.
type topology struct {
	// domain numbers, by node, the value of the label.
	domain      []int32
	domainCount int
	// perNode is true if no two nodes share a domain.
	perNode bool
}

// topology returns the domains of a label. With no label, each node is a domain.
func (c *Cluster) topology(label string) *topology {
	if known, ok := c.topologies.Load(label); ok {
		return known.(*topology)
	}
	t := newTopology(c.Nodes, label)
	c.topologies.Store(label, t)
	return t
}

// CountDomains returns how many values the nodes have for a label.
func (c *Cluster) CountDomains(label string) int { return c.topology(label).domainCount }

func newTopology(nodes []Node, label string) *topology {
	t := &topology{domain: make([]int32, len(nodes)), perNode: true}
	if label == "" {
		return t
	}
	domainOfValue := map[string]int32{}
	for i := range nodes {
		value, labelled := nodes[i].Labels[label]
		if !labelled {
			t.domain[i] = noDomain
			continue
		}
		domain, seen := domainOfValue[value]
		if seen {
			t.perNode = false
		} else {
			domain = int32(len(domainOfValue))
			domainOfValue[value] = domain
		}
		t.domain[i] = domain
	}
	t.domainCount = len(domainOfValue)
	return t
}

// domainOf returns the domain of the node at a position in a list. Equivalent nodes may have the same NodeInfo.Node,
// so a node that is a domain alone goes by its position.
func (t *topology) domainOf(position int, node *NodeInfo) int {
	domain := t.domain[node.Node]
	if t.perNode && domain != noDomain {
		return position
	}
	return int(domain)
}

// spreadNodesKey is all that decides which nodes a spread rule counts.
type spreadNodesKey struct {
	nodeRules *NodeRules
	// topologyKeys are joined by commas, which no label's name has.
	topologyKeys                    string
	ignoreNodeAffinity, honorTaints bool
}

// countedNodes says, by node, whether a spread rule counts it. It is nil for other rules, which count every node.
func (c *Cluster) countedNodes(rule *Rule, class *PodClass) []bool {
	if rule.kind != spreadRule {
		return nil
	}
	key := spreadNodesKey{class.Nodes, strings.Join(rule.spreadKeys, ","), rule.ignoreNodeAffinity, rule.honorTaints}
	if known, ok := c.spreadNodes.Load(key); ok {
		return known.([]bool)
	}
	counted := make([]bool, len(c.Nodes))
	for node := range counted {
		counted[node] = c.countsForSpread(rule, class.Nodes, node)
	}
	c.spreadNodes.Store(key, counted)
	return counted
}

func (c *Cluster) countsForSpread(rule *Rule, nodeRules *NodeRules, node int) bool {
	lacksLabel := func(label string) bool { return c.topology(label).domain[node] == noDomain }
	if slices.ContainsFunc(rule.spreadKeys, lacksLabel) {
		return false
	}
	if !rule.ignoreNodeAffinity && !nodeRules.selects(&c.Nodes[node].Node) {
		return false
	}
	return !rule.honorTaints || nodeRules.whyNotTolerated(&c.Nodes[node].Node) == ""
}
