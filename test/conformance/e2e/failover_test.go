package e2e

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmadapn/karmadapn/internal/cli"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var (
	drills     = flag.Int("drills", 0, "how many control planes TestFailover starts")
	firstDrill = flag.Uint64("drill-seed", 0, "the seed of the first")
	drillSize  = flag.Int("drill-size", 6, "how many scenarios share one")
)

// drill puts many scenarios through the same events on one control plane.
type drill struct {
	*controlPlane
	agent     *agent
	scenarios []*scenario
	// down is the member that has failed, or "".
	down string
	// dropped says why a scenario is no longer compared, by its name.
	dropped map[string]string
	history *history
}

// TestFailover compares whatif with Karmada in policy edits, cron rules, application failover, an outage, the recovery
// and a drain. member3 is a Pull member.
func TestFailover(t *testing.T) {
	if *drills == 0 {
		t.Skip("this takes minutes; give -drills")
	}
	for i := range uint64(*drills) {
		seed := *firstDrill + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := startDrill(t, seed)
			d.run(d.acts(seed))
			d.summarise()
		})
	}
}

// startDrill takes the flags and the gates from the bits of the seed, so that a few drills have each value.
func startDrill(t *testing.T, seed uint64) *drill {
	shared := []string{
		"--enable-no-execute-taint-eviction",
		"--resource-eviction-rate=1",
		fmt.Sprintf("--graceful-eviction-timeout=%ds", []int{longSeconds, shortSeconds}[seed/2%2]),
		"--no-execute-taint-eviction-purge-mode=" + []string{"Gracefully", "Gracefully", "Directly"}[seed%3],
	}
	member := nodes(16_000, 32_000, 32_000)
	p := start(t, setup{
		gates:   fmt.Sprintf("%s,Failover=true,GracefulEviction=%t", modelsOff, seed%5 != 3),
		flags:   append(slices.Clip(shared), "--cluster-monitor-grace-period=20s", "--cluster-monitor-period=1s"),
		refresh: time.Second,
		members: []fleetgen.Fleet{member, member, member},
	})
	t.Log(time.Now().Format(time.TimeOnly), "the control plane is up")
	p.flags = shared // karmadapn has no flags for how soon an outage is noticed
	d := &drill{controlPlane: p, agent: p.rejoinByPull(p.members[2]), dropped: map[string]string{}}
	p.apply(taintPolicyFor(readyFalse), taintPolicyFor(readyUnknown))
	p.awaitSummaries()
	d.history = p.watchBindings()
	for number := range *drillSize {
		s := newScenario(seed, number)
		d.scenarios = append(d.scenarios, s)
		p.apply(s.before[:len(s.before)-1]...)
	}
	for _, s := range d.scenarios {
		p.apply(s.before[len(s.before)-1])
	}
	d.awaitStart()
	return d
}

