package check

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"os"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/state"
)

const clusterYAML = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s},
  spec: {syncMode: Push}, status: {conditions: [{type: Ready, status: "True"}],
  resourceSummary: {allocatable: {cpu: "4", pods: "100"}}}}
---
`

const workloadYAML = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop},
  spec: {replicas: %d, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, image: web, resources: {requests: {cpu: "1"}}}]}}}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: web, namespace: shop},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
  placement: {clusterAffinity: {clusterNames: [%s]}}}}
`

// input is a Deployment with one CPU a pod, copied to some of the clusters a and b, which have four CPUs each.
type input struct {
	replicas int
	clusters string
}

func (in input) predict(t *testing.T) *predict.Prediction {
	t.Helper()
	text := fmt.Sprintf(clusterYAML+clusterYAML+workloadYAML, "a", "b", in.replicas, in.clusters)
	options := predict.DefaultOptions()
	reader := manifest.NewReader(options.Karmada)
	applied, problems := reader.ReadText(t.Context(), manifest.Path{Name: "in"}, []byte(text))
	if problems != nil {
		t.Fatal(problems)
	}
	set, _ := state.Of(&manifest.Set{}).Apply(applied)
	p, err := predict.Predict(t.Context(), set, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func readRules(t *testing.T, text string) *RuleSet {
	t.Helper()
	name := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	rules, err := ReadRules(name, manifest.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestRun(t *testing.T) {
	broken := func(placement, breach string) []result.Finding {
		return []result.Finding{{
			Rule: "rule-1", Severity: result.Error, Object: "Deployment/shop/web",
			File: "in", Line: 9, Blocks: true,
			Message: "it ends on " + placement + ": " + breach,
			Trace:   []string{"web is scheduled to " + placement},
		}}
	}
	tests := []struct {
		name    string
		rule    string
		base    *input
		head    input
		verdict result.Verdict
		want    []result.Finding
	}{
		{name: "the rule holds", rule: "minClusters: 2", head: input{2, "a, b"}, verdict: result.Passed},
		{
			name: "too few clusters", rule: "minClusters: 2", head: input{2, "a"}, verdict: result.Failed,
			want: broken("a 2", "that is 1 of the 2 clusters required"),
		},
		{
			name: "the base is as bad", rule: "minClusters: 2", base: &input{2, "b"}, head: input{2, "a"},
			verdict: result.Passed,
		},
		{
			name: "more replicas in a forbidden cluster", rule: "forbiddenClusters: [a]",
			base: &input{2, "a"}, head: input{3, "a"}, verdict: result.Failed,
			want: broken("a 3", "forbidden: a"),
		},
		{
			name: "another forbidden cluster", rule: "forbiddenClusters: [a, b]",
			base: &input{2, "a"}, head: input{1, "b"}, verdict: result.Failed,
			want: broken("b 1", "forbidden: b"),
		},
		{
			name: "a false expression", rule: "cel: size(placement) > 1", head: input{2, "a"}, verdict: result.Failed,
			want: broken("a 2", "size(placement) > 1 is false"),
		},
		{
			name: "the base names the same unknown cluster", rule: "minClusters: 1",
			base: &input{2, "a, london"}, head: input{2, "a, london, sydney"}, verdict: result.Passed,
			want: []result.Finding{{
				Rule: "unknown-cluster", Severity: result.Warning, Object: "PropagationPolicy/shop/web",
				File: "in", Line: 15, Message: `clusterAffinity names the cluster "sydney", which does not exist`,
				Group: "namedCluster/clusterAffinity\x00sydney",
			}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := test.head.predict(t)
			o := Options{Rules: readRules(t, "rules: [{"+test.rule+"}]"), FailOn: result.Error}
			if test.base != nil {
				o.Base = test.base.predict(t)
				touched := func(string) bool { return true }
				o.Advisories = func() []result.Finding { return lint.NewAdvisories(p, o.Base, touched) }
			}
			got := Run(t.Context(), p, o)
			if got.Verdict != test.verdict || !reflect.DeepEqual(got.Findings, test.want) {
				t.Errorf("got %s with %#v\nwant %s with %#v", got.Verdict, got.Findings, test.verdict, test.want)
			}
		})
	}
}

func TestConclude(t *testing.T) {
	const web = "Deployment/shop/web"
	tests := []struct {
		name           string
		rules          string
		allowUndecided bool
		found          []finding.Rule
		verdict        result.Verdict
		want           []result.Finding
	}{
		{
			name: "an error fails, and comes first", found: []finding.Rule{finding.NoPolicy, finding.Pending},
			verdict: result.Failed,
			want: []result.Finding{
				{Rule: "pending", Severity: result.Error, Object: web, Blocks: true},
				{Rule: "no-policy", Severity: result.Warning, Object: web},
			},
		},
		{
			name: "a doubt does not pass", found: []finding.Rule{finding.NotModelled}, verdict: result.Undecided,
			want: []result.Finding{
				{Rule: "not-modelled", Severity: result.Warning, Object: web, Undecided: true, Blocks: true},
			},
		},
		{
			name: "a doubt may be allowed", allowUndecided: true, found: []finding.Rule{finding.NotModelled},
			verdict: result.Passed,
			want: []result.Finding{
				{Rule: "not-modelled", Severity: result.Warning, Object: web, Undecided: true},
			},
		},
		{
			name: "an error on a stale state proves nothing", found: []finding.Rule{finding.Pending, finding.StaleState},
			verdict: result.Undecided,
			want: []result.Finding{
				{Rule: "pending", Severity: result.Error, Object: web, Blocks: true},
				{Rule: "stale-state", Severity: result.Warning, Object: web, Undecided: true, Blocks: true},
			},
		},
		{
			name: "the user's severity counts", rules: "severities: {pending: note}",
			found: []finding.Rule{finding.Pending}, verdict: result.Passed,
			want: []result.Finding{
				{Rule: "pending", Severity: result.Note, Object: web},
			},
		},
		{
			name: "an ignored finding is dropped", rules: "ignore: [{rule: pending, object: " + web + "}]",
			found: []finding.Rule{finding.Pending}, verdict: result.Passed,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var findings []result.Finding
			for _, rule := range test.found {
				findings = append(findings, finding.New(rule, web, manifest.Source{}, ""))
			}
			rules := readRules(t, "version: 1\n"+test.rules)
			o := Options{Rules: rules, FailOn: result.Error, AllowUndecided: test.allowUndecided}
			got := Conclude(findings, 1, nil, o)
			if got.Verdict != test.verdict || !reflect.DeepEqual(got.Findings, test.want) {
				t.Errorf("got %s with %#v\nwant %s with %#v", got.Verdict, got.Findings, test.verdict, test.want)
			}
		})
	}
}
