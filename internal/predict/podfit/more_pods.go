package podfit

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/predict/bounds"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// MorePods says what would become of pods that no run makes, beside all that any run puts in a cluster.
type MorePods struct {
	result   *Result
	heaviest []bounds.LoadBound
}

// MorePods prepares for such questions.
func (r *Result) MorePods() MorePods {
	return MorePods{r, r.table.HeaviestLoads(func(*resolve.Cluster) bool { return true })}
}

// MaxPending bounds how many of so many more pods of a workload would be left pending in a cluster.
func (m MorePods) MaxPending(w *resolve.Workload, c *resolve.Cluster, pods int64) int64 {
	class := w.Works.For(c.ID).Class
	if class == nil {
		return 0
	}
	mayLackSomething := w.Needs != nil && w.LacksIn(c.ID, m.result.table.TargetedIn)
	if !c.Measures(class) || mayLackSomething || c.Start.Volumes[w] != nil {
		return pods
	}
	load := m.heaviest[c.ID]
	load.Load.Pending = append(slices.Clip(load.Load.Pending), resolve.PodCount{Pod: w.NewPod(), Count: pods})
	return min(pods, m.result.solver.boundOf(class, c, load)[class])
}

// MayStop reports whether some of a workload's running pods in a cluster can be stopped, other than by a smaller share.
func (r *Result) MayStop(w *resolve.Workload, c *resolve.Cluster) bool {
	if existing := w.Existing[c.ID]; existing != nil && (existing.Rolled || existing.Replaced) {
		return true
	}
	relieved := r.relieved[c.ID]
	return relieved != nil && relieved.lost[w] > 0 || r.ordinals[c.ID][w].most > 0
}
