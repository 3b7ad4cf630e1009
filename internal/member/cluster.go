package member

import (
	"cmp"
	"encoding/binary"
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

// Room is a node with what is left on it.
type Room struct {
	Node int32
	Free resources.Vector
	// Uncounted is what Karmada takes to be free. It is kept only where nodes are graded.
	Uncounted resources.Vector
	// Guests has the pods on the node that may have to leave, by the caller's numbering.
	Guests []Guest
}

// Guest is some of one workload's pods on a node.
type Guest struct {
	Pod   int32
	Count int64
}

// AppendGuest adds pods to a list that has none of a later number.
func AppendGuest(guests []Guest, pod int32, count int64) []Guest {
	if last := len(guests) - 1; last >= 0 && guests[last].Pod == pod {
		guests[last].Count += count
		return guests
	}
	return append(guests, Guest{pod, count})
}

// With returns r with count more pods, or fewer if count is negative.
func (r Room) With(shape *Shape, count int64) Room {
	r.Free = r.Free.Plus(shape.Request, -count)
	if r.Uncounted != nil {
		r.Uncounted = r.Uncounted.Plus(shape.Counted, -count)
	}
	return r
}

// Hosting returns r with a change in its record of one pod's guests.
func (r Room) Hosting(pod int32, change int64) Room {
	i, found := slices.BinarySearchFunc(r.Guests, pod, func(g Guest, pod int32) int { return cmp.Compare(g.Pod, pod) })
	r.Guests = slices.Clone(r.Guests)
	if !found {
		r.Guests = slices.Insert(r.Guests, i, Guest{Pod: pod})
	}
	if r.Guests[i].Count += change; r.Guests[i].Count == 0 {
		r.Guests = slices.Delete(r.Guests, i, i+1)
	}
	return r
}

// Hosts returns how many of a pod are guests.
func (r Room) Hosts(pod int32) int64 {
	if i, found := slices.BinarySearchFunc(r.Guests, pod, func(g Guest, pod int32) int { return cmp.Compare(g.Pod, pod) }); found {
		return r.Guests[i].Count
	}
	return 0
}

// AppendKey appends bytes that identify r.
func (r Room) AppendKey(key []byte) []byte {
	key = r.Uncounted.AppendKey(r.Free.AppendKey(binary.AppendVarint(key, int64(r.Node))))
	for _, g := range r.Guests {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(g.Pod)), g.Count)
	}
	return key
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
		counts[cmp.Or(shape.Nodes.objection(&c.Nodes[room.Node].Node), "lack "+string(c.space.Name(short)))]++
	}
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d of %d nodes %s", counts[reason], len(rooms), reason))
	}
	return strings.Join(parts, ", ")
}
