package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

func appFile(dir string, i int) string {
	return filepath.Join(dir, "apps", fmt.Sprintf("app-%05d.yaml", i))
}

// edited copies an estate's apps, and changes some of them.
func edited(e fleetgen.Estate, from, to string, seed uint64, changes int) error {
	if err := os.CopyFS(filepath.Join(to, "apps"), os.DirFS(filepath.Join(from, "apps"))); err != nil {
		return err
	}
	for _, i := range rand.New(rand.NewPCG(seed, 4)).Perm(e.Apps)[:changes] {
		if err := e.Edited(i, seed).Write(appFile(to, i)); err != nil {
			return err
		}
	}
	return nil
}

// boundObjects returns an estate's state, in which every app is bound as it would be on a roomy fleet.
func boundObjects(e fleetgen.Estate) fleetgen.Fleet {
	dir, err := os.MkdirTemp("", "karmadapn-roomy")
	must(err)
	defer os.RemoveAll(dir)
	roomy := e
	roomy.Machines = 200
	roomy.Used = 0
	roomy.Models = false
	roomy.Nodes = false
	must(roomy.Write(dir))
	var prediction struct {
		Workloads []struct {
			Clusters []struct {
				Name     string
				Replicas int32
			}
		}
	}
	must(json.Unmarshal(output([]string{"predict", "-f", dir, "--timing", "settled", "-o", "json"}), &prediction))
	var state fleetgen.Fleet
	for i, w := range prediction.Workloads {
		shares := map[string]int32{}
		for _, c := range w.Clusters {
			if c.Replicas > 0 {
				shares[c.Name] = c.Replicas
			}
		}
		state = append(state, e.Stored(i, shares)...)
	}
	clusters, _ := e.Members()
	return append(clusters, state...)
}

// running writes an estate's apps, and its state with all of them bound.
func (b *bench) running(name string, e fleetgen.Estate) string {
	return b.input(name, func(dir string) error {
		must(e.Write(dir))
		return boundObjects(e).Export(filepath.Join(dir, "state", "all.yaml"))
	})
}

func commands(b *bench) {
	e := standard(2000)
	dir := b.estate("fleet", e)
	head := b.input("fleet-head", func(to string) error { return edited(e, dir, to, 1, 20) })
	base := predict(dir)
	show("predict", base)
	apps := filepath.Join(dir, "apps")
	clusters := filepath.Join(dir, "clusters.yaml")
	for _, c := range []struct {
		most float64
		args []string
	}{
		{1.5, []string{"check", "-f", dir}},
		{1.5, []string{"explain", "app-00002", "-f", dir}},
		{10, []string{"capacity", "-f", dir}},
		{2.5, []string{"diff", "--base", apps, "-f", head, "--state", clusters}},
	} {
		took := ours(append(c.args, "-o", "json")...)
		ratio := took.over(base)
		target(fmt.Sprintf("%s: %.2fx", c.args[0], ratio), fmt.Sprintf("%.1fx", c.most), ratio <= c.most)
	}
}

func decided(b *bench) {
	const changes = 20
	for _, machines := range []int{10, 20, 30} {
		for _, models := range []bool{false, true} {
			e := fleetgen.Estate{Seed: 2, Clusters: 40, Apps: 1500, Machines: machines, Used: 90, Models: models}
			dir := b.running(fmt.Sprint("full-", machines, "-", models), e)
			state := filepath.Join(dir, "state")
			apps := filepath.Join(dir, "apps")
			statuses := map[int]int{}
			good := 0
			var slowest time.Duration
			for seed := range uint64(changes) {
				head := b.input(fmt.Sprint("full-head-", seed), func(to string) error {
					return edited(e, dir, to, seed, 20)
				})
				cmd := exec.Command(*binary, "check", "--state", state, "--base", apps, "-f", head)
				start := time.Now()
				_ = cmd.Run() // the status is the result
				took := time.Since(start)
				status := cmd.ProcessState.ExitCode()
				statuses[status]++
				if status <= 1 && took < 2*time.Second {
					good++
				}
				slowest = max(slowest, took)
			}
			show(fmt.Sprintf("%d nodes a cluster, resource models %t", machines, models),
				fmt.Sprintf("%d pass, %d fail, slowest %.2f s", statuses[0], statuses[1], slowest.Seconds()))
			target(fmt.Sprintf("%d of %d decided within 2 s", good, changes), "95%", good*100 >= changes*95)
		}
	}
}

func fiveChange(b *bench) {
	e := standard(5000)
	dir := b.running("bound", e)
	exact := 0
	var args []string
	for seed := range uint64(20) {
		head := b.input(fmt.Sprint("five-", seed), func(to string) error {
			for _, i := range rand.New(rand.NewPCG(seed, 5)).Perm(e.Apps)[:5] {
				must(e.Edited(i, seed).Write(appFile(to, i)))
			}
			return nil
		})
		args = []string{"predict", "--state", filepath.Join(dir, "state"), "-f", head, "-o", "json"}
		if isExact(args) {
			exact++
		}
	}
	show("predict", ours(args...))
	target(fmt.Sprintf("%d of 20 changes are exact", exact), "all", exact == 20)
}

func sweep(b *bench) {
	dir := b.estate("fleet", standard(2000))
	one := predict(dir)
	all := ours("whatif", "--fail-each", "cluster", "-f", dir, "-o", "json")
	show("predict", one)
	target(fmt.Sprintf("100 failures: %s, %.1fx", all, all.over(one)), "10x", all.over(one) <= 10)
	taints := b.input("taints", func(dir string) error {
		return fleetgen.Fleet{fleetgen.TaintPolicy()}.Write(filepath.Join(dir, "taints.yaml"))
	})
	bound := filepath.Join(b.running("bound-2000", standard(2000)), "state")
	for _, input := range [][]string{{"-f", dir}, {"--state", bound}} {
		input = append(input, "-f", taints, "-o", "json")
		input = append(input, "--feature-gates", "Failover=true", "--enable-no-execute-taint-eviction")
		one := ours(append([]string{"predict"}, input...)...)
		all := ours(append([]string{"whatif", "--fail-each", "cluster"}, input...)...)
		target(fmt.Sprintf("with failover, by %s: %s, %.1fx", input[0], all, all.over(one)), "10x", all.over(one) <= 10)
	}
}

func advice(b *bench) {
	dir := b.estate("fleet", standard(2000))
	one := predict(dir)
	plan := ours("rebalance", "-f", dir, "--max-moves", "50", "-o", "json")
	target(fmt.Sprintf("rebalance, 50 moves: %s, %.1fx", plan, plan.over(one)), "3x", plan.over(one) <= 3)
	show("advise", ours("advise", "-f", dir, "-o", "json"))
	reports, err := filepath.Glob("../../testdata/reports/*")
	must(err)
	var slowest cost
	for _, report := range reports {
		if took := ours("advise", "-f", report); took.time > slowest.time {
			slowest = took
		}
	}
	target(fmt.Sprintf("advise, the slowest of %d reports: %s", len(reports), slowest), "1 s", slowest.time < time.Second)
}
