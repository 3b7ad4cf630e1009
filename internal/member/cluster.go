package member

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/resources"
)

// Cluster is the nodes of one member in name order, or one pool that stands
// in for them.
type Cluster struct {
	Nodes []Node
	Pool  bool

	space    *resources.Space
	eligible sync.Map // *NodeRules to []bool
}

// Node is a node with nothing on it.
type Node struct {
	corev1.Node
	Allocatable resources.Vector
}

// NewCluster returns a cluster of known nodes.
func NewCluster(space *resources.Space, nodes []*manifest.Node) *Cluster {
	c := &Cluster{space: space}
	for _, n := range slices.SortedFunc(slices.Values(nodes), func(a, b *manifest.Node) int { return cmp.Compare(a.Name, b.Name) }) {
		node := corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: n.Labels}, Spec: corev1.NodeSpec{Taints: n.Taints}}
		c.Nodes = append(c.Nodes, Node{node, space.Vector(n.Allocatable)})
	}
	return c
}

// NewPool returns a cluster that is one node, which takes any pod that fits.
func NewPool(space *resources.Space, size resources.Vector) *Cluster {
	return &Cluster{space: space, Pool: true, Nodes: []Node{{corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "pool"}}, size}}}
}

// Find returns the position of the node with that name.
func (c *Cluster) Find(name string) (int, bool) {
	return sort.Find(len(c.Nodes), func(i int) int { return cmp.Compare(name, c.Nodes[i].Name) })
}

// Eligible says, by node, whether a shape's node rules allow it.
func (c *Cluster) Eligible(shape *Shape) []bool {
	if known, ok := c.eligible.Load(shape.Nodes); ok {
		return known.([]bool)
	}
	eligible := make([]bool, len(c.Nodes))
	for i := range c.Nodes {
		eligible[i] = c.Pool || shape.Nodes.objection(&c.Nodes[i].Node) == ""
	}
	c.eligible.Store(shape.Nodes, eligible)
	return eligible
}

// Twins gives, by node, the first node that none of the shapes can tell from
// it, apart from the room on it.
func (c *Cluster) Twins(shapes []*Shape) []int32 {
	keys := make([][]byte, len(c.Nodes))
	for _, shape := range shapes {
		for i, eligible := range c.Eligible(shape) {
			keys[i] = strconv.AppendBool(keys[i], eligible)
		}
	}
	twins, first := make([]int32, len(c.Nodes)), map[string]int32{}
	for i, key := range keys {
		if _, seen := first[string(key)]; !seen {
			first[string(key)] = int32(i)
		}
		twins[i] = first[string(key)]
	}
	return twins
}

// WhyNot says why none of the rooms takes one more pod of that shape.
func (c *Cluster) WhyNot(shape *Shape, rooms []Room) string {
	counts := map[string]int{}
	for _, room := range rooms {
		_, short := room.Free.Limit(shape.Request)
		if c.Pool {
			return "the cluster is out of " + string(c.space.Name(short))
		}
		if room.mostOf(shape) == 0 {
			continue
		}
		counts[cmp.Or(shape.Nodes.objection(&c.Nodes[room.Node].Node), "lack "+string(c.space.Name(short)))]++
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d of %d nodes %s", counts[reason], len(rooms), reason))
	}
	return strings.Join(parts, ", ")
}
