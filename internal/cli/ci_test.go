package cli_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// These tests run the files for GitHub, GitLab and pre-commit as those do, in real repositories.

const (
	ciCluster = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: a}, spec: {syncMode: Push},
  status: {resourceSummary: {allocatable: {cpu: "8", memory: 8Gi, pods: "110"}}}}`
	ciPolicy = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {}}}`
	ciDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {replicas: %[2]d,
  selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}},
  spec: {containers: [{name: main, image: app, resources: {requests: {cpu: "1"}}}]}}}}`
)

// checkout is a directory in which a test runs commands.
type checkout struct {
	t   *testing.T
	dir string
}

// newRepository has, on main, two replicas that fit.
func newRepository(t *testing.T) checkout {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	t.Parallel()
	c := checkout{t, t.TempDir()}
	c.git("init", "-q", "-b", "main")
	c.git("config", "user.name", "test")
	c.git("config", "user.email", "test@example.test")
	c.git("config", "uploadpack.allowAnySHA1InWant", "true") // as GitHub does
	c.write("state/a.yaml", ciCluster)
	c.write("manifests/policy.yaml", ciPolicy)
	c.scale("web", 2)
	c.commit()
	return c
}

// run returns a command's output and exit status. Of the test's own environment, only PATH reaches it.
func (c checkout) run(env map[string]string, args ...string) (string, int) {
	c.t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		c.t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (c checkout) git(args ...string) string {
	c.t.Helper()
	out, status := c.run(nil, append([]string{"git"}, args...)...)
	if status != 0 {
		c.t.Fatalf("git %v: %s", args, out)
	}
	return strings.TrimSpace(out)
}

func (c checkout) write(name, text string) {
	name = filepath.Join(c.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o700)); err != nil {
		c.t.Fatal(err)
	}
}

func (c checkout) read(name string) string {
	text, err := os.ReadFile(filepath.Join(c.dir, name))
	if err != nil {
		c.t.Fatal(err)
	}
	return string(text)
}

func (c checkout) scale(name string, replicas int) {
	c.write("manifests/"+name+".yaml", fmt.Sprintf(ciDeployment, name, replicas))
}

func (c checkout) commit() string {
	c.git("add", "-A")
	c.git("commit", "-q", "--allow-empty", "-m", "change")
	return c.git("rev-parse", "HEAD")
}

// clone checks out one commit as a CI job does. A depth of 0 takes all branches whole.
func (c checkout) clone(commit string, depth int) checkout {
	job := checkout{c.t, c.t.TempDir()}
	job.git("init", "-q")
	job.git("remote", "add", "origin", "file://"+c.dir)
	if depth == 0 {
		job.git("fetch", "-q", "origin")
	} else {
		job.git("fetch", "-q", fmt.Sprint("--depth=", depth), "origin", commit)
	}
	job.git("checkout", "-q", "--detach", commit)
	return job
}

// pullRequest is a branch whose target has since gained a workload that does not fit.
type pullRequest struct{ oldBase, base, head, merge string }

func (c checkout) pullRequest(change func()) pullRequest {
	p := pullRequest{oldBase: c.git("rev-parse", "HEAD")}
	c.git("checkout", "-q", "-b", "topic")
	change()
	c.commit()
	p.head = c.commit()
	c.git("checkout", "-q", "main")
	c.scale("api", 20)
	p.base = c.commit()
	c.git("checkout", "-q", "-b", "merge")
	c.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
	p.merge = c.git("rev-parse", "HEAD")
	return p
}

func readDefinition(t *testing.T, name string, into any) {
	if err := yaml.Unmarshal([]byte(checkout{t, "../.."}.read(name)), into); err != nil {
		t.Fatal(err)
	}
}

// action runs the last step of action.yml. values has GitHub's contexts, such as inputs.path.
func (c checkout) action(values map[string]string) (output string, status int, summary string) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	readDefinition(c.t, "action.yml", &action)
	program, _ := exec.LookPath("karmadapn")
	known := map[string]string{"runner.temp": filepath.Dir(program)}
	for name, input := range action.Inputs {
		known["inputs."+name] = input.Default
	}
	maps.Copy(known, values)
	project, _ := filepath.Abs("../..")
	temporary := checkout{c.t, c.t.TempDir()}
	temporary.write("summary.md", "")
	env := map[string]string{
		"GITHUB_ACTION_PATH":  project,
		"GITHUB_API_URL":      known["github.api_url"],
		"GITHUB_GRAPHQL_URL":  known["github.graphql_url"],
		"GITHUB_REPOSITORY":   known["github.repository"],
		"GITHUB_BASE_REF":     known["github.base_ref"],
		"GITHUB_STEP_SUMMARY": filepath.Join(temporary.dir, "summary.md"),
	}
	step := action.Runs.Steps[len(action.Runs.Steps)-1]
	for name, value := range step.Env {
		env[name] = regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(value, func(expression string) string {
			for operand := range strings.SplitSeq(strings.Trim(expression, "${}"), "||") {
				if value := known[strings.TrimSpace(operand)]; value != "" {
					return value
				}
			}
			return ""
		})
	}
	output, status = c.run(env, "bash", "-eo", "pipefail", "-c", step.Run)
	return output, status, temporary.read("summary.md")
}

func (p pullRequest) event() map[string]string {
	return map[string]string{
		"inputs.path":                        "manifests",
		"inputs.state":                       "state",
		"github.base_ref":                    "main",
		"github.event.pull_request.base.sha": p.oldBase,
		"github.event.pull_request.head.sha": p.head,
	}
}

// changes are pull requests, with the exit status that each deserves.
var changes = map[string]struct {
	make   func(checkout)
	status int
}{
	"harmless": {func(c checkout) { c.write("README.md", "hello") }, 0},
	"harmful":  {func(c checkout) { c.git("rm", "-q", "manifests/policy.yaml") }, 1},
}

func TestActionJudgesOnlyThePullRequest(t *testing.T) {
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			origin := newRepository(t)
			p := origin.pullRequest(func() { change.make(origin) })
			expect := func(what string, job checkout, event map[string]string, want int) {
				output, status, summary := job.action(event)
				if status != want || want == 1 && !strings.Contains(summary, "Deployment/default/web") {
					t.Errorf("%s: exit %d, want %d\n%s\nsummary: %s", what, status, want, output, summary)
				}
			}
			for _, depth := range []int{0, 1} {
				expect(fmt.Sprint("the merge at depth ", depth), origin.clone(p.merge, depth), p.event(), change.status)
				expect(fmt.Sprint("the head at depth ", depth), origin.clone(p.head, depth), p.event(), change.status)
				expect(fmt.Sprint("the target branch at depth ", depth), origin.clone(p.base, depth), p.event(), 2)
			}
			queue := map[string]string{"inputs.path": "manifests", "inputs.state": "state"}
			queue["github.event.merge_group.base_sha"] = p.base
			expect("a merge queue", origin.clone(p.merge, 1), queue, change.status)

			// The head is now a merge commit too, and its first parent is no base.
			origin.git("checkout", "-q", "topic")
			origin.git("merge", "-q", "-m", "update", "main")
			p.head = origin.git("rev-parse", "HEAD")
			expect("a head that has merged its target", origin.clone(p.head, 1), p.event(), change.status)

			origin.git("branch", "-f", "main", "topic")
			p.oldBase = p.base
			expect("a run after the merge", origin.clone(p.head, 1), p.event(), change.status)
		})
	}
}

func TestActionLeavesChoicesToTheSettings(t *testing.T) {
	c := newRepository(t)
	c.scale("web", 20)
	c.write(".karmadapn.yaml", "{version: 1, filename: [manifests], state: [state], fail-on: never}")
	if output, status, _ := c.action(nil); status != 0 || !strings.Contains(output, "file=manifests/web.yaml") {
		t.Errorf("with no inputs: exit %d\n%s", status, output)
	}
	if output, status, _ := c.action(map[string]string{"inputs.fail-on": "error"}); status != 1 {
		t.Errorf("with fail-on: exit %d\n%s", status, output)
	}
}

func TestActionPassesItsInputsAsTheyAre(t *testing.T) {
	c := newRepository(t)
	c.write("bin/karmadapn", "#!/bin/sh\nprintf '%s|' \"$@\"\n")
	for _, test := range []struct{ input, text, want string }{
		{"args", "", ""},
		{"args", "-n shop", "-n|shop|"},
		{"args", "  -n shop \r\n\r\n--timing=burst\r\n", "-n|shop|--timing=burst|"},
		{"args", "--namespace=shop --timing burst -f -", "--namespace=shop|--timing|burst|-f|-|"},
		{"args", "--exclude=old  apps/*", "--exclude=old  apps/*|"},
		{"args", "--exclude\nold apps", "--exclude|old apps|"},
		{"args", "--live-replicas=tier in (a, b) -n shop", "--live-replicas=tier in (a, b)|-n|shop|"},
		{"args", `--exclude "a -b" --exclude='it "is"'`, `--exclude|a -b|--exclude=it "is"|`},
		{"args", `--member a="b c"/d`, `--member|a=b c/d|`},
		{"args", `--exclude=it's -n ""`, "--exclude=it's|-n||"},
		{"args", "-n shop \\\n# why\n--timing burst # and why", "-n|shop|--timing|burst|"},
		{"args", "--exclude=$(echo x); `echo y` $HOME * a\\b", "--exclude=$(echo x); `echo y` $HOME * a\\b|"},
		{"path", "a b\r\n\r\n  *\n", "--filename=a b|--filename=*|"},
		{"base", "git:main", "--base=git:main|"},
		{"base", "none", ""},
	} {
		values := map[string]string{"runner.temp": filepath.Join(c.dir, "bin"), "inputs." + test.input: test.text}
		check, _, summary := c.action(values)
		if check != "check|"+test.want+"-o|github|" || summary != "check|"+test.want+"-o|markdown|" {
			t.Errorf("%s: %q runs\n%s\n%s", test.input, test.text, summary, check)
		}
	}
	check, _, _ := c.action(map[string]string{
		"runner.temp":                       filepath.Join(c.dir, "bin"),
		"inputs.args":                       "--fail-on note --base old",
		"inputs.rules":                      "rules.yaml",
		"github.event.merge_group.base_sha": "HEAD",
	})
	if check != "check|--fail-on|note|--base|old|--rules=rules.yaml|-o|github|" {
		t.Errorf("a base in args runs\n%s", check)
	}
	output, status, _ := c.action(map[string]string{"inputs.args": `-n "shop`})
	if status != 2 || !strings.Contains(output, "not closed") {
		t.Errorf("an open quote: exit %d\n%s", status, output)
	}
	output, status, _ = c.action(map[string]string{"inputs.args": "-f manifests --state state -n shop stray"})
	if status != 2 || !strings.Contains(output, `"shop stray" is not the name of a namespace`) {
		t.Errorf("a stray word: exit %d\n%s", status, output)
	}
}

