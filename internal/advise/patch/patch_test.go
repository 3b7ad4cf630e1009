package patch

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/result"
)

const head = `# who owns this
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment}
`

const weighted = head + `  placement:
    # agreed with finance
    replicaScheduling:
      replicaSchedulingType: Divided   # not Duplicated!
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - targetCluster:
              clusterNames: [a] # cheap
            weight: 1 # for now
          # going away
          - targetCluster:
              clusterNames: [b]
            weight: 1

  priority: 1
`

// edited returns the text after weights a 3 are written into its policy, or "" if the file cannot be patched.
func edited(t *testing.T, name, text string) string {
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	reader := manifest.NewReader(karmadaconfig.Default())
	set, problems := reader.Read(t.Context(), []manifest.Path{{Name: name}})
	if problems != nil {
		t.Fatal(problems)
	}
	edit := Edit{Object: manifest.All[*manifest.Policy](set)[0]}
	edit.Spec = SpecOf(edit.Object)
	SetStrategy(manifest.Dig(edit.Spec, "placement"), manifest.StaticWeights, result.Shares{{Cluster: "a", Replicas: 3}})
	p, err := Make(t.Context(), reader, []Edit{edit})
	if err != nil || !strings.Contains(p.Manifests, "weight: 3") || (p.Files == nil) != (p.NotInDiff != nil) {
		t.Fatalf("%v: %+v", err, p)
	}
	if p.Files == nil {
		return ""
	}
	return string(p.Files[0].After)
}

func TestEditsKeepTheRestOfTheFile(t *testing.T) {
	want := head + `  placement:
    # agreed with finance
    replicaScheduling:
      replicaSchedulingType: Divided   # not Duplicated!
      replicaDivisionPreference: Weighted
      weightPreference:
        # going away
        staticWeightList:
          - targetCluster:
              clusterNames: [a] # cheap
            weight: 3 # for now

  priority: 1
`
	for name, saved := range map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"Windows":         func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last newline": strings.TrimSpace,
		"second document": func(text string) string { return "---\nnote: é\n---\n" + text + "---\n# the end\n" },
		"in a List": func(text string) string {
			item := strings.TrimPrefix(text, "# who owns this\n")
			indented := regexp.MustCompile(`\n(.)`).ReplaceAllString(item, "\n  $1")
			return "apiVersion: v1\nkind: List\nitems:\n- " + indented
		},
	} {
		if got := edited(t, "p.yaml", saved(weighted)); got != saved(want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, saved(want))
		}
	}
}

func TestOtherLayouts(t *testing.T) {
	const json = `{"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "web"},
  "spec": {"resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment"}], "placement": {}}}`
	other := strings.Replace(head, "web", "other", 1)
	for _, c := range []struct{ name, text, want string }{
		{
			"flow.yaml",
			head + "  placement: {clusterAffinity: {clusterNames: [a]}} # note\n",
			"{clusterAffinity: {clusterNames: [a]}, replicaScheduling: {",
		},
		{"last.yaml", head + "  placement:\n    clusterAffinity: {}", "    clusterAffinity: {}\n    replicaScheduling:\n"},
		{"p.json", json, `"weight": 3`},
		{"json.yaml", json, `"weight": 3`},
		{"old-mac.yaml", strings.ReplaceAll(weighted, "\n", "\r"), ""},
		// Another field shares the anchor, and would change with it.
		{"anchor.yaml", head + "  placement: &p\n    clusterAffinity: {}\n---\n" + other + "  placement: *p\n", ""},
	} {
		if got := edited(t, c.name, c.text); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got\n%s", c.name, got)
		}
	}
}

func TestJSONKeepsTheRestOfTheFile(t *testing.T) {
	const before = `{
    "kind": "PropagationPolicy",
    "apiVersion": "policy.karmada.io/v1alpha1",
    "metadata": {"name": "web", "generation": 9007199254740993, "annotations": {"note": "a<b \u00e9"}},
    "spec": {
        "resourceSelectors": [ {"apiVersion": "apps\/v1", "kind": "Deployment"} ],
        "placement": {
            "replicaScheduling": {
                "weightPreference": {"staticWeightList": [
                    {"weight": 1, "targetCluster": {"clusterNames": ["b"]}},
                    {"weight": 1, "targetCluster": {"clusterNames": ["a"]}}
                ]},
                "replicaSchedulingType": "Divided"
            }
        }
    }
}
`
	after := strings.NewReplacer(
		`{"weight": 1, "targetCluster": {"clusterNames": ["b"]}},`+"\n                    "+`{"weight": 1`,
		`{"weight": 3`,
		`"Divided"`, `"Divided",`+"\n                "+`"replicaDivisionPreference": "Weighted"`,
	).Replace(before)
	const other = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}}`
	for name, saved := range map[string]func(string) string{
		"plain":    func(text string) string { return text },
		"Windows":  func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"tabs":     strings.NewReplacer("    ", "\t").Replace,
		"one line": strings.NewReplacer(" ", "", "\n", "").Replace,
		"a stream": func(text string) string { return other + "\n" + text },
		"in a List": func(text string) string {
			return `{"apiVersion": "v1", "kind": "List", "items": [` + other + "," + text + "]}"
		},
	} {
		if got := edited(t, "p.json", saved(before)); got != saved(after) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, saved(after))
		}
	}
}

func TestACopyGoesIntoAJSONListOnly(t *testing.T) {
	const policy = `{"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", ` +
		`"metadata": {"name": "web", "namespace": "shop"}, ` +
		`"spec": {"placement": {}, "resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment"}]}}`
	list := func(items ...string) string {
		return `{"apiVersion": "v1", "kind": "List", "items": [` + "\n  " + strings.Join(items, ",\n  ") + "\n]}"
	}
	copied := strings.Replace(policy, "web", "copy", 1)
	reader := manifest.NewReader(karmadaconfig.Default())
	for before, want := range map[string]string{policy: "", list(policy): list(policy, copied)} {
		set, problems := reader.ReadText(t.Context(), manifest.Path{Name: "p.json"}, []byte(before))
		if problems != nil {
			t.Fatal(problems)
		}
		p := manifest.All[*manifest.Policy](set)[0]
		if got := editJSON([]byte(before), []Edit{{Object: p, Spec: SpecOf(p), CopyName: "copy"}}); string(got) != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestNewJSONIsIndentedAsTheFileIs(t *testing.T) {
	const start = `{
   "apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "web"},
   "spec": {
      "resourceSelectors": [{"apiVersion": "apps/v1", "kind": "Deployment"}],
      "placement": {`
	const end = "}\n   }\n}"
	want := start + `
         "replicaScheduling": {
            "replicaDivisionPreference": "Weighted",
            "replicaSchedulingType": "Divided",
            "weightPreference": {
               "staticWeightList": [
                  {
                     "targetCluster": {
                        "clusterNames": [
                           "a"
                        ]
                     },
                     "weight": 3
                  }
               ]
            }
         }
      ` + end
	if got := edited(t, "p.json", start+end); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
