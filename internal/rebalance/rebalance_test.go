package rebalance

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/rebalance/migrate"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

const clusterFormat = `apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: %s}
spec: {syncMode: Push}
status:
  conditions: [{type: Ready, status: "True"}]
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary: {allocatable: {cpu: "8", memory: 8Gi, pods: "110"}}
---
`

const webFormat = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, resources: {requests: {cpu: "1", memory: 1Gi}}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement: {%s}
`

// predicted has two equal clusters, a and b, and four replicas that each fill an eighth of one.
func predicted(t *testing.T, placement string) *predict.Prediction {
	t.Helper()
	text := []byte(fmt.Sprintf(clusterFormat+clusterFormat+webFormat, "a", "b", placement))
	set, problems := manifest.NewReader(karmadaconfig.Default()).ReadText(t.Context(), manifest.Path{Name: "-"}, text)
	if problems != nil {
		t.Fatal(problems)
	}
	applied, _ := state.Of(&manifest.Set{}).Apply(set)
	p, err := predict.Predict(t.Context(), applied, predict.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const allInA = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, " +
	"weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [a]}, weight: 1}]}}"

// plan is what a Migration decides, without the prose and the text of the patch.
type plan struct {
	triggered bool
	moves     []result.Move
	loads     []result.ServerLoad
	changes   []result.Change
}

func TestPlan(t *testing.T) {
	loads := func(a, b float64) []result.ServerLoad {
		return []result.ServerLoad{{Name: "a", Before: 0.5, After: a}, {Name: "b", After: b}}
	}
	moves := func(replicas int64) []result.Move {
		return []result.Move{{Workload: "Deployment/default/web", From: "a", To: "b", Replicas: replicas}}
	}
	weights := func(text string) []result.Change {
		return []result.Change{{Object: "PropagationPolicy/default/web", Text: "static weights for web: " + text}}
	}
	stays := plan{triggered: true, loads: loads(0.5, 0)}
	tests := []struct {
		name      string
		placement string
		threshold float64
		maxMoves  int
		want      plan
	}{
		{"new weights even out the load", allInA, 0, 10, plan{true, moves(2), loads(0.25, 0.25), weights("a 2, b 2")}},
		{"the moves are limited", allInA, 0, 1, plan{true, moves(1), loads(0.375, 0.125), weights("a 3, b 1")}},
		{"below the threshold", allInA, 0.1, 10, plan{loads: loads(0.5, 0)}},
		{"the affinity admits no other cluster", allInA + ", clusterAffinity: {clusterNames: [a]}", 0, 10, stays},
		{
			"the spread constraint allows one cluster",
			allInA + ", spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]", 0, 10, stays,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			m, err := Plan(t.Context(), predicted(t, test.placement), Options{
				Rules:    &check.RuleSet{},
				Weights:  migrate.Even,
				MaxMoves: test.maxMoves,
				Trigger:  Trigger{Threshold: &test.threshold},
				Reader:   manifest.NewReader(karmadaconfig.Default()),
			})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, plan{m.Triggered, m.Moves, m.Servers, m.Changes}, test.want)
		})
	}
}

func TestPlanNeedsNodesToBalanceThem(t *testing.T) {
	_, err := Plan(t.Context(), predicted(t, allInA), Options{Nodes: true, Member: "a"})
	expect(t, fmt.Sprint(err), "--level node needs the Nodes of a member, and there are none for a; "+
		"give them with --member NAME=PATH, or take a snapshot with --nodes")
}

func TestTrigger(t *testing.T) {
	at := func(hour int, imbalance float64) Sample {
		return Sample{Imbalance: imbalance, Taken: time.Date(2025, 1, 1, hour, 0, 0, 0, time.UTC)}
	}
	rising := []Sample{{Imbalance: 0}, {Imbalance: 1}, {Imbalance: 3}, {Imbalance: 6}}
	tests := []struct {
		name    string
		trigger Trigger
		want    string
	}{
		{"at the threshold", Trigger{Threshold: new(6.0)}, "[] true: L has reached the threshold of 6"},
		{"below the threshold", Trigger{Threshold: new(7.0)}, "[] false: L is below the threshold of 7"},
		{
			"a rise that accelerates is enough",
			Trigger{Threshold: new(7.0), History: rising, Tau: 0.5},
			"[0 1 3 6] true: L is below the threshold of 7, and " +
				"L's last slopes, 1, 2 and 3, are a rise that accelerates by more than 0.5",
		},
		{
			"snapshots are sorted by time, and longer gaps are no acceleration",
			Trigger{History: []Sample{at(6, 6), at(0, 0), at(3, 3), at(1, 1)}, Tau: 0.5},
			"[0 1 3 6] false: L's last slopes, 2, 2 and 2, are not a rise that accelerates by more than 0.5",
		},
		{
			"snapshots with equal times keep their order",
			Trigger{History: []Sample{at(5, 0), at(1, 1), at(1, 3), at(0, 6)}, Tau: 0.5},
			"[0 1 3 6] true: L's last slopes, 1, 2 and 3, are a rise that accelerates by more than 0.5",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			history, triggered, reason := test.trigger.evaluate(6)
			expect(t, fmt.Sprintf("%v %t: %s", history, triggered, reason), test.want)
		})
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
