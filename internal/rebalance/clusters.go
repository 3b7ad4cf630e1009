package rebalance

import (
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/resources"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// Clusters returns the Ready clusters that have a summary, and each as a server in the state that the expected run
// leaves.
func Clusters(p *predict.Prediction) (servers []migrate.Server, clusters []*resolve.Cluster) {
	for _, cluster := range p.Fleet.Clusters {
		capacity, free := p.Totals(cluster)
		if capacity == nil || !cluster.Ready() || cluster.Object.Deleting {
			continue
		}
		if capacity[resources.CPU]+capacity[resources.Memory] <= 0 {
			continue
		}
		for _, resource := range cluster.Unmeasured {
			free[resource] = max(free[resource], 0) // what is not measured is not known to fit
		}
		servers = append(servers, migrate.Server{Capacity: capacity, Free: free})
		clusters = append(clusters, cluster)
	}
	return servers, clusters
}

// clusterFleet has the Ready clusters as servers. A group is a workload, by its index.
type clusterFleet struct {
	prediction *predict.Prediction
	fleet      *migrate.Fleet
	// clusters is by server.
	clusters []*resolve.Cluster
	// destinations has the clusters that each group's policy admits, once they have been asked for.
	destinations map[int][]policy.ClusterID
	// starts is filled in the same way.
	starts    map[*resolve.Workload]startingPods
	nodes     *nodeTracker
	mayNarrow bool
	rules     *check.RuleSet
	fixed     fixed
}

func newClusterFleet(ctx context.Context, p *predict.Prediction, o Options, fixed fixed) *clusterFleet {
	servers, clusters := Clusters(p)
	autoscaled := p.Autoscaled()
	c := &clusterFleet{
		prediction:   p,
		clusters:     clusters,
		destinations: map[int][]policy.ClusterID{},
		nodes:        newNodeTracker(ctx, p),
		starts:       map[*resolve.Workload]startingPods{},
		mayNarrow:    o.MayNarrow,
		rules:        o.Rules,
		fixed:        fixed,
	}
	c.fleet = &migrate.Fleet{Weights: o.Weights, Servers: servers, Request: c.request, Allows: c.allows, Moved: c.moved}

	serverOf := map[policy.ClusterID]*migrate.Server{}
	for i, cluster := range clusters {
		serverOf[cluster.ID] = &servers[i]
	}
	for _, w := range p.Fleet.Workloads {
		// Static weights would no longer follow the clusters' room when the autoscaler adds replicas.
		wouldFreeze := autoscaled[w.Key] && w.Placement != nil && w.Placement.Strategy != manifest.StaticWeights
		if fixed.pinned[w] || wouldFreeze || !movable(p, w) {
			continue
		}
		for _, t := range p.Expected(w).Targets {
			server := serverOf[t.Cluster]
			if server != nil && t.Replicas > 0 && movableIn(w, t.Cluster) {
				server.Groups = append(server.Groups, migrate.ReplicaGroup{Group: w.Index, Count: int64(t.Replicas)})
			}
		}
	}
	return c
}

func (c *clusterFleet) named() namedFleet {
	return namedFleet{
		fleet:       c.fleet,
		serverNames: namesOf(c.clusters),
		groupName:   func(group int) string { return c.prediction.Fleet.Workloads[group].String() },
	}
}

// movable reports whether static weights can put a workload's replicas anywhere, with nothing left behind.
func movable(p *predict.Prediction, w *resolve.Workload) bool {
	if w.Placement == nil || w.Claim.Policy == nil || p.Expected(w).Status != policy.Scheduled {
		return false
	}
	if w.Placement.Strategy == manifest.Duplicated || w.CopiedWhole() || w.Key.Kind == "Job" {
		return false
	}
	if w.Groups != nil && !w.UnderQuota() {
		return false // it is in a workload affinity group
	}
	overflows := slices.ContainsFunc(w.Placement.Placement.ClusterAffinities, func(term manifest.AffinityTerm) bool {
		return term.OverflowAffinities != nil
	})
	return !overflows
}

// movableIn reports whether a cluster runs just the replicas that it is assigned, and they have no volumes to lose.
func movableIn(w *resolve.Workload, cluster policy.ClusterID) bool {
	work := w.Works.For(cluster)
	return work.Class != nil && work.FollowsShare() && !work.Idle && work.Withheld == "" && !work.Pods.Volumes
}

func (c *clusterFleet) request(group, server int) resources.Vector {
	return c.prediction.Fleet.Workloads[group].Works.For(c.clusters[server].ID).Class.Counted
}

func (c *clusterFleet) moved(m migrate.Move, back bool) {
	if back {
		c.nodes.undoLast()
		return
	}
	c.nodes.move(c.prediction.Fleet.Workloads[m.Group], c.clusters[m.From], c.clusters[m.To])
}

func (c *clusterFleet) allows(m migrate.Move) bool {
	w := c.prediction.Fleet.Workloads[m.Group]
	to := c.clusters[m.To]
	destinations, known := c.destinations[m.Group]
	if !known {
		destinations = slices.DeleteFunc(c.prediction.OpenClusters(w), func(id policy.ClusterID) bool {
			return c.fixed.closed[id] || c.rules.Bars(w, c.prediction.Fleet.Clusters[id])
		})
		c.destinations[m.Group] = destinations
	}
	_, admitted := slices.BinarySearch(destinations, to.ID)
	if !admitted || !movableIn(w, to.ID) {
		return false
	}
	return c.keepsSurvivors(w, m) && c.keepsSpread(w, m) && c.keepsWidth(w, m) && c.nodes.hasNodeFor(w, to)
}

// bindingAfter returns a workload's binding once some moves are made.
func (c *clusterFleet) bindingAfter(w *resolve.Workload, moves []migrate.Move) *policy.Outcome {
	replicas := map[policy.ClusterID]int32{}
	for _, t := range c.prediction.Expected(w).Targets {
		replicas[t.Cluster] = t.Replicas
	}
	for _, m := range moves {
		if m.Group == w.Index {
			replicas[c.clusters[m.From].ID]--
			replicas[c.clusters[m.To].ID]++
		}
	}
	binding := &policy.Outcome{}
	for _, cluster := range c.prediction.Fleet.Clusters {
		if count := replicas[cluster.ID]; count > 0 {
			binding.Targets = append(binding.Targets, policy.Target{Cluster: cluster.ID, Replicas: count})
		}
	}
	return binding
}
