package fleetgen

import (
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// ModelledBatch is new workloads for clusters that have the default resource models.
type ModelledBatch struct {
	Seed           uint64
	Clusters, Apps int
	// Load is the CPU that the workloads request, as a part of what the clusters have free.
	Load float64
	// Nodes lists the clusters' nodes.
	Nodes bool
	// Plain gives small Deployments that may go anywhere, on small nodes. Otherwise they are those of an Estate.
	Plain bool
}

// RandomModelledBatch returns between 10 and 200 workloads that take between 2% and 90% of the free CPU, evenly on a
// logarithmic scale. Seeds take turns with and without Nodes, and with plain and mixed policies.
func RandomModelledBatch(seed uint64) ModelledBatch {
	r := newChooser(seed)
	spread := func(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }
	b := ModelledBatch{Seed: seed << 10, Apps: int(spread(10, 201)), Load: spread(0.02, 0.9)}
	b.Nodes, b.Plain = seed%2 == 1, seed/2%2 == 1
	b.Clusters = r.between(10, 20)
	if b.Plain {
		b.Clusters = r.between(3, 8)
	}
	return b
}

// Fleet returns the clusters, their nodes and the workloads.
func (b ModelledBatch) Fleet() Fleet {
	r := newChooser(b.Seed)
	e := Estate{Seed: b.Seed, Clusters: b.Clusters}
	var apps, fleet Fleet
	var requested float64
	for i := range b.Apps {
		deployment, policy := e.App(i)
		if b.Plain {
			deployment, policy = plainApp(r, i)
		}
		apps = append(apps, deployment, policy)
		requested += b.requestedBy(deployment, policy)
	}
	for i, name := range e.clusterNames() {
		machines := b.machines(r, requested/b.Load/float64(b.Clusters))
		c := cluster(name, machines, true)
		e.addLabelsAndLocation(c, i)
		fleet = append(fleet, c)
		if b.Nodes {
			fleet = append(fleet, nodesOf(name, machines)...)
		}
	}
	return append(fleet, apps...)
}

func plainApp(r chooser, i int) (deployment, policy Object) {
	requests := amounts(pick(r, 250, 500, 1000), pick(r, 64, 256, 512))
	deployment = Deployment(randomNamespace, fmt.Sprint("app-", i), r.between(2, 6), requests)
	strategy := pick(r, manifest.DynamicWeights, manifest.DynamicWeights, manifest.Aggregated, manifest.StaticWeights)
	return deployment, Policy(deployment, Object{"replicaScheduling": Scheduling(strategy)})
}

// requestedBy returns about how many millicores a workload requests in all clusters together.
func (b ModelledBatch) requestedBy(deployment, policy Object) float64 {
	cpu := resource.MustParse(Dig(mainContainer(podSpecOf(deployment)), "resources", "requests")["cpu"].(string))
	pods := Dig(deployment, "spec")["replicas"].(int)
	if Dig(policy, "spec", "placement", "replicaScheduling")["replicaSchedulingType"] == "Duplicated" {
		pods *= b.Clusters / 2
	}
	return float64(pods) * float64(cpu.MilliValue())
}

// machines returns the nodes of a cluster that has about so many millicores free.
func (b ModelledBatch) machines(r chooser, free float64) (machines []machine) {
	free *= float64(r.between(70, 130)) / 100
	cores := pick(r, 16, 32, 32, 64)
	if b.Plain || free < 40_000 {
		cores = pick(r, 8, 8, 16)
	}
	for len(machines) == 0 || free > 0 {
		m := machine{cpu: 1000 * cores, memory: 4096 * cores, pods: defaultMaxPods, usedPods: 1}
		m.usedCPU = m.cpu * r.between(5, 40) / 100
		m.usedMemory = m.memory * r.between(5, 30) / 100
		machines = append(machines, m)
		free -= float64(m.cpu - m.usedCPU)
	}
	return machines
}