func (d *drill) acts(seed uint64) []act {
	var edits, laterEdits fleetgen.Fleet
	for _, s := range d.scenarios {
		edits = append(edits, s.edits...)
		laterEdits = append(laterEdits, s.laterEdits...)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	failed := d.members[2]
	if seed%2 == 1 {
		failed = d.members[random.IntN(2)]
	}
	drained := oneOf(random, d.members...).name
	d.write("drill/edits.json", slices.Concat(edits, laterEdits).JSON())
	return []act{
		{"apply: edits.json", func() { d.applyEdits(edits, laterEdits) }},
		{"fail: {cluster: " + failed.name + "}", func() { d.setMemberReady(failed, false) }},
		{"recover: {cluster: " + failed.name + "}", func() { d.setMemberReady(failed, true) }},
		{"taint: {cluster: " + drained + ", key: drain, effect: NoExecute}", func() { d.drain(drained) }},
	}
}

// applyEdits waits until Karmada has seen the first edits, since a Lazy policy needs a change that comes after it.
// The detector has one informer for policies, so a probe that is applied last is seen last.
func (d *drill) applyEdits(edits, laterEdits fleetgen.Fleet) {
	d.apply(edits...)
	d.apply(objects(probe)...)
	d.await("Karmada to see the policies", func() (bool, error) {
		bindings, err := d.karmada.WorkV1alpha2().ResourceBindings("default").List(d.Context(), all)
		return err == nil && len(bindings.Items) > 0, err
	})
	d.apply(laterEdits...)
	d.awaitWhileProgressing("the cron rules to fire", d.cronRulesHaveFired)
}

func (d *drill) cronRulesHaveFired() (bool, error) {
	for _, cron := range must(d.karmada.AutoscalingV1alpha1().CronFederatedHPAs("shop").List(d.Context(), all)).Items {
		runs := cron.Status.ExecutionHistories
		hasFired := len(runs) > 0 && len(runs[0].SuccessfulExecutions) > 0
		if !hasFired && !*cron.Spec.Rules[0].Suspend {
			return false, fmt.Errorf("%s has not: %+v", cron.Name, runs)
		}
	}
	return true, nil
}

const probe = `{apiVersion: v1, kind: ConfigMap, metadata: {name: probe, namespace: default}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: probe, namespace: default}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: probe}]
  placement: {clusterAffinity: {clusterNames: [none]}}
`

func (d *drill) setMemberReady(m *apiServer, ready bool) {
	d.down = m.name
	if ready {
		d.down = ""
	}
	if m == d.agent.member {
		d.agent.setReady(ready)
	} else {
		d.setReady(m, ready)
	}
}

// drain also holds the pace of evictions against the model. A slow machine can only make them take longer.
func (d *drill) drain(cluster string) {
	evictions := d.bindingsIn(cluster)
	began := time.Now()
	patch := []byte(`{"spec": {"taints": [{"key": "drain", "effect": "NoExecute"}]}}`)
	must(d.karmada.ClusterV1alpha1().Clusters().
		Patch(d.Context(), cluster, types.MergePatchType, patch, metav1.PatchOptions{}))
	d.awaitWhileProgressing("the evictions", func() (bool, error) { return d.bindingsIn(cluster) == 0, nil })

	switches := karmadaconfig.Switches{Eviction: karmadaconfig.Eviction{ResourceEvictionRate: new(1.0)}}
	modelled := must(karmadaconfig.New(karmadaconfig.Latest, nil, switches)).EvictionDelay(evictions - 1)
	took := time.Since(began)
	d.Logf("%d evictions took %.1f s, and %s in the model", evictions, took.Seconds(), modelled)
	if took < modelled {
		d.Error("the evictions were faster than the model allows")
	}
}

// run compares the state in which each act comes to rest with two predictions: that of the whole drill from the first
// snapshot, and that of this act from a snapshot just before it, which has the evictions that are still in progress.
func (d *drill) run(acts []act) {
	d.awaitSummaries()
	whole := d.predictRests("start", acts)
	for i, a := range acts {
		predictions := []result.Step{whole[i]}
		if i > 0 {
			predictions = append(predictions, d.predictRests(fmt.Sprint("before-", i), acts[i:i+1])[0])
		}
		began := time.Now()
		d.Log(began.Format(time.TimeOnly), a.step)
		a.do()
		for name, err := range d.awaitRest(predictions, began) {
			s := d.scenario(name)
			manifests := slices.Concat(s.before, s.edits, s.laterEdits).JSON()
			d.Errorf("after %s: %v\n%s\n%s", a.step, err, d.history.describe(name), manifests)
			d.dropped[name] = "disagreed"
		}
	}
	if d.Failed() && *keep != "" {
		kept := filepath.Join(*keep, filepath.Base(d.Name()))
		d.check(errors.Join(os.RemoveAll(kept), os.CopyFS(kept, os.DirFS(d.path("drill")))))
	}
}

// predictRests takes a snapshot of that name, and returns the state that whatif gives some time after each act.
func (d *drill) predictRests(name string, acts []act) (rests []result.Step) {
	state := d.path("drill/" + name)
	args := []string{
		"snapshot", "--no-config", "--kubeconfig", d.config, "--nodes", "--out", state, "--feature-gates", d.gates,
	}
	var output bytes.Buffer // it warns of a member that is down
	if cli.Run(d.Context(), append(args, d.flags...), nil, &output, &output) != 0 {
		d.Fatalf("karmadapn snapshot: %s", &output)
	}
	text := "steps:\n"
	for _, a := range acts {
		text += "- " + a.step + "\n- " + restingWait + "\n"
	}
	var timeline result.ScenarioResult
	d.karmadapn(&timeline, "whatif", "--state", state, "--scenario", d.write("drill/"+name+".yaml", []byte(text)))
	for i := range acts {
		rests = append(rests, timeline.Steps[2*i+1])
	}
	return rests
}

func (d *drill) scenario(name string) *scenario {
	return d.scenarios[slices.IndexFunc(d.scenarios, func(s *scenario) bool { return s.name == name })]
}

func (d *drill) summarise() {
	counts := map[string]int{}
	for _, s := range d.scenarios {
		if why, isDropped := d.dropped[s.name]; isDropped {
			counts[why]++
			continue
		}
		counts["agreed"]++
		for _, feature := range s.features {
			counts[feature]++
		}
	}
	d.Logf("%s %v: %v", d.gates, d.flags, counts)
}
