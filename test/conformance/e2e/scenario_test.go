package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// Each timeout of a scenario is short or long. A wait step outlasts any chain of short ones, and no test outlasts a
// long one. So every step ends in a state that does not depend on the machine's speed.
const (
	shortSeconds = 4
	longSeconds  = 20 * 3600
	// unhealthySeconds is the toleration of application failover. Sound pods must start within it.
	unhealthySeconds = 12
	restingWait      = "wait: 5m"
)

// scenario is one workload with its own random policy, and what is done to it in the first step.
type scenario struct {
	random     *rand.Rand
	name, kind string
	// features says what it exercises, for the summary and for failures.
	features []string
	// brokenIn is the member in which an override keeps its pods from running, if any.
	brokenIn string
	// before is there when the snapshot is taken. edits is applied afterwards, and then laterEdits.
	before, edits, laterEdits fleetgen.Fleet
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newScenario(seed uint64, number int) *scenario {
	random := rand.New(rand.NewPCG(seed, uint64(number)))
	s := &scenario{random: random, name: fmt.Sprint("w", number)}
	s.kind = oneOf(random, "Deployment", "Deployment", "Deployment", "StatefulSet", "Job")
	s.features = []string{s.kind}

	story := number % 6
	policyName := s.name
	if story == 5 {
		policyName = "old-" + s.name
	}
	spec := s.placement() + s.clusterFailover("")
	s.before = slices.Concat(s.policy(policyName, spec), s.workload())
	switch story {
	case 0:
	case 1, 2:
		s.addApplicationFailover(spec)
	case 3:
		s.features = append(s.features, "Lazy edit")
		s.edits = s.policy(s.name, s.placement()+s.clusterFailover("")+lazy)
		s.maybeAddCronRule()
	case 4:
		s.maybeAddCronRule()
	case 5:
		s.features = append(s.features, "handover to Lazy")
		s.edits = s.policy(s.name, s.placement()+s.clusterFailover("")+lazy)
		s.laterEdits = s.policy(policyName, spec)
		merge(s.laterEdits[0], "{spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: none}]}}")
	}
	return s
}

const lazy = "  activationPreference: Lazy\n"

func (s *scenario) apiVersion() string {
	if s.kind == "Job" {
		return "batch/v1"
	}
	return "apps/v1"
}

func (s *scenario) workload() fleetgen.Fleet {
	count := fmt.Sprintf("replicas: %d, selector: {matchLabels: {app: %s}}", 2+s.random.IntN(3), s.name)
	restart := "Always"
	switch s.kind {
	case "Job":
		count = "parallelism: 2"
		restart = "Never"
	case "StatefulSet":
		count += ", serviceName: none, podManagementPolicy: Parallel"
	}
	return objects(`apiVersion: %s
kind: %s
metadata: {name: %[3]s, namespace: shop}
spec: {%[4]s, template: {metadata: {labels: {app: %[3]s}}, spec: {restartPolicy: %[5]s,
  containers: [{name: main, image: registry.example/app, resources: {requests: {cpu: 10m}}}]}}}
`, s.apiVersion(), s.kind, s.name, count, restart)
}

func (s *scenario) selector() string {
	return fmt.Sprintf("[{apiVersion: %s, kind: %s, name: %s}]", s.apiVersion(), s.kind, s.name)
}

func (s *scenario) policy(name, spec string) fleetgen.Fleet {
	return objects(`apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: %s, namespace: shop}
spec:
  resourceSelectors: %s
  propagateDeps: true
%s`, name, s.selector(), spec)
}

// placement does not depend on summaries, so that each scenario is independent of the others.
func (s *scenario) placement() string {
	members := slices.Clone(memberNames[:3])
	s.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	members = members[:oneOf(s.random, 2, 3, 3)]
	var groups, weights []string
	for _, name := range members {
		groups = append(groups, fmt.Sprintf("{affinityName: %[1]s, clusterNames: [%[1]s]}", name))
		weight := 1 + s.random.IntN(3)
		weights = append(weights, fmt.Sprintf("{targetCluster: {clusterNames: [%s]}, weight: %d}", name, weight))
	}
	affinity := "clusterAffinity: {clusterNames: " + yamlList(members) + "}"
	choices := []string{
		affinity,
		"clusterAffinities: " + yamlList(groups),
		affinity + ", replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, " +
			"weightPreference: {staticWeightList: " + yamlList(weights) + "}}",
	}
	return fmt.Sprintf("  placement: {%s, clusterTolerations: [%s]}\n", oneOf(s.random, choices...), s.toleration())
}

// toleration may cover the taint of a Push outage or that of a Pull outage, for a moment or for good.
func (s *scenario) toleration() string {
	key := oneOf(s.random, "", "", readyFalse, readyUnknown)
	if key == "" {
		return ""
	}
	limit := oneOf(s.random, "", fmt.Sprint(", tolerationSeconds: ", shortSeconds))
	return fmt.Sprintf("{key: %q, operator: Exists, effect: NoExecute%s}", key, limit)
}

func (s *scenario) clusterFailover(application string) string {
	cluster := oneOf(s.random, "", "cluster: {purgeMode: Gracefully}", "cluster: {purgeMode: Directly}")
	fields := slices.DeleteFunc([]string{cluster, application}, func(field string) bool { return field == "" })
	if len(fields) == 0 {
		return ""
	}
	return "  failover: {" + strings.Join(fields, ", ") + "}\n"
}

// addApplicationFailover breaks the pods in one member from the start, and turns failover on in the first step.
func (s *scenario) addApplicationFailover(spec string) {
	s.brokenIn = oneOf(s.random, memberNames[:3]...)
	const (
		pending = "{path: /spec/template/spec/nodeSelector, operator: add, value: {disk: none}}"
		refused = "{path: /spec/template/spec/priorityClassName, operator: add, value: missing}"
	)
	fault := oneOf(s.random, pending, refused)
	override := objects(`apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: %s, namespace: shop}
spec:
  resourceSelectors: %s
  overrideRules: [{targetCluster: {clusterNames: [%s]}, overriders: {plaintext: [%s]}}]
`, s.name, s.selector(), s.brokenIn, fault)
	s.before = slices.Concat(override, s.before)

	mode := oneOf(s.random, "Directly", "Never",
		fmt.Sprint("Gracefully, gracePeriodSeconds: ", shortSeconds),
		fmt.Sprint("Gracefully, gracePeriodSeconds: ", longSeconds))
	s.features = append(s.features, "application failover")
	application := fmt.Sprintf("application: {decisionConditions: {tolerationSeconds: %d}, purgeMode: %s}",
		unhealthySeconds, mode)
	placement, _, _ := strings.Cut(spec, "\n")
	s.edits = s.policy(s.name, placement+"\n"+s.clusterFailover(application)+oneOf(s.random, "", "", "", "", lazy))
}

// maybeAddCronRule passes over Jobs, which have no scale subresource.
func (s *scenario) maybeAddCronRule() {
	if s.kind == "Job" || s.random.IntN(3) == 0 {
		return
	}
	s.features = append(s.features, "cron rule")
	s.laterEdits = objects(`apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata: {name: %[1]s, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: %[2]s, name: %[1]s}
  rules: [{name: always, schedule: "* * * * *", targetReplicas: %[3]d, suspend: %[4]t}]
`, s.name, s.kind, 1+s.random.IntN(5), s.random.IntN(5) == 0)
}

// The keys of the NoExecute taints, after the status of Ready for which each is added.
const (
	readyFalse   = "False"
	readyUnknown = "Unknown"
)

func taintPolicyFor(status string) fleetgen.Object {
	return objects(`apiVersion: policy.karmada.io/v1alpha1
kind: ClusterTaintPolicy
metadata: {name: ready-%s}
spec:
  addOnConditions: [{conditionType: Ready, operator: In, statusValues: [%[2]q]}]
  removeOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: [%[2]q]}]
  taints: [{key: %[2]q, effect: NoExecute}]
`, strings.ToLower(status), status)[0]
}
