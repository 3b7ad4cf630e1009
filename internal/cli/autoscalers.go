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

// nodeGroup is one shape of node that a member's autoscaler can add.
type nodeGroup struct {
	Allocatable corev1.ResourceList `json:"allocatable"`
	Labels      map[string]string   `json:"labels"`
	Taints      []corev1.Taint      `json:"taints"`
	MaxNewNodes int                 `json:"maxNewNodes"`
}

// mostNewNodes is Kubernetes's own limit on a cluster's size.
const mostNewNodes = 5000

// unbornNodes lists, by cluster, every node that the autoscalers can add.
func unbornNodes(file *manifest.OwnFile, autoscalers map[string][]nodeGroup) map[string][]*manifest.Node {
	nodes := map[string][]*manifest.Node{}
	for _, cluster := range slices.Sorted(maps.Keys(autoscalers)) {
		for i, g := range autoscalers[cluster] {
			field := fmt.Sprintf("autoscalers.%s[%d]", cluster, i)
			switch {
			case g.Allocatable.Cpu().Sign() <= 0 || g.Allocatable.Memory().Sign() <= 0:
				file.Reject(field+".allocatable", "needs cpu and memory")
				continue
			case g.MaxNewNodes < 1 || len(nodes[cluster])+g.MaxNewNodes > mostNewNodes:
				file.Reject(field+".maxNewNodes", "must be at least 1, and at most %d in one cluster", mostNewNodes)
				continue
			case g.Allocatable.Pods().IsZero():
				g.Allocatable[corev1.ResourcePods] = resource.MustParse("110") // the kubelet's default
			}
			for range g.MaxNewNodes {
				name := fmt.Sprintf("new-node-%04d", len(nodes[cluster]))
				header := manifest.Header{Key: manifest.Key{Member: cluster, Kind: "Node", Name: name}, Source: file.At(field), Labels: labels.Merge(g.Labels, labels.Set{corev1.LabelHostname: name})}
				nodes[cluster] = append(nodes[cluster], &manifest.Node{Header: header, Taints: g.Taints, Allocatable: g.Allocatable})
			}
		}
	}
	return nodes
}
