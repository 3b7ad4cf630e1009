package model

import (
	"cmp"
	"slices"

	"github.com/karmadapn/karmadapn/internal/net"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Net is a net of some scope, with its first marking. It is not safe for concurrent use.
type Net struct {
	model *Model
	fleet *resolve.Fleet
	scope scope
	net   *net.Net
	start *net.Marking

	services           net.Place[workloadColour]
	bindings, rejected net.Place[bindingColour]
	// decided has the new bindings that affinity groups and quotas read.
	decided net.Place[bindingColour]

	// These are by cluster, and are set only where the scope has them.
	summary          []net.Place[summaryColour]
	unseen           []net.Place[changeColour]
	assumed          []net.Place[heldColour]
	pending, leaving []net.Place[resolve.PodID]
	running          []net.Place[runningColour]
	nodes            []net.Place[nodeColour]
	clusters         []*clusterSubnet

	// propagate has each waiting workload's transition.
	propagate map[*resolve.Workload]*net.Transition[propagation]
	// readers has, by cluster, the workloads that read its summary. It is set only if the scope defers unread
	// refreshes.
	readers map[policy.ClusterID][]*resolve.Workload
	// reductions is by cluster, and has nil where summaries are kept whole.
	reductions []*summaryReduction
	// looksAtLastReader is the result of stopsAtLastReader.
	looksAtLastReader bool
	// decisions remembers the scheduler's outcomes for each workload and view.
	decisions map[string][]*decision
	// observe, if set, is told of each outcome that exploration comes across.
	observe func(marking int, w *resolve.Workload, o *policy.Outcome)
	// effort counts the steps that have been taken in all of its runs and searches.
	effort effort

	colours
	// estimates is scratch space.
	estimates []int32
}

func (m *Model) build(s scope) *Net {
	count := len(m.Fleet.Clusters)
	n := &Net{
		model:     m,
		fleet:     m.Fleet,
		scope:     s,
		net:       &net.Net{},
		summary:   make([]net.Place[summaryColour], count),
		unseen:    make([]net.Place[changeColour], count),
		assumed:   make([]net.Place[heldColour], count),
		pending:   make([]net.Place[resolve.PodID], count),
		leaving:   make([]net.Place[resolve.PodID], count),
		running:   make([]net.Place[runningColour], count),
		nodes:     make([]net.Place[nodeColour], count),
		clusters:  make([]*clusterSubnet, count),
		readers:   readersByCluster(s),
		decisions: map[string][]*decision{},
		colours:   colours{distinct: s.forRuns},
	}
	n.addKarmada()
	n.reductions = make([]*summaryReduction, count)
	for id, detail := range s.details {
		if detail != 0 {
			n.addCluster(cmp.Or(s.only, m.Fleet.Clusters[id]))
			n.reductions[id] = n.clusters[id].newSummaryReduction()
		}
	}
	n.addPolicies()
	n.markStart()
	return n
}

func readersByCluster(s scope) map[policy.ClusterID][]*resolve.Workload {
	if !s.defersUnread {
		return nil
	}
	readers := map[policy.ClusterID][]*resolve.Workload{}
	for _, class := range s.waiting {
		w := class[0]
		for _, slot := range s.sensitiveTo(w) {
			cluster := w.FeasibleClusters[slot]
			readers[cluster] = append(readers[cluster], w)
		}
	}
	return readers
}

func (n *Net) addKarmada() {
	karmada := n.net.AddSubnet("Karmada")
	n.services = net.AddPlace(karmada, "Services", n.describeWorkload)
	if n.scope.recordsBindings {
		n.bindings = net.AddPlace(karmada, "Bindings", n.describeBinding)
		n.rejected = net.AddPlace(karmada, "Rejected", n.describeRejection)
	}
	if slices.ContainsFunc(n.scope.waiting, func(class SymmetryClass) bool { return class[0].Coupled() }) {
		n.decided = net.AddPlace(karmada, "Decided", n.describeBinding)
	}
}

func (n *Net) has(cluster policy.ClusterID, d Detail) bool { return n.scope.details[cluster]&d != 0 }

func (n *Net) markStart() {
	n.start = n.net.NewMarking()
	for _, class := range n.scope.waiting {
		w := class[0]
		n.services.Add(n.start, colourOfWorkload(w), int64(len(class)))
		if n.scope.recordsBindings && w.Binding != nil {
			n.bindings.Add(n.start, n.colourOfOldBinding(w), 1)
		}
	}
	for _, c := range n.clusters {
		if c != nil {
			c.markStart(n.start)
		}
	}
}

// Start returns the first marking.
func (n *Net) Start() Marking { return Marking{n, n.start} }

// Size returns the numbers of places and transitions.
func (n *Net) Size() (places, transitions int) { return n.net.Size() }

// Outline describes the net in its first marking, for drawing.
func (n *Net) Outline() net.Outline { return n.net.Outline(n.start) }
