package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
	"github.com/karmadapn/karmadapn/internal/result"
)

// clusterDiffs has one workload's replicas before and after, by the cluster's name.
type clusterDiffs map[string]*result.CellDiff

func (c clusterDiffs) at(name string) *result.CellDiff {
	if c[name] == nil {
		c[name] = &result.CellDiff{Name: name}
	}
	return c[name]
}

// compare says what the change does to one workload. It returns nil if nothing differs.
func (c *Change) compare(pair workloadPair) *result.WorkloadDiff {
	w := cmp.Or(pair.after, pair.before)
	d := &result.WorkloadDiff{Ref: predict.RefOf(w.Key), File: w.Header.File, Exact: true, CopiedWhole: w.CopiedWhole()}
	clusters := clusterDiffs{}
	switch {
	case pair.before == nil:
		d.Change = added
		c.addAfter(d, clusters, pair.after)
	case pair.after == nil:
		d.Change = deleted
		c.addBefore(d, clusters, pair.before)
	default:
		d.Change = changed
		c.addBefore(d, clusters, pair.before)
		c.addAfter(d, clusters, pair.after)
		d.Requests = ifDifferent(c.Base.Fleet.DescribeRequests(pair.before), c.Head.Fleet.DescribeRequests(pair.after))
		d.Policy = ifDifferent(policyName(pair.before), policyName(pair.after))
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		d.Clusters = append(d.Clusters, *clusters[name])
	}
	if !differs(d) && !scalingDependsOnOrder(d, pair) {
		return nil
	}
	countMoves(d)
	return d
}

func (c *Change) addBefore(d *result.WorkloadDiff, clusters clusterDiffs, w *resolve.Workload) {
	outcome := c.Base.Expected(w)
	d.Status.Before = outcome.Status.String()
	for _, target := range outcome.Targets {
		cluster := clusters.at(c.Base.Fleet.Clusters[target.Cluster].Name)
		cluster.Before = counted(d, target.Replicas)
		cluster.EffectiveBefore = w.Effective(target.Cluster, target.Replicas, true)
		cluster.PendingBefore = c.Base.Pending(w, target.Cluster)
	}
}

func (c *Change) addAfter(d *result.WorkloadDiff, clusters clusterDiffs, w *resolve.Workload) {
	predicted := c.Head.Result(w)
	d.Status.After = predicted.Status
	d.Message = predicted.Message
	d.Exact = predicted.Exact
	d.Varies = predicted.Varies
	for _, placement := range predicted.Clusters {
		cluster := clusters.at(placement.Name)
		cluster.After = counted(d, placement.Replicas)
		cluster.Min = counted(d, placement.Min)
		cluster.Max = counted(d, placement.Max)
		cluster.EffectiveAfter = placement.Effective
		cluster.Pending = placement.Pending
		cluster.MaxPending = placement.MaxPending
	}
}

// counted counts an object that has no replicas as one in each cluster that gets a copy.
func counted(d *result.WorkloadDiff, replicas int32) int32 {
	if d.CopiedWhole {
		return max(replicas, 1)
	}
	return replicas
}

// differs reports whether the two expected runs differ.
func differs(d *result.WorkloadDiff) bool {
	for _, c := range d.Clusters {
		if c.Before != c.After || c.EffectiveBefore != c.EffectiveAfter || c.PendingBefore != c.Pending {
			return true
		}
	}
	return d.Status.Before != d.Status.After || d.Requests != nil || d.Policy != nil
}

// scalingDependsOnOrder reports whether a workload is scaled, and other runs than the expected one can differ.
func scalingDependsOnOrder(d *result.WorkloadDiff, pair workloadPair) bool {
	if d.Change != changed || pair.after.Unit == nil {
		return false
	}
	return pair.before.Spec.Replicas != pair.after.Spec.Replicas && slices.Contains(d.Varies, "order")
}

// countMoves counts the replicas that are removed, moved and added, and puts the clusters that lose some first.
// A replica that one cluster loses and another gains counts as moved.
func countMoves(d *result.WorkloadDiff) {
	var lost, gained int64
	for _, c := range d.Clusters {
		lost += int64(max(0, c.Before-c.After))
		gained += int64(max(0, c.After-c.Before))
	}
	d.Moved = min(lost, gained)
	d.Removed = lost - d.Moved
	d.Added = gained - d.Moved
	slices.SortStableFunc(d.Clusters, func(a, b result.CellDiff) int {
		return order.FalseFirst(a.After >= a.Before, b.After >= b.Before)
	})
}

func ifDifferent(before, after string) *result.Pair {
	if before == after {
		return nil
	}
	return &result.Pair{Before: before, After: after}
}

func policyName(w *resolve.Workload) string {
	if w.Claim.Policy == nil {
		return "none"
	}
	return w.Claim.Policy.String()
}
