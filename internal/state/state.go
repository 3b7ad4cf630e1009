package state

import (
	"slices"
	"time"

	clusterv1 "github.com/karmada-io/api/cluster/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// State is what a control plane and its members hold. Nothing in it may be changed once it is made.
// The maps may be nil, and may have entries for objects that Set lacks.
type State struct {
	Set *manifest.Set
	// Now is the simulated time. It is zero unless the state is on a timeline.
	Now time.Time
	// Progress is by the key of the binding.
	Progress map[manifest.Key]Progress
	// LastSummaries has, by name, the summary that Karmada still holds of each cluster that is down.
	// The Cluster's own status moves on meanwhile, and is seen again when the cluster recovers.
	LastSummaries map[string]*clusterv1.ResourceSummary
	// PodCounts says how many equal pods on one node a predicted Pod stands for.
	PodCounts map[manifest.Key]int64
}

// Progress is how far Karmada has got with one binding. The zero value is that of a binding read from a file.
type Progress struct {
	// Settled is true if the scheduler has finished with the binding, and looks again only if something touches it.
	Settled bool
	// NewEvictions counts the binding's last eviction tasks, which the scheduler has yet to see.
	NewEvictions int
	// Purged names the clusters whose eviction tasks have ended, and whose pods go at the next scheduling.
	Purged []string
	// Removed names the clusters whose copies a Directly purge has removed, and whose tasks still keep it out.
	Removed []string
	// NoFit is the scheduler's message if it found no cluster. It tries again only if the binding or a cluster changes.
	NoFit string
	// Tie is how an earlier tie fell. It matters only for a workload that has no UID yet.
	Tie Tie
	// Rebalance is true from when a WorkloadRebalancer names the workload until it is scheduled.
	Rebalance bool
	// MayMove is true if the state stands for others too, in which the binding has other clusters.
	MayMove bool
	// Descheduled has, by cluster, the replicas that the descheduler has taken out, whose pods are still there.
	Descheduled map[string]int32
	// Pending counts the pods that were left without a node, in each cluster with known Nodes and unknown Pods.
	Pending map[string]int64
	// Starting counts, by cluster, the pods that were left on a node without a ConfigMap or a Secret that they need.
	Starting map[string]int64
}

// CopyIsGone reports whether an earlier scheduling has removed the pods of a task that is still in the binding.
func (p Progress) CopyIsGone(cluster string) bool {
	return slices.Contains(p.Removed, cluster) && !slices.Contains(p.Purged, cluster)
}

// Tie says which cluster wins when two have an equal claim to a replica. Karmada decides that by a hash of the
// workload's UID, so every tie of one workload falls the same way.
type Tie uint8

// What is known of a workload's ties.
const (
	// TieOpen means that they may still fall either way.
	TieOpen Tie = iota
	FirstNameWins
	LastNameWins
)

// Of returns the state that consists of some objects and nothing else.
func Of(set *manifest.Set) *State {
	return &State{Set: set}
}

// With returns the same state with other objects.
func (s *State) With(set *manifest.Set) *State {
	next := *s
	next.Set = set
	return &next
}

// OnTimeline reports whether the state is one moment of a simulation, which then runs the controllers that evict and
// autoscale. Otherwise a prediction has to allow for them itself.
func (s *State) OnTimeline() bool {
	return !s.Now.IsZero()
}

// PodCount returns how many pods a Pod stands for.
func (s *State) PodCount(pod *manifest.Pod) int64 {
	if count, found := s.PodCounts[pod.Key]; found {
		return count
	}
	return 1
}
