package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// nearlyFull is the share of a resource from which a cluster counts as filling up.
const nearlyFull = 0.9

// markdownFullClusters lists the clusters that have pods pending, or in which use rises to nearly all of a resource.
func (t *textWriter) markdownFullClusters(clusters []result.ClusterUse) {
	full := slices.DeleteFunc(slices.Clone(clusters), func(c result.ClusterUse) bool {
		return c.Pending == 0 && !slices.ContainsFunc(c.Resources, fillsUp)
	})
	if len(full) == 0 {
		return
	}
	slices.SortStableFunc(full, worseUseFirst)
	const header = "| Cluster | In use | Pods pending |\n|---|---|--:|"
	t.paragraph("#### Clusters that fill up")
	t.foldedIfLong(result.Plural(len(full), "cluster"), markdownTable(header, full, "cluster", maxListBytes, fullClusterCells))
}

func fillsUp(r result.ResourceUse) bool {
	most := max(r.After, r.Peak)
	return most > r.Before && shareOf(r, most) >= nearlyFull
}

// worseUseFirst orders clusters by their pending pods, and then by their fullest resource.
func worseUseFirst(a, b result.ClusterUse) int {
	return cmp.Or(cmp.Compare(b.Pending, a.Pending), cmp.Compare(fullness(b), fullness(a)))
}

// fullClusterCells names the resources that fill up or, if pods wait for another reason, the fullest.
func fullClusterCells(c result.ClusterUse) [][]string {
	var uses []string
	for _, r := range c.Resources {
		if fillsUp(r) || shareOf(r, r.After) == fullness(c) {
			uses = append(uses, markdownProse(r.Name)+" "+useWithArrow(r))
		}
	}
	name := codeSpan(c.Name)
	if !c.Ready {
		name += " (not Ready)"
	}
	return [][]string{{name, strings.Join(uses, "; "), numberOrBlank(c.Pending)}}
}
