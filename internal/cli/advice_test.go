package cli_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/cli"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// randomFleets writes each of some seeded fleets to a file. PROPERTY_SCALE multiplies their number.
func randomFleets(t *testing.T, quick uint64, visit func(seed uint64, fleet fleetgen.Fleet, file string)) {
	scale, _ := strconv.ParseUint(os.Getenv("PROPERTY_SCALE"), 10, 64) // 0 if it is not set
	file := filepath.Join(t.TempDir(), "fleet.yaml")
	for seed := range quick * max(1, scale) {
		fleet := fleetgen.Random(seed, fleetgen.Mix{
			Clusters: 4, Workloads: 3, Replicas: 6, Nodes: 25, Models: 15, Bindings: 30, Odd: seed%4 == 0,
		})
		if seed%5 == 0 {
			fleet = fleetgen.Overridden(seed, fleet)
		}
		if err := fleet.Write(file); err != nil {
			t.Fatal(err)
		}
		visit(seed, fleet, file)
		if t.Failed() {
			t.Fatalf("seed %d\n%s", seed, fleet.YAML())
		}
	}
}

func ask[R any](t *testing.T, args ...string) (r R, status int) {
	var out, notices bytes.Buffer
	status = cli.Run(t.Context(), append(args, "-o", "json"), nil, &out, &notices)
	if out.Len() > 0 {
		if err := json.Unmarshal(out.Bytes(), &r); err != nil {
			t.Fatal(err)
		}
	}
	return r, status
}

func TestAdviceHoldsOnceItIsWritten(t *testing.T) {
	mended := 0
	randomFleets(t, 100, func(seed uint64, fleet fleetgen.Fleet, file string) {
		objective := []string{"", "balance", "survival,fewest-moves"}[seed%3]
		before, _ := ask[result.Prediction](t, "predict", "-f", file, "--odds=false")
		failOn := "--fail-on=error"
		if seed%4 == 1 {
			failOn = "--fail-on=warning" // the fields that do nothing are then removed
		}
		args := []string{"advise", "-f", file, "--budget", "60", "--write", "--objective=" + objective, failOn}
		advice, status := ask[result.Advice](t, args...)
		if status > 1 {
			t.Errorf("exit status %d", status)
		}
		for _, r := range advice.Recommendations {
			holdToFindings(t, advice.Before, r)
		}
		if status != 0 || len(advice.Recommendations) == 0 {
			return
		}
		for _, r := range advice.Recommendations {
			holdToIntent(t, before, r)
		}
		after, _ := ask[result.Prediction](t, "predict", "-f", file, "--odds=false")
		holdToSurvivors(t, fleet, before, after)
		best := advice.Recommendations[0]
		now, _ := ask[result.Check](t, "check", "-f", file, failOn)
		if now.Verdict != best.Verdict || now.Verdict == result.Failed {
			t.Errorf("advise says %s, and check then %s: %+v", best.Verdict, now.Verdict, best.Changes)
		} else if advice.Before.Verdict == result.Failed {
			mended++
		}
	})
	if mended < 8 {
		t.Errorf("only %d fleets were mended", mended)
	}
}

// holdToIntent fails if a workload whose pods all run is given another number of them, or fewer clusters, where every
// cluster is Ready. It works from the outputs alone.
func holdToIntent(t *testing.T, before result.Prediction, r result.Recommendation) {
	for _, w := range r.Workloads {
		i := slices.IndexFunc(before.Workloads, func(old result.Workload) bool { return old.Name == w.Name && old.Kind == w.Kind })
		lacksPods := func(c result.ClusterPlacement) bool { return c.Pending > 0 || c.Effective < int64(c.Replicas) }
		isSound := i >= 0 && before.Workloads[i].Status == "Scheduled" && !slices.ContainsFunc(before.Workloads[i].Clusters, lacksPods)
		isRepair := slices.ContainsFunc(r.Changes, func(c result.Change) bool { return strings.Contains(c.Text, "not Ready") })
		if !isSound || isRepair {
			continue
		}
		var pods, clusters [2]int64
		for _, c := range w.Clusters {
			for side, count := range []int64{int64(c.Before), int64(c.After)} {
				pods[side] += count
				clusters[side] += min(count, 1)
			}
		}
		if pods[0] != pods[1] || clusters[1] < clusters[0] {
			t.Errorf("%+v takes %s from %d pods in %d clusters to %d in %d",
				r.Changes, w.Name, pods[0], clusters[0], pods[1], clusters[1])
		}
	}
}

