package conformance

import (
	"io/fs"
	"strings"
	"testing"

	configv1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/thirdparty/resourcecustomizations"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubescheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/karmadapn/karmadapn/internal/common/budget"
	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/interpret"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

func healthCheckOf(apiVersion, kind string) interpret.HealthCheck {
	set := interpret.NewSet(karmadaconfig.Default(), budget.Default(), &manifest.Set{})
	return set.HealthCheck(&manifest.Header{APIVersion: apiVersion, Key: manifest.Key{Kind: kind}})
}

// TestKindsWithHealthAgree goes through all of Kubernetes's kinds and all that Karmada bundles.
func TestKindsWithHealthAgree(t *testing.T) {
	compare := func(apiVersion, kind string, hasCheck bool) {
		if predicted := healthCheckOf(apiVersion, kind) != interpret.NoHealthCheck; predicted != hasCheck {
			t.Errorf("%s %s: Karmada has a health check: %t; karmadapn: %t", apiVersion, kind, hasCheck, predicted)
		}
	}
	const operation = configv1.InterpreterOperationInterpretHealth
	for kind := range kubescheme.Scheme.AllKnownTypes() {
		compare(kind.GroupVersion().String(), kind.Kind, interpreter.HookEnabled(kind, operation))
	}
	names, err := fs.Glob(resourcecustomizations.Embedded, "*/*/*/customizations.yaml")
	must(t, err)
	for _, name := range names {
		path := strings.Split(name, "/")
		u := &unstructured.Unstructured{Object: parsed("{apiVersion: %s/%s, kind: %s}", path[0], path[1], path[2])}
		compare(u.GetAPIVersion(), u.GetKind(), bundled().HookEnabled(u.GroupVersionKind(), operation))
	}
	t.Logf("%d bundled kinds", len(names))
}

// podStatuses has the status that a kind's controller writes while its two pods run, and while one has no node.
// No such controller runs here, so these follow each kind's API.
var podStatuses = func() []podStatus {
	const (
		replicas  = "{observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2}"
		oneShort  = "{observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 1}"
		daemons   = "{observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}"
		oneDaemon = "{observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1}"
		running   = `{conditions: [{type: Created, status: "True"}, {type: Running, status: "True"}]}`
		created   = `{conditions: [{type: Created, status: "True"}]}`
		ready     = `{phase: Running, conditions: [{type: Ready, status: "True"}]}`
		notReady  = `{phase: Pending, conditions: [{type: Ready, status: "False"}]}`
		broadcast = "{desired: 2, active: 2, succeeded: 0, failed: 0}"
	)
	return []podStatus{
		{"v1", "Pod", ready, notReady},
		{"apps/v1", "Deployment", replicas, oneShort},
		{"apps/v1", "StatefulSet", replicas, oneShort},
		{"apps/v1", "ReplicaSet", replicas, oneShort},
		{"apps/v1", "DaemonSet", daemons, oneDaemon},
		{"apps.kruise.io/v1alpha1", "CloneSet", replicas, oneShort},
		{"apps.kruise.io/v1alpha1", "UnitedDeployment", replicas, oneShort},
		{"apps.kruise.io/v1alpha1", "DaemonSet", daemons, oneDaemon},
		{"apps.kruise.io/v1alpha1", "BroadcastJob", broadcast, broadcast},
		{"apps.kruise.io/v1beta1", "StatefulSet", replicas, oneShort},
		{"argoproj.io/v1alpha1", "Workflow", "{phase: Running}", "{phase: Running}"},
		{"batch.volcano.sh/v1alpha1", "Job", "{state: {phase: Running}}", "{state: {phase: Pending}}"},
		{"flink.apache.org/v1beta1", "FlinkDeployment", "{jobStatus: {state: RUNNING}}", "{jobStatus: {state: CREATED}}"},
		{"kubeflow.org/v1", "Notebook", "{containerState: {running: {startedAt: now}}}", "{containerState: {}}"},
		{"kubeflow.org/v1", "PyTorchJob", running, created},
		{"kubeflow.org/v1", "TFJob", running, created},
		{"kubeflow.org/v2beta1", "MPIJob", running, created},
		{"ray.io/v1", "RayJob", "{jobDeploymentStatus: Running}", "{jobDeploymentStatus: Initializing}"},
		{"ray.io/v1", "RayService", ready, notReady},
		{
			"ray.io/v1", "RayCluster",
			`{conditions: [{type: HeadPodReady, status: "True"}, {type: RayClusterProvisioned, status: "True"}]}`,
			`{conditions: [{type: HeadPodReady, status: "True"}, {type: RayClusterProvisioned, status: "False"}]}`,
		},
		{
			"sparkoperator.k8s.io/v1beta2", "SparkApplication",
			"{applicationState: {state: RUNNING}}", "{applicationState: {state: SUBMITTED}}",
		},
	}
}()

type podStatus struct{ apiVersion, kind, running, pending string }

func TestHealthWithPendingPodsAgrees(t *testing.T) {
	for _, s := range podStatuses {
		if !isHealthy(t, s, s.running) {
			t.Errorf("%s %s is unhealthy though its pods run", s.apiVersion, s.kind)
		}
		actual := isHealthy(t, s, s.pending)
		predicted := healthCheckOf(s.apiVersion, s.kind) != interpret.AllPodsReady
		if actual != predicted {
			t.Errorf("%s %s with a pending pod: healthy to Karmada: %t; to karmadapn: %t",
				s.apiVersion, s.kind, actual, predicted)
		}
	}
}

func isHealthy(t *testing.T, s podStatus, status string) bool {
	t.Helper()
	o := parsed("{apiVersion: %s, kind: %s, metadata: {name: w, generation: 1}, spec: {replicas: 2}, status: %s}",
		s.apiVersion, s.kind, status)
	u := &unstructured.Unstructured{Object: decoded(fleetgen.Fleet{o})[0]}
	healthy, isBundled, err := bundled().InterpretHealth(u)
	if !isBundled {
		healthy, err = interpreter.InterpretHealth(u)
	}
	must(t, err)
	return healthy
}
