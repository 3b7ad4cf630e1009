package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// largeMember has 400 running workloads of 50 pods.
// A change rolls 20 of them out and adds 20 more, half with a priority.
func largeMember(b *bench) {
	dir := b.input("member", func(dir string) error {
		state, _ := fleetgen.Estate{Clusters: 1, Machines: 1}.Members()
		state = state.Of("Cluster")
		name := fleetgen.Dig(state[0], "metadata")["name"].(string)
		for i := range 5000 {
			node := fleetgen.Node(name, fmt.Sprint("node-", i), 4000, 16384, 110)
			fleetgen.Dig(node, "metadata", "labels")["topology.kubernetes.io/zone"] = fmt.Sprint("z", i%3)
			state = append(state, node)
		}
		change := fleetgen.Fleet{{
			"apiVersion": "scheduling.k8s.io/v1",
			"kind":       "PriorityClass",
			"metadata":   fleetgen.Object{"name": "high"},
			"value":      100,
		}}
		for i := range 420 {
			app := func() fleetgen.Fleet {
				w := fleetgen.Deployment("shop", fmt.Sprint("app-", i), 50, fleetgen.Object{"cpu": "850m"})
				return fleetgen.Constrained(uint64(i), fleetgen.Fleet{w, fleetgen.Policy(w, fleetgen.Object{})})
			}
			running := app()
			next := app()
			if i%2 == 0 {
				fleetgen.Dig(next[0], "spec", "template", "spec")["priorityClassName"] = "high"
			}
			fleetgen.Rolled(uint64(i), next[0])
			if i >= 380 {
				change = append(change, next...)
			}
			if i >= 400 {
				continue
			}
			targets := fleetgen.List{fleetgen.Object{"name": name, "replicas": 50}}
			state = append(state, running...)
			state = append(state, fleetgen.Binding(running[0], fleetgen.Object{}, targets))
			for k := range 50 {
				node := fmt.Sprint("node-", (50*i+k)%5000)
				pod := fleetgen.Pod(name, node, fmt.Sprint("pod-", i, "-", k), fleetgen.Object{"cpu": "850m"})
				metadata := fleetgen.Dig(pod, "metadata")
				metadata["namespace"] = "shop"
				metadata["labels"] = fleetgen.Dig(running[0], "metadata", "labels")
				state = append(state, pod)
			}
		}
		if err := state.Write(filepath.Join(dir, "state.yaml")); err != nil {
			return err
		}
		return change.Write(filepath.Join(dir, "change.yaml"))
	})
	input := []string{
		"--state", filepath.Join(dir, "state.yaml"), "-f", filepath.Join(dir, "change.yaml"),
		"--member-provides", "PriorityClass/high",
	}
	reading := ours(append([]string{"graph", "--stats"}, input...)...)
	all := ours(append([]string{"predict", "-o", "json"}, input...)...)
	show("reading it and building the net", reading)
	show("predict -o json", all)
	extra := all.time - reading.time
	target(fmt.Sprint(extra.Round(time.Millisecond), " beyond that"), "2 s", extra < 2*time.Second)
}