func TestGitLabJudgesOnlyTheMergeRequest(t *testing.T) {
	var jobs map[string]struct{ Script []string }
	readDefinition(t, "ci/gitlab-ci.yml", &jobs)
	script := slices.DeleteFunc(jobs["placement"].Script, func(line string) bool {
		return strings.HasPrefix(line, "go install")
	})
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			origin := newRepository(t)
			p := origin.pullRequest(func() { change.make(origin) })
			for commit, target := range map[string]string{p.head: "", p.merge: p.base} {
				job := origin.clone(commit, 0)
				env := map[string]string{"CI_MERGE_REQUEST_DIFF_BASE_SHA": p.oldBase}
				env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = target
				if target != "" {
					job.git("mv", "state", "our state")
					env["KARMADAPN_STATE"] = "our state"
				}
				output, status := job.run(env, "bash", "-eo", "pipefail", "-c", strings.Join(script, "\n"))
				failed := strings.Contains(job.read("placement.xml"), "<failure")
				if status != change.status || failed != (status != 0) {
					t.Errorf("with the target %q: exit %d\n%s\n%s", target, status, output, job.read("placement.xml"))
				}
			}
		})
	}
}

func TestHookRunsOnEveryCommit(t *testing.T) {
	var hooks []struct {
		Entry     string
		AlwaysRun bool `json:"always_run"`
	}
	readDefinition(t, ".pre-commit-hooks.yaml", &hooks)
	if !hooks[0].AlwaysRun {
		t.Error("without always_run, pre-commit skips a commit that only deletes")
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			c := newRepository(t)
			c.write(".git/hooks/pre-commit", "#!/bin/sh\nexec "+hooks[0].Entry+" -f manifests --state state\n")
			change.make(c)
			c.git("add", "-A")
			output, status := c.run(nil, "git", "commit", "-m", "change")
			if status != change.status || !strings.Contains(output, "Check ") {
				t.Errorf("git commit: exit %d\n%s", status, output)
			}
		})
	}
}
