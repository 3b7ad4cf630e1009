package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/manifest/latency"
	"github.com/karmadapn/karmadapn/internal/manifest/selector"
	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/internal/whatif/scenario"
	"github.com/karmadapn/karmadapn/schema"
)

// outputs has the type that each command writes as JSON.
var outputs = map[string]any{
	"predict":   result.Prediction{},
	"check":     result.Check{},
	"lint":      result.Check{},
	"plan":      result.Plan{},
	"capacity":  result.Capacity{},
	"diff":      result.Diff{},
	"explain":   result.Explanation{},
	"render":    result.Rendering{},
	"graph":     result.GraphStats{},
	"verify":    result.Verification{},
	"whatif":    result.ScenarioResult{},
	"sweep":     result.Sweep{},
	"advise":    result.Advice{},
	"rebalance": result.Migration{},
	"simulate":  result.Simulation{},
}

type snapshotRecord struct {
	APIVersion string                `json:"apiVersion" jsonschema:"required,enum=karmadapn.io/v1"`
	Kind       string                `json:"kind" jsonschema:"required,enum=Snapshot"`
	Metadata   map[string]any        `json:"metadata"`
	Spec       manifest.SnapshotSpec `json:"spec" jsonschema:"required"`
}

type settingsFile struct {
	manifest.Versioned
	Autoscalers map[string][]nodeGroup `json:"autoscalers"`
	NodeShapes  map[string]nodeShape   `json:"nodeShapes"`
}

// ownFiles has the type of each file that the tool reads, other than manifests.
var ownFiles = map[string]any{
	"rules":    check.RuleSet{},
	"scenario": scenario.Scenario{},
	"latency":  latency.Table{},
	"snapshot": snapshotRecord{},
	"settings": settingsFile{},
}

func anyOf(types ...string) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, name := range types {
		s.AnyOf = append(s.AnyOf, &jsonschema.Schema{Type: name})
	}
	return s
}

// writtenAs returns the schema of a type that is not written as its fields, and nil for any other.
func writtenAs(t reflect.Type) *jsonschema.Schema {
	text := &jsonschema.Schema{Type: "string"}
	switch t {
	case reflect.TypeFor[result.Shares]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Type: "integer"}}
	case reflect.TypeFor[result.Verdict]():
		return &jsonschema.Schema{Enum: []any{result.Passed, result.Failed, result.Undecided, result.Invalid}}
	case reflect.TypeFor[result.Severity]():
		return &jsonschema.Schema{Enum: []any{result.Error, result.Warning, result.Note, "off"}}
	case reflect.TypeFor[selector.Selector]():
		return text
	case reflect.TypeFor[selector.Any]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{text, {Type: "array", Items: text}}}
	case reflect.TypeFor[check.Share]():
		return anyOf("number", "string")
	case reflect.TypeFor[resource.Quantity]():
		return anyOf("number", "string")
	case reflect.TypeFor[manifest.Duration](), reflect.TypeFor[metav1.Duration]():
		return &jsonschema.Schema{Type: "string", Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$`}
	case reflect.TypeFor[metav1.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[map[string]*string]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: anyOf("string", "number", "boolean", "null")}
	}
	return nil
}

// comments returns the Go comments on the types, to serve as descriptions. It leaves the test in internal/.
func comments(t *testing.T) map[string]string {
	t.Chdir("..")
	r := &jsonschema.Reflector{}
	for _, dir := range []string{"result", "check", "whatif", "manifest"} {
		if err := r.AddGoComments("github.com/karmadapn/karmadapn/internal", dir); err != nil {
			t.Fatal(err)
		}
	}
	return r.CommentMap
}

// schemasOfTheTypes returns the text that each file in schema/ should have.
func schemasOfTheTypes(t *testing.T) map[string][]byte {
	common := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, Mapper: writtenAs, CommentMap: comments(t)}
	schemas := map[string]*jsonschema.Schema{}

	ofOutputs := common
	ofOutputs.AllowAdditionalProperties = true // A later release may add fields to an output.
	for name, value := range outputs {
		schemas[name] = ofOutputs.Reflect(value)
		// The reflector does not see that the fields of an embedded pointer can all be absent.
		if placement := schemas[name].Definitions["ClusterPlacement"]; placement != nil {
			isOdds := func(field string) bool { return strings.HasPrefix(field, "likely") }
			placement.Required = slices.DeleteFunc(placement.Required, isOdds)
		}
	}
	isOfNodePlan := func(field string) bool { return field == "add" || field == "fewest" }
	schemas["capacity"].Required = slices.DeleteFunc(schemas["capacity"].Required, isOfNodePlan)

	ofOwnFiles := common
	ofOwnFiles.RequiredFromJSONSchemaTags = true
	for name, value := range ownFiles {
		schemas[name] = ofOwnFiles.Reflect(value)
	}
	addFlags(schemas["settings"])

	texts := map[string][]byte{}
	for name, s := range schemas {
		if version, versioned := s.Properties.Get("version"); versioned {
			version.Const = 1
		}
		s.Title = "karmadapn " + name
		text, err := json.MarshalIndent(s, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = append(text, '\n')
	}
	return texts
}

func TestSchemasAreThoseOfTheTypes(t *testing.T) {
	updating := flag.Lookup("update").Value.String() == "true"
	for name, text := range schemasOfTheTypes(t) {
		if updating {
			if err := os.WriteFile("../schema/"+name+".json", text, 0o600); err != nil {
				t.Fatal(err)
			}
		} else if !bytes.Equal(text, schema.Text(name)) {
			t.Errorf("schema/%s.json is out of date; run this test with -update", name)
		}
	}
}

// addFlags adds the flags that a settings file may set.
func addFlags(settings *jsonschema.Schema) {
	for _, cmd := range newRoot(&session{progress: &progress{}}).Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if _, known := settings.Properties.Get(f.Name); known || slices.Contains(personalFlags, f.Name) {
				return
			}
			s := anyOf("string", "number", "array", "object")
			if kind := f.Value.Type(); kind == "bool" {
				s = &jsonschema.Schema{Type: "boolean"}
			} else if strings.Contains(kind, "int") {
				s = &jsonschema.Schema{Type: "integer"}
			}
			s.Description = strings.ReplaceAll(f.Usage, "`", "")
			settings.Properties.Set(f.Name, s)
		})
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range newRoot(&session{progress: &progress{}}).Commands() {
		if !strings.Contains(cmd.Example, "karmadapn "+cmd.Name()) {
			t.Errorf("%s has none", cmd.Name())
		}
	}
}
