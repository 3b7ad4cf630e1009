package capacity

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// InNodes returns the fewest new nodes, in any one of its clusters, whose totals cover a shortage. It is nil if the
// size of a node is not known, or none has what the pods ask for.
func InNodes(fleet *resolve.Fleet, shortage result.Shortage, shapes map[string]NodeShape) (fewest *result.NodeAddition) {
	requests := corev1.ResourceList{}
	for name, amount := range shortage.Resources {
		requests[corev1.ResourceName(name)] = resource.MustParse(amount) // it was written from a quantity
	}
	missing := fleet.Space.Vector(requests)
	missing[resources.Pods] = shortage.Pods
	for _, name := range shortage.Clusters {
		c := fleet.Cluster(name)
		shape := shapeFor(fleet, c, shapes)
		if shape.Node == nil {
			continue
		}
		room := roomOnNewNode(fleet, c, shape.Node)
		tooFew := largest(1, maxNewNodes, func(nodes int64) bool { return !fleet.Space.Zero().Plus(room, nodes).Holds(missing) })
		if nodes := int(tooFew) + 1; nodes <= maxNewNodes && (fewest == nil || nodes < fewest.Nodes) {
			fewest = new(growable{c, shape, room}.addition(fleet.Space, nodes))
		}
	}
	return fewest
}
