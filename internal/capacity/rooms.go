package capacity

import (
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/member"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// rooms remembers what is known of the room in each cluster. It is safe for concurrent use.
type rooms struct{ known, contested sync.Map }

// of returns how many more pods of a class are sure to get a node in a cluster.
func (r *rooms) of(c *resolve.Cluster, class *member.PodClass) int64 {
	type key struct {
		cluster policy.ClusterID
		class   *member.PodClass
	}
	if !c.Measures(class) {
		return 0
	}
	if room, found := r.known.Load(key{c.ID, class}); found {
		return room.(int64)
	}
	byNode, _ := fitsByResources(c, class)
	room := largest(byNode, anyCount, func(pods int64) bool {
		batch := []member.Batch{{Class: class, Count: pods}}
		return c.Member.MaxUnschedulable(batch, c.Start.Nodes, nil)[0] == 0
	})
	r.known.Store(key{c.ID, class}, room)
	return room
}

// mayGoToWaitingPods reports whether pods that wait in a cluster may yet take some of its room. Those that are too large
// for what is free on every node cannot.
func (r *rooms) mayGoToWaitingPods(fleet *resolve.Fleet, c *resolve.Cluster) bool {
	if contested, found := r.contested.Load(c.ID); found {
		return contested.(bool)
	}
	contested := slices.ContainsFunc(c.Start.Load.Pending, func(waiting resolve.PodCount) bool {
		class := fleet.ClassOf(c, waiting.Pod)
		fits, _ := fitsByResources(c, class)
		return fits > 0 || !c.Measures(class) || class.CanPreempt(c.Start.LowestPriority)
	})
	r.contested.Store(c.ID, contested)
	return contested
}

// withWaitingPods lists the workloads that have pods without a node before anything is scheduled, once for each cluster.
func withWaitingPods(fleet *resolve.Fleet) (owners []*resolve.Workload) {
	for _, c := range fleet.Clusters {
		for _, waiting := range c.Start.Load.Pending {
			if owner := fleet.Owner(waiting.Pod); owner != nil {
				owners = append(owners, owner)
			}
		}
	}
	return owners
}
