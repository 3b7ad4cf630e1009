package rebalance

import (
	"slices"

	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/resolve"
)

// failureFields has the kinds of domain whose failure no move may make worse.
var failureFields = []policyv1.SpreadFieldValue{policyv1.SpreadByFieldCluster, policyv1.SpreadByFieldRegion}

// keepsSpread reports whether a move keeps to the policy's spread constraints, which static weights will no longer
// enforce. A constraint that is broken already may stay so, but may not get worse.
func (c *clusterFleet) keepsSpread(w *resolve.Workload, m migrate.Move) bool {
	for _, constraint := range w.Placement.Placement.SpreadConstraints {
		before, after := c.domainsInUse(constraint.SpreadByField, m)
		if after < min(before, constraint.MinGroups) {
			return false
		}
		if constraint.MaxGroups > 0 && after > max(before, constraint.MaxGroups) {
			return false
		}
	}
	return true
}

// keepsWidth reports whether a move leaves a workload in as many clusters and regions as the plan found it in.
func (c *clusterFleet) keepsWidth(w *resolve.Workload, m migrate.Move) bool {
	if c.mayNarrow || c.fleet.Count(m.Group, m.From) > 1 {
		return true
	}
	for _, field := range failureFields {
		atStart := map[string]bool{}
		for _, t := range c.prediction.Expected(w).Targets {
			cluster := c.prediction.Fleet.Clusters[t.Cluster]
			if t.Replicas == 0 || !slices.Contains(c.clusters, cluster) || !movableIn(w, t.Cluster) {
				continue
			}
			for _, domain := range cluster.View.Domains(field) {
				atStart[domain] = true
			}
		}
		if _, after := c.domainsInUse(field, m); after < len(atStart) {
			return false
		}
	}
	return true
}

// domainsInUse counts the regions, or other domains, that have replicas of a group before a move and after it.
func (c *clusterFleet) domainsInUse(field policyv1.SpreadFieldValue, m migrate.Move) (before, after int) {
	usedBefore := map[string]bool{}
	usedAfter := map[string]bool{}
	for server, cluster := range c.clusters {
		count := c.fleet.Count(m.Group, server)
		countAfter := count
		switch server {
		case m.To:
			countAfter++
		case m.From:
			countAfter--
		}
		for _, domain := range cluster.View.Domains(field) {
			if count > 0 {
				usedBefore[domain] = true
			}
			if countAfter > 0 {
				usedAfter[domain] = true
			}
		}
	}
	return len(usedBefore), len(usedAfter)
}

// domain is one cluster or region.
type domain struct {
	field policyv1.SpreadFieldValue
	name  string
}

// startingPods is where a workload's pods run before the first move.
type startingPods struct {
	running map[domain]int64
	// worstLoss has, by kind of domain, the most that run in one.
	worstLoss map[policyv1.SpreadFieldValue]int64
}

func (c *clusterFleet) startOf(w *resolve.Workload) startingPods {
	if start, known := c.starts[w]; known {
		return start
	}
	start := startingPods{running: map[domain]int64{}, worstLoss: map[policyv1.SpreadFieldValue]int64{}}
	for slot, pods := range c.prediction.ExpectedRunning(w) {
		cluster := c.prediction.Fleet.Clusters[w.FeasibleClusters[slot]]
		if pods == 0 || !cluster.Ready() {
			continue
		}
		for _, field := range failureFields {
			for _, name := range cluster.View.Domains(field) {
				start.running[domain{field, name}] += pods
				start.worstLoss[field] = max(start.worstLoss[field], start.running[domain{field, name}])
			}
		}
	}
	c.starts[w] = start
	return start
}

// keepsSurvivors reports whether, after a move, the failure of one cluster or region loses no more of a workload's pods
// than the worst one did before the plan.
func (c *clusterFleet) keepsSurvivors(w *resolve.Workload, m migrate.Move) bool {
	if c.mayNarrow {
		return true
	}
	start := c.startOf(w)
	for _, field := range failureFields {
		for _, name := range c.clusters[m.To].View.Domains(field) {
			to := domain{field, name}
			staysInside := slices.Contains(c.clusters[m.From].View.Domains(field), name)
			if !staysInside && start.running[to]+c.gained(w, to) >= start.worstLoss[field] {
				return false
			}
		}
	}
	return true
}

// gained returns how many more of a workload's replicas a domain has after the moves so far.
func (c *clusterFleet) gained(w *resolve.Workload, d domain) (replicas int64) {
	for server, cluster := range c.clusters {
		if slices.Contains(cluster.View.Domains(d.field), d.name) && movableIn(w, cluster.ID) {
			atStart, _ := c.prediction.Expected(w).Share(cluster.ID)
			replicas += c.fleet.Count(w.Index, server) - int64(atStart)
		}
	}
	return replicas
}
