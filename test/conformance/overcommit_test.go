package conformance

import (
	"slices"
	"testing"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

const overcommitProtection = "SchedulingOvercommitProtection=true"

// unpredicted runs the whole scheduler, and returns the outcomes that a prediction lacks, by workload.
func unpredicted(t *testing.T, fleet fleetgen.Fleet, predictions ...*predict.Prediction) []map[string]string {
	t.Helper()
	k, err := NewKarmada(decoded(fleet))
	must(t, err)
	for _, b := range k.Bindings {
		if requirements := b.Spec.ReplicaRequirements; requirements != nil {
			requirements.Namespace = b.Namespace // as the detector does
		}
	}
	actual, err := runScheduler(t.Context(), k)
	must(t, err)
	var lacking []map[string]string
	for _, prediction := range predictions {
		outcomes := map[string]string{}
		for name, w := range byName(prediction) {
			if !slices.Contains(ours(prediction, prediction.Possible(w).Outcomes...), actual[name]) {
				outcomes[name] = actual[name]
			}
		}
		lacking = append(lacking, outcomes)
	}
	return lacking
}

func mustPredictBurst(t *testing.T, fleet fleetgen.Fleet, options predict.Options) *predict.Prediction {
	t.Helper()
	options.Timing = predict.Burst
	prediction, err := predictFleet(t.Context(), fleet, options)
	must(t, err)
	return prediction
}

// TestOvercommitProtectionAgrees has the whole scheduler hold room for its decisions, with no summary refreshing.
func TestOvercommitProtectionAgrees(t *testing.T) {
	without := withGates(t)
	options := withGates(t, overcommitProtection)
	changed := 0
	eachSeed(t, 60, func(seed uint64) {
		d := newDice(seed)
		var fleet fleetgen.Fleet
		for _, name := range estimatedClusters {
			fleet = append(fleet, readyCluster(name, d.between(2, 12), d.between(10, 40)))
		}
		for _, name := range []string{"w1", "w2", "w3", "w4"} {
			deployment := fleetgen.Deployment("shop", name, d.between(1, 12), randomRequests(d))
			strategy := anyOf(d, manifest.DynamicWeights, manifest.Aggregated, manifest.Duplicated)
			placement := fleetgen.Object{"replicaScheduling": fleetgen.Scheduling(strategy)}
			fleet = append(fleet, deployment, fleetgen.Policy(deployment, placement))
		}
		lacking := unpredicted(t, fleet, mustPredictBurst(t, fleet, options), mustPredictBurst(t, fleet, without))
		if len(lacking[0]) > 0 {
			t.Errorf("seed %d: karmadapn lacks %v\n%s", seed, lacking[0], fleet.YAML())
		}
		changed += len(lacking[1])
	})
	t.Logf("the gate changed %d outcomes", changed)
	if changed == 0 {
		t.Error("the gate made no difference in any case")
	}
}

// TestEstimatorLimitsAreReported covers what karmadapn does not model of the estimator. Whenever that makes Karmada
// place a workload otherwise than predicted, check must say that it is not modelled.
func TestEstimatorLimitsAreReported(t *testing.T) {
	for _, limit := range []struct {
		name, gate string
		fleet      func(dice) fleetgen.Fleet
	}{
		{"overcommit protection", overcommitProtection, randomEstimatedFleet},
		{"component sets", "MultiplePodTemplatesScheduling=true", fleetWithComponentSet},
		{"overdrawn quotas", "ResourceQuotaEstimate=true", fleetWithOverdrawnQuota},
	} {
		t.Run(limit.name, func(t *testing.T) {
			options := withGates(t, limit.gate)
			options.Karmada.SchedulerEstimator = true
			differing := 0
			eachSeed(t, 60, func(seed uint64) {
				fleet := limit.fleet(newDice(seed))
				deployEstimators(t, estimatedClusters, decoded(fleet))
				prediction := mustPredictBurst(t, fleet, options)
				lacking := unpredicted(t, fleet, prediction)[0]
				if len(lacking) == 0 {
					return
				}
				differing++
				if !slices.ContainsFunc(lint.Advisories(prediction), isNotModelled) {
					t.Errorf("seed %d: karmadapn lacks %v, and does not say so\n%s", seed, lacking, fleet.YAML())
				}
			})
			t.Logf("%d cases differed", differing)
			if differing == 0 {
				t.Error("it made no difference in any case")
			}
		})
	}
}

func isNotModelled(f result.Finding) bool { return f.Rule == string(finding.NotModelled) }

// estimatedMembers returns clusters with their Nodes and Pods, and nothing else.
func estimatedMembers(d dice) fleetgen.Fleet {
	fleet := randomEstimatedFleet(d)
	return slices.Concat(fleet.Of("Cluster"), fleet.Of("Node"), fleet.Of("Pod"))
}

func fleetWithComponentSet(d dice) fleetgen.Fleet {
	fleet := estimatedMembers(d)
	for _, c := range fleet.Of("Cluster") {
		fleetgen.Dig(c, "status")["apiEnablements"] = fleetgen.List{
			parsed("{groupVersion: flink.apache.org/v1beta1, resources: [{name: flinkdeployments, kind: FlinkDeployment}]}"),
		}
	}
	flink := parsed(`{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: {name: w, namespace: shop},
  spec: {jobManager: {replicas: 1, resource: {cpu: 1, memory: 1Gi}},
    taskManager: {replicas: %d, resource: {cpu: %d, memory: 1Gi}}}}`, d.between(1, 4), d.between(1, 3))
	return append(fleet, flink, fleetgen.Policy(flink, parsed("{spreadConstraints: [{minGroups: 1, maxGroups: 1}]}")))
}

func fleetWithOverdrawnQuota(d dice) fleetgen.Fleet {
	quota := parsed(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu, namespace: shop},
  spec: {hard: {cpu: "2"}}, status: {hard: {cpu: "2"}, used: {cpu: "%d"}}}`, d.between(2, 9))
	deployment := fleetgen.Deployment("shop", "w", d.between(1, 12), fleetgen.Object{"cpu": "1"})
	strategy := anyOf(d, manifest.DynamicWeights, manifest.Aggregated)
	policy := fleetgen.Policy(deployment, fleetgen.Object{"replicaScheduling": fleetgen.Scheduling(strategy)})
	return append(estimatedMembers(d), inMember(anyOf(d, estimatedClusters...), quota), deployment, policy)
}
