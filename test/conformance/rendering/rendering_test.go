package rendering

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

const kubeVersion = "v1.31.2"

var disk = built.Disk{Read: os.ReadFile, Check: func([]byte) error { return nil }}

func nowhere(helm.Reference) string { return "" }

func newRenderer() *helm.Renderer {
	return &helm.Renderer{Disk: disk, Cluster: func() helm.Cluster { return helm.Cluster{KubeVersion: kubeVersion} }}
}

// release is the arguments of helm template.
type release struct {
	chart                 string
	files, set, setString []string
	// fails is true if Helm refuses it.
	fails bool
}

var releases = map[string]release{
	"helm create": {chart: "created"},
	"helm create with options": {
		chart: "created",
		set:   []string{"autoscaling.enabled=true,ingress.enabled=true", "resources.requests.cpu=100m"},
	},
	"defaults":              {chart: "charts/web"},
	"files in order":        {chart: "charts/web", files: []string{"values/prod.yaml", "values/large.yaml"}},
	"null drops a default":  {chart: "charts/web", files: []string{"values/unset.yaml"}},
	"set over a file":       {chart: "charts/web", files: []string{"values/prod.yaml"}, set: []string{"replicas=7"}},
	"set lists and escapes": {chart: "charts/web", set: []string{`zones={x,y},labels.a\.b/c=d\,e,ports[1].port=9`}},
	"set-string":            {chart: "charts/web", set: []string{"tag=1"}, setString: []string{"tag=010"}},
	"breaks the schema":     {chart: "charts/web", set: []string{"replicas=many"}, fails: true},
	"required is missing":   {chart: "charts/web", set: []string{"image=null"}, fails: true},
	"umbrella":              {chart: "umbrella"},
	"condition":             {chart: "umbrella", set: []string{"second.enabled=true,first.enabled=false"}},
	"tag":                   {chart: "umbrella", set: []string{"tags.extra=true,global.team=red"}},
	"a subchart's schema":   {chart: "umbrella", set: []string{"first.replicas=-1"}, fails: true},
	"a stale archive":       {chart: "stale"},
	"an archive":            {chart: "umbrella/charts/web-1.0.0.tgz"},
	"a library":             {chart: "charts/common", fails: true},
}

func TestHelm(t *testing.T) {
	prepare(t)
	for name, r := range releases {
		t.Run(name, func(t *testing.T) {
			want, realErr := run("helm", r.arguments()...)
			got, err := r.render()
			if (realErr != nil) != r.fails || (err != nil) != r.fails {
				t.Fatalf("helm: %v\nkarmadapn: %v\nwant a failure: %t", realErr, err, r.fails)
			}
			if !r.fails {
				compare(t, got.Objects, want)
			}
		})
	}
}

func (r release) arguments() []string {
	args := []string{"template", "front", r.chart, "-n", "shop", "--include-crds", "--kube-version", kubeVersion}
	for flag, values := range map[string][]string{"--values": r.files, "--set": r.set, "--set-string": r.setString} {
		for _, value := range values {
			args = append(args, flag, value)
		}
	}
	return args
}

func (r release) render() (result helm.Result, err error) {
	values := helm.Values{}
	for _, name := range r.files {
		if values, err = helm.MergeFile(values, disk, name); err != nil {
			return result, err
		}
	}
	for i, assignment := range slices.Concat(r.set, r.setString) {
		if err := helm.Set(values, assignment, i >= len(r.set)); err != nil {
			return result, err
		}
	}
	return newRenderer().Render(helm.Release{
		Chart: r.chart, Name: "front", Namespace: "shop", Values: values, Find: nowhere,
	})
}

func TestKustomize(t *testing.T) {
	prepare(t)
	dirs, err := filepath.Glob("kustomize/*")
	if err != nil || dirs == nil {
		t.Fatal("no kustomizations:", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			want, err := run("kustomize", "build", dir, "--enable-helm", "--helm-kube-version", kubeVersion,
				"--load-restrictor", "LoadRestrictionsNone")
			if err != nil {
				t.Fatal(err)
			}
			builder := &kustomize.Builder{Disk: disk, Helm: newRenderer()}
			got, err := builder.Build(kustomize.Target{Dir: dir, LoadAnywhere: true, FindChart: nowhere})
			if err != nil {
				t.Fatal(err)
			}
			compare(t, got.Objects, want)
		})
	}
}

// prepare moves into a copy of the inputs, and has Helm add those that it makes itself.
func prepare(t *testing.T) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/inputs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, name := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	for _, command := range []string{
		"create created",
		"package charts/web charts/common --destination umbrella/charts",
		"package charts/web --destination stale/charts",
	} {
		if _, err := run("helm", strings.Fields(command)...); err != nil {
			t.Fatal("make rendering installs helm and kustomize:", err)
		}
	}
}

func run(program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	return output, nil
}

// compare holds some objects against a real program's output, in any order.
func compare(t *testing.T, got []built.Object, output []byte) {
	t.Helper()
	want, err := disk.Split("", output)
	if err != nil || want == nil {
		t.Fatalf("no objects in the real output: %v\n%s", err, output)
	}
	ours, theirs := canonical(t, got), canonical(t, want)
	if slices.Equal(ours, theirs) {
		return
	}
	t.Errorf("karmadapn has %d objects, and the real program %d", len(ours), len(theirs))
	for _, object := range slices.Concat(ours, theirs) {
		switch {
		case !slices.Contains(ours, object):
			t.Log("only the real program has", object)
		case !slices.Contains(theirs, object):
			t.Log("only karmadapn has", object)
		}
	}
}

// canonical returns the texts of some objects, with their keys and themselves in order.
func canonical(t *testing.T, objects []built.Object) (texts []string) {
	t.Helper()
	for _, object := range objects {
		var fields any
		if err := json.Unmarshal(object.JSON, &fields); err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(fields) // it came from JSON
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return texts
}
