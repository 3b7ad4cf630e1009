package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// AnyCluster is the key of the shape for the clusters that have none of their own.
const AnyCluster = "*"

// NodeShape is a kind of node that can be bought. Either field may be nil.
type NodeShape struct {
	Node  *manifest.Node
	Price *float64
}

// shapeFor completes what the settings say of a cluster's new nodes. The node is nil if nothing tells.
func shapeFor(fleet *resolve.Fleet, c *resolve.Cluster, shapes map[string]NodeShape) NodeShape {
	own, usual := shapes[c.Name], shapes[AnyCluster]
	shape := NodeShape{Node: cmp.Or(own.Node, usual.Node), Price: cmp.Or(own.Price, usual.Price)}
	if scaleUp := fleet.Config.ScaleUpNodes[c.Name]; shape.Node == nil && scaleUp != nil {
		shape.Node = scaleUp[0]
	}
	if shape.Node == nil {
		shape.Node = cmp.Or(commonestNode(fleet, c), meanNode(fleet, c))
	}
	return shape
}

// commonestNode returns an untainted node of the size that a cluster has most of, or nil.
func commonestNode(fleet *resolve.Fleet, c *resolve.Cluster) (commonest *manifest.Node) {
	if c.Member.Pool {
		return nil
	}
	counts, most := map[string]int{}, 0
	for _, node := range c.Member.Nodes {
		size := string(node.Allocatable.AppendKey(nil))
		if len(node.Spec.Taints) == 0 {
			counts[size]++
		}
		if counts[size] > most {
			most = counts[size]
			commonest = &manifest.Node{Allocatable: fleet.Space.List(node.Allocatable)}
			commonest.Labels = node.Labels
		}
	}
	return commonest
}

// meanNode divides a cluster's summary by its Ready nodes. It returns nil if the status lacks either.
func meanNode(fleet *resolve.Fleet, c *resolve.Cluster) *manifest.Node {
	status := c.Object.Status
	if status.ResourceSummary == nil || status.NodeSummary == nil || status.NodeSummary.ReadyNum <= 0 {
		return nil
	}
	size := fleet.Space.Vector(status.ResourceSummary.Allocatable)
	for r := range size {
		size[r] /= int64(status.NodeSummary.ReadyNum)
	}
	return &manifest.Node{Allocatable: fleet.Space.List(size)}
}

// roomOnNewNode is a node's allocatable less the pods of the DaemonSets that Karmada has in its cluster.
func roomOnNewNode(fleet *resolve.Fleet, c *resolve.Cluster, node *manifest.Node) resources.Vector {
	room := fleet.Space.Vector(node.Allocatable)
	for _, w := range fleet.Workloads {
		if work := w.Works.For(c.ID); w.IsIn(c.ID) && work.Class != nil && work.Pods != nil && work.Pods.PerNode {
			room.Add(work.Class.Request, -1)
		}
	}
	room.Raise(fleet.Space.Zero())
	return room
}

// grown returns a Cluster whose summary counts so many more nodes with some room, and the Nodes if it has others.
func grown(fleet *resolve.Fleet, c *resolve.Cluster, like *manifest.Node, room resources.Vector, count int) []manifest.Object {
	cluster := manifest.Copy(c.Object)
	summary := cluster.Status.ResourceSummary.DeepCopy()
	allocatable := fleet.Space.Vector(summary.Allocatable).Plus(room, int64(count))
	summary.Allocatable = corev1.ResourceList{}
	maps.Copy(summary.Allocatable, c.Object.Status.ResourceSummary.Allocatable)
	maps.Copy(summary.Allocatable, fleet.Space.List(allocatable))
	if models := c.View.Models; models != nil {
		added := policy.ModelNodes{Free: room, Count: int64(count)}
		summary.AllocatableModelings = models.Modelings(append(slices.Clip(c.View.Actual.Nodes), added))
	}
	cluster.Status.ResourceSummary = summary

	objects := []manifest.Object{cluster}
	if c.Member.Pool {
		return objects
	}
	for i := range count {
		name := fmt.Sprintf("karmadapn-added-%04d", i)
		node := &manifest.Node{Taints: like.Taints, Allocatable: fleet.Space.List(room)}
		node.Key = manifest.Key{Member: c.Name, Kind: "Node", Name: name}
		node.Labels = labels.Merge(like.Labels, labels.Set{corev1.LabelHostname: name})
		node.Stored = true
		objects = append(objects, node)
	}
	return objects
}
