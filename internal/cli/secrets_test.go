package cli_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/cli"
)

const (
	marker = "MARKER-7c41d9"

	secretHead   = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n"
	soundSecret  = secretHead + "stringData: {word: " + marker + "}\n"
	secretPolicy = `apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: all}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment}
  - {apiVersion: v1, kind: Secret}
  - {apiVersion: v1, kind: ConfigMap}
  placement:
    replicaScheduling:
      replicaSchedulingType: Duplicated
`
)

var markerInBase64 = base64.StdEncoding.EncodeToString([]byte(marker))

func secretOverride(overriders string) string {
	return `---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: login}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret}]
  overrideRules: [{overriders: ` + overriders + "}]\n"
}

// everyOutput runs each command in each of its formats on a directory with a workload
// that needs advice, and fails if the marker shows. It returns all that was printed.
func everyOutput(t *testing.T, files map[string]string) string {
	c := checkout{t, t.TempDir()}
	c.write("state.yaml", ciCluster+"\n---\n"+strings.Replace(ciCluster, "name: a", "name: b", 1))
	c.write("old/web.yaml", fmt.Sprintf(ciDeployment, "web", 1)+"\n---\n"+secretPolicy)
	c.write("old/secret.yaml", secretHead+"stringData: {word: old}\n")
	c.scale("web", 10)
	for name, text := range files {
		c.write("manifests/"+name, text)
	}
	t.Chdir(c.dir)
	var all strings.Builder
	for command, formats := range map[string]string{
		"predict":                    "wide json html",
		"check":                      "wide json sarif junit github markdown html",
		"lint":                       "wide json",
		"check --base old":           "wide json",
		"diff --base old":            "wide json markdown",
		"explain Secret/login":       "wide json",
		"render":                     "text json",
		"advise":                     "wide json patch manifests",
		"rebalance":                  "wide json",
		"whatif --fail-each cluster": "wide json",
	} {
		for format := range strings.FieldsSeq(formats) {
			var out bytes.Buffer
			cli.Run(t.Context(), strings.Fields(command+" -f manifests --state state.yaml -o "+format), nil, &out, &out)
			// The last is how Go prints bytes.
			for _, form := range []string{"MARKER", "7c41d9", "74190283", markerInBase64[:8], "77 65 82 75"} {
				if strings.Contains(out.String(), form) {
					t.Fatalf("%s -o %s shows %s:\n%.3000s", command, format, form, &out)
				}
			}
			if strings.Contains(out.String(), "invalid argument") {
				t.Fatalf("%s -o %s: %s", command, format, &out)
			}
			all.Write(out.Bytes())
		}
	}
	return all.String()
}

func TestNoOutputShowsASecret(t *testing.T) {
	configMap := "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: record\n"
	for name, test := range map[string]struct{ text, says string }{
		"beside a policy": {
			"data: {word: " + markerInBase64 + "}\n" + secretHead,
			"+      replicaSchedulingType: Divided",
		},
		"in an annotation": {secretHead + "  annotations: {earlier: MARKER}\n", "earlier: (hidden)"},
		"in a label": {
			secretHead + "  labels: {copy: " + marker + ", team: shop}\ndata: {a: " + markerInBase64 + "}\n",
			"team: shop",
		},
		"in a misspelt field": {secretHead + "stringdata: {word: MARKER}\n", "login"},
		"not in a mapping":    {secretHead + "stringData: MARKER\n", "login"},
		"in another object": {
			soundSecret + configMap + "data: {url: 'db://me:" + marker + "@db'}\n",
			"db://me:(hidden)@db",
		},
		"whole, in another": {
			configMap + `  annotations: {was: '{"data":{"a":"MARKER"},"kind":"Secret"}'}` + "\n",
			"was: (hidden)",
		},
		"a number":            {secretHead + "  annotations: {pin: 74190283}\n", "metadata.annotations.pin"},
		"annotations as text": {secretHead + "  annotations: MARKER\n", "metadata.annotations"},
		"read as an alias":    {secretHead + "stringData:\n  word: *MARKER\n", "put it in quotes"},
		"read as a tag":       {secretHead + "stringData:\n  word: !!int MARKER\n", "manifests/app.yaml"},
		"added by an override": {
			soundSecret + secretOverride("{annotationsOverrider: [{operator: add, value: {copy: MARKER}}]}"),
			"copy: (hidden)",
		},
		"set by an override": {
			soundSecret + secretOverride("{plaintext: [{operator: add, path: /stringData, value: {b: MARKER}}]}"),
			"b: (hidden)",
		},
		"taken for an image": {
			soundSecret + secretOverride("{imageOverrider: [{predicate: {path: /stringData/word}, "+
				"component: Tag, operator: remove}]}"),
			"/stringData/word: the value does not have the form",
		},
		"taken for YAML": {
			secretHead + "stringData: {word: '*MARKER'}\n" +
				secretOverride("{fieldOverrider: [{fieldPath: /stringData/word, "+
					"yaml: [{subPath: /a, operator: remove}]}]}"),
			"/stringData/word: the value does not have the form",
		},
	} {
		t.Run(name, func(t *testing.T) {
			all := everyOutput(t, map[string]string{"app.yaml": secretPolicy + "---\n" + test.text})
			if !strings.Contains(all, test.says) {
				t.Errorf("no output says %q:\n%.2000s", test.says, all)
			}
		})
	}
}

