package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	deschedulerapp "github.com/karmada-io/karmada/cmd/descheduler/app/options"
	workv1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/descheduler"
	karmadafake "github.com/karmada-io/karmada/pkg/generated/clientset/versioned/fake"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/runtime"
	kubefake "k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// crowdedMember is a member whose summary promises more than it can run.
type crowdedMember struct {
	name string
	// room is how many pods its one node takes, and quota how many may exist.
	room, quota  int
	hasEstimator bool
	// fixedReplicas, unless 0, is a count that an override sets.
	fixedReplicas int
	// lacks is the kind of an object that the pods need, and that is not sent here.
	lacks string
}

// deschedulerCase is one Deployment in some crowded members. The names are those of no other case.
type deschedulerCase struct {
	members    []crowdedMember
	deployment fleetgen.Object
	placement  fleetgen.Object
	name       string
}

// TestDeschedulerAgrees compares the replicas that the descheduler first takes out of each binding.
func TestDeschedulerAgrees(t *testing.T) {
	options := withGates(t)
	predicted := map[string][]string{}
	var bindings []*workv1.ResourceBinding
	var inMembers fleetgen.Fleet
	var deployed []string
	eachSeed(t, 10, func(seed uint64) {
		c := randomDeschedulerCase(newDice(seed), fmt.Sprint("seed", seed))
		options.Karmada.Estimators = karmadaconfig.JoinEstimators(c.estimators())
		deployed = append(deployed, c.estimators()...)
		binding, objects := c.scheduled(t, options)
		bindings = append(bindings, binding)
		inMembers = append(inMembers, objects...)

		played := play(t, c.fleet(), options, "{descheduler: true, steps: [wait: 7m]}")
		for _, line := range played.Steps[0].Trace {
			if match := takesReplicas.FindStringSubmatch(line); match != nil {
				predicted[c.name] = append(predicted[c.name], match[2]+" loses "+match[1])
			}
		}
	})
	actual := runDescheduler(t, bindings, deployed, decoded(inMembers))
	for _, b := range bindings {
		slices.Sort(predicted[b.Name])
		if !slices.Equal(actual[b.Name], predicted[b.Name]) {
			t.Errorf("%s: Karmada has %v, karmadapn %v", b.Name, actual[b.Name], predicted[b.Name])
		}
	}
	t.Logf("%d bindings, of which %d lose replicas", len(bindings), len(actual))
}

var takesReplicas = regexp.MustCompile(`the descheduler takes (\d+) of .* out of (\S+)`)

func randomDeschedulerCase(d dice, name string) deschedulerCase {
	strategy := anyOf(d, manifest.DynamicWeights, manifest.DynamicWeights, manifest.DynamicWeights,
		manifest.Aggregated, manifest.StaticWeights, manifest.Duplicated)
	c := deschedulerCase{
		name:       name,
		deployment: fleetgen.Deployment("shop", name, d.between(2, 14), fleetgen.Object{"cpu": "1"}),
		placement:  fleetgen.Object{"replicaScheduling": fleetgen.Scheduling(strategy)},
	}
	fleetgen.Dig(c.deployment, "metadata")["uid"] = name
	fleetgen.Dig(c.deployment, "spec", "template", "spec")["serviceAccountName"] = "needed"
	fleetgen.Dig(c.deployment, "spec", "template", "spec")["volumes"] = fleetgen.List{
		parsed(`{name: settings, configMap: {name: needed}}`),
	}
	for i := range d.between(2, 3) {
		c.members = append(c.members, crowdedMember{
			name:          fmt.Sprint(name, "-", i),
			room:          d.between(1, 6),
			quota:         anyOf(d, 100, d.between(1, 6)),
			hasEstimator:  d.chance(85),
			fixedReplicas: anyOf(d, 0, 0, 0, 0, d.between(1, 8)),
			lacks:         anyOf(d, "", "", "", "", "", "", "ConfigMap", "ServiceAccount"),
		})
	}
	return c
}

func (c deschedulerCase) estimators() (names []string) {
	for _, m := range c.members {
		if m.hasEstimator {
			names = append(names, m.name)
		}
	}
	return names
}

// fleet returns what karmadapn is given.
func (c deschedulerCase) fleet() fleetgen.Fleet {
	fleet := fleetgen.Fleet{c.deployment, fleetgen.Policy(c.deployment, c.placement)}
	for _, m := range c.members {
		cluster := readyCluster(m.name, 20, 100)
		delete(fleetgen.Dig(cluster, "status"), "apiEnablements")
		fleet = append(fleet, cluster, fleetgen.Node(m.name, "node", 1000*m.room, 1024, 100), podQuota(m.name, m.quota))
		if m.fixedReplicas > 0 {
			fleet = append(fleet, parsed(`{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy,
  metadata: {name: %s, namespace: shop}, spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
    overrideRules: [{targetCluster: {clusterNames: [%[1]s]},
      overriders: {plaintext: [{path: /spec/replicas, operator: replace, value: %d}]}}]}}`, m.name, m.fixedReplicas))
		}
	}
	for i, kind := range []string{"ConfigMap", "ServiceAccount"} {
		var excluded fleetgen.List
		for _, m := range c.members {
			if m.lacks == kind {
				excluded = append(excluded, m.name)
			}
		}
		needed := parsed(`{apiVersion: v1, kind: %s, metadata: {name: needed, namespace: shop}}`, kind)
		policy := fleetgen.Policy(needed, fleetgen.Object{"clusterAffinity": fleetgen.Object{"exclude": excluded}})
		fleetgen.Dig(policy, "metadata")["name"] = fmt.Sprint("needed", i)
		fleet = append(fleet, needed, policy)
	}
	return fleet
}

