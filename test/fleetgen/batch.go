package fleetgen

import (
	"fmt"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// Batch is new workloads that compete for the same empty clusters.
type Batch struct {
	Seed           uint64
	Clusters, Apps int
	// Full is how much of all the clusters' CPU the apps ask for, in percent.
	Full int
	// Strategies take turns.
	Strategies []manifest.Strategy
	// Models gives the clusters default resource models, and Nodes lists their nodes.
	Models, Nodes bool
}

// Workloads returns each app's Deployment and policy, and the CPU that all their replicas ask for.
func (b Batch) Workloads() (apps Fleet, milliCPU int) {
	r := newChooser(b.Seed)
	for i := range b.Apps {
		replicas, size := r.between(2, 6), pick(r, 250, 500, 1000)
		d := Deployment("shop", fmt.Sprintf("app-%02d", i), replicas, amounts(size, 64))
		apps = append(apps, d, Policy(d, Object{"replicaScheduling": Scheduling(b.Strategies[i%len(b.Strategies)])}))
		milliCPU += replicas * size
	}
	return apps, milliCPU
}

// Fleet returns the workloads, and clusters of slightly different sizes.
func (b Batch) Fleet() Fleet {
	const machineMilliCPU, machineMebibytes = 8500, 128 << 10
	fleet, milliCPU := b.Workloads()
	count := max(b.Clusters, milliCPU*100/b.Full/machineMilliCPU)
	for i := range b.Clusters {
		machines := make([]machine, (count+i)/b.Clusters)
		for j := range machines {
			machines[j] = machine{cpu: machineMilliCPU + 100*i, memory: machineMebibytes, pods: defaultMaxPods}
		}
		name := fmt.Sprint("member", i+1)
		fleet = append(fleet, cluster(name, machines, b.Models))
		if b.Nodes {
			fleet = append(fleet, nodesOf(name, machines)...)
		}
	}
	return fleet
}
