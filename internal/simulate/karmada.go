package simulate

import (
	"fmt"
	"slices"
	"sync"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// karmada schedules by the rules that predict uses, against summaries that may be stale.
func karmada(s manifest.Strategy) strategy {
	return func(r *run) func(*task) {
		// The rules take kilobytes for each server. The largest fleets have only lone replicas, and never need them.
		rules := sync.OnceValue(func() *scheduler { return newScheduler(r, s) })
		loneReplicaServer := newShortcut(r, s)
		return func(t *task) {
			if t.Replicas == 1 {
				r.start(t, loneReplicaServer(t))
				return
			}
			unassigned := t.Replicas
			for _, target := range rules().schedule(t).Targets {
				for range target.Replicas {
					r.start(t, int(target.Cluster))
				}
				unassigned -= target.Replicas
			}
			r.refused += int64(unassigned)
		}
	}
}

// newShortcut returns a function that finds the server of a lone replica without the rules. A test holds it to them.
// Dynamic weights and Aggregated give it to the highest estimate, and static weights to the heaviest server.
// Of equals, Aggregated takes the first by name, and the others go by the UID.
func newShortcut(r *run, s manifest.Strategy) func(*task) int {
	if s == manifest.StaticWeights {
		first, last := heaviest(r.options.Servers)
		if !r.options.Karmada.Has(karmadaconfig.WebsterRounding) {
			last = first // the expected run gives a random remainder to the first name
		}
		return func(t *task) int {
			if t.tie == policy.FirstName {
				return first
			}
			return last
		}
	}
	return func(t *task) int {
		if s == manifest.Aggregated || t.tie == policy.FirstName {
			return r.summaries.mostRoomFor(&t.Request, upwards)
		}
		return r.summaries.mostRoomFor(&t.Request, downwards)
	}
}

// heaviest returns the first and the last of the servers with the highest static weight.
func heaviest(servers []Server) (first, last int) {
	for i, server := range servers {
		if server.weight() > servers[first].weight() {
			first = i
		}
		if server.weight() >= servers[last].weight() {
			last = i
		}
	}
	return first, last
}

// weight is a server's static weight.
func (s Server) weight() int64 { return max(1, s.Capacity[resources.CPU]) }

// scheduler is Karmada's, with each server as a cluster. A server's position is its policy.ClusterID.
type scheduler struct {
	summaries *freeIndex
	fleet     *policy.Fleet
	placement *policy.CompiledPlacement
	// estimates is reused from task to task.
	estimates []int32
	// cached has the outcomes that do not depend on capacity.
	cached map[outcomeKey]*policy.Outcome
}

type outcomeKey struct {
	replicas int32
	tie      int32
}

func newScheduler(r *run, s manifest.Strategy) *scheduler {
	servers := r.options.Servers
	clusters := make([]*manifest.Cluster, len(servers))
	for i := range clusters {
		clusters[i] = &manifest.Cluster{Header: manifest.Header{Key: manifest.Key{Name: clusterName(i)}}}
	}
	fleet := policy.NewFleet(policy.FleetInput{
		Karmada:  r.options.Karmada,
		Budget:   budget.Default(),
		Clusters: clusters,
	})
	placement := (&manifest.Placement{}).With(s)
	if s == manifest.StaticWeights {
		placement.ReplicaScheduling.WeightPreference = weightsByCPU(servers)
	}
	return &scheduler{
		summaries: r.summaries,
		fleet:     fleet,
		placement: fleet.Compile(placement),
		estimates: make([]int32, len(clusters)),
		cached:    map[outcomeKey]*policy.Outcome{},
	}
}

// clusterName pads the number, so that the names sort in the servers' own order.
func clusterName(server int) string {
	return fmt.Sprintf("%09d", server)
}

func weightsByCPU(servers []Server) *policyv1.ClusterPreferences {
	weights := &policyv1.ClusterPreferences{}
	for i, server := range servers {
		weights.StaticWeightList = append(weights.StaticWeightList, policyv1.StaticClusterWeight{
			TargetCluster: policyv1.ClusterAffinity{ClusterNames: []string{clusterName(i)}},
			Weight:        server.weight(),
		})
	}
	return weights
}

// schedule divides a task's replicas as Karmada would those of a new workload.
func (k *scheduler) schedule(t *task) *policy.Outcome {
	key := outcomeKey{replicas: t.Replicas, tie: int32(t.tie)}
	if outcome := k.cached[key]; outcome != nil {
		return outcome
	}
	demand := policy.Demand{Request: slices.Clone(t.Request[:]), Stated: true}
	unit := k.placement.Filter(policy.Spec{Replicas: t.Replicas, Demand: demand})
	if unit.ReadsCapacity() {
		for id := range policy.ClusterID(len(k.estimates)) {
			summary := policy.Summary{Free: k.summaries.free[id][:]}
			k.estimates[id] = k.fleet.Estimate(k.fleet.Clusters[id], summary, unit.Demand)
		}
	}
	outcome := unit.Schedule(policy.View{Estimates: k.estimates}, t.tie)
	if !unit.ReadsCapacity() {
		k.cached[key] = outcome
	}
	return outcome
}
