package gitops

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// testRepository has a chart whose one object shows its values, and some directories of objects that show a word.
var testRepository = map[string]string{
	"chart/Chart.yaml":       "{apiVersion: v2, name: chart, version: 1.0.0}",
	"chart/templates/a.yaml": "{kind: A, metadata: {name: {{ .Release.Name }} }, shows: {{ toJson .Values }} }",
	"chart/env/1.yaml":       "v: 1",
	"chart/env/2.yaml":       "v: 2",

	"built/kustomization.yaml": "{resources: [a.yaml], images: [{name: web, newName: mirror/web}]}",
	"built/a.yaml":             "{apiVersion: v1, kind: Pod, metadata: {name: a}, shows: {containers: [{image: web}]}}",

	"first/a.yaml": "{apiVersion: v1, kind: A, metadata: {name: a}, shows: first}\n---\n" +
		"{apiVersion: v1, kind: B, metadata: {name: b}, shows: kept}",
	"second/a.yaml": "{apiVersion: v1, kind: A, metadata: {name: a, namespace: shop}, shows: second}",

	"bare/a.yaml":              "{apiVersion: v1, kind: A, metadata: {name: a}, shows: '${V}'}",
	"nested/a.yaml":            "{apiVersion: v1, kind: A, metadata: {name: a}, shows: '${V:=default}'}",
	"nested/sub/.sourceignore": "b.yaml",
	"nested/sub/b.yaml":        "{apiVersion: v1, kind: B, metadata: {name: b}, shows: ignored}",
	"nested/sub/c.jsonnet":     "{}",
}

func argo(spec string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app},
		spec: {project: team, destination: {name: hub, namespace: shop}, ` + spec + `}}`
}

// argoMatrix pairs env=prod with a second generator. dot starts a parameter: "." in a Go template, or else "".
func argoMatrix(dot, second string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set},
		spec: {goTemplate: ` + strconv.FormatBool(dot != "") + `,
		generators: [{matrix: {generators: [{list: {elements: [{env: prod}]}}, ` + second + `]}}],
		template: {metadata: {name: app}, spec: {source: {repoURL: here, path: chart,
			helm: {values: "v: '{{` + dot + `values.v}}'"}}}}}}`
}

func flux(group, kind, spec string) string {
	return `{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: git}, spec: {url: here}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: cm}, data: {word: "a,b", number: "5", values.yaml: "v: 6"}}
---
{apiVersion: ` + group + `.toolkit.fluxcd.io/v1, kind: ` + kind + `, metadata: {name: app}, spec: {` + spec + `}}`
}

func fluxDirectory(spec string) string {
	return flux("kustomize", "Kustomization", "sourceRef: {kind: GitRepository, name: git}, "+spec)
}

func fluxRelease(spec string) string {
	return flux("helm", "HelmRelease", "chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: git}}}, "+spec)
}

