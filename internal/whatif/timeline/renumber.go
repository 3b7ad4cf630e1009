package timeline

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

func clusterNames(fleet *resolve.Fleet) []string {
	names := make([]string, len(fleet.Clusters))
	for id, c := range fleet.Clusters {
		names[id] = c.Name
	}
	return names
}

// renumbered returns the bounds of a fleet's workloads by its own ClusterIDs, which change when a cluster joins.
func (merged *mergedBounds) renumbered(fleet *resolve.Fleet) *mergedBounds {
	names := clusterNames(fleet)
	if slices.Equal(names, merged.clusters) {
		return merged
	}
	newID := func(old policy.ClusterID) (policy.ClusterID, bool) { return fleet.Scheduler.Find(merged.clusters[old]) }
	next := *merged
	next.clusters = names
	next.workloads = map[manifest.Key]*mergedWorkload{}
	for _, w := range fleet.Workloads {
		if was := merged.workloads[w.Key]; was != nil {
			next.workloads[w.Key] = was.renumbered(newID)
		}
	}
	return &next
}

// renumbered leaves out the clusters that have no new ID.
func (was mergedWorkload) renumbered(newID func(policy.ClusterID) (policy.ClusterID, bool)) *mergedWorkload {
	renumber := func(bindings ...bindingRange) (renumbered []bindingRange) {
		for _, b := range bindings {
			b = b.without(func(s shareRange) bool {
				_, known := newID(s.cluster)
				return !known
			})
			for i := range b.shares {
				b.shares[i].cluster, _ = newID(b.shares[i].cluster)
			}
			renumbered = append(renumbered, b)
		}
		return renumbered
	}
	was.bindings = renumber(was.bindings...)
	was.unmoved = renumber(was.unmoved...)
	was.carried = renumber(was.carried)[0]
	tasks := was.tasks
	was.tasks = nil
	for _, task := range tasks {
		if id, known := newID(task.cluster); known {
			task.cluster = id
			was.tasks = append(was.tasks, task)
		}
	}
	return &was
}
