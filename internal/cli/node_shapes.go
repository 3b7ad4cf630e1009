package cli

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/capacity"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

// nodeShape is the node that capacity adds to a cluster. Without allocatable, it is like the cluster's own.
type nodeShape struct {
	Allocatable corev1.ResourceList `json:"allocatable"`
	Labels      map[string]string   `json:"labels"`
	Taints      []corev1.Taint      `json:"taints"`
	Price       *float64            `json:"price"`
}

// nodeShapes reads the shapes in the settings, by cluster.
func nodeShapes(file *manifest.OwnFile) map[string]capacity.NodeShape {
	var written map[string]nodeShape
	file.Section("nodeShapes", &written)
	shapes := map[string]capacity.NodeShape{}
	for _, cluster := range slices.Sorted(maps.Keys(written)) {
		field, shape := "nodeShapes."+cluster, written[cluster]
		group := nodeGroup{Allocatable: shape.Allocatable, Labels: shape.Labels, Taints: shape.Taints, MaxNewNodes: 1}
		switch {
		case shape.Price != nil && *shape.Price < 0:
			file.Reject(field+".price", "may not be negative")
		case group.hasSize():
			shapes[cluster] = capacity.NodeShape{Node: group.appendNodes(nil, cluster, file.At(field))[0], Price: shape.Price}
		case shape.Allocatable != nil || shape.Labels != nil || shape.Taints != nil:
			file.Reject(field+".allocatable", "needs cpu and memory")
		default:
			shapes[cluster] = capacity.NodeShape{Price: shape.Price}
		}
	}
	return shapes
}
