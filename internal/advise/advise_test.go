package advise

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

func predicted(t *testing.T, documents ...string) *predict.Prediction {
	t.Helper()
	text := []byte(strings.Join(documents, "\n---\n"))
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

func cluster(name string, cpus int) string {
	return fmt.Sprintf(`apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: %s}
spec: {syncMode: Push}
status:
  conditions: [{type: Ready, status: "True"}]
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}]
  resourceSummary: {allocatable: {cpu: "%d", memory: 64Gi, pods: "110"}}`, name, cpus)
}

// web returns a Deployment whose pods take one CPU each, and its policy.
func web(replicas int, placement string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: %d
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web, resources: {requests: {cpu: "1"}}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement: {%s}`, replicas, placement)
}

const (
	equalWeights   = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"
	dynamicWeights = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, " +
		"weightPreference: {dynamicWeight: AvailableReplicas}}"
)

// summarise has a line for the search, for each recommendation and for each shortage.
func summarise(advice *result.Advice) []string {
	lines := []string{fmt.Sprintf("%s before; search %s; mended %t",
		advice.Before.Verdict, advice.Search.Method, advice.Mended)}
	for _, r := range advice.Recommendations {
		var changes []string
		for _, change := range r.Changes {
			changes = append(changes, change.Text)
		}
		lines = append(lines, fmt.Sprintf("%s %v: %s", r.Verdict, r.Scores, strings.Join(changes, " + ")))
	}
	for _, s := range advice.Missing {
		lines = append(lines, fmt.Sprintf("%v lack %d pods, %v", s.Clusters, s.Pods, s.Resources))
	}
	return append(lines, advice.WouldHelp...)
}

const autoscaler = `
---
apiVersion: autoscaling.karmada.io/v1alpha1
kind: FederatedHPA
metadata: {name: web}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 4}`

func TestAdvise(t *testing.T) {
	large, _ := selector.Parse("large")
	tests := []struct {
		name       string
		workload   string
		objectives []string
		allowed    Allowed
		want       []string
	}{
		{
			name:     "a passing input is left alone",
			workload: web(4, equalWeights),
			want:     []string{"passed before; search none; mended true"},
		},
		{
			name:     "weights that overfill a cluster",
			workload: web(10, equalWeights),
			want: []string{
				"failed before; search exhaustive; mended true",
				"passed map[]: use static weights large 8, small 2",
			},
		},
		{
			name:     "a spread over more clusters than there are",
			workload: web(4, dynamicWeights+", spreadConstraints: [{spreadByField: cluster, minGroups: 3, maxGroups: 3}]"),
			want: []string{
				"failed before; search exhaustive; mended true",
				"passed map[]: lower minGroups to the 2 clusters that there can be",
			},
		},
		{
			name:     "only a cluster that the author left out has the room",
			workload: web(4, dynamicWeights+", clusterAffinity: {clusterNames: [small]}"),
			want: []string{
				"failed before; search exhaustive; mended false", "[small] lack 2 pods, map[cpu:2]", "--allow-clusters large",
			},
		},
		{
			name: "static weights leave a cluster out too",
			workload: web(4, "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, "+
				"weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [small]}, weight: 1}]}}"),
			want: []string{"failed before; search exhaustive; mended false", "--allow-clusters large"},
		},
		{
			name:     "a Duplicated workload leaves only a cluster that cannot hold a copy",
			workload: web(3, ""),
			want: []string{
				"failed before; search exhaustive; mended true", "passed map[]: exclude small: pods can lack room there",
			},
		},
		{
			name:       "an autoscaled workload gets no static weights",
			workload:   web(4, dynamicWeights) + autoscaler,
			objectives: []string{objectiveSurvival},
			want:       []string{"passed before; search exhaustive; mended true"},
		},
		{
			name:     "the user allows that cluster",
			workload: web(4, dynamicWeights+", clusterAffinity: {clusterNames: [small]}"),
			allowed:  Allowed{Clusters: selector.Any{large}},
			want: []string{
				"failed before; search exhaustive; mended true",
				"passed map[]: admit large, which its author left out",
			},
		},
		{
			name:     "the whole fleet is too small",
			workload: web(13, dynamicWeights),
			want:     []string{"failed before; search none; mended false", "[large small] lack 3 pods, map[cpu:3]"},
		},
		{
			name:       "objectives that conflict give one recommendation each",
			workload:   web(4, dynamicWeights),
			objectives: []string{objectiveFewestClusters, objectiveSurvival},
			want: []string{
				"passed before; search exhaustive; mended true",
				"passed map[fewest-clusters:1 survival:1]: use Aggregated in place of dynamic weights",
				"passed map[fewest-clusters:2 survival:0.5]: use equal static weights in place of dynamic weights",
			},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := predicted(t, cluster("large", 8), cluster("small", 2), test.workload)
			advice, err := Advise(t.Context(), p, Options{
				Check:      check.Options{Rules: &check.RuleSet{}, FailOn: result.Error},
				Objectives: test.objectives,
				Allowed:    test.allowed,
				Reader:     manifest.NewReader(karmadaconfig.Default()),
			})
			if err != nil {
				t.Fatal(err)
			}
			expect(t, summarise(advice), test.want)
		})
	}
}

func TestShortages(t *testing.T) {
	tests := []struct {
		name     string
		workload string
		want     []result.Shortage
	}{
		{name: "a full pool is no shortage while another cluster has room", workload: web(10, equalWeights)},
		{
			name:     "only the clusters that the policy admits count",
			workload: web(5, equalWeights+", clusterAffinity: {clusterNames: [small]}"),
			want: []result.Shortage{{
				Clusters:  []string{"small"},
				Pods:      3,
				Resources: map[string]string{"cpu": "3"},
				Workloads: []string{"Deployment/default/web"},
			}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expect(t, shortages(predicted(t, cluster("large", 8), cluster("small", 2), test.workload)), test.want)
		})
	}
}

func TestSplits(t *testing.T) {
	tests := []struct {
		name      string
		clusters  []policy.ClusterID
		replicas  int32
		maxSplits int
		want      string
	}{
		{"every way", []policy.ClusterID{0, 1}, 2, 10, "[[{0 2}] [{0 1} {1 1}] [{1 2}]]"},
		{"too many ways become ratios", []policy.ClusterID{0, 1}, 100, 3, "[[{0 2}] [{0 1} {1 1}] [{1 2}]]"},
		{"one cluster", []policy.ClusterID{4}, 100, 10, "[[{4 1}]]"},
		{"no cluster", nil, 2, 10, "[]"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			limits := budget.Default()
			limits.AdviceSplits = test.maxSplits
			expect(t, fmt.Sprint(splits(test.clusters, test.replicas, limits)), test.want)
		})
	}
}

func TestDominates(t *testing.T) {
	scored := func(first, second float64) []score { return []score{{value: first}, {value: second}} }
	tests := []struct {
		name string
		a, b candidate
		// want is whether a dominates b, and whether b dominates a.
		want [2]bool
	}{
		{"failures come before scores", candidate{scores: scored(9, 9)},
			candidate{failures: 1, scores: scored(0, 0)}, [2]bool{true, false}},
		{"no score is worth a drastic edit", candidate{scores: scored(9, 9)},
			candidate{drastic: 1, scores: scored(0, 0)}, [2]bool{true, false}},
		{"a trade-off keeps both", candidate{scores: scored(0, 1)},
			candidate{scores: scored(1, 0)}, [2]bool{false, false}},
		{"scores come before cost", candidate{cost: 5, scores: scored(0, 1)},
			candidate{cost: 1, scores: scored(1, 1)}, [2]bool{true, false}},
		{"cost breaks a tie", candidate{cost: 1}, candidate{cost: 2}, [2]bool{true, false}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expect(t, [2]bool{dominates(&test.a, &test.b), dominates(&test.b, &test.a)}, test.want)
		})
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}
