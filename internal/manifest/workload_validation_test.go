package manifest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
)

const validDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: conf, configMap: {name: c}}]
      tolerations: [{key: k, operator: Exists}]
      initContainers: [{name: init, image: i}]
      containers:
      - name: main
        image: app
        env: [{name: PORT, value: "80"}]
        ports: [{name: http, containerPort: 80}]
        volumeMounts: [{name: conf, mountPath: /c}]
        livenessProbe: {tcpSocket: {port: http}}
        resources: {requests: {cpu: 1, example.com/gpu: 1}, limits: {example.com/gpu: 1}}
`

const validStatefulSet = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
  volumeClaimTemplates: [{metadata: {name: data}}]
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: main, image: db, volumeMounts: [{name: data, mountPath: /d}]}]}
`

const validDaemonSet = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: main, image: agent}]}}
`

const validCronJob = `apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "0 3 * * *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: report}]}}}}
`

const (
	validService = `apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{name: a, port: 80, targetPort: http}, {name: b, port: 81}]}
`
	validConfigMap = `apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {PORT: "80"}
binaryData: {a: YQ==, filledInLater: "${A}"}
`
)

func TestWorkloadValidation(t *testing.T) {
	const (
		pod  = "spec.template.spec."
		main = pod + "containers[0]."

		tolerations = "tolerations: [{key: k, operator: Exists}]"
	)
	type fault struct {
		line  int
		field string
	}
	tests := []struct {
		valid, from, to string
		want            fault
	}{
		{validDeployment, "matchLabels: {app: web}", "matchLabels: {app: wbe}", fault{5, "spec.selector"}},
		{validDeployment, "{matchLabels: {app: web}}", "{}", fault{5, "spec.selector"}},
		{validDeployment, "maxSurge: 1", "maxSurge: 0%", fault{6, "spec.strategy.rollingUpdate.maxUnavailable"}},
		{validDeployment, "{rollingUpdate", "{type: Recreate, rollingUpdate", fault{6, "spec.strategy.rollingUpdate"}},
		{validDeployment, `"80"`, "80", fault{16, main + "env[0].value"}},
		{validDeployment, `"80"`, "true", fault{16, main + "env[0].value"}},
		{validDeployment, "conf, mountPath", "cnof, mountPath", fault{18, main + "volumeMounts[0].name"}},
		{validDeployment, "name: init", "name: main", fault{12, pod + "initContainers[0].name"}},
		{validDeployment, "Exists", "Exists, value: v", fault{11, pod + "tolerations[0].value"}},
		{validDeployment, "containerPort: 80", "containerPort: 80000", fault{17, main + "ports[0].containerPort"}},
		{validDeployment, "tcpSocket: {port: http}", "periodSeconds: 5", fault{19, main + "livenessProbe"}},
		{validDeployment, ", limits: {example.com/gpu: 1}", "", fault{20, main + "resources.limits.example.com/gpu"}},
		{validDeployment, "gpu: 1}}", "gpu: 2}}", fault{20, main + "resources.limits.example.com/gpu"}},
		{validDeployment, "cpu: 1", "cpus: 1", fault{20, main + "resources.requests.cpus"}},
		{validDeployment, "port: http}", `port: "80"}`, fault{19, main + "livenessProbe.tcpSocket.port"}},
		{validDeployment, "mountPath: /c", "mountPath: /c, subPath: /c", fault{18, main + "volumeMounts[0].subPath"}},
		{validDeployment, "{name: c}", "{name: c}, emptyDir: {}", fault{10, pod + "volumes[0]"}},
		{validDeployment, "{name: c}", "{name: c, defaultMode: 644}", fault{10, pod + "volumes[0].configMap.defaultMode"}},
		{validDeployment, "image: i", "image: i, readinessProbe: {grpc: {port: 1}}", fault{12, pod + "initContainers[0]"}},
		{
			validDeployment, `value: "80"`, "valueFrom: {secretKeyRef: {name: s}}",
			fault{16, main + "env[0].valueFrom.secretKeyRef.key"},
		},
		{
			validDeployment, tolerations,
			"affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {topologyKey: k}}]}}",
			fault{11, pod + "affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight"},
		},
		{validDeployment, tolerations, "hostname: Web_1", fault{11, pod + "hostname"}},
		{validDeployment, tolerations, "subdomain: a.b", fault{11, pod + "subdomain"}},
		{validDeployment, tolerations, "hostAliases: [{ip: db}]", fault{11, pod + "hostAliases[0].ip"}},
		{validDeployment, tolerations, "dnsConfig: {nameservers: [dns]}", fault{11, pod + "dnsConfig.nameservers[0]"}},
		{validDeployment, tolerations, "ephemeralContainers: [{name: e}]", fault{11, pod + "ephemeralContainers"}},
		{
			validDeployment, "configMap: {name: c}", "downwardAPI: {items: [{path: p, fieldRef: {fieldPath: spec.nodeName}}]}",
			fault{10, pod + "volumes[0].downwardAPI.items[0].fieldRef.fieldPath"},
		},
		{
			validStatefulSet, "{containers", "{hostPID: true, shareProcessNamespace: true, containers",
			fault{9, pod + "shareProcessNamespace"},
		},
		{validStatefulSet, "  selector", "  serviceName: db.shop\n  selector", fault{5, "spec.serviceName"}},
		{validCronJob, "{template", "{maxFailedIndexes: 1, template", fault{6, "spec.jobTemplate.spec.maxFailedIndexes"}},
		{validService, "name: b, ", "", fault{4, "spec.ports[1].name"}},
		{validService, "{ports", "{type: LoadBalancer, clusterIP: None, ports", fault{4, "spec.clusterIP"}},
		{validConfigMap, `"80"`, "80", fault{4, "data.PORT"}},
		{validConfigMap, "YQ==", "a-b", fault{5, "binaryData.a"}},
		{validStatefulSet, "[db]", "[web]", fault{5, "spec.selector"}},
		{validStatefulSet, "{name: data}", "{name: disk}", fault{9, main + "volumeMounts[0].name"}},
		{validStatefulSet, "{containers", "{restartPolicy: Never, containers", fault{9, pod + "restartPolicy"}},
		{validDaemonSet, ", maxUnavailable: 0", "", fault{6, "spec.updateStrategy.rollingUpdate"}},
		{validCronJob, "0 3 * * *", "0 3 * *", fault{5, "spec.schedule"}},
		{validCronJob, "Never", "Always", fault{6, "spec.jobTemplate." + pod + "restartPolicy"}},
	}
	faultsOf := func(text string, stored bool) (faults []fault) {
		reader := manifest.NewReader(karmadaconfig.Default())
		_, problems := reader.ReadText(t.Context(), manifest.Path{Name: "in", Stored: stored}, []byte(text))
		for _, p := range problems {
			faults = append(faults, fault{p.Line, p.Field})
		}
		return faults
	}
	for _, test := range tests {
		if got := faultsOf(test.valid, false); got != nil {
			t.Fatalf("a valid object has %v:\n%s", got, test.valid)
		}
		invalid := strings.Replace(test.valid, test.from, test.to, 1)
		if got := faultsOf(invalid, false); !slices.Equal(got, []fault{test.want}) {
			t.Errorf("%q for %q: got %v, want %v", test.to, test.from, got, test.want)
		}
		if got := faultsOf(invalid, true); got != nil {
			t.Errorf("%q for %q: a stored object has %v", test.to, test.from, got)
		}
	}
}
