package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// AsServed returns a set with its objects as Karmada sees them, or the same set if that changes nothing.
// It is for definitions that were not known when the set was read.
func (d Definitions) AsServed(set *Set) *Set {
	objects := d.allAsServed(set.Objects)
	if slices.Equal(objects, set.Objects) {
		return set
	}
	served := &Set{Notices: set.Notices, Skipped: set.Skipped, Readings: slices.Clone(set.Readings), Rendering: set.Rendering}
	// Objects that differed only in a namespace that they cannot have are one object, and the first stands for it.
	_ = served.addDistinct(objects, map[Key]*Header{})
	for i := range served.Readings {
		served.Readings[i].Objects = d.allAsServed(served.Readings[i].Objects)
	}
	return served
}

// allAsServed leaves its argument as it is, since a reader's memory shares that.
func (d Definitions) allAsServed(objects []Object) []Object {
	served := slices.Clone(objects)
	for i, object := range objects {
		if t, isTemplate := object.(*Template); isTemplate {
			served[i] = d.asServed(t)
		}
	}
	return served
}

// asServed returns a template in the version that the API server prefers, which is the only one that Karmada watches,
// and without a namespace if its kind has none.
func (d Definitions) asServed(t *Template) *Template {
	apiVersion := d.preferredVersion(&t.Header)
	dropsNamespace := t.Namespace != "" && d[t.GroupKind()].ClusterScoped
	if apiVersion == t.APIVersion && !dropsNamespace {
		return t
	}
	served := Copy(t)
	content := t.Content()
	served.APIVersion = apiVersion
	content["apiVersion"] = apiVersion
	if dropsNamespace {
		served.Namespace = ""
		delete(Dig(content, "metadata"), "namespace")
	}
	if isOldAutoscaler(&t.Header) {
		convertAutoscaler(Dig(content, "spec"))
	}
	served.JSON, _ = json.Marshal(content) // it came from JSON
	return served
}

// preferredVersion returns an object's own version, unless it is known that another is preferred.
func (d Definitions) preferredVersion(h *Header) string {
	if isOldAutoscaler(h) {
		return "autoscaling/v2"
	}
	served := d[h.GroupKind()].Served
	if len(served) == 0 {
		return h.APIVersion
	}
	return h.Group + "/" + served[len(served)-1]
}

// isOldAutoscaler is true of the one built-in kind that an API server offers in two versions by default.
func isOldAutoscaler(h *Header) bool {
	return h.APIVersion == "autoscaling/v1" && h.Kind == "HorizontalPodAutoscaler"
}

func convertAutoscaler(spec Fields) {
	const field = "targetCPUUtilizationPercentage"
	if percent := spec[field]; percent != nil {
		spec["metrics"] = cpuMetrics(percent)
	}
	delete(spec, field)
}

func cpuMetrics(percent any) []any {
	target := Fields{"type": "Utilization", "averageUtilization": percent}
	return []any{Fields{"type": "Resource", "resource": Fields{"name": "cpu", "target": target}}}
}

// unservedVersions returns a problem for each object to be applied in a version that its CRD does not serve.
func (d Definitions) unservedVersions(objects []Object) Problems {
	var problems Problems
	for _, object := range objects {
		h := object.Head()
		definition := d[h.GroupKind()]
		if h.Stored || definition.Served == nil {
			continue
		}
		if !slices.Contains(definition.Served, strings.TrimPrefix(h.APIVersion, h.Group+"/")) {
			cause := fmt.Sprintf("%s serves only %s", definition.CRD, strings.Join(definition.Served, ", "))
			problem := Problem{Source: h.Source, Object: h.String(), Field: "apiVersion", Cause: cause}
			problems = append(problems, problem)
		}
	}
	return problems
}
