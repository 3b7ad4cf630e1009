package main

import (
	"fmt"
	"time"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// odds times whole predictions with odds, on clusters with resource models and Nodes. Applying takes a third of the
// refresh period, so that most runs have refreshes.
func odds(b *bench) {
	few := fleetgen.Estate{Seed: 19, Clusters: 3, Apps: 10, Machines: 2, Used: 55, Models: true, Nodes: true}
	many := fleetgen.Estate{Seed: 20, Clusters: 10, Apps: 200, Machines: 12, Used: 25, Models: true, Nodes: true}
	timeOdds(b, few, 10_000, 300*time.Millisecond)
	timeOdds(b, many, 1000, time.Second)
}

// timeOdds gives what odds add to a prediction.
func timeOdds(b *bench, e fleetgen.Estate, runs int, goal time.Duration) {
	dir := b.estate(fmt.Sprint("odds-", e.Apps), e)
	without := ours("predict", "-f", dir, "-o", "json", "--odds=false")
	with := ours("predict", "-f", dir, "-o", "json", "--runs", fmt.Sprint(runs), "--apply-time", "3.3s")
	show(fmt.Sprintf("%d workloads without odds", e.Apps), without)
	show("with odds", with)
	added := with.time - without.time
	target(fmt.Sprintf("%d runs add %.3f s", runs, added.Seconds()), goal.String(), added < goal)
}