func TestNoKustomizeErrorShowsASecret(t *testing.T) {
	const listed = "resources: [secret.yaml]\n"
	const target = "target: {kind: Secret}"
	for name, test := range map[string]struct{ kustomization, file, says string }{
		"a literal": {
			"secretGenerator: [{name: a, literals: [a=MARKER, MARKER]}]", "",
			"invalid literal source",
		},
		"literals as text": {"secretGenerator: [{name: a, literals: a=MARKER}]", "", "cannot unmarshal string"},
		"an env file":      {"secretGenerator: [{name: a, envs: [file]}]", "a=MARKER\xff\n", "has invalid utf8 bytes"},
		"a missing file":   {listed + "components: [gone]", "", "manifests/gone: no such file or directory"},
		"an inline patch": {
			listed + "patches: [{patch: 'stringData: {a: MARKER}'}]", "",
			"unable to parse SM or JSON patch",
		},
		"a patch file": {
			listed + "patches: [{path: file, " + target + "}]", "- MARKER",
			"trouble configuring builtin",
		},
		"a failed test": {
			listed + "patches: [{path: file, " + target + "}]", "- {op: test, path: /stringData/word, value: MARKER}",
			"testing value /stringData/word failed",
		},
		"a patch with URL": {
			listed + "patchesStrategicMerge: ['{kind: Secret, stringData: {a: db://MARKER}}']", "",
			"karmadapn fetches nothing",
		},
		"a token in a base": {
			"resources: ['https://me:MARKER@example.test/base']", "",
			"refers to https://example.test/base",
		},
		"no name": {
			"resources: [file]", "apiVersion: v1\nkind: Secret\nstringData: {a: MARKER}\n",
			"missing metadata.name",
		},
		"broken YAML":    {"resources: [file]", soundSecret + "\tdata: MARKER\n", "yaml: line"},
		"an alias":       {"resources: [file]", secretHead + "data: *MARKER\n", "unknown anchor"},
		"a repeated key": {"resources: [file]", secretHead + "data: {a: MARKER, a: MARKER}\n", "already defined"},
		"twice": {
			"resources: [secret.yaml, file]", soundSecret,
			"already registered id: Secret.v1.[noGrp]/login.[noNs]",
		},
		"a replacement": {
			listed + "replacements: [{source: {kind: Secret, fieldPath: stringData.word, " +
				"options: {delimiter: x, index: 3}}, targets: [{select: {kind: Secret}}]}]",
			"", "options.index 3 is out of bounds",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{
				"kustomization.yaml": test.kustomization,
				"secret.yaml":        soundSecret,
				"file":               test.file,
			}
			if all := everyOutput(t, files); !strings.Contains(all, test.says) {
				t.Errorf("no output says %q:\n%.600s", test.says, all)
			}
		})
	}
}
