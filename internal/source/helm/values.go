package helm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// Values are a chart's values.
type Values = map[string]any

// Merge returns some values with others over them, as a later -f is over an earlier one. It shares nothing with over.
func Merge(values, over Values) Values { return loader.MergeMaps(values, runtime.DeepCopyJSON(over)) }

// MergeText is Merge for the text of a values file.
func MergeText(values Values, text []byte) (Values, error) {
	over, err := loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, errors.New(withoutValues(err))
	}
	return loader.MergeMaps(values, over), nil
}

// MergeFile is Merge for a values file.
func MergeFile(values Values, disk built.Disk, name string) (Values, error) {
	text, err := disk.Read(name)
	if err != nil {
		return nil, err
	}
	merged, err := MergeText(values, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return merged, nil
}

// Set does what --set does or, with asText, --set-string.
func Set(values Values, assignment string, asText bool) error {
	parse := strvals.ParseInto
	if asText {
		parse = strvals.ParseIntoString
	}
	if parse(assignment, values) != nil { // its error may quote the value
		key, _, _ := strings.Cut(assignment, "=")
		return fmt.Errorf("the Helm value %s cannot be set to what is given", key)
	}
	return nil
}

// SetLiteral does what --set-literal does.
func SetLiteral(values Values, key, text string) error {
	return strvals.ParseLiteralInto(key+"="+text, values)
}

// validate checks values against the schemas of a chart and its subcharts. A schema that refers to another file or to
// the network is passed over.
func validate(c *chart.Chart, values Values) error {
	if schema := compile(c.Schema); schema != nil {
		if invalid, isInvalid := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); isInvalid {
			for len(invalid.Causes) > 0 {
				invalid = invalid.Causes[0]
			}
			// The validator's own words quote the value.
			return fmt.Errorf("the value %q breaks the rule %q in the values.schema.json of %s",
				strings.Join(invalid.InstanceLocation, "."), strings.Join(invalid.ErrorKind.KeywordPath(), "."), c.Name())
		}
	}
	for _, dependency := range c.Dependencies() {
		own, isTable := values[dependency.Name()].(Values)
		if !isTable {
			continue
		}
		if err := validate(dependency, own); err != nil {
			return err
		}
	}
	return nil
}

func compile(text []byte) *jsonschema.Schema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil
	}
	const name = "file:///values.schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if compiler.AddResource(name, document) != nil {
		return nil
	}
	schema, _ := compiler.Compile(name) // nil if it fails
	return schema
}
