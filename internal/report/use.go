package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// maxClusters is how many clusters are listed before only the fullest are.
const maxClusters = 20

func (p *page) clusterUse(clusters []result.ClusterUse) {
	hidden := 0
	if !p.Wide && len(clusters) > maxClusters {
		clusters = slices.SortedStableFunc(slices.Values(clusters), func(a, b result.ClusterUse) int {
			return cmp.Or(cmp.Compare(b.Pending, a.Pending), cmp.Compare(fullness(b), fullness(a)))
		})
		clusters, hidden = clusters[:maxClusters], len(clusters)-maxClusters
	}
	columns := []string{"cpu", "memory", "pods"}
	for _, c := range clusters {
		for _, r := range c.Resources {
			if !slices.Contains(columns, r.Name) {
				columns = append(columns, r.Name)
			}
		}
	}
	header := []string{"CLUSTER"}
	for _, name := range columns {
		header = append(header, strings.ToUpper(name)+" USED")
	}
	var rows [][]string
	for _, c := range clusters {
		row := make([]string, len(columns)+2)
		if row[0] = c.Name; !c.Ready {
			row[0] += " (not Ready)"
		}
		for _, r := range c.Resources {
			row[1+slices.Index(columns, r.Name)] = useText(r)
		}
		row[len(row)-1] = pendingText(c.Pending, c.Pending)
		rows = append(rows, row)
	}
	p.table(append(header, "PENDING"), rows)
	if hidden > 0 {
		p.line("These are the fullest; -o wide lists the other %d too.", hidden)
	}
}

func fullness(c result.ClusterUse) float64 {
	var most float64
	for _, r := range c.Resources {
		most = max(most, float64(r.After)/float64(r.Allocatable))
	}
	return most
}

func useText(r result.ResourceUse) string {
	percent := func(used int64) string { return fmt.Sprintf("%.0f%%", 100*float64(used)/float64(r.Allocatable)) }
	text := percent(r.Before)
	if r.After != r.Before {
		text += " -> " + percent(r.After)
	}
	if r.Peak > 0 {
		text += " (peak " + percent(r.Peak) + ")"
	}
	return text + " of " + amountText(r.Name, r.Allocatable)
}

func amountText(resource string, amount int64) string {
	short := func(value float64) string { return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") }
	switch {
	case resource == "cpu":
		return short(float64(amount) / 1000)
	case amount < 1<<20 || resource == "pods":
		return count(amount)
	case amount < 1<<30:
		return short(float64(amount)/(1<<20)) + "Mi"
	}
	return short(float64(amount)/(1<<30)) + "Gi"
}
