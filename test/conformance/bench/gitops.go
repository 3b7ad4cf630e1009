package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

const (
	repositoryURL = "https://git.example.test/shop/deploy.git"

	applicationText = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME, namespace: argocd}
spec:
  destination: {server: "https://karmada.example.test", namespace: NAME}
  source: {repoURL: "` + repositoryURL + `", SOURCE}
`
	// workloadText is a template for Helm. kustomize gets it with the tags filled in.
	workloadText = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers:
      - {name: app, image: "NAME:1", resources: {{ toJson .Values.resources }} }
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {selector: {app: NAME}, ports: [{port: 80}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: NAME}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: NAME}, {apiVersion: v1, kind: Service, name: NAME}]
  placement: {}
`
	// overlayText has a strategic merge patch, for which kustomize loads Kubernetes's schema.
	overlayText = `resources: [../base]
patches:
- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 2}}'
`
)

// gitops checks a change to one values file. Each Application has a chart or an overlay of its own.
func gitops(b *bench) {
	dir := b.input("gitops", writeRepository)
	checked := ours("check", "-f", dir, "--state", filepath.Join(dir, "state"), "--base", "git:main")
	target("check: "+checked.String(), "3 s", checked.time < 3*time.Second)
	started := ours("version")
	target("start-up: "+started.String(), "25 ms", started.time < 25*time.Millisecond)
}

func writeRepository(dir string) error {
	write := func(name, text string) {
		must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for i := range 200 {
		name := fmt.Sprint("app-", i)
		for file, text := range filesOfApplication(i%2 == 0) {
			write(strings.ReplaceAll(file, "NAME", name), strings.ReplaceAll(text, "NAME", name))
		}
	}
	members, _ := fleetgen.Estate{Seed: 1, Clusters: 10, Machines: 60}.Members()
	must(os.Mkdir(filepath.Join(dir, "state"), 0o755))
	must(members.Of("Cluster").Write(filepath.Join(dir, "state", "clusters.yaml")))
	for _, command := range []string{
		"init -q -b main",
		"remote add origin " + repositoryURL,
		"add .",
		"-c user.name=bench -c user.email=bench@example.test commit -q -m base",
	} {
		git := exec.Command("git", strings.Fields(command)...)
		git.Dir = dir
		if err := git.Run(); err != nil {
			return fmt.Errorf("git %s: %w", command, err)
		}
	}
	write("envs/app-0.yaml", "replicas: 3\n")
	return nil
}

func filesOfApplication(usesHelm bool) map[string]string {
	const resources = "{requests: {cpu: 100m, memory: 128Mi}}"
	if usesHelm {
		source := "path: charts/NAME, helm: {valueFiles: [/envs/NAME.yaml]}"
		return map[string]string{
			"argocd/NAME.yaml":               strings.Replace(applicationText, "SOURCE", source, 1),
			"charts/NAME/Chart.yaml":         "{apiVersion: v2, name: NAME, version: 1.0.0}\n",
			"charts/NAME/values.yaml":        "replicas: 1\nresources: " + resources + "\n",
			"charts/NAME/templates/all.yaml": workloadText,
			"envs/NAME.yaml":                 "replicas: 2\n",
		}
	}
	fill := strings.NewReplacer("{{ .Values.replicas }}", "1", "{{ toJson .Values.resources }}", resources)
	return map[string]string{
		"argocd/NAME.yaml":                  strings.Replace(applicationText, "SOURCE", "path: apps/NAME/prod", 1),
		"apps/NAME/base/all.yaml":           fill.Replace(workloadText),
		"apps/NAME/base/kustomization.yaml": "resources: [all.yaml]\n",
		"apps/NAME/prod/kustomization.yaml": overlayText,
	}
}
