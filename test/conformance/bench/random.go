package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var (
	inputs    = flag.Uint64("inputs", 1000, `in the benchmark "random", the number of inputs`)
	firstSeed = flag.Uint64("first-seed", 0, `in the benchmark "random", the seed of the first input`)
	cpuLimit  = flag.Int("cpu-limit", 20, `in the benchmark "random", the seconds of CPU after which a run is ended`)
	chosen    = flag.String("random", "",
		`in the benchmark "random", time only the commands that match this regular expression`)
)

// randomCommands are run on each input. DIR is its directory, and WORKLOAD and CLUSTER are its first of each.
var randomCommands = []string{
	"predict", "check", "check --base DIR/before.yaml", "diff --base DIR/before.yaml", "explain WORKLOAD",
	"whatif --fail-each cluster", "capacity", "capacity --survive cluster", "capacity --without CLUSTER",
	"plan", "advise", "rebalance", "lint", "render",
}

const (
	// smallInputTarget is the CPU time that no command should pass on 50 workloads or fewer.
	smallInputTarget = 2 * time.Second
	slowestShown     = 15
)

// smallInput is a random change to a random fleet of at most 50 workloads.
type smallInput struct {
	dir, workload, cluster string
	flags                  []string
}

// timedRun is one command on one input.
type timedRun struct {
	command string
	args    []string
	cpu     time.Duration
	// refused is true if the command took the input for bad, so that its time says little.
	refused bool
	// crash is what a run printed as it panicked.
	crash string
}

func (run timedRun) String() string {
	return fmt.Sprintf("%.1f s  %s", run.cpu.Seconds(), strings.Join(run.args, " "))
}

func randomInputs(b *bench) {
	wanted := regexp.MustCompile(*chosen)
	var runs []timedRun
	for seed := *firstSeed; seed < *firstSeed+*inputs; seed++ {
		in := b.smallInput(seed)
		for _, command := range randomCommands {
			if !wanted.MatchString(command) {
				continue
			}
			run := in.time(command)
			if run.crash != "" {
				show("CRASHED", strings.Join(run.args, " ")+"\n"+run.crash)
			}
			if run.cpu > smallInputTarget {
				fmt.Println("  late:", run) // at once, since the whole benchmark takes long
			}
			runs = append(runs, run)
		}
	}
	reportRuns(runs)
}

// smallInput draws the size and the features of an input from its seed.
func (b *bench) smallInput(seed uint64) smallInput {
	r := rand.New(rand.NewPCG(seed, 6))
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	fleet := fleetgen.Random(seed, fleetgen.Mix{
		Clusters: 2 + r.IntN(9), Workloads: 2 + r.IntN(48), Replicas: 2 + r.IntN(19),
		Models: 30, Nodes: 50, Bindings: 40 * r.IntN(3), Odd: oneIn(2),
	})
	in := smallInput{}
	if oneIn(3) {
		fleet = fleetgen.Constrained(seed, fleet)
	}
	if oneIn(3) {
		fleet = fleetgen.Overridden(seed, fleet)
	}
	if oneIn(4) {
		fleet = fleetgen.WithDaemonSet(seed, fleet)
	}
	var gates []string
	if oneIn(4) {
		fleet = fleetgen.Coupled(seed, fleet)
		gates = append(gates, "WorkloadAffinity=true", "FederatedQuotaEnforcement=true")
	}
	if oneIn(5) {
		fleet = append(fleetgen.Drained(seed, fleet), fleetgen.TaintPolicy())
		gates = append(gates, "Failover=true")
		in.flags = append(in.flags, "--enable-no-execute-taint-eviction")
	}
	if gates != nil {
		in.flags = append(in.flags, "--feature-gates", strings.Join(gates, ","))
	} else if oneIn(5) {
		in.flags = append(in.flags, "--karmada-version", "v1.15")
	}
	if oneIn(5) {
		in.flags = append(in.flags, "--enable-scheduler-estimator")
	}
	policy := fleet.Of("PropagationPolicy")[0]
	first := fleetgen.Dig(policy, "spec")["resourceSelectors"].(fleetgen.List)[0].(fleetgen.Object)
	in.workload = fmt.Sprint(first["kind"], "/shop/", first["name"])
	in.cluster = fmt.Sprint(fleetgen.Dig(fleet.Of("Cluster")[0], "metadata")["name"])
	in.dir = b.input(fmt.Sprint("random-", seed), func(dir string) error { return writeChange(dir, seed, fleet) })
	return in
}