// scheduled returns the binding after the first scheduling, which other tests compare, and what the members then have.
func (c deschedulerCase) scheduled(t *testing.T, options predict.Options) (*workv1.ResourceBinding, fleetgen.Fleet) {
	t.Helper()
	prediction, err := predictFleet(t.Context(), c.fleet(), options)
	if err != nil {
		t.Fatal(err)
	}
	applied, err := json.Marshal(c.placement)
	if err != nil {
		t.Fatal(err)
	}
	b := &workv1.ResourceBinding{}
	b.Namespace = "shop"
	b.Name = c.name
	b.Annotations = map[string]string{util.PolicyPlacementAnnotation: string(applied)}
	b.Spec.Resource = workv1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: c.name}
	var objects fleetgen.Fleet
	for _, target := range prediction.Expected(byName(prediction)[Name(b)]).Targets {
		m := c.members[target.Cluster]
		ready, inMember := c.objectsIn(m, int(target.Replicas))
		objects = append(objects, inMember...)
		b.Spec.Clusters = append(b.Spec.Clusters, workv1.TargetCluster{Name: m.name, Replicas: target.Replicas})
		status := &runtime.RawExtension{Raw: []byte("{}")}
		if ready > 0 {
			status.Raw = fmt.Appendf(nil, `{"readyReplicas": %d}`, ready)
		}
		b.Status.AggregatedStatus = append(b.Status.AggregatedStatus,
			workv1.AggregatedStatusItem{ClusterName: m.name, Status: status})
	}
	return b, objects
}

// objectsIn returns the Deployment, ReplicaSet and pods that Kubernetes makes of a share, and how many are ready.
func (c deschedulerCase) objectsIn(m crowdedMember, share int) (ready int, objects fleetgen.Fleet) {
	const owned = `{kind: %s, metadata: {name: %s, namespace: shop, uid: %[2]s, labels: {app: %s},
  ownerReferences: [{uid: %s, controller: true}]}}`
	replicaSet := parsed(owned, "ReplicaSet", "replicas", c.name, c.name)
	replicaSet["spec"] = c.deployment["spec"]
	objects = fleetgen.Fleet{inMember(m.name, decoded(fleetgen.Fleet{c.deployment})[0]), inMember(m.name, replicaSet)}

	created := min(cmp.Or(m.fixedReplicas, share), m.quota)
	if m.lacks == "ServiceAccount" {
		created = 0
	}
	for i := range created {
		pod := parsed(owned, "Pod", fmt.Sprint("pod", i), c.name, "replicas")
		// A pod that lacks a ConfigMap takes room like any other, and never becomes ready.
		if i >= m.room {
			pod["status"] = parsed(`{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable,
  lastTransitionTime: "2020-01-01T00:00:00Z"}]}`)
		} else if m.lacks == "" {
			ready++
		}
		objects = append(objects, inMember(m.name, pod))
	}
	return ready, objects
}

// runDescheduler runs karmada-descheduler whole, on fake clients, and returns what it takes out of each binding.
func runDescheduler(
	t *testing.T, bindings []*workv1.ResourceBinding, deployed []string, inMembers fleetgen.Fleet,
) map[string][]string {
	t.Helper()
	karmada := karmadafake.NewSimpleClientset()
	before := map[string]*workv1.ResourceBinding{}
	for _, b := range bindings {
		before[b.Name] = b
		if err := karmada.Tracker().Add(b); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	// No update is stored, so every run repeats the first. It has no Clusters, and so dials nothing.
	updates := make(chan *workv1.ResourceBinding)
	// Its one worker is left waiting here in the end, so that it does not read the global estimators in later tests.
	resume := make(chan struct{})
	karmada.PrependReactor("update", "resourcebindings", func(a clienttesting.Action) (bool, runtime.Object, error) {
		updated := a.(clienttesting.UpdateAction).GetObject().(*workv1.ResourceBinding)
		updates <- updated
		<-resume
		return true, updated, nil
	})
	options := &deschedulerapp.Options{}
	options.DeschedulingInterval.Duration = 100 * time.Millisecond
	options.UnschedulableThreshold.Duration = 5 * time.Minute
	program := descheduler.NewDescheduler(karmada, kubefake.NewSimpleClientset(), options)
	deployEstimators(t, deployed, inMembers)
	go program.Run(ctx)

	taken := map[string][]string{}
	for {
		select {
		case <-ctx.Done():
			t.Fatal("the descheduler takes nothing out of any binding")
		case updated := <-updates:
			if taken[updated.Name] != nil {
				return taken // its queue is in order, so the first run is over
			}
			for i, target := range updated.Spec.Clusters {
				if lost := before[updated.Name].Spec.Clusters[i].Replicas - target.Replicas; lost > 0 {
					taken[updated.Name] = append(taken[updated.Name], fmt.Sprint(target.Name, " loses ", lost))
				}
			}
			resume <- struct{}{}
		}
	}
}
