package gitops

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// App is an Argo CD Application, or a Flux Kustomization or HelmRelease, with what it deploys.
type App struct {
	built.Head
	// Origin is the object that asks for it: itself, or the ApplicationSet that generates it.
	Origin built.Object
	// WrittenIn is the name that a user knows for its file. The caller sets it.
	WrittenIn string
	// Parent is the app that deploys that object, if any.
	Parent *App
	// Destination is the address or name of the cluster that it goes to. It is empty if that is not known.
	Destination string
	// Namespace is for the objects that name none.
	Namespace string

	// Objects has what was built, and Manifests the files that are applied as they are.
	Objects   []built.Object
	Manifests []string
	// Read has every file that went into it. Passed has those in its directories that did not.
	Read, Passed []string
	// Consulted has the files with the objects that it refers to. Those are not deployed by it.
	Consulted []string
	// References has the Flux sources, ConfigMaps and Secrets that it has used, as KIND/NAME.
	References []string
	// Absent has the optional ConfigMaps and Secrets that it names, and that are not in the files.
	Absent []string
	// Revisions has the branches, tags or commits that it follows, where those are not the default branch.
	Revisions []string
	// SecretValues has the values that it took from Secrets.
	SecretValues []string
	Gaps         []built.Gap
	Err          error

	// Prunes is true if an object that leaves the files is deleted. Cascades is the same for when the app itself goes.
	Prunes, Cascades bool
	// IgnoredReplicas picks the workloads whose counts Argo CD does not compare.
	IgnoredReplicas []IgnoredDifference
	// KeepsIgnored is true if a sync leaves those counts alone too.
	KeepsIgnored bool

	// encrypted has the Secrets that it would take values from, if they could be read.
	encrypted [][]byte
	// mayHoldApps is true if it can deploy more apps, wherever those go.
	mayHoldApps bool
	// hasPolicies is true if it deploys Karmada's policies, and hasOthers if it deploys anything but apps.
	hasPolicies, hasOthers bool
}

// String writes Kind/namespace/name.
func (a *App) String() string { return nameOf(a.Head) }

func nameOf(h built.Head) string {
	if h.Metadata.Namespace == "" {
		return h.Kind + "/" + h.Metadata.Name
	}
	return h.Kind + "/" + h.Metadata.Namespace + "/" + h.Metadata.Name
}

var followedKinds = []string{
	"argoproj.io/Application", "argoproj.io/ApplicationSet",
	"kustomize.toolkit.fluxcd.io/Kustomization", "helm.toolkit.fluxcd.io/HelmRelease",
}

// IsFollowed reports whether objects of a kind are rendered by this package.
func IsFollowed(group, kind string) bool { return slices.Contains(followedKinds, group+"/"+kind) }

// followedKindOf returns the followed kind that an object has in any letter case, or "".
func followedKindOf(h built.Head) string {
	for _, name := range followedKinds {
		if group, kind, _ := strings.Cut(name, "/"); group == h.Group() && strings.EqualFold(kind, h.Kind) {
			return kind
		}
	}
	return ""
}

// MayBeIn reports whether some text may hold such an object. It spares parsing most files.
func MayBeIn(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("argoproj.io/v") && (has("pplication") || has("PPLICATION")) || has(".toolkit.fluxcd.io/v")
}

// fail records why a part of an app was not rendered. If the part is only unavailable, dependsOn has all that it would
// have been made from.
func (a *App) fail(err error, dependsOn ...any) {
	switch {
	case err == nil:
	case built.IsUnavailable(err):
		fingerprint := built.Fingerprint(dependsOn, a.encrypted, a.Destination, a.Namespace)
		a.Gaps = append(a.Gaps, built.Gap{Cause: err.Error(), Fingerprint: fingerprint})
	case a.Err == nil:
		a.Err = err
	}
}

// noteRevision records a revision, unless it is the default branch, for which the working tree stands.
func (a *App) noteRevision(revision string) {
	if !slices.Contains([]string{"", "HEAD", "main", "master"}, strings.TrimPrefix(revision, "refs/heads/")) {
		a.Revisions = append(a.Revisions, revision)
	}
}

// ContentsOf returns what some files say, without their comments and layout, to go into a fingerprint.
func (w *Workspace) ContentsOf(files []string) (contents []any) {
	for _, name := range files {
		if strings.EqualFold(filepath.Ext(name), ".md") {
			continue
		}
		text, _ := w.Disk.Read(name) // one that cannot be read says nothing
		objects, err := w.Disk.Split("", text)
		if err != nil || !isManifestName(name) || bytes.Contains(text, []byte("{{")) {
			contents = append(contents, text)
			continue
		}
		for _, object := range objects {
			contents = append(contents, json.RawMessage(object.JSON))
		}
	}
	return contents
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}
