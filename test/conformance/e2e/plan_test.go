package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/karmadapn/karmadapn/internal/cli"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var planRuns = flag.Int("plan-runs", 0, "how many scripts of plan TestPlan runs under each way of counting room")

// TestPlan runs the script of plan with kubectl, for batches that overcommit when they are applied at once.
func TestPlan(t *testing.T) {
	if *planRuns == 0 {
		t.Skip("give -plan-runs")
	}
	gatesByName := map[string]string{"totals": modelsOff, "models": "CustomizedClusterResourceModeling=true"}
	for name, gates := range gatesByName {
		t.Run(name, func(t *testing.T) {
			p := start(t, setup{gates: gates, refresh: *refresh, members: []fleetgen.Fleet{
				nodes(128_000, 8500, 4500), nodes(128_000, 8500, 2500), nodes(128_000, 8500),
			}})
			var runs, safe, overcommitted int
			for seed := uint64(0); runs < *planRuns; seed++ {
				batch := overcommittingBatch(seed)
				input := p.snapshot(batch)
				if !p.onlyFitsInWaves(input) {
					continue
				}
				runs++
				time.Sleep(rand.N(*refresh))
				p.runPlan(input)
				p.awaitPlacement(batch.Of("Deployment"))
				if pending := p.pendingPods(); pending > 0 {
					t.Errorf("seed %d: %d pods are pending\n%s", seed, pending, batch.YAML())
				} else {
					safe++
				}
				p.clear(batch)
				if p.overcommitsAtOnce(batch) {
					overcommitted++
				}
				fmt.Printf("%d of %d scripts left no pod pending; at once, %d left some\n", safe, runs, overcommitted)
			}
		})
	}
}

// TestPlanOfChange runs the script for a change that needs the room that it frees, from one file with a Secret.
func TestPlanOfChange(t *testing.T) {
	if *planRuns == 0 {
		t.Skip("give -plan-runs")
	}
	p := start(t, setup{gates: modelsOff, refresh: *refresh, members: []fleetgen.Fleet{
		nodes(16_000, 6100), nodes(16_000, 4100),
	}})
	old := app("old", 4, 1000, divided(manifest.StaticWeights, 1, 1))
	base := append(app("web", 6, 1000, divided(manifest.StaticWeights, 2, 1)), old...)
	p.runPlan(p.snapshot(base))

	const password = "not-for-the-script"
	head := app("web", 2, 1000, divided(manifest.StaticWeights, 1, 1))
	head = append(head, app("new", 8, 1000, divided(manifest.Aggregated))...)
	head = append(head, objects(`{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop},
stringData: {password: %s}}`, password)...)
	script := p.runPlan(append(p.snapshot(head), "--base", p.write("base.json", base.JSON())))
	if strings.Contains(script, password) || !strings.Contains(script, "Wave 2 of 2") {
		t.Errorf("the script shows the Secret, or has other than two waves:\n%s", script)
	}
	p.awaitPlacement(head.Of("Deployment"))
	secrets := must(p.typed.CoreV1().Secrets("shop").List(t.Context(), all)).Items
	if pending := p.pendingPods(); pending > 0 || len(secrets) != 1 || string(secrets[0].Data["password"]) != password {
		t.Errorf("%d pods are pending, and there are %d Secrets", pending, len(secrets))
	}
}

func overcommittingBatch(seed uint64) (batch fleetgen.Fleet) {
	random := rand.New(rand.NewPCG(seed, 19))
	strategies := []manifest.Strategy{
		manifest.Aggregated, manifest.Aggregated, manifest.Aggregated, manifest.DynamicWeights,
	}
	for i := range 4 + random.IntN(2) {
		placement := divided(strategies[random.IntN(len(strategies))])
		milliCPU := []int{500, 1000, 1000}[random.IntN(3)]
		batch = append(batch, app(fmt.Sprintf("plan-%d-%d", seed, i), 3+random.IntN(5), milliCPU, placement)...)
	}
	return batch
}

// onlyFitsInWaves reports whether the expected run of applying at once leaves pods pending, and plan finds an order.
func (p *controlPlane) onlyFitsInWaves(input []string) bool {
	var prediction result.Prediction
	p.karmadapn(&prediction, append([]string{"predict"}, input...)...)
	var pending int64
	for _, c := range prediction.Clusters {
		pending += c.Pending
	}
	if pending == 0 {
		return false
	}
	var plan result.Plan
	p.karmadapn(&plan, append([]string{"plan"}, input...)...)
	fmt.Printf("plan %s with %d waves %s\n", plan.Verdict, len(plan.Waves), plan.NoOrderHelps)
	return plan.Verdict == result.Passed
}

// runPlan runs the script that plan writes, and returns it.
func (p *controlPlane) runPlan(input []string) string {
	p.Helper()
	var script, stderr bytes.Buffer
	args := append([]string{"plan", "--no-config", "-o", "script", "--refresh-period", p.refresh.String()}, input...)
	if status := cli.Run(p.Context(), args, nil, &script, &stderr); status != 0 {
		p.Fatalf("karmadapn %v: exit status %d: %s", args, status, &stderr)
	}
	shell := exec.CommandContext(p.Context(), "sh", p.write("plan.sh", script.Bytes()))
	shell.Env = append(os.Environ(), "KUBECONFIG="+p.config, "KUBECACHEDIR="+p.path("kubectl"), "TIMEOUT_SECONDS=120")
	output, err := shell.CombinedOutput()
	if err != nil || bytes.Contains(output, []byte("The summaries show")) {
		p.Fatalf("the script: %v\n%s", err, output)
	}
	return script.String()
}

// overcommitsAtOnce applies a batch in one go, and reports whether that leaves pods pending.
func (p *controlPlane) overcommitsAtOnce(batch fleetgen.Fleet) bool {
	p.awaitSummaries()
	p.apply(append(batch.Of("PropagationPolicy"), batch.Of("Deployment")...)...)
	p.awaitPlacement(batch.Of("Deployment"))
	defer p.clear(batch)
	return p.pendingPods() > 0
}

func (p *controlPlane) pendingPods() (count int) {
	for _, m := range p.members {
		for _, pod := range must(m.typed.CoreV1().Pods("shop").List(p.Context(), all)).Items {
			if pod.Status.Phase == corev1.PodPending {
				count++
			}
		}
	}
	return count
}
