package manifest

import (
	"slices"
	"strings"
)

const (
	helmHookAnnotation = "helm.sh/hook"
	argoHookAnnotation = "argocd.argoproj.io/hook"
)

// isPassingHook reports whether an object is a hook that no deployment leaves in place. Only helm test creates a test.
// The other hooks count as such only where Helm or an app deploys them: kubectl would apply them like any object.
func (d *document) isPassingHook(isDeployedByTool bool) bool {
	helmHooks, argoHooks := d.Annotations[helmHookAnnotation], d.Annotations[argoHookAnnotation]
	if d.Stored || helmHooks == "" && argoHooks == "" {
		return false
	}
	hooks := strings.FieldsFunc(helmHooks+","+argoHooks, func(r rune) bool { return r == ',' || r == ' ' })
	isLive := func(hook string) bool { return !strings.HasPrefix(hook, "test") }
	if !slices.ContainsFunc(hooks, isLive) {
		return true
	}
	if !isDeployedByTool {
		return false
	}
	runsOnDeployment := slices.ContainsFunc(hooks, func(hook string) bool {
		return strings.HasSuffix(hook, "-install") || strings.HasSuffix(hook, "-upgrade") || strings.HasSuffix(hook, "Sync")
	})
	deletion := d.Annotations["helm.sh/hook-delete-policy"] + d.Annotations["argocd.argoproj.io/hook-delete-policy"]
	isDeletedAfter := strings.Contains(strings.ToLower(deletion), "succeeded")
	// Any other object that a hook creates stays, and pods may need it.
	return !runsOnDeployment || isDeletedAfter || d.Kind == "Job" || d.Kind == "Pod"
}
