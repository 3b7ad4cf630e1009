package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/result"
)

// These are the rows that one workload may take, unless the style is wide. The last row then sums up the rest.
const (
	maxRowsPerWorkload = 6
	maxRemovedRows     = 3
)

var placementHeader = []string{"WORKLOAD", "STATUS", "CLUSTER", "REPLICAS", "CAN BE", "PENDING"}

// placementRow is one row under placementHeader. Only a workload's first row names it and its status.
type placementRow struct {
	workload, status, cluster, replicas, canBe, pending string
}

func (r placementRow) cells() []string {
	return []string{r.workload, r.status, r.cluster, r.replicas, r.canBe, r.pending}
}

// placementRows returns at least one row.
func placementRows(w *result.Workload, wide bool) []placementRow {
	rows := append(clusterRows(w, wide), removedRows(w.RemovedFrom, wide)...)
	if w.ElsewhereMax > 0 {
		rows = append(rows, placementRow{
			cluster:  "any other",
			replicas: "0",
			canBe:    rangeText(0, w.ElsewhereMax, w.Varies, w.Exact),
			pending:  upToText(0, w.ElsewhereMaxPending),
		})
	}
	if len(rows) == 0 {
		rows = []placementRow{{cluster: "-", replicas: "0"}}
	}
	rows[0].workload = w.String()
	rows[0].status = likelyStatusText(w)
	return rows
}

// clusterRows has a row for each cluster or, if there are too many, for each group with the same numbers.
func clusterRows(w *result.Workload, wide bool) []placementRow {
	var rows []placementRow
	clusters := likelyFirst(w.Clusters)
	if wide || len(clusters) <= maxRowsPerWorkload {
		for alone := range slices.Chunk(clusters, 1) {
			rows = append(rows, groupRow(w, alone))
		}
		return rows
	}
	groups := groupByNumbers(clusters)
	for i, group := range groups {
		if i == maxRowsPerWorkload-1 && len(groups) > maxRowsPerWorkload {
			return append(rows, summaryRow(w, slices.Concat(groups[i:]...)))
		}
		rows = append(rows, groupRow(w, group))
	}
	return rows
}

// groupByNumbers groups the clusters that have the same numbers. Those with the most pods pending come first.
func groupByNumbers(clusters []result.ClusterPlacement) [][]result.ClusterPlacement {
	var groups [][]result.ClusterPlacement
	type rowNumbers struct {
		result.ClusterPlacement
		replicasOdds, pendingOdds string
	}
	positions := map[rowNumbers]int{}
	for _, c := range clusters {
		numbers := rowNumbers{c, replicasOddsText(c), pendingOddsText(c)}
		numbers.Name = ""
		numbers.WhyPending = ""
		numbers.Nearness = nil
		numbers.Likely = nil
		position, seen := positions[numbers]
		if !seen {
			position = len(groups)
			positions[numbers] = position
			groups = append(groups, nil)
		}
		groups[position] = append(groups[position], c)
	}
	slices.SortStableFunc(groups, func(a, b []result.ClusterPlacement) int {
		return cmp.Or(
			cmp.Compare(b[0].Pending, a[0].Pending),
			cmp.Compare(b[0].Replicas, a[0].Replicas),
			cmp.Compare(b[0].MaxPending, a[0].MaxPending),
		)
	})
	return groups
}

// groupRow is the row of some clusters that have the same numbers.
func groupRow(w *result.Workload, group []result.ClusterPlacement) placementRow {
	c := group[0]
	replicas := replicasText(w.CopiedWhole, c)
	if len(group) > 1 {
		replicas += " each"
	}
	return placementRow{
		cluster:  clusterNames(group),
		replicas: replicas + replicasOddsText(c),
		canBe:    rangeText(c.Min, c.Max, w.Varies, w.Exact),
		pending:  upToText(c.Pending, c.MaxPending) + pendingOddsText(c),
	}
}

// summaryRow adds up some clusters. Its range is one that holds for each of them.
func summaryRow(w *result.Workload, clusters []result.ClusterPlacement) placementRow {
	var replicas, pending, maxPending int64
	low, high := clusters[0].Min, clusters[0].Max
	for _, c := range clusters {
		replicas += int64(c.Replicas)
		pending += c.Pending
		maxPending += c.MaxPending
		low = min(low, c.Min)
		high = max(high, c.Max)
	}
	row := placementRow{
		cluster:  fmt.Sprintf("%d others", len(clusters)),
		replicas: number(replicas) + " in all",
		pending:  upToText(pending, maxPending),
	}
	if slices.ContainsFunc(clusters, func(c result.ClusterPlacement) bool { return c.Min != c.Max }) {
		row.canBe = rangeText(low, high, w.Varies, w.Exact)
	}
	return row
}

// removedRows lists the clusters that a workload leaves.
func removedRows(removed result.Shares, wide bool) []placementRow {
	var rows []placementRow
	for i, share := range removed {
		if !wide && i == maxRemovedRows-1 && len(removed) > maxRemovedRows {
			return append(rows, placementRow{cluster: fmt.Sprintf("%d more", len(removed)-i), replicas: "removed"})
		}
		text := "removed"
		if share.Replicas != 0 {
			text += fmt.Sprintf(" (was %d)", share.Replicas)
		}
		rows = append(rows, placementRow{cluster: share.Cluster, replicas: text})
	}
	return rows
}

func clusterNames(clusters []result.ClusterPlacement) string {
	switch len(clusters) {
	case 1:
		return clusters[0].Name
	case 2:
		return clusters[0].Name + ", " + clusters[1].Name
	}
	return fmt.Sprintf("%s and %d more", clusters[0].Name, len(clusters)-1)
}

// replicasText adds what the binding had before, and what runs after overrides, where those differ.
func replicasText(copiedWhole bool, c result.ClusterPlacement) string {
	text := number(c.Replicas)
	if copiedWhole {
		text = "copy"
	}
	if c.Before != 0 && c.Before != c.Replicas {
		text += fmt.Sprintf(" (was %d)", c.Before)
	}
	if c.Idle {
		return text + " (no pods)"
	}
	if c.Effective != int64(c.Replicas) {
		text += fmt.Sprintf(" (runs %d)", c.Effective)
	}
	return text
}

// rangeText is "2-3 (tie)", or "within 2-3 (order)" for bounds. It is empty if the count cannot vary.
func rangeText(low, high int32, varies []string, exact bool) string {
	if low == high {
		return ""
	}
	text := fmt.Sprintf("%d-%d (%s)", low, high, strings.Join(varies, ", "))
	if !exact {
		return "within " + text
	}
	return text
}

// upToText is a count in the expected run, with the most in any run if that differs. It is empty if the most is 0.
func upToText(expected, most int64) string {
	switch {
	case most == 0:
		return ""
	case expected == most:
		return number(expected)
	}
	return fmt.Sprintf("%d, up to %d", expected, most)
}