// writeChange writes a fleet's state, and its manifests before and after every third Deployment is rolled out.
func writeChange(dir string, seed uint64, fleet fleetgen.Fleet) error {
	var state, manifests fleetgen.Fleet
	bound := map[any]bool{}
	for _, o := range fleet.Of("ResourceBinding") {
		bound[fleetgen.Dig(o, "spec", "resource")["name"]] = true
	}
	for _, o := range fleet {
		isMemberPod := o["kind"] == "Pod" && fleetgen.Dig(o, "spec")["nodeName"] != nil
		if isMemberPod || o["kind"] == "Cluster" || o["kind"] == "Node" || o["kind"] == "ResourceBinding" {
			state = append(state, o)
			continue
		}
		manifests = append(manifests, o)
		if o["kind"] == "Deployment" && bound[fleetgen.Dig(o, "metadata")["name"]] {
			state = append(state, o)
		}
	}
	must(state.Write(filepath.Join(dir, "state.yaml")))
	must(manifests.Write(filepath.Join(dir, "before.yaml")))
	for i, deployment := range manifests.Of("Deployment") {
		if i%3 == 0 && hasRequests(deployment) {
			fleetgen.Rolled(seed+uint64(i), deployment)
		}
	}
	return manifests.Write(filepath.Join(dir, "after.yaml"))
}

// hasRequests reports whether a Deployment's first container states requests, which Rolled edits.
func hasRequests(deployment fleetgen.Object) bool {
	containers := fleetgen.Dig(deployment, "spec", "template", "spec")["containers"].(fleetgen.List)
	return fleetgen.Dig(containers[0].(fleetgen.Object), "resources", "requests") != nil
}

// time runs a command once, under the limit on CPU time.
func (in smallInput) time(command string) timedRun {
	fill := strings.NewReplacer("DIR", in.dir, "WORKLOAD", in.workload, "CLUSTER", in.cluster)
	args := strings.Fields(command + " --state DIR/state.yaml -f DIR/after.yaml")
	for i := range args {
		args[i] = fill.Replace(args[i])
	}
	args = append(args, in.flags...)
	limited := fmt.Sprintf(`ulimit -t %d; exec "$0" "$@"`, *cpuLimit)
	cmd := exec.Command("sh", append([]string{"-c", limited, *binary}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		must(err)
	}
	run := timedRun{command: command, args: args, refused: cmd.ProcessState.ExitCode() == 2}
	run.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if strings.Contains(stderr.String(), "goroutine ") {
		run.crash = stderr.String()
	}
	return run
}

func reportRuns(runs []timedRun) {
	slices.SortStableFunc(runs, func(a, b timedRun) int { return cmp.Compare(b.cpu, a.cpu) })
	late := 0
	for _, command := range randomCommands {
		own := slices.DeleteFunc(slices.Clone(runs), func(run timedRun) bool { return run.command != command })
		if len(own) > 0 {
			late += reportCommand(own)
		}
	}
	for _, run := range runs[:min(len(runs), slowestShown)] {
		fmt.Println("  slowest:", run)
	}
	target(fmt.Sprintf("%d of %d runs pass 2 s of CPU", late, len(runs)), "none", late == 0)
}

// reportCommand prints the times of one command's runs, which come slowest first, and returns how many were late.
func reportCommand(runs []timedRun) (late int) {
	refused := 0
	for _, run := range runs {
		if run.cpu > smallInputTarget {
			late++
		}
		if run.refused {
			refused++
		}
	}
	show(strings.ReplaceAll(runs[0].command, "DIR/", ""),
		fmt.Sprintf("median %.2f s, slowest %.2f s, %d over 2 s, %d refused",
			runs[len(runs)/2].cpu.Seconds(), runs[0].cpu.Seconds(), late, refused))
	return late
}
