package model

import (
	"math"
	"math/bits"
	"slices"

	"github.com/karmadapn/karmadapn/internal/resolve"
)

// estimateSet has a bit for each position in a reader's list of the estimates of one cluster.
type estimateSet uint64

const (
	// tooManyEstimates stands for any set that has an estimate beyond the first mostEstimates.
	tooManyEstimates estimateSet = math.MaxUint64
	mostEstimates                = 63
)

// reader is a workload that reads summaries, with what a lookahead has learnt of it.
type reader struct {
	*resolve.Workload
	// slots has those that it is sensitive to.
	slots []int32
	// estimates has, by slot, those that it may meet, in the order in which they were found.
	estimates [][]int32
	views     viewTree
	// view is scratch space, by slot.
	view []int32
}

// viewTree is the views that share their estimates of a reader's first few clusters.
type viewTree struct {
	// children is by the position of the next cluster's estimate. It is nil for the last cluster.
	children []*viewTree
	// known has the last cluster's estimates with which all the reader's outcomes are known.
	known estimateSet
	// unknown has some with which one was not, while the graph had unknownAt outcomes.
	unknown   estimateSet
	unknownAt int
}

func (l *lookahead) readerOf(w *resolve.Workload) *reader {
	if l.readers[w] == nil {
		slots := len(w.FeasibleClusters)
		l.readers[w] = &reader{
			Workload:  w,
			slots:     l.n.scope.sensitiveTo(w),
			estimates: make([][]int32, slots),
			view:      make([]int32, slots),
		}
	}
	return l.readers[w]
}

// setOf returns the set that has one estimate.
func (r *reader) setOf(slot, estimate int32) estimateSet {
	position := slices.Index(r.estimates[slot], estimate)
	if position >= 0 {
		return 1 << position
	}
	if len(r.estimates[slot]) == mostEstimates {
		return tooManyEstimates
	}
	r.estimates[slot] = append(r.estimates[slot], estimate)
	return 1 << (len(r.estimates[slot]) - 1)
}

// knowsEveryView reports whether a reader has only known outcomes, with any estimates from the sets of its remaining
// clusters. The tree's own estimates are in the reader's view.
func (l *lookahead) knowsEveryView(r *reader, tree *viewTree, sets []estimateSet) bool {
	slot := r.slots[len(r.slots)-len(sets)]
	if !l.spend(1) {
		return false
	}
	if len(sets) == 1 {
		return l.knowsWithLast(r, tree, slot, sets[0])
	}
	for left := sets[0]; left != 0; left &= left - 1 {
		position := bits.TrailingZeros64(uint64(left))
		for position >= len(tree.children) {
			tree.children = append(tree.children, nil)
		}
		if tree.children[position] == nil {
			tree.children[position] = &viewTree{}
		}
		r.view[slot] = r.estimates[slot][position]
		if !l.knowsEveryView(r, tree.children[position], sets[1:]) {
			return false
		}
	}
	return true
}

// knowsWithLast is knowsEveryView for the reader's last cluster.
func (l *lookahead) knowsWithLast(r *reader, tree *viewTree, slot int32, set estimateSet) bool {
	if tree.unknownAt != len(l.graph.known) {
		tree.unknown = 0
		tree.unknownAt = len(l.graph.known)
	}
	if set&tree.unknown != 0 {
		return false
	}
	for left := set &^ tree.known; left != 0; left &= left - 1 {
		if !l.spend(stepsPerResult) {
			return false
		}
		position := bits.TrailingZeros64(uint64(left))
		r.view[slot] = r.estimates[slot][position]
		if !l.knowsView(r) {
			tree.unknown |= 1 << position
			return false
		}
		tree.known |= 1 << position
	}
	return true
}

// knowsView is false of a view with more outcomes than are listed, since exploration has to come across that.
func (l *lookahead) knowsView(r *reader) bool {
	for _, d := range l.n.decisionsFor(r.Workload, r.View(r.view, nil)) {
		if d.incomplete || l.graph.looksFor(r.Workload, d.outcome) {
			return false
		}
	}
	return true
}
