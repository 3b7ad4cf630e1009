package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var (
	timedRuns = flag.Int("timed-runs", 0, "how often TestOdds applies each batch; 0 skips it")
	timedSeed = flag.Uint64("timed-seed", 1, "seed of the batches of TestOdds")
	timedOnly = flag.String("timed-only", "", "the one batch that TestOdds applies: rollouts, rescheduling or new")
	timedKeep = flag.String("timed-keep", "", "a directory in which TestOdds saves each run")
)

const (
	// These are shorter than in real life, to keep the runs short. What matters is their ratio.
	timedRefresh = 3 * time.Second
	timedGap     = 200 * time.Millisecond
	timedApps    = 10
)

// timedBatch is a change that can be applied again and again to the same state.
type timedBatch struct {
	name string
	// before has what is applied, part by part, to reach that state.
	before []fleetgen.Fleet
	change fleetgen.Fleet
	// added is the part of the change that the state lacks.
	added fleetgen.Fleet
}

// TestOdds applies timed batches to clusters with resource models, and scores the odds by what happens.
func TestOdds(t *testing.T) {
	if *timedRuns == 0 {
		t.Skip("give -timed-runs, such as 24")
	}
	p := start(t, setup{gates: "CustomizedClusterResourceModeling=true", refresh: timedRefresh, members: []fleetgen.Fleet{
		nodes(64_000, 8500, 4500, 4500), nodes(64_000, 16_500, 2500), nodes(64_000, 8500, 8500, 4500),
	}})
	p.timeKubectl()
	random := rand.New(rand.NewPCG(*timedSeed, 19))
	for _, batch := range []timedBatch{rolloutBatch(random), scalingBatch(random), newBatch(random)} {
		if *timedOnly != "" && *timedOnly != batch.name {
			continue
		}
		score := p.scoreBatch(batch, random)
		fmt.Printf("%s: %s\n", batch.name, score)
		if score.impossible > 0 {
			t.Errorf("%s: %d counts were outside the proven ranges\n%s", batch.name, score.impossible, batch.change.YAML())
		}
	}
}

// timeKubectl prints what kubectl apply takes for each object after the first, in each of several rounds.
func (p *controlPlane) timeKubectl() {
	const rounds, apps = 7, 20
	var objects fleetgen.Fleet
	for i := range apps {
		objects = append(objects, app(fmt.Sprint("kubectl-", i), 1, 100, divided(manifest.DynamicWeights))...)
	}
	var perObject []time.Duration
	for range rounds {
		perObject = append(perObject, p.timeApply(objects).Round(time.Millisecond))
		p.remove(objects, 0)
		p.awaitSummaries()
	}
	slices.Sort(perObject)
	fmt.Printf("kubectl apply takes %s for each object, of %s\n", perObject[rounds/2], perObject)
}

func (p *controlPlane) timeApply(objects fleetgen.Fleet) (perObject time.Duration) {
	cmd := exec.CommandContext(p.Context(), "kubectl", "--kubeconfig", p.config, "--cache-dir", p.path("kubectl-cache"),
		"apply", "-f", p.write("kubectl.yaml", objects.YAML()))
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	p.check(cmd.Start())
	var times []time.Time
	for lines.Scan() {
		times = append(times, time.Now())
	}
	p.check(cmd.Wait())
	return times[len(times)-1].Sub(times[0]) / time.Duration(len(times)-1)
}

func randomDynamic(random *rand.Rand) fleetgen.Object {
	return divided([]manifest.Strategy{manifest.DynamicWeights, manifest.Aggregated}[random.IntN(2)])
}

func randomCPU(random *rand.Rand) int { return []int{250, 500, 1000}[random.IntN(3)] }

// fixed is a placement that gives the same shares every time.
func fixed() fleetgen.Object { return divided(manifest.StaticWeights, 1, 1, 1) }

func newBatch(random *rand.Rand) timedBatch {
	b := timedBatch{name: "new"}
	for i := range timedApps {
		b.change = append(b.change, app(fmt.Sprint("new-", i), 2+random.IntN(5), randomCPU(random), randomDynamic(random))...)
	}
	b.added = b.change
	return b
}

// rolloutBatch gives running workloads larger pods, by turns with new workloads that read the room.
func rolloutBatch(random *rand.Rand) timedBatch {
	b := timedBatch{name: "rollouts", before: make([]fleetgen.Fleet, 1)}
	for i := range timedApps / 2 {
		rolled := fmt.Sprint("rolled-", i)
		added := app(fmt.Sprint("beside-", i), 2+random.IntN(5), randomCPU(random), randomDynamic(random))
		b.before[0] = append(b.before[0], app(rolled, 3, 250, fixed())...)
		b.change = slices.Concat(b.change, app(rolled, 3, 500+500*random.IntN(2), fixed()), added)
		b.added = append(b.added, added...)
	}
	return b
}

