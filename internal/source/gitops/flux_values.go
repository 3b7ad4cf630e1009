package gitops

import (
	"cmp"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/karmadapn/karmadapn/internal/source/helm"
)

// values merges the values in Flux's order: valuesFrom, then values. It goes on after a fault, so that a gap depends
// on all that is known.
//
// Flux's documentation says that an entry with a targetPath wins over values. It does so only inside a table that
// nothing but values has, since it then writes into that very table. MergeMaps shares tables as Flux's merge does.
func (spec *helmRelease) values(refs references) (values helm.Values, fault error) {
	inline := helm.Merge(nil, spec.Values)
	for _, reference := range spec.ValuesFrom {
		data, err := refs.dataOf(reference)
		key := cmp.Or(reference.ValuesKey, "values.yaml")
		text, hasKey := data[key]
		if err == nil && !hasKey && !reference.Optional {
			err = fmt.Errorf("valuesFrom: the %s %s has no key %s", reference.Kind, reference.Name, key)
		}
		fault = cmp.Or(fault, err)
		if !hasKey {
			continue
		}
		if reference.TargetPath != "" {
			values = loader.MergeMaps(values, inline)
			fault = cmp.Or(fault, setTargetPath(values, reference, text))
			refs.app.noteSecrets(reference, strings.Trim(text, `'"`))
			continue
		}
		own, err := helm.MergeText(nil, []byte(text))
		fault = cmp.Or(fault, err)
		values = loader.MergeMaps(values, own)
		refs.app.noteSecrets(reference, own)
	}
	return loader.MergeMaps(values, inline), fault
}

// setTargetPath sets one value as --set does or, if it is in quotes, as --set-string.
func setTargetPath(values helm.Values, reference objectReference, text string) error {
	if reference.Literal {
		escaper := strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`)
		return helm.Set(values, reference.TargetPath+"="+escaper.Replace(text), true)
	}
	isIn := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	isQuoted := isIn(`'`) || isIn(`"`)
	if isQuoted {
		text = strings.Trim(text, `'"`)
	}
	return helm.Set(values, reference.TargetPath+"="+text, isQuoted)
}

// noteSecrets records each string in some values, if they come from a Secret.
func (a *App) noteSecrets(from objectReference, values any) {
	if from.Kind != "Secret" {
		return
	}
	flat := parameterSet{}
	flatten(flat, "", values)
	for _, value := range flat {
		a.SecretValues = append(a.SecretValues, value.(string))
	}
}
