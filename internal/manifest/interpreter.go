package manifest

import (
	configv1 "github.com/karmada-io/api/config/v1alpha1"
)

// Interpreter is a ResourceInterpreterCustomization: Lua scripts that tell Karmada about a kind.
type Interpreter struct {
	Header
	Spec configv1.ResourceInterpreterCustomizationSpec
}

func readInterpreter(d *document) Object {
	i := &Interpreter{Header: d.Header}
	d.strict = true
	d.body(&i.Spec, nil)
	d.required("spec.target.apiVersion", i.Spec.Target.APIVersion)
	d.required("spec.target.kind", i.Spec.Target.Kind)
	return i
}

// Webhooks is a ResourceInterpreterWebhookConfiguration.
type Webhooks struct {
	Header
	Rules []configv1.RuleWithOperations
}

func readWebhooks(d *document) Object {
	w := &Webhooks{Header: d.Header}
	var hooks []struct {
		Rules []configv1.RuleWithOperations `json:"rules"`
	}
	d.section("webhooks", &hooks)
	d.unknown = nil // only the rules matter
	for _, hook := range hooks {
		w.Rules = append(w.Rules, hook.Rules...)
	}
	return w
}
