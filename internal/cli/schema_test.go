package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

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
	_, schema, _ := strings.Cut(string(source), "`")
	validate(ts, wantInvalid, schema[:strings.LastIndex(schema, "`")], "", ts.ReadFile("stdout"))
}

func validate(ts *testscript.TestScript, wantInvalid bool, schemaText, fragment, text string) {
	parse := func(text string) any {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		ts.Check(err)
		return value
	}
	compiler := jsonschema.NewCompiler()
	ts.Check(compiler.AddResource("schema.json", parse(schemaText)))
	schema, err := compiler.Compile("schema.json" + fragment)
	ts.Check(err)
	if err := schema.Validate(parse(text)); (err != nil) != wantInvalid {
		ts.Fatalf("valid: %t, %v", err == nil, err)
	}
}