// scalingBatch has Karmada reschedule running workloads. A static policy puts them back where they were, and they stay
// there when it turns dynamic.
func scalingBatch(random *rand.Rand) timedBatch {
	b := timedBatch{name: "rescheduling", before: make([]fleetgen.Fleet, 2)}
	for i := range timedApps {
		name, milliCPU, placement := fmt.Sprint("scaled-", i), randomCPU(random)/2, randomDynamic(random)
		b.before[0] = append(b.before[0], app(name, 3, milliCPU, fixed())...)
		b.before[1] = append(b.before[1], app(name, 3, milliCPU, placement)...)
		b.change = append(b.change, app(name, 4+random.IntN(5), milliCPU, placement)...)
	}
	return b
}

// scoreBatch applies a batch many times. Putting the state back leaves pods on other nodes each time, so each run is
// predicted from its own snapshot, with the time that it took.
func (p *controlPlane) scoreBatch(b timedBatch, random *rand.Rand) oddsScore {
	var runs []timedRun
	deployments := b.change.Of("Deployment")
	for i := range *timedRuns {
		for _, part := range b.before {
			p.apply(part...)
			p.awaitApplied(part)
		}
		input := p.snapshot(b.change)
		p.apply(b.change.Of("PropagationPolicy")...)
		time.Sleep(time.Duration(random.Int64N(int64(timedRefresh))))
		run := timedRun{Took: p.applyEvenly(deployments), Observed: map[string]result.Outcome{}}
		for _, binding := range p.awaitApplied(b.change) {
			run.Observed[binding.Spec.Resource.Name] = outcomeOfBinding(binding)
		}
		times := []string{"--apply-time", run.Took.String(), "--refresh-period", timedRefresh.String()}
		p.karmadapn(&run.predicted, slices.Concat([]string{"predict"}, input, times)...)
		runs = append(runs, run)
		if *timedKeep != "" {
			p.keep(filepath.Join(*timedKeep, fmt.Sprint(b.name, "-", i)), b, run)
		}
		if i < *timedRuns-1 {
			p.remove(b.added, len(deployments)-len(b.added.Of("Deployment")))
		}
	}
	p.remove(b.change, 0)
	return scoreOdds(runs)
}

// keep saves a run with its input, so that a change to the model can be scored without a control plane.
func (p *controlPlane) keep(dir string, b timedBatch, run timedRun) {
	p.check(os.CopyFS(filepath.Join(dir, "state"), os.DirFS(p.path("before"))))
	p.check(b.change.Write(filepath.Join(dir, "change.yaml")))
	p.check(os.WriteFile(filepath.Join(dir, "run.json"), must(json.Marshal(run)), 0o600))
}

// applyEvenly returns the time from the first object to the last.
func (p *controlPlane) applyEvenly(objects fleetgen.Fleet) (took time.Duration) {
	first := time.Now()
	for i, o := range objects {
		time.Sleep(time.Until(first.Add(time.Duration(i) * timedGap)))
		took = time.Since(first)
		p.apply(o)
	}
	return took
}

func (p *controlPlane) bindings() []workv1.ResourceBinding {
	return must(p.karmada.WorkV1alpha2().ResourceBindings("shop").List(p.Context(), all)).Items
}

// remove deletes some objects, and waits until so many bindings are left.
func (p *controlPlane) remove(objects fleetgen.Fleet, left int) {
	p.delete(objects...)
	p.await("bindings to go", func() (bool, error) { return len(p.bindings()) == left, nil })
	if left == 0 {
		p.awaitPlacement(nil)
	}
}

// awaitApplied waits until the bindings have the objects' strategies, and the members their pods' requests.
func (p *controlPlane) awaitApplied(objects fleetgen.Fleet) []workv1.ResourceBinding {
	isStatic := map[any]bool{}
	for _, policy := range objects.Of("PropagationPolicy") {
		weights, _ := fleetgen.Dig(policy, "spec", "placement", "replicaScheduling")["weightPreference"].(fleetgen.Object)
		isStatic[fleetgen.Dig(policy, "metadata")["name"]] = weights["staticWeightList"] != nil
	}
	p.await("the policies to reach the bindings", func() (bool, error) {
		return !slices.ContainsFunc(p.bindings(), func(b workv1.ResourceBinding) bool {
			weights := b.Spec.Placement.ReplicaScheduling.WeightPreference
			return isStatic[b.Spec.Resource.Name] != (weights != nil && len(weights.StaticWeightList) > 0)
		}), nil
	})
	p.awaitPlacement(objects.Of("Deployment"))
	p.await("rollouts to finish", func() (bool, error) { return p.rolledOut(), nil })
	return p.bindings()
}

func (p *controlPlane) rolledOut() bool {
	wanted := map[string]int64{}
	for _, d := range must(p.typed.AppsV1().Deployments("shop").List(p.Context(), all)).Items {
		wanted[d.Name] = d.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
	}
	for _, m := range p.members {
		for _, pod := range must(m.typed.CoreV1().Pods("shop").List(p.Context(), all)).Items {
			if pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue() != wanted[pod.Labels["app"]] {
				return false
			}
		}
	}
	return true
}