// Each result was read from the source of Argo CD 3.6 or of Flux.
func TestFollow(t *testing.T) {
	const chart, fromMap = "source: {repoURL: here, path: chart, ", "{kind: ConfigMap, name: cm"
	const git = "{git: {repoURL: here, directories: [{path: chart}], values: "
	for name, test := range map[string]struct{ start, want string }{
		"empty options choose no tool": {
			argo("source: {repoURL: here, path: built, directory: {recurse: false}, helm: {}}"),
			`{"containers":[{"image":"mirror/web"}]}`,
		},
		"a false value is not empty": {argo(chart + "helm: {valuesObject: {v: false}}}"), `{"v":false}`},
		"two tools": {
			argo(chart + "helm: {releaseName: a}, directory: {recurse: true}}"),
			"a source has options for directory and helm, and Argo CD takes only one",
		},
		"a glob passes over a listed file": {argo(chart + `helm: {valueFiles: [env/2.yaml, "env/*"]}}`), `{"v":1}`},
		"a file counts once": {
			argo(chart + "helm: {valueFiles: [env/1.yaml, env/2.yaml, env/1.yaml]}}"), `{"v":2}`,
		},
		"a kind in the wrong case": {
			strings.Replace(argo(""), "Application", "application", 1), "kind: must be written Application",
		},
		"the project's name": {
			argo(chart + "helm: {parameters: [{name: v, value: $ARGOCD_APP_PROJECT_NAME}]}}"), `{"v":"team"}`,
		},
		"a later source replaces": {
			argo("sources: [{repoURL: here, path: first}, {repoURL: here, path: second}]"), `"kept" "second"`,
		},
		"Jsonnet that is not reached": {argo("source: {repoURL: here, path: nested}"), `"${V:=default}"`},
		"values in a matrix":          {argoMatrix("", git+`{v: "{{env}}"}}}`), `{"v":"prod"}`},
		"and in Go's style":           {argoMatrix(".", git+`{v: "{{.env}}"}}}`), `{"v":"prod"}`},
		"a clash in a matrix": {
			argoMatrix("", "{list: {elements: [{env: dev}]}}"),
			"the generators of a matrix give env different values",
		},
		"an image keeps its new name": {
			fluxDirectory(`path: built, images: [{name: web, newTag: "2"}]`), `{"containers":[{"image":"mirror/web:2"}]}`,
		},
		"the old forms of patches": {
			fluxDirectory(`path: first, patchesStrategicMerge: [{apiVersion: v1, kind: A, metadata: {name: a}, shows: merged}],
				patchesJson6902: [{target: {kind: B}, patch: [{op: replace, path: /shows, value: replaced}]}]`),
			`"merged" "replaced"`,
		},
		"a nested .sourceignore": {fluxDirectory("path: nested"), `"${V:=default}"`},
		"always substitute":      {fluxDirectory("path: nested, postBuild: {substituteStrategy: Always}"), `"default"`},
		"a default, and an optional Secret": {
			fluxDirectory("path: nested, postBuild: {substituteFrom: [{kind: Secret, name: s, optional: true}]}"), `"default"`,
		},
		"no default, and an optional Secret": {
			fluxDirectory("path: bare, postBuild: {substituteFrom: [{kind: Secret, name: s, optional: true}]}"),
			"A/a uses ${V}, and the optional Secret s is not in the files. Add it with -f",
		},
		"targetPath in a table of values": {
			fluxRelease("values: {t: {v: 1}}, valuesFrom: [" + fromMap + ", valuesKey: number, targetPath: t.v}]"),
			`{"t":{"v":5}}`,
		},
		"targetPath at the top of values": {
			fluxRelease("values: {v: 1}, valuesFrom: [" + fromMap + ", valuesKey: number, targetPath: v}]"), `{"v":1}`,
		},
		"targetPath under a later entry": {
			fluxRelease("valuesFrom: [" + fromMap + ", valuesKey: number, targetPath: v}, " + fromMap + "}]"), `{"v":6}`,
		},
		"a literal": {
			fluxRelease("valuesFrom: [" + fromMap + ", valuesKey: word, targetPath: v, literal: true}]"), `{"v":"a,b"}`,
		},
	} {
		if got := shownBy(t, test.start); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

// shownBy returns the "shows" field of each object that follows from a start, with any errors and gaps.
func shownBy(t *testing.T, start string) string {
	t.Helper()
	w := testWorkspace(t)
	objects, err := w.Disk.Split("start.yaml", []byte(strings.ReplaceAll(start, "\t", " ")))
	if err != nil {
		t.Fatal(err, start)
	}
	var shown []string
	for _, app := range Follow(t.Context(), w, []Start{{File: "start.yaml", Objects: objects}}) {
		if app.Err != nil {
			shown = append(shown, app.Err.Error())
		}
		for _, gap := range app.Gaps {
			shown = append(shown, gap.Cause)
		}
		for _, object := range slices.Concat(app.Objects, w.objectsIn(app.Manifests...)) {
			var fields struct{ Shows json.RawMessage }
			if err := json.Unmarshal(object.JSON, &fields); err != nil {
				t.Fatal(err)
			}
			shown = append(shown, string(fields.Shows))
		}
	}
	slices.Sort(shown)
	return strings.Join(shown, " ")
}

func testWorkspace(t *testing.T) *Workspace {
	t.Helper()
	root := t.TempDir()
	for name, text := range testRepository {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	disk := built.Disk{Read: os.ReadFile, Check: func([]byte) error { return nil }}
	charts := &helm.Renderer{Disk: disk, Cluster: func() helm.Cluster { return helm.Cluster{} }}
	return &Workspace{
		Root:      root,
		Remotes:   func() []string { return []string{"here"} },
		Skips:     func(string) bool { return false },
		Disk:      disk,
		Helm:      charts,
		Kustomize: &kustomize.Builder{Disk: disk, Helm: charts},
	}
}
