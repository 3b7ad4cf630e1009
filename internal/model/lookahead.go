package model

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// lookahead finds the markings after which no workload can get an outcome that exploration has not seen. A net that is
// explored only for its outcomes can leave those out.
//
// It looks at each cluster alone, and lists the estimates that a waiting reader can come to meet there: after the other
// waiting workloads have put any of their shares there, in any order, with or without refreshes. What a run does to
// one cluster is such a sequence, so the reader's view is always some combination of those estimates. If every
// combination gives every waiting reader only known outcomes, so does every run from the marking.
//
// Resource models give few different estimates, and a cluster has far fewer states than all have together.
type lookahead struct {
	n *Net
	// graph has the outcomes that are known. If it seeks certain shares, all other outcomes count as known.
	graph *Graph
	// steps is the work that may still be done. Each marking that is asked about adds some, so that looking ahead never
	// costs much more than exploring does.
	steps int

	states  net.Palette[stateID, *clusterState]
	queues  net.Palette[int32, *queue]
	readers map[*resolve.Workload]*reader

	// The rest is scratch space. current is by cluster.
	key     []byte
	unseen  []changeCount
	waiting []waitingClass
	current []stateID
	bySlot  []estimateSet
}

const (
	// mostReadersAhead is the most waiting readers with which looking ahead pays. Most markings have so few, and with
	// more the estimates can be nearly anything.
	mostReadersAhead = 2
	// A step is a visit to one viewTree. Working out a state or a view, and exploring a marking, take about so many.
	stepsPerResult  = 32
	stepsPerMarking = 64
)

// queue is the workloads that wait.
type queue struct {
	classes []waitingClass
	// rest has, for each class, the queue without one of its workloads. It is filled in as needed.
	rest []*queue
	// sets has, by reader and by state, the estimates that it can come to meet once any of these have been scheduled.
	sets map[*reader]map[stateID]estimateSet
}

type waitingClass struct {
	workload *resolve.Workload
	count    int64
}

// canLookAhead reports whether the net is explored only for outcomes, and its clusters are summaries that take in whole
// changes at any time.
func (n *Net) canLookAhead() bool {
	hasPods := func(d Detail) bool { return d&^WithSummary != 0 }
	return n.looksAtLastReader && n.scope.refreshes == Any && !slices.ContainsFunc(n.scope.details, hasPods)
}

func (n *Net) newLookahead(g *Graph) *lookahead {
	return &lookahead{n: n, graph: g, readers: map[*resolve.Workload]*reader{}, current: make([]stateID, len(n.clusters))}
}

func (n *Net) reads(w *resolve.Workload) bool { return len(n.scope.sensitiveTo(w)) > 0 }

// showsNothingNew reports whether it is proven that no run from a marking has an unknown outcome.
// The workloads that read no summary have shown all of theirs in the first marking.
func (l *lookahead) showsNothingNew(m *net.Marking) bool {
	n := l.n
	l.waiting = l.waiting[:0]
	var readers int64
	matters := false
	for colour, count := range n.services.Tokens(m) {
		w := n.fleet.Workloads[colour]
		l.waiting = append(l.waiting, waitingClass{w, count})
		if n.reads(w) {
			readers += count
			matters = matters || l.graph.looksAt(w)
		}
	}
	if !matters || readers > mostReadersAhead {
		return !matters
	}
	l.steps += stepsPerMarking
	for id, c := range n.clusters {
		if c != nil {
			l.current[id] = l.stateIn(m, c)
		}
	}
	all := l.queueOf(l.waiting)
	for i, class := range all.classes {
		w := class.workload
		if n.reads(w) && l.graph.looksAt(w) && !l.knowsEveryOutcome(l.readerOf(w), l.without(all, i)) {
			return false
		}
	}
	return true
}

func (l *lookahead) knowsEveryOutcome(r *reader, others *queue) bool {
	l.bySlot = l.bySlot[:0]
	for _, slot := range r.slots {
		set, listed := l.estimates(r, slot, l.current[r.FeasibleClusters[slot]], others)
		if !listed || set == tooManyEstimates {
			return false
		}
		l.bySlot = append(l.bySlot, set)
	}
	return l.knowsEveryView(r, &r.views, l.bySlot)
}

// spend takes some steps, and returns false if there are too few.
func (l *lookahead) spend(steps int) bool {
	if l.steps < steps {
		return false
	}
	l.steps -= steps
	l.n.effort.stepsAhead += steps
	return true
}

// estimates returns those that a reader can come to meet in one of its clusters. listed is false if the steps run out.
func (l *lookahead) estimates(r *reader, slot int32, from stateID, others *queue) (set estimateSet, listed bool) {
	if set, known := others.sets[r][from]; known {
		return set, true
	}
	if !l.spend(stepsPerResult) {
		return 0, false
	}
	state := l.states.Value(from)
	summary := l.n.summaryValues.Value(state.summary)
	set = r.setOf(slot, l.n.fleet.Estimate(r.Workload, state.cluster.cluster, summary, nil))
	if len(state.unseen) > 0 {
		later, listed := l.estimates(r, slot, l.refreshed(state), others)
		if !listed {
			return 0, false
		}
		set |= later
	}
	for i, class := range others.classes {
		successors, listed := l.propagated(state, class.workload)
		if !listed {
			return 0, false
		}
		for _, next := range successors {
			later, listed := l.estimates(r, slot, next, l.without(others, i))
			if !listed {
				return 0, false
			}
			set |= later
		}
	}
	if others.sets[r] == nil {
		others.sets[r] = map[stateID]estimateSet{}
	}
	others.sets[r][from] = set
	return set, true
}

func (l *lookahead) queueOf(waiting []waitingClass) *queue {
	l.key = l.key[:0]
	for _, class := range waiting {
		l.key = net.AppendKey(l.key, int64(class.workload.Index), class.count)
	}
	return l.queues.Value(l.queues.Colour(l.key, func() *queue {
		return &queue{slices.Clone(waiting), make([]*queue, len(waiting)), map[*reader]map[stateID]estimateSet{}}
	}))
}

// without returns a queue less one workload of its class at some position.
func (l *lookahead) without(from *queue, class int) *queue {
	if from.rest[class] == nil {
		rest := slices.Clone(from.classes)
		rest[class].count--
		from.rest[class] = l.queueOf(slices.DeleteFunc(rest, func(c waitingClass) bool { return c.count == 0 }))
	}
	return from.rest[class]
}
