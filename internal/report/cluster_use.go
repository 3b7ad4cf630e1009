package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/result"
)

// maxClusters is how many clusters a table lists, unless the style is wide.
const maxClusters = 30

// clusterUse writes how full each cluster is. Of many clusters, it lists those with pods pending and the fullest.
func (t *textWriter) clusterUse(clusters []result.ClusterUse) {
	shown := clusters
	if most := t.limit(maxClusters); len(shown) > most+1 {
		shown = slices.Clone(shown)
		slices.SortStableFunc(shown, func(a, b result.ClusterUse) int {
			return cmp.Or(
				cmp.Compare(b.Pending, a.Pending), order.FalseFirst(a.Ready, b.Ready), cmp.Compare(fullness(b), fullness(a)))
		})
		shown = shown[:most]
	}
	resources := resourceNames(shown)
	header := []string{"CLUSTER"}
	for _, name := range resources {
		header = append(header, strings.ToUpper(name)+" USED")
	}
	header = append(header, "PENDING")
	var rows [][]string
	for _, c := range shown {
		rows = append(rows, clusterUseRow(c, resources))
	}
	t.table(header, rows)
	if hidden := len(clusters) - len(shown); hidden > 0 {
		pending := ""
		if pods := pendingIn(clusters) - pendingIn(shown); pods > 0 {
			pending = ", which have " + result.Plural(pods, "pod") + " pending"
		}
		t.line("These are the fullest; -o wide lists the other %d too%s.", hidden, pending)
	}
}

func pendingIn(clusters []result.ClusterUse) (pods int64) {
	for _, c := range clusters {
		pods += c.Pending
	}
	return pods
}

// resourceNames returns the usual three resources, and then any other that a cluster has.
func resourceNames(clusters []result.ClusterUse) []string {
	names := []string{"cpu", "memory", "pods"}
	for _, c := range clusters {
		for _, r := range c.Resources {
			if !slices.Contains(names, r.Name) {
				names = append(names, r.Name)
			}
		}
	}
	return names
}

func clusterUseRow(c result.ClusterUse, resources []string) []string {
	name := c.Name
	if !c.Ready {
		name += " (not Ready)"
	}
	uses := make([]string, len(resources))
	for _, r := range c.Resources {
		uses[slices.Index(resources, r.Name)] = useText(r)
	}
	return slices.Concat([]string{name}, uses, []string{numberOrBlank(c.Pending)})
}

// fullness is the share in use of a cluster's fullest resource.
func fullness(c result.ClusterUse) float64 {
	var most float64
	for _, r := range c.Resources {
		most = max(most, shareOf(r, r.After))
	}
	return most
}

func shareOf(r result.ResourceUse, used int64) float64 {
	return float64(used) / float64(r.Allocatable)
}

// useText is like "20% -> 80% (peak 90%) of 4.5".
func useText(r result.ResourceUse) string {
	percent := func(used int64) string {
		return fmt.Sprintf("%.0f%%", 100*float64(used)/float64(r.Allocatable))
	}
	text := percent(r.Before)
	if r.After != r.Before {
		text += " -> " + percent(r.After)
	}
	if r.Peak > 0 {
		text += " (peak " + percent(r.Peak) + ")"
	}
	return text + " of " + amountText(r.Name, r.Allocatable)
}

const (
	millicoresPerCore = 1000
	mebibyte          = 1 << 20
	gibibyte          = 1 << 30
)

// amountText takes a large amount of any resource but CPU and pods to be bytes.
func amountText(resource string, amount int64) string {
	switch {
	case resource == "cpu":
		return inUnitsOf(amount, millicoresPerCore)
	case resource == "pods" || amount < mebibyte:
		return number(amount)
	case amount < gibibyte:
		return inUnitsOf(amount, mebibyte) + "Mi"
	}
	return inUnitsOf(amount, gibibyte) + "Gi"
}

// inUnitsOf writes at most one decimal place.
func inUnitsOf(amount int64, unit float64) string {
	text := strconv.FormatFloat(float64(amount)/unit, 'f', 1, 64)
	return strings.TrimSuffix(text, ".0")
}