// holdToFindings fails if a recommendation has an error that the input has not, or a warning about a policy.
func holdToFindings(t *testing.T, before result.Standing, r result.Recommendation) {
	for _, f := range r.Findings {
		isSame := func(old result.Finding) bool { return old.Rule == f.Rule && old.Object == f.Object }
		matters := f.Severity == result.Error || f.Rule == "ineffective-field"
		if matters && !slices.ContainsFunc(before.Findings, isSame) {
			t.Errorf("%+v adds %s about %s: %s", r.Changes, f.Rule, f.Object, f.Message)
		}
	}
}

// holdToSurvivors fails if the worst failure of a cluster or a region leaves a workload fewer running pods than before.
// It passes over the Duplicated workloads that have pods pending, which may give those up.
func holdToSurvivors(t *testing.T, fleet fleetgen.Fleet, before, after result.Prediction) {
	domains := map[string]map[string]string{"cluster": {}, "region": {}}
	for _, cluster := range fleet.Of("Cluster") {
		conditions, _ := fleetgen.Dig(cluster, "status")["conditions"].(fleetgen.List)
		if len(conditions) > 0 && conditions[0].(fleetgen.Object)["status"] != "True" {
			continue
		}
		name := fleetgen.Dig(cluster, "metadata")["name"].(string)
		domains["cluster"][name] = name
		domains["region"][name], _ = fleetgen.Dig(cluster, "spec")["region"].(string)
	}
	for _, w := range before.Workloads {
		i := slices.IndexFunc(after.Workloads, func(now result.Workload) bool { return now.Ref == w.Ref })
		hasPending := slices.ContainsFunc(w.Clusters, func(c result.ClusterPlacement) bool { return c.Pending > 0 })
		if hasPending && w.Strategy == "Duplicated" {
			continue
		}
		for kind, domainOf := range domains {
			if was, now := survivors(w, domainOf), survivors(after.Workloads[i], domainOf); now < was {
				t.Errorf("%s keeps %d pods through the loss of a %s, and kept %d", w.Name, now, kind, was)
			}
		}
	}
}

// survivors counts the running pods outside the fullest domain. domainOf has the Ready clusters.
func survivors(w result.Workload, domainOf map[string]string) int64 {
	var total, fullest int64
	pods := map[string]int64{}
	for _, c := range w.Clusters {
		domain, isReady := domainOf[c.Name]
		if !isReady || c.Idle {
			continue
		}
		running := c.Effective - c.Pending
		total += running
		if domain != "" {
			pods[domain] += running
			fullest = max(fullest, pods[domain])
		}
	}
	return total - fullest
}

// A scenario takes another way through the code: it applies the manifests as a user would.
func TestKarmadaMakesThePlannedMoves(t *testing.T) {
	moved := 0
	randomFleets(t, 80, func(_ uint64, _ fleetgen.Fleet, file string) {
		plan, _ := ask[result.Migration](t, "rebalance", "-f", file, "--max-moves", "3")
		if plan.After > plan.Before || len(plan.Moves) > 0 == (math.Abs(plan.After-plan.Before) < 1e-16) {
			t.Errorf("%+v takes L from %g to %g", plan.Moves, plan.Before, plan.After)
		}
		if len(plan.Moves) == 0 || plan.NotInDiff != nil {
			return
		}
		dir := filepath.Dir(file)
		files := map[string]string{"patch.yaml": plan.Manifests, "steps.yaml": "steps: [apply: patch.yaml]"}
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		before, _ := ask[result.Prediction](t, "predict", "-f", file)
		timeline, _ := ask[result.ScenarioResult](t, "whatif", "-f", file, "--scenario", filepath.Join(dir, "steps.yaml"))
		after := timeline.Steps[0].Workloads
		type target struct{ workload, cluster string }
		gains := map[target]int64{}
		for _, m := range plan.Moves {
			gains[target{m.Workload, m.From}] -= m.Replicas
			gains[target{m.Workload, m.To}] += m.Replicas
		}
		for at, gain := range gains {
			i := slices.IndexFunc(before.Workloads, func(w result.Workload) bool { return w.String() == at.workload })
			k := slices.IndexFunc(after, func(w result.WorkloadStatus) bool { return w.String() == at.workload })
			got := replicasIn(after[k].Workload, at.cluster) - replicasIn(before.Workloads[i], at.cluster)
			if got != gain {
				t.Errorf("%v gains %d, and %d were planned", at, got, gain)
			}
		}
		moved++
	})
	if moved < 15 {
		t.Errorf("only %d fleets had moves", moved)
	}
}

func replicasIn(w result.Workload, cluster string) int64 {
	if i := slices.IndexFunc(w.Clusters, func(c result.ClusterPlacement) bool { return c.Name == cluster }); i >= 0 {
		return int64(w.Clusters[i].Replicas)
	}
	return 0
}
