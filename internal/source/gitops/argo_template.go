package gitops

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/valyala/fasttemplate"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/templating"
)

// parameterSet is what a generator gives for one Application. Without goTemplate it is flat, and has only strings.
type parameterSet = map[string]any

// fill returns a value with the parameters filled into each of its strings and keys.
func (g generation) fill(value any, parameters parameterSet) (any, error) {
	switch value := value.(type) {
	case string:
		return g.fillText(value, parameters)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			var err error
			if filled[i], err = g.fill(item, parameters); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case map[string]any:
		filled := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			filledKey, err := g.fillText(key, parameters)
			if err != nil {
				return nil, err
			}
			if filled[filledKey], err = g.fill(value[key], parameters); err != nil {
				return nil, err
			}
		}
		return filled, nil
	}
	return value, nil
}

func (g generation) fillText(text string, parameters parameterSet) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if !g.spec.GoTemplate {
		return fasttemplate.ExecuteFuncStringWithErr(text, "{{", "}}", func(out io.Writer, tag string) (int, error) {
			if value, known := parameters[strings.TrimSpace(tag)].(string); known {
				return io.WriteString(out, value)
			}
			return io.WriteString(out, "{{"+tag+"}}")
		})
	}
	t := template.New("").Funcs(argoFunctions()).Funcs(g.run.Functions())
	for _, option := range g.spec.GoTemplateOptions {
		if !missingKeyOption().MatchString(option) { // the package panics on any other
			return "", fmt.Errorf("spec.goTemplateOptions: there is no option %q", option)
		}
		t.Option(option)
	}
	if _, err := t.Parse(text); err != nil {
		return "", err
	}
	var filled strings.Builder
	err := t.Execute(&filled, parameters)
	return filled.String(), err
}

var missingKeyOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^missingkey=(default|invalid|zero|error)$`)
})

// argoFunctions are Sprig's, less those that reach outside the template, and Argo CD's own.
var argoFunctions = sync.OnceValue(func() template.FuncMap {
	functions := maps.Clone(templating.Sprig())
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"] = normalise
	functions["slugify"] = func(...any) (string, error) { return "", built.Unavailablef("slugify is not modelled") }
	functions["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	functions["fromYaml"] = fromYAML[map[string]any]
	functions["fromYamlArray"] = fromYAML[[]any]
	return functions
})

func fromYAML[T any](text string) (T, error) {
	var value T
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var notInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^-a-z0-9.]`) })

// normalise makes the name of an object out of any text.
func normalise(text string) string {
	name := notInName().ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), validation.DNS1123SubdomainMaxLength)], "-.")
}

// flatten writes nested parameters under keys with dots, as text.
func flatten(flat parameterSet, key string, value any) {
	prefix := key
	if prefix != "" {
		prefix += "."
	}
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			flatten(flat, prefix+name, inner)
		}
	case []any:
		for i, inner := range value {
			flatten(flat, fmt.Sprint(prefix, i), inner)
		}
	default:
		flat[key] = fmt.Sprint(value)
	}
}

func flattened(parameters parameterSet) parameterSet {
	flat := parameterSet{}
	flatten(flat, "", parameters)
	return flat
}
