package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// clusterUseTable returns the clusters with the worst first, and a table with a row for each.
func clusterUseTable(clusters []result.ClusterUse) ([]result.ClusterUse, pageTable) {
	sorted := slices.SortedStableFunc(slices.Values(clusters), func(a, b result.ClusterUse) int {
		return cmp.Or(cmp.Compare(clusterState(b).Text, clusterState(a).Text), worseUseFirst(a, b))
	})
	resources := resourceNames(clusters)
	table := pageTable{Title: "Cluster use", Header: slices.Concat([]string{"Cluster", "State", "Pods pending"}, resources)}
	for _, c := range sorted {
		uses := make([]pageCell, len(resources))
		for _, r := range c.Resources {
			uses[slices.Index(resources, r.Name)] = useCell(r)
		}
		row := []pageCell{{Text: c.Name}, clusterState(c), {Text: numberOrBlank(c.Pending), Tone: bad}}
		table.Rows = append(table.Rows, append(row, uses...))
	}
	return sorted, table
}

// clusterState is empty for a Ready cluster.
func clusterState(c result.ClusterUse) pageCell {
	if c.Ready {
		return pageCell{}
	}
	return pageCell{Text: "not Ready", Tone: bad}
}

func useCell(r result.ResourceUse) pageCell {
	cell := pageCell{Text: useWithArrow(r)}
	switch {
	case r.After > r.Allocatable:
		cell.Text += ", over capacity"
		cell.Tone = bad
	case shareOf(r, max(r.After, r.Peak)) >= nearlyFull:
		cell.Tone = warning
	}
	return cell
}

func useWithArrow(r result.ResourceUse) string {
	return strings.Replace(useText(r), "->", "→", 1)
}
