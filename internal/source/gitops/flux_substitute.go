package gitops

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

type postBuild struct {
	Substitute     map[string]string `json:"substitute"`
	SubstituteFrom []objectReference `json:"substituteFrom"`
	Strategy       string            `json:"substituteStrategy"`
}

// variables is what a Kustomization fills into its objects.
type variables struct {
	values map[string]string
	// always is true if defaults are filled in even when there are no values.
	always bool
	// unavailable is set if a ConfigMap or a Secret that has to be there could not be read. It may define any variable.
	unavailable error
	// absent is the same for an optional one. It is taken to define only variables that have no default.
	absent error
	err    error
}

func (p postBuild) variables(refs references) variables {
	v := variables{values: map[string]string{}, always: p.Strategy == "Always"}
	add := func(entries map[string]string) {
		for name, value := range entries {
			v.values[name] = strings.ReplaceAll(value, "\n", "")
		}
	}
	for _, reference := range p.SubstituteFrom {
		data, err := refs.dataOf(reference)
		switch {
		case built.IsUnavailable(err):
			v.unavailable = cmp.Or(v.unavailable, err)
		case err != nil:
			v.err = err
		case slices.Contains(refs.app.Absent, reference.Kind+" "+reference.Name):
			v.absent = built.Unavailablef("the optional %s %s is not in the files. Add it with -f",
				reference.Kind, reference.Name)
		case reference.Kind == "Secret":
			refs.app.SecretValues = slices.AppendSeq(refs.app.SecretValues, maps.Values(data))
		}
		add(data)
	}
	add(p.Substitute)
	return v
}

// substitute fills the variables into an app's objects. Flux does nothing if there are none at all.
func (v variables) substitute(app *App) error {
	missing := cmp.Or(v.unavailable, v.absent)
	if v.err != nil || len(v.values) == 0 && missing == nil && !v.always {
		return v.err
	}
	var kept []built.Object
	for _, object := range app.Objects {
		head := object.Head()
		isDisabled := head.Metadata.Labels[substituteKey] == "disabled" ||
			head.Metadata.Annotations[substituteKey] == "disabled"
		if isDisabled || !bytes.Contains(object.JSON, []byte("$")) {
			kept = append(kept, object)
			continue
		}
		filled, unknown, err := v.fill(object.JSON)
		if err != nil { // the parsers' own words may quote a secret value
			return fmt.Errorf("postBuild: %s is not valid once its variables are filled in", nameOf(head))
		}
		if unknown != "" {
			app.fail(fmt.Errorf("%s uses ${%s}, and %w", nameOf(head), unknown, missing), object.JSON, v.values)
			continue
		}
		object.JSON = filled
		kept = append(kept, object)
	}
	app.Objects = kept
	return nil
}

// unknownText stands for a variable that may be in a ConfigMap or a Secret that could not be read.
const unknownText = "karmadapn-unknown-"

// fill returns an object with the variables filled in, or else a variable that is not known and bears on its pods.
func (v variables) fill(object []byte) (filled []byte, unknown string, err error) {
	text, err := yaml.JSONToYAML(object)
	if err != nil {
		return nil, "", err
	}
	output, err := envsubst.Eval(string(text), func(name string) (string, bool) {
		mayBeElsewhere := v.unavailable != nil || v.absent != nil && bytes.Contains(text, []byte("${"+name+"}"))
		if value, defined := v.values[name]; defined || !mayBeElsewhere {
			return value, true
		}
		return unknownText + name, true
	})
	if err != nil {
		return nil, "", err
	}
	filled, err = yaml.YAMLToJSON([]byte(output))
	if err != nil || !bytes.Contains(filled, []byte(unknownText)) {
		return filled, "", err
	}
	var fields any
	_ = json.Unmarshal(filled, &fields) // it was just written
	return filled, unknownIn(fields), nil
}

// freeText has the fields whose values cannot alter where pods go, or whether they start.
var freeText = []string{"annotations", "args", "command", "host", "hosts", "hostnames", "dnsNames", "data", "stringData"}

// unknownIn names an unknown variable in a value, outside the fields that hold free text, or returns "".
func unknownIn(value any) string {
	switch value := value.(type) {
	case string:
		_, name, _ := strings.Cut(value, unknownText)
		return variableName().FindString(name)
	case []any:
		for _, item := range value {
			if name := unknownIn(item); name != "" {
				return name
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			isVariable := key == "value" && value["name"] != nil // an entry of env
			if name := unknownIn(value[key]); name != "" && !isVariable && !slices.Contains(freeText, key) {
				return name
			}
		}
	}
	return ""
}

var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w+`) })
