package cli

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// nodeGroup is one kind of node that a member's autoscaler can add.
type nodeGroup struct {
	Allocatable corev1.ResourceList `json:"allocatable"`
	Labels      map[string]string   `json:"labels"`
	Taints      []corev1.Taint      `json:"taints"`
	MaxNewNodes int                 `json:"maxNewNodes"`
}

const (
	// maxNodes is Kubernetes's own limit on a cluster's size.
	maxNodes = 5000
	// defaultMaxPods is the kubelet's default.
	defaultMaxPods = "110"
)

// scaleUpNodes lists, by cluster, every node that the settings let autoscalers add.
func scaleUpNodes(file *manifest.OwnFile) map[string][]*manifest.Node {
	var autoscalers map[string][]nodeGroup
	file.Section("autoscalers", &autoscalers)
	nodes := map[string][]*manifest.Node{}
	for _, cluster := range slices.Sorted(maps.Keys(autoscalers)) {
		for i, group := range autoscalers[cluster] {
			field := fmt.Sprintf("autoscalers.%s[%d]", cluster, i)
			switch {
			case !group.hasSize():
				file.Reject(field+".allocatable", "needs cpu and memory")
			case group.MaxNewNodes < 1 || len(nodes[cluster])+group.MaxNewNodes > maxNodes:
				file.Reject(field+".maxNewNodes", "must be at least 1, and at most %d in one cluster", maxNodes)
			default:
				nodes[cluster] = group.appendNodes(nodes[cluster], cluster, file.At(field))
			}
		}
	}
	return nodes
}

func (g nodeGroup) hasSize() bool {
	return g.Allocatable.Cpu().Sign() > 0 && g.Allocatable.Memory().Sign() > 0
}

func (g nodeGroup) appendNodes(nodes []*manifest.Node, cluster string, from manifest.Source) []*manifest.Node {
	if g.Allocatable.Pods().IsZero() {
		g.Allocatable[corev1.ResourcePods] = resource.MustParse(defaultMaxPods)
	}
	for range g.MaxNewNodes {
		name := fmt.Sprintf("new-node-%04d", len(nodes))
		header := manifest.Header{
			Key:    manifest.Key{Member: cluster, Kind: "Node", Name: name},
			Source: from,
			Labels: labels.Merge(g.Labels, labels.Set{corev1.LabelHostname: name}),
		}
		nodes = append(nodes, &manifest.Node{Header: header, Taints: g.Taints, Allocatable: g.Allocatable})
	}
	return nodes
}
