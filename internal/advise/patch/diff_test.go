package patch

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestDiffsApplyAndShowNoSecret(t *testing.T) {
	const (
		policy = "kind: PropagationPolicy\nspec:\n  first: old\n  last: old\n"
		item   = "- kind: PropagationPolicy\n  spec:\n    last: old\n"
		block  = "stringData:\n  a: |\n    # MARKER\n    MARKER:\nkind: Secret\ndata: {b: MARKER}\n"
		flow   = "{kind: Secret, stringData: {a: MARKER}}\n"
	)
	edit := strings.NewReplacer("old", "new").Replace
	add := func(text string) string { return text + "---\n" + policy }
	for _, test := range []struct {
		name, before string
		change       func(string) string
		possible     bool
	}{
		{"plain", policy, edit, true},
		{"with space é", policy, edit, true},
		{"with \"quote\"\tand tab", policy, edit, true},
		{"secret after", policy + "---\n" + block, edit, true},
		{"secret before", block + "---\n" + policy, edit, true},
		{"secret between", policy + "---\n" + flow + "---\n" + policy, edit, true},
		{"no last line break", block + "---\n" + strings.TrimSpace(policy), edit, true},
		{"CRLF", strings.ReplaceAll(policy+"---\n"+block, "\n", "\r\n"), edit, true},
		{"copy after a secret", policy + "---\n" + block, add, true},
		{"commented out", policy + "# kind: Secret\n# data: {a: MARKER}\n", edit, false},
		{"list", "items:\n" + item + "- apiVersion: v1\n  data: {a: MARKER}\n  kind: Secret\n", edit, true},
		{"list with no line between", "items:\n" + item + "- " + flow, edit, false},
		{"one line", `{"items":[{"kind":"PropagationPolicy","a":"old"},` +
			`{"kind":"Secret","data":"MARKER"}]}`, edit, false},
	} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile(test.name, []byte(test.before), 0o600); err != nil {
			t.Fatal(err)
		}
		after := test.change(test.before)
		diff, possible := unified(test.name, []byte(test.before), []byte(after), isPropagationPolicy)
		if possible != test.possible || strings.Contains(diff, "MARKER") {
			t.Errorf("%s: possible is %t\n%s", test.name, possible, diff)
		}
		if !possible {
			continue
		}
		apply := exec.Command("git", "apply")
		apply.Stdin = strings.NewReader(diff)
		out, err := apply.CombinedOutput()
		if got, _ := os.ReadFile(test.name); err != nil || string(got) != after {
			t.Errorf("%s: git apply says %s and leaves\n%s\nafter\n%s", test.name, out, got, diff)
		}
	}
}
