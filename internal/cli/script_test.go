package cli_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/cli"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	run := func() { os.Exit(cli.Main()) }
	testscript.Main(m, map[string]func(){"karmadapn": run, "kubectl-karmadapn": run, "kubectl_complete-karmadapn": run})
}

// TestScripts runs the real command. Each script starts with the repository's
// testdata in data/.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
			for _, who := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+who+"_NAME", "test")
				env.Setenv("GIT_"+who+"_EMAIL", "test@example.test")
			}
			root, err := filepath.Abs("../..")
			if err != nil {
				return err
			}
			env.Setenv("ROOT", root)
			return os.CopyFS(filepath.Join(env.WorkDir, "data"), os.DirFS("../../testdata"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   status,
			"placed":   placed,
			"replace":  replace,
			"app":      app,
			"fleet":    fleet,
			"sarif":    validSARIF,
			"serve":    serve,
			"told":     told,
			"conforms": conforms,
		},
	})
}

// status N ARGS... runs karmadapn and requires that exit status. What it reads and writes must fit the schemas.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec("karmadapn", args[1:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	holdToSchemas(ts, args[1:], got)
}

// placed ARGS... predicts and prints a line for each workload, such as
// "web Scheduled a=2(1-2) b=1(1-2)/5 pending=0..1", where /5 is the count after overrides.
func placed(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("karmadapn", append([]string{"predict", "-o", "json"}, args...)...))
	mustConform(ts, "predict", "stdout")
	var prediction struct {
		Workloads []struct {
			Name, Status string
			Exact        bool
			Clusters     []struct {
				Name                                               string
				Replicas, Min, Max, Effective, Pending, MaxPending int64
			}
		}
		Findings []struct{ Rule, Object string }
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &prediction))
	var out strings.Builder
	for _, w := range prediction.Workloads {
		fmt.Fprintf(&out, "%s %s", w.Name, w.Status)
		for _, c := range w.Clusters {
			fmt.Fprintf(&out, " %s=%d", c.Name, c.Replicas)
			if c.Min != c.Max {
				fmt.Fprintf(&out, "(%d-%d)", c.Min, c.Max)
			}
			if c.Effective != c.Replicas {
				fmt.Fprintf(&out, "/%d", c.Effective)
			}
			if c.MaxPending > 0 {
				fmt.Fprintf(&out, " pending=%d..%d", c.Pending, c.MaxPending)
			}
		}
		if !w.Exact {
			fmt.Fprint(&out, " inexact")
		}
		fmt.Fprintln(&out)
	}
	for _, f := range prediction.Findings {
		fmt.Fprintf(&out, "[%s] %s\n", f.Rule, f.Object)
	}
	_, err := fmt.Fprint(ts.Stdout(), out.String())
	ts.Check(err)
}

// replace FILE OLD NEW edits a file. \n stands for a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	lines := strings.NewReplacer(`\n`, "\n")
	from := lines.Replace(args[1])
	to := lines.Replace(args[2])
	if !strings.Contains(text, from) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, from, to)), 0o600))
}

// app FILE REPLICAS CPU PLACEMENT [PODSPEC] writes a Deployment named after the
// file, in the namespace shop, and its policy. The last two are YAML, and the
// placement may be "none".
func app(ts *testscript.TestScript, _ bool, args []string) {
	replicas, err := strconv.Atoi(args[1])
	ts.Check(err)
	name := strings.TrimSuffix(filepath.Base(args[0]), ".yaml")
	deployment := fleetgen.Deployment("shop", name, replicas, fleetgen.Object{"cpu": args[2]})
	objects := fleetgen.Fleet{deployment}
	if args[3] != "none" {
		var placement fleetgen.Object
		ts.Check(yaml.Unmarshal([]byte(strategies.Replace(args[3])), &placement))
		objects = append(objects, fleetgen.Policy(deployment, placement))
	}
	if len(args) > 4 {
		var extra fleetgen.Object
		ts.Check(yaml.Unmarshal([]byte(args[4]), &extra))
		maps.Copy(fleetgen.Dig(deployment, "spec", "template", "spec"), extra)
	}
	ts.Check(objects.Write(ts.MkAbs(args[0])))
}

// fleet DIR APPS writes so many workloads with mixed policies, and 40 clusters.
func fleet(ts *testscript.TestScript, _ bool, args []string) {
	apps, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o755))
	ts.Check(fleetgen.Estate{Seed: 1, Clusters: 40, Apps: apps, Machines: 60, Used: 30}.Write(ts.MkAbs(args[0])))
}

var strategies = strings.NewReplacer(
	"DYNAMIC", "replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}",
	"AGGREGATED", "replicaScheduling: {replicaDivisionPreference: Aggregated}",
	"EVEN", "replicaScheduling: {replicaSchedulingType: Divided}",
)

// told SCENARIO ARGS... runs a scenario and prints a line for each step and workload,
// such as "1 web a=2(1-2) serving=2".
func told(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("karmadapn", append([]string{"whatif", "-o", "json", "--scenario"}, args...)...))
	holdToSchemas(ts, append([]string{"whatif", "-o", "json", "--scenario"}, args...), 0)
	var timeline result.ScenarioResult
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &timeline))
	var out strings.Builder
	for i, step := range timeline.Steps {
		for _, w := range step.Workloads {
			fmt.Fprint(&out, strings.TrimSuffix(fmt.Sprintf("%d %s %s", i+1, w.Name, w.Status), " Scheduled"))
			for _, c := range w.Clusters {
				fmt.Fprintf(&out, " %s=%d", c.Name, c.Replicas)
				if c.Min != c.Max {
					fmt.Fprintf(&out, "(%d-%d)", c.Min, c.Max)
				}
			}
			fmt.Fprintf(&out, " serving=%d\n", w.Serving)
		}
	}
	_, err := fmt.Fprint(ts.Stdout(), out.String())
	ts.Check(err)
}
