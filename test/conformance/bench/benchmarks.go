package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/karmadapn/karmadapn/internal/simulate"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var benchmarks = []benchmark{
	{"fleet: 2,000 workloads, 100 clusters", fleet},
	{"models: the same with resource models over 6,000 nodes", models},
	{"scale: 30,000 workloads against 3,000", scale},
	{"markings: 6 clusters of 10 Duplicated replicas", markings},
	{"small: the bundled example, and 12 competing workloads", small},
	{"search: 8 workloads on 3 clusters with resource models, tight and exact", search},
	{"commands: check, explain, capacity and diff against predict", commands},
	{"decided: 20 of 1,500 workloads change on 40 clusters that are 90% full", decided},
	{"batches: check on 10 to 200 new workloads under default resource models", batches},
	{"member: 5,000 nodes and 20,000 pods, with pod rules, priorities and rollouts", largeMember},
	{"sweep: each cluster of the 2,000-workload fleet fails", sweep},
	{"advice: rebalance and advise", advice},
	{"plan: 50 workloads that compete for four clusters", planning},
	{"simulate: two million tasks for each strategy", simulation},
	{"odds: 10,000 runs of 10 workloads, and 1,000 runs of 200", odds},
	{"gitops: 200 Applications, half of them Helm, against their base; and start-up", gitops},
	{"five: 5 of 5,000 bound workloads change", fiveChange},
	{"random: every command on random changes to 50 workloads or fewer", randomInputs},
	{"wide: every command on ten shapes of input, against a tenth of each", wide},
	{"snapshot: the same shapes, from a stand-in for the API server", snapshots},
}

func standard(apps int) fleetgen.Estate {
	return fleetgen.Estate{Seed: 1, Clusters: 100, Apps: apps, Machines: 60, Used: 30}
}

func predict(dir string) cost { return ours("predict", "-f", dir, "-o", "json") }

func against(dir string, goal float64) {
	us := predict(dir)
	them := karmada(dir)
	show("predict -o json", us)
	show("Karmada, one outcome each", them)
	target(fmt.Sprintf("%.1fx faster", them.over(us)), fmt.Sprintf("%.0fx", goal), them.over(us) >= goal)
}

func fleet(b *bench) { against(b.estate("fleet", standard(2000)), 10) }

func models(b *bench) {
	e := standard(30)
	e.Models = true
	few := b.estate("models-30", e)
	against(few, 50)
	e.Apps = 2000
	us := predict(b.estate("models-2000", e))
	them := karmada(few)
	show("2,000 workloads: predict -o json", us)
	faster := them.over(us) * 2000 / 30
	target(fmt.Sprintf("%.0fx faster, by the peer's time for 30", faster), "1,000x", faster >= 1000)
}

func scale(b *bench) {
	few := predict(b.estate("scale-3000", standard(3000)))
	many := predict(b.estate("scale-30000", standard(30000)))
	show("3,000", few)
	show("30,000", many)
	met := many.over(few) <= 12 && many.megabytes < 600
	target(fmt.Sprintf("%.1fx the time", many.over(few)), "12x, under 600 MB", met)
}

func markings(b *bench) {
	dir := b.input("markings", func(dir string) error {
		objects, _ := fleetgen.Estate{Clusters: 6, Machines: 2}.Members()
		web := fleetgen.Deployment("shop", "web", 10, fleetgen.Object{"cpu": "200m"})
		policy := fleetgen.Policy(web, fleetgen.Object{"replicaScheduling": fleetgen.Scheduling(manifest.Duplicated)})
		return append(objects, web, policy).Write(filepath.Join(dir, "all.yaml"))
	})
	args := []string{"graph", "-f", dir, "--markings", "--full", "--timing", "settled", "--stats"}
	expect(args, "1771562")
	us := ours(args...)
	show("graph, 1,771,562 markings", us)
	if them, installed := b.spin(); installed {
		show("Spin, no reduction", them)
		met := them.over(us) >= 2 && us.megabytes < them.megabytes
		target(fmt.Sprintf("%.1fx faster", them.over(us)), "2x, in less memory", met)
	} else {
		show("Spin", "not installed")
	}
}

func small(*bench) {
	example := ours("predict", "-f", "../../testdata/manifests/shop")
	target("5 workloads: "+example.String(), "30 ms", example.time < 30*time.Millisecond)
	args := []string{"predict", "-f", "../../testdata/manifests/crowded", "-o", "json"}
	competing := ours(args...)
	exact := isExact(args)
	met := exact && competing.time < time.Second
	target(fmt.Sprintf("12 workloads: %s, exact %t", competing, exact), "exact, 1 s", met)
}

func search(*bench) {
	const export = "../../testdata/export/"
	args := []string{"predict", "-f", export + "applied", "-f", export + "state/clusters.yaml", "-o", "json"}
	bounded := ours(args...)
	tight := !bytes.Contains(output(args), []byte(`"tight": false`))
	target(fmt.Sprintf("%s, tight %t", bounded, tight), "tight, 1 s", tight && bounded.time < time.Second)

	args = append(args, "--max-markings", "100000000")
	searched := ours(args...)
	exact := isExact(args)
	// A twentieth of the 75 s and 4 GB that the search took without reductions for resource models.
	met := exact && searched.time < 3750*time.Millisecond && searched.megabytes < 200
	target(fmt.Sprintf("%s, exact %t", searched, exact), "exact, 3.75 s, 200 MB", met)
}

func simulation(*bench) {
	for _, strategy := range simulate.Strategies {
		few := ours("simulate", "--compare", strategy, "--nodes", "100", "--arrivals", "200", "--ticks", "10000")
		many := ours("simulate", "--compare", strategy, "--nodes", "10000", "--arrivals", "20000", "--ticks", "100")
		rate := 2 / few.time.Seconds()
		figure := fmt.Sprintf("%s: %.1f million a second, %.1fx on 10,000", strategy, rate, many.over(few))
		target(figure, "1 million, 3x", rate >= 1 && many.over(few) <= 3)
	}
}

// isExact runs a prediction with JSON output, and reports whether all of it is exact.
func isExact(args []string) bool {
	return !bytes.Contains(output(args), []byte(`"exact": false`))
}

func output(args []string) []byte {
	out, err := exec.Command(*binary, args...).Output()
	must(err)
	return out
}

// expect guards against timing a run that does the wrong work.
func expect(args []string, text string) {
	if out := output(args); !bytes.Contains(out, []byte(text)) {
		must(fmt.Errorf("%v: the output lacks %q:\n%s", args, text, out))
	}
}
