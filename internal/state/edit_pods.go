package state

import (
	"encoding/json"
	"maps"

	"github.com/karmadapn/karmadapn/internal/manifest"
)

// PodsEdit makes the same change to a template's Pods and to its spec.
type PodsEdit func(t *manifest.Template, spec manifest.Fields)

// SetCount is the edit of kubectl scale.
func SetCount(replicas int32) PodsEdit {
	return func(t *manifest.Template, spec manifest.Fields) {
		t.Pods.Count = &replicas
		spec[t.CountField()] = replicas
	}
}

// EditPods returns a template that has pods as an update of itself.
func EditPods(before *manifest.Template, edit PodsEdit) *manifest.Template {
	template := manifest.Copy(before)
	template.Pods = new(*before.Pods)
	if before.Stored {
		template.Before = before
		template.Stored = false
	}
	content := template.Content()
	edit(template, manifest.Dig(content, "spec"))
	template.JSON, _ = json.Marshal(content) // came from JSON
	if template.Trimmed() {
		dropDigests(template)
	}
	return template
}

// dropDigests clears the digests of a template from a snapshot, which are of a file that it no longer equals.
func dropDigests(template *manifest.Template) {
	template.Annotations = maps.Clone(template.Annotations)
	template.Annotations[manifest.TrimmedAnnotation] = ""
	template.Before = manifest.Copy(template.Before)
	template.Before.Head().Annotations = template.Annotations
}
