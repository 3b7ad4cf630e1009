package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/karmadapn/karmadapn/internal/snapshot"
	"github.com/karmadapn/karmadapn/schema"

	_ "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif" // for the schema in its source
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// validSARIF holds stdout to the OASIS schema of SARIF 2.1.0. go-sarif carries
// that schema but does not export it, and its own validator first rewrites the document.
func validSARIF(ts *testscript.TestScript, wantInvalid bool, _ []string) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	ts.Check(err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	ts.Check(err)
	_, text, _ := strings.Cut(string(source), "`")
	validate(ts, wantInvalid, text[:strings.LastIndex(text, "`")], "", ts.ReadFile("stdout"))
}

func validate(ts *testscript.TestScript, wantInvalid bool, schemaText, fragment, text string) {
	parse := func(text string) any {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		ts.Check(err)
		return value
	}
	compiler := jsonschema.NewCompiler()
	ts.Check(compiler.AddResource("schema.json", parse(schemaText)))
	compiled, err := compiler.Compile("schema.json" + fragment)
	ts.Check(err)
	if err := compiled.Validate(parse(text)); (err != nil) != wantInvalid {
		ts.Fatalf("valid: %t, %v", err == nil, err)
	}
}

// conforms NAME FILE holds the first document of a JSON or YAML file to one of the published schemas.
func conforms(ts *testscript.TestScript, wantInvalid bool, args []string) {
	validate(ts, wantInvalid, string(schema.Text(args[0])), "", asJSON(ts, args[1]))
}

func mustConform(ts *testscript.TestScript, name, file string) {
	validate(ts, false, string(schema.Text(name)), "", asJSON(ts, file))
}

func asJSON(ts *testscript.TestScript, file string) string {
	var value any
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(file)), &value))
	text, err := json.Marshal(value)
	ts.Check(err)
	return string(text)
}

// holdToSchemas checks a command's output, if that is JSON or YAML, and the files of its own that it has accepted.
func holdToSchemas(ts *testscript.TestScript, args []string, status int) {
	for i := 1; status != 2 && i+1 < len(args); i++ {
		switch flag, value := args[i], args[i+1]; {
		case flag == "--rules" || flag == "--scenario" || flag == "--latency":
			mustConform(ts, flag[2:], value)
		case flag == "--out" && args[0] == "snapshot":
			mustConform(ts, "snapshot", filepath.Join(value, snapshot.FileName))
		case flag != "-o" || value != "json" && (value != "yaml" || args[0] == "render"):
		case slices.Contains(args, "--fail-each"):
			mustConform(ts, "sweep", "stdout")
		default:
			mustConform(ts, args[0], "stdout")
		}
	}
}
