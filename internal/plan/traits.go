package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/karmadapn/karmadapn/internal/common/order"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// traits is what suggests a unit's place in the order.
type traits struct {
	// frees is true if it gives up room somewhere, and takes if it asks for some.
	frees, takes bool
	// adapts is true if Karmada places it by the room that it sees. It can then make do with what others leave.
	adapts bool
	// ties is true if it has several outcomes even on its own, each of which later waves have to allow for.
	ties bool
	// clusters is the fewest that one of its workloads may use. pod is the CPU of its largest pod, total that of all.
	clusters   int
	pod, total int64
	// twin is the same for units that nothing tells apart but their names. It is "" if there may be none.
	twin string
}

func traitsOf(p *predict.Prediction, workloads []*resolve.Workload) traits {
	t := traits{clusters: len(p.Fleet.Clusters)}
	for _, w := range workloads {
		t.frees = t.frees || frees(p, w)
		t.adapts = t.adapts || w.ReadsCapacity()
		t.ties = t.ties || p.VariesBy(w, predict.Tie)
		t.clusters = min(t.clusters, len(w.FeasibleClusters))
		if pod := w.Works.Usual().Class; pod != nil {
			t.pod = max(t.pod, pod.Request[resources.CPU])
		}
		for _, c := range w.PodChanges(p.Expected(w)) {
			growth := growthOf(p, c)
			t.takes = t.takes || slices.Max(growth) > 0
			t.total = resources.Sum(t.total, growth[resources.CPU])
		}
	}
	if len(workloads) == 1 {
		t.twin = twinKey(workloads[0])
	}
	return t
}

func twinKey(w *resolve.Workload) string {
	isPlain := w.Unit != nil && w.Groups == nil && w.Needs == nil && w.Works.FollowShares()
	if !isPlain || w.Binding != nil || len(w.Existing) > 0 || w.Works.Usual().Class == nil {
		return ""
	}
	placement, _ := json.Marshal(w.Placement.Placement) // it was read from JSON
	return fmt.Sprintf("%s %s %d %d %v %s",
		w.Key.Kind, w.Key.Namespace, w.Spec.Replicas, w.Works.Usual().Class.ID, w.Ties, placement)
}

// orders are the ways in which units are lined up, the most promising first. Each starts with what frees room.
var orders = []func(a, b *unit) int{
	// What has no choice, and then the pods that are the hardest to fit.
	func(a, b *unit) int {
		return cmp.Or(freeingFirst(a, b), order.FalseFirst(a.adapts, b.adapts), hardestFirst(a, b))
	},
	// What leaves the fewest states for later waves to allow for.
	func(a, b *unit) int {
		return cmp.Or(freeingFirst(a, b), order.FalseFirst(a.ties, b.ties), order.FalseFirst(a.adapts, b.adapts),
			cmp.Compare(b.total, a.total), hardestFirst(a, b))
	},
	// What needs the most room in one piece.
	func(a, b *unit) int { return cmp.Or(freeingFirst(a, b), hardestFirst(a, b)) },
}

func freeingFirst(a, b *unit) int {
	return cmp.Or(order.FalseFirst(!a.frees, !b.frees), order.FalseFirst(a.frees && a.takes, b.frees && b.takes))
}

func hardestFirst(a, b *unit) int {
	return cmp.Or(a.clusters-b.clusters, cmp.Compare(b.pod, a.pod), cmp.Compare(b.total, a.total),
		cmp.Compare(a.twin, b.twin))
}

func (u *unit) isTwinOf(other *unit) bool { return u.twin != "" && u.twin == other.twin }
