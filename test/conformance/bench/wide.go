package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var wanted = flag.String("wide", "",
	`in the benchmarks "wide" and "snapshot", time only each "SHAPE COMMAND" that matches this regular expression`)

// wideCommands has every command and format. DIR is the shape's directory.
var wideCommands = []string{
	"predict -o json", "predict", "predict -o wide", "predict -o yaml", "predict -o html",
	"check", "check -o sarif", "check -o junit", "check -o github",
	"diff --base DIR/apps/app-00002.yaml", "diff --base DIR/apps/app-00002.yaml -o markdown",
	"diff --base DIR/apps -o json",
	"explain app-00002", "render --cluster cluster-001", "graph --dot", "graph --mermaid", "graph --stats",
	"whatif --scenario DIR/scenario.yaml", "whatif --fail-each region",
	"capacity", "lint", "plan",
	"advise", "rebalance --max-moves 50", "simulate --ticks 20 --arrivals 100", "verify --observed DIR/state",
}

const wideScenario = `steps:
- fail: {cluster: cluster-001}
- scale: {workload: app-00002, replicas: 9}
- wait: 10m
`

// shape returns the directory of a shape, in so many tenths of its size.
func (b *bench) shape(s shape, tenths int) string {
	return b.input(fmt.Sprint(s.name, "-", tenths), func(dir string) error {
		must(os.WriteFile(filepath.Join(dir, "scenario.yaml"), []byte(wideScenario), 0o600))
		return s.write(dir, tenths)
	})
}

// wide times every command on every shape, at a tenth of its size and whole.
func wide(b *bench) {
	chosen := regexp.MustCompile(*wanted)
	for _, s := range shapes {
		for _, command := range wideCommands {
			if !chosen.MatchString(s.name+" "+command) || strings.HasPrefix(command, "verify") && !s.bound {
				continue
			}
			var costs []cost
			for _, tenths := range []int{1, 10} {
				dir := b.shape(s, tenths)
				args := strings.Fields(command + " --state DIR/state -f DIR/apps")
				for i := range args {
					args[i] = strings.Replace(args[i], "DIR", dir, 1)
				}
				costs = append(costs, measureWithin(quickly, *binary, args...))
			}
			small, large := costs[0], costs[1]
			fmt.Printf("  %-11s %-40.40s %-20s %4.1fx the time, %4.1fx the memory\n",
				s.name, strings.ReplaceAll(command, "DIR/", ""), large, large.over(small), large.megabytes/small.megabytes)
		}
	}
}
