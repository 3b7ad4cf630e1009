package load

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/check/coverage"
	"github.com/karmadapn/karmadapn/internal/common/repository"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/source"
	"github.com/karmadapn/karmadapn/internal/source/gitops"
	"github.com/karmadapn/karmadapn/internal/state"
)

// inBase returns where the base has a path that rendering needs. One that no change can touch stays where it is.
// ignored may be nil.
func (c *Change) inBase(ctx context.Context, name string, ignored func(string) bool) string {
	if ignored != nil && ignored(name) {
		return name
	}
	located, known, err := c.before(ctx, name)
	c.failedCheckout = cmp.Or(c.failedCheckout, err)
	if known {
		return located
	}
	if c.checkout != nil || len(c.basePaths) == 0 || len(c.headPaths) == 0 {
		return name
	}
	headTop, baseTop := topsOf(c.headPaths[0].Name, c.basePaths[0].Name)
	relative, inside := repository.Below(headTop, repository.Absolute(name))
	if located = filepath.Join(baseTop, relative); inside && headTop != baseTop && Exists(located) {
		return located
	}
	return name
}

// topsOf returns the tops of the two copies of a repository that hold a path and its base. Without git to say, they
// are what is left of the paths without the end that they share: . and ../old for apps and ../old/apps.
func topsOf(head, base string) (headTop, baseTop string) {
	head, base = repository.Absolute(head), repository.Absolute(base)
	headTop, baseTop = repository.Root(head), repository.Root(base)
	if headTop != "" && baseTop != "" && headTop != baseTop {
		return headTop, baseTop
	}
	above, baseAbove := head, base
	for above != baseAbove && above != headTop && filepath.Base(above) == filepath.Base(baseAbove) {
		above, baseAbove = filepath.Dir(above), filepath.Dir(baseAbove)
	}
	if sharedEntries(above, baseAbove) < 2 { // only the path itself was copied
		return head, base
	}
	return above, baseAbove
}

// sharedEntries counts the names that two directories both have.
func sharedEntries(a, b string) (count int) {
	entries, _ := os.ReadDir(a) // one that cannot be listed shares nothing
	for _, entry := range entries {
		if Exists(filepath.Join(b, entry.Name())) {
			count++
		}
	}
	return count
}

// keepUnpruned gives the head the objects that leave the files, and that their controller does not delete.
func keepUnpruned(sides *coverage.Sides) {
	if sides.Base.Rendering == nil || sides.Base.Rendering.Apps == nil {
		return
	}
	inHead := sides.Head.ByKey()
	apps := map[string]*source.App{}
	for _, app := range sides.Head.Rendering.Apps {
		apps[app.String()] = app.App
	}
	head := *sides.Head
	head.Objects = slices.Clip(head.Objects)
	for _, r := range sides.Base.Readings {
		for _, o := range r.Objects {
			if r.Document.App == nil || inHead[o.Head().Key] != nil {
				continue
			}
			if why := whyNotPruned(o.Head(), r.Document.App, apps); why != "" {
				inHead[o.Head().Key] = o
				head.Objects = append(head.Objects, o)
				sides.Unpruned = append(sides.Unpruned, coverage.Unpruned{Object: o.Head(), Why: why})
			}
		}
	}
	sides.Head = &head
}

// whyNotPruned says why an object that an app no longer has stays, or returns "". now has the head's apps by name.
func whyNotPruned(h *manifest.Header, app *source.App, now map[string]*source.App) string {
	const fluxKey = "kustomize.toolkit.fluxcd.io/prune"
	stays := now[app.String()]
	var isKept bool
	switch app.Kind {
	case "Application":
		option := "Prune=false"
		if stays == nil {
			option = "Delete=false"
		}
		isKept = strings.Contains(h.Annotations["argocd.argoproj.io/sync-options"], option) ||
			stays == nil && h.Annotations["helm.sh/resource-policy"] == "keep"
		if stays == nil && h.Kind == "CustomResourceDefinition" {
			return "deleting an Application leaves its CRDs"
		}
	case "Kustomization":
		isKept = h.Annotations[fluxKey] == "disabled" || h.Labels[fluxKey] == "disabled"
	default:
		isKept = h.Annotations["helm.sh/resource-policy"] == "keep"
	}
	if isKept {
		return "its own annotation keeps it"
	}
	// The nearest app that stays has to prune, and each that goes has to take its objects with it.
	for ; app != nil; app = app.Parent {
		switch stays := now[app.String()]; {
		case stays != nil && !stays.Prunes:
			return app.String() + " does not prune automatically"
		case stays != nil:
			return ""
		case !app.Cascades:
			return "deleting " + app.String() + " leaves its objects"
		}
	}
	return ""
}

// withLiveCounts gives some workloads the counts that they have in earlier sets: those that LiveReplicas picks, and
// those whose replicas Argo CD ignores. It applies the files' counts after all when it syncs an app for another reason,
// unless that has RespectIgnoreDifferences. synced names the apps that have another reason.
func (o Options) withLiveCounts(applied *manifest.Set, synced map[string]bool, earlier ...*manifest.Set) *manifest.Set {
	ignored := map[manifest.Key]bool{}
	for _, r := range applied.Readings {
		for _, object := range r.Objects {
			app := r.Document.App
			if ignoresReplicas(app, object.Head()) && (app.KeepsIgnored || !synced[app.String()]) {
				ignored[object.Head().Key] = true
			}
		}
	}
	if o.LiveReplicas == nil && len(ignored) == 0 {
		return applied
	}
	keepsCount := func(h *manifest.Header) bool {
		return ignored[h.Key] || o.LiveReplicas != nil && o.LiveReplicas.Matches(h)
	}
	return state.WithLiveCounts(applied, keepsCount, earlier...)
}

func ignoresReplicas(app *source.App, h *manifest.Header) bool {
	return app != nil && slices.ContainsFunc(app.IgnoredReplicas, func(d gitops.IgnoredDifference) bool {
		return d.Picks(h.Group, h.Kind, h.Namespace, h.Name)
	})
}

// syncedApps names the apps that ignore some replicas, and in which the change alters something else.
func syncedApps(sides coverage.Sides) map[string]bool {
	synced := map[string]bool{}
	before := sync.OnceValue(sides.Base.ByKey)
	for _, r := range sides.Head.Readings {
		app := r.Document.App
		if app == nil || app.IgnoredReplicas == nil {
			continue
		}
		for _, o := range r.Objects {
			was := before()[o.Head().Key]
			if was == nil || !reflect.DeepEqual(asCompared(app, was.Head()), asCompared(app, o.Head())) {
				synced[app.String()] = true
			}
		}
	}
	return synced
}

// asCompared returns an object without the replicas that an app ignores.
func asCompared(app *source.App, h *manifest.Header) manifest.Fields {
	content := h.Content()
	if ignoresReplicas(app, h) {
		delete(manifest.Dig(content, "spec"), "replicas")
	}
	return content
}
