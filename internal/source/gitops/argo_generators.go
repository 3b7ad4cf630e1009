package gitops

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
)

// generator is one entry of an ApplicationSet's generators.
type generator struct {
	List *struct {
		Elements     []parameterSet `json:"elements"`
		ElementsYAML string         `json:"elementsYaml"`
	} `json:"list"`
	Git      *gitGenerator         `json:"git"`
	Matrix   *combinedGenerators   `json:"matrix"`
	Merge    *combinedGenerators   `json:"merge"`
	Selector *metav1.LabelSelector `json:"selector"`
}

type combinedGenerators struct {
	Generators []map[string]any `json:"generators"`
	MergeKeys  []string         `json:"mergeKeys"`
}

// parametersOf runs a generator, and keeps the results that its selector picks.
func (g generation) parametersOf(fields map[string]any) (all []parameterSet, err error) {
	var decoded generator
	text, _ := json.Marshal(map[string]any{"spec": fields}) // it came from JSON
	if err := decodeSpec(text, &decoded); err != nil {
		return nil, fmt.Errorf("a generator's %s", strings.TrimPrefix(err.Error(), "spec."))
	}
	switch {
	case decoded.List != nil:
		all, err = g.list(decoded.List.Elements, decoded.List.ElementsYAML)
	case decoded.Git != nil:
		all, err = g.git(decoded.Git)
	case decoded.Matrix != nil:
		all, err = g.matrix(decoded.Matrix.Generators)
	case decoded.Merge != nil:
		all, err = g.merge(decoded.Merge)
	default:
		kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { return key == "selector" })
		return nil, built.Unavailablef("its %s generator needs a cluster or the network. "+
			"Give the Applications that it makes with -f", strings.Join(kinds, " and "))
	}
	if err != nil || decoded.Selector == nil {
		return all, err
	}
	selector, err := metav1.LabelSelectorAsSelector(decoded.Selector)
	if err != nil {
		return nil, fmt.Errorf("a generator's selector: %w", err)
	}
	return slices.DeleteFunc(all, func(parameters parameterSet) bool {
		set := labels.Set{}
		for key, value := range flattened(parameters) {
			set[key] = value.(string)
		}
		return !selector.Matches(set)
	}), nil
}

func (g generation) list(elements []parameterSet, elementsYAML string) ([]parameterSet, error) {
	for i := range elements {
		if !g.spec.GoTemplate {
			elements[i] = flattened(elements[i])
		}
	}
	more, err := fromYAML[[]parameterSet](elementsYAML)
	if err != nil {
		return nil, errors.New("a list generator's elementsYaml is not a list of mappings")
	}
	return append(elements, more...), nil
}

// matrix pairs each result of one generator with each of another, which can use the parameters of the first.
func (g generation) matrix(generators []map[string]any) (all []parameterSet, err error) {
	if len(generators) != 2 {
		return nil, errors.New("a matrix generator needs two generators")
	}
	firsts, err := g.parametersOf(generators[0])
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		second, err := g.fillGenerator(generators[1], first)
		if err != nil {
			return nil, err
		}
		seconds, err := g.parametersOf(second)
		if err != nil {
			return nil, err
		}
		for _, parameters := range seconds {
			if key := clashBetween(first, parameters); key != "" && !g.spec.GoTemplate {
				return nil, fmt.Errorf("the generators of a matrix give %s different values", key)
			}
			all = append(all, helm.Merge(parameters, first))
		}
		if len(all) > maxApps {
			return nil, fmt.Errorf("a matrix generator makes more than the limit of %d apps", maxApps)
		}
	}
	return all, nil
}

// clashBetween returns a key that has another value in each of two sets, or "".
func clashBetween(a, b parameterSet) string {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		if other, isShared := b[key]; isShared && fmt.Sprint(other) != fmt.Sprint(a[key]) {
			return key
		}
	}
	return ""
}

// fillGenerator fills parameters into a generator. Those of a git generator's values that need its own parameters wait.
func (g generation) fillGenerator(fields map[string]any, parameters parameterSet) (map[string]any, error) {
	fields = helm.Merge(nil, fields) // a copy
	git, _ := fields["git"].(map[string]any)
	values, hasValues := git["values"].(map[string]any)
	delete(git, "values")
	filled, err := g.fill(fields, parameters)
	if err != nil {
		return nil, err
	}
	fields = filled.(map[string]any)
	if !hasValues {
		return fields, nil
	}
	g.spec = &applicationSet{GoTemplate: g.spec.GoTemplate, GoTemplateOptions: []string{"missingkey=error"}}
	for key, value := range values {
		if filled, err := g.fill(value, parameters); err == nil {
			values[key] = filled
		}
	}
	fields["git"].(map[string]any)["values"] = values
	return fields, nil
}

// merge lays the results of later generators over those of the first that have the same merge keys.
func (g generation) merge(options *combinedGenerators) (all []parameterSet, err error) {
	if len(options.Generators) < 2 || len(options.MergeKeys) == 0 {
		return nil, errors.New("a merge generator needs two generators and a merge key")
	}
	keyOf := func(parameters parameterSet) string {
		var values []any
		for _, key := range options.MergeKeys {
			values = append(values, parameters[key])
		}
		return built.Fingerprint(values...)
	}
	for i, fields := range options.Generators {
		results, err := g.parametersOf(fields)
		if err != nil {
			return nil, err
		}
		byKey := map[string]parameterSet{}
		for _, parameters := range results {
			byKey[keyOf(parameters)] = parameters
		}
		if len(byKey) < len(results) {
			return nil, errors.New("a merge generator's keys do not tell the results of one of its generators apart")
		}
		if i == 0 {
			all = results
		}
		for j := range all {
			all[j] = helm.Merge(all[j], byKey[keyOf(all[j])])
		}
	}
	return all, nil
}
