package model

import (
	"slices"

	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Detail says which places a cluster has in some net.
type Detail uint8

// The groups of places.
const (
	// WithSummary is Summary, Unseen and Assumed.
	WithSummary Detail = 1 << iota
	// WithPods is Pending and Leaving.
	WithPods
	// WithNodes is Nodes, with the transitions that place and withdraw pods.
	WithNodes

	InFull = WithSummary | WithPods | WithNodes
)

// SymmetryClass is some workloads that a net cannot tell apart. They are equal tokens, and the first stands for all.
type SymmetryClass []*resolve.Workload

// Sensitivity gives the positions, among a workload's feasible clusters, of those whose estimates can change its
// outcome. A net lets it read only these. The others keep their first values.
type Sensitivity func(*resolve.Workload) []int32

func insensitive(*resolve.Workload) []int32 { return nil }

// scope says which net to build.
type scope struct {
	// refreshes is the timing of this net, which may allow less than the model's.
	refreshes Timing
	waiting   []SymmetryClass
	// details is by cluster.
	details     []Detail
	sensitiveTo Sensitivity

	// only and load are set for a net that places one load on one cluster.
	only *resolve.Cluster
	load *resolve.Load

	// recordsBindings keeps Bindings and Rejected, and recordsPods keeps Running. No transition's modes read these.
	recordsBindings, recordsPods bool
	// reduced merges equal nodes, and fires in one step what cannot conflict.
	reduced bool
	// mergesPods gives one colour to the equal pods of different workloads.
	mergesPods bool
	// defersUnread holds back a refresh that no waiting workload would read, and the placing of pods.
	// With finishes they happen last, cluster by cluster.
	defersUnread, finishes bool
	// forRuns is for a net that is never explored, so that equal values need not share a colour.
	forRuns bool
	// spreads has a run place pods with kube-scheduler's default spreading too, as sampled runs do.
	spreads bool
}

// Full returns the whole net, without reductions.
func (m *Model) Full() *Net { return m.build(m.fullScope()) }

func (m *Model) fullScope() scope {
	positions := make([]int32, len(m.Fleet.Clusters))
	for i := range positions {
		positions[i] = int32(i)
	}
	return scope{
		refreshes: m.Timing,
		waiting:   oneByOne(m.Fleet.Workloads),
		details:   slices.Repeat([]Detail{InFull}, len(m.Fleet.Clusters)),
		sensitiveTo: func(w *resolve.Workload) []int32 {
			if !w.ReadsCapacity() {
				return nil
			}
			return positions[:len(w.FeasibleClusters)]
		},
		recordsBindings: true,
		recordsPods:     true,
	}
}

// FullForBindings returns the whole net less the pods whose nodes the scheduler never sees.
func (m *Model) FullForBindings() *Net {
	s := m.fullScope()
	for _, c := range m.Fleet.Clusters {
		if !c.NodesMatter() {
			s.details[c.ID] = WithSummary
		}
	}
	return m.build(s)
}

// Reduced returns a net with the final bindings of the full one, and far fewer markings. It leaves out the refreshes
// that cannot matter, and then places pods one cluster at a time.
func (m *Model) Reduced(sensitiveTo Sensitivity) *Net {
	s := m.fullScope()
	s.sensitiveTo = sensitiveTo
	s.reduced = true
	s.defersUnread = true
	s.finishes = true
	return m.build(s)
}

// Scheduling returns the net of one component: some workloads, and the clusters in which they meet.
// It forgets each binding once that is written, so outcomes are collected while it is explored.
func (m *Model) Scheduling(classes []SymmetryClass, details []Detail, sensitiveTo Sensitivity) *Net {
	return m.build(scope{
		refreshes:    m.Timing,
		waiting:      classes,
		details:      details,
		sensitiveTo:  sensitiveTo,
		reduced:      true,
		mergesPods:   true,
		defersUnread: true,
	})
}

// Joint returns a net whose final markings say how some workloads' bindings can end together.
func (m *Model) Joint(workloads []*resolve.Workload, sensitiveTo Sensitivity) *Net {
	s := m.readingScope(m.Timing, workloads, sensitiveTo)
	s.reduced = true
	s.defersUnread = true
	return m.build(s)
}

// ForRuns returns a net in which some workloads can be scheduled in a chosen order, with chosen refreshes.
func (m *Model) ForRuns(workloads []*resolve.Workload, sensitiveTo Sensitivity) *Net {
	s := m.readingScope(m.Timing, workloads, sensitiveTo)
	s.forRuns = true
	return m.build(s)
}

// Expected returns the net of the expected run, which refreshes only if every summary does.
// It has the nodes of the clusters that need them, and of those whose summaries follow from their nodes.
func (m *Model) Expected(sensitiveTo Sensitivity, needsNodes func(*resolve.Cluster) bool) *Net {
	switch {
	case m.Timing == Settled:
		return m.placingAll(m.readingScope(Settled, m.Fleet.Workloads, sensitiveTo), needsNodes)
	case m.HoldsRoom():
		return m.placingAll(m.readingScope(Burst, m.Fleet.Workloads, sensitiveTo), needsNodes)
	}
	return m.ForBindings(needsNodes)
}

// ForBindings returns a net in which no estimate changes, for a run whose outcomes are known beforehand.
func (m *Model) ForBindings(needsNodes func(*resolve.Cluster) bool) *Net {
	return m.placingAll(m.readingScope(Burst, m.Fleet.Workloads, insensitive), needsNodes)
}

func (m *Model) placingAll(s scope, needsNodes func(*resolve.Cluster) bool) *Net {
	for _, c := range m.Fleet.Clusters {
		if needsNodes(c) {
			s.details[c.ID] |= WithPods | WithNodes
		}
	}
	s.recordsPods = true
	s.forRuns = true
	return m.build(s)
}

// readingScope has some workloads, the summaries that they read, and the nodes from which those follow.
func (m *Model) readingScope(refreshes Timing, workloads []*resolve.Workload, sensitiveTo Sensitivity) scope {
	details := make([]Detail, len(m.Fleet.Clusters))
	for _, w := range workloads {
		for _, slot := range sensitiveTo(w) {
			c := m.Fleet.Clusters[w.FeasibleClusters[slot]]
			details[c.ID] |= WithSummary
			if refreshes != Burst && c.NodesMatter() {
				details[c.ID] = InFull
			}
		}
	}
	return scope{
		refreshes:       refreshes,
		waiting:         oneByOne(workloads),
		details:         details,
		sensitiveTo:     sensitiveTo,
		recordsBindings: true,
	}
}

// Placement returns the net in which one cluster places a load, for exploring.
// The cluster may be a changed copy of the fleet's, as after preemption.
func (m *Model) Placement(c *resolve.Cluster, load resolve.Load) *Net {
	s := m.placementScope(c, load)
	s.reduced = true
	return m.build(s)
}

// PlacementForRuns is Placement for placing the pods in a chosen order.
func (m *Model) PlacementForRuns(c *resolve.Cluster, load resolve.Load) *Net {
	s := m.placementScope(c, load)
	s.forRuns = true
	return m.build(s)
}

// PlacementByOwner is PlacementForRuns, but remembers whose pods are on each node.
func (m *Model) PlacementByOwner(c *resolve.Cluster, load resolve.Load) *Net {
	s := m.placementScope(c, load)
	s.forRuns = true
	s.recordsPods = true
	s.mergesPods = false
	return m.build(s)
}

func (m *Model) placementScope(c *resolve.Cluster, load resolve.Load) scope {
	details := make([]Detail, len(m.Fleet.Clusters))
	details[c.ID] = WithPods | WithNodes
	return scope{details: details, only: c, load: &load, mergesPods: true}
}

// oneByOne puts each workload into a class of its own.
func oneByOne(workloads []*resolve.Workload) []SymmetryClass {
	classes := make([]SymmetryClass, len(workloads))
	for i := range workloads {
		classes[i] = workloads[i : i+1]
	}
	return classes
}
