package gitops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/helm"
	"github.com/karmadapn/karmadapn/internal/source/kustomize"
)

// application is the fields of an Application's spec that say what it deploys.
type application struct {
	Source         *argoSource  `json:"source"`
	Sources        []argoSource `json:"sources"`
	SourceHydrator any          `json:"sourceHydrator"`
	Destination    struct {
		Server    string `json:"server"`
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"destination"`
	SyncPolicy struct {
		Automated struct {
			Enabled *bool `json:"enabled"`
			Prune   bool  `json:"prune"`
		} `json:"automated"`
		SyncOptions []string `json:"syncOptions"`
	} `json:"syncPolicy"`
	IgnoreDifferences []IgnoredDifference `json:"ignoreDifferences"`
}

type argoSource struct {
	RepoURL        string         `json:"repoURL"`
	Path           string         `json:"path"`
	TargetRevision string         `json:"targetRevision"`
	Chart          string         `json:"chart"`
	Ref            string         `json:"ref"`
	Helm           *argoHelm      `json:"helm"`
	Kustomize      *argoKustomize `json:"kustomize"`
	Directory      *argoDirectory `json:"directory"`
	Plugin         any            `json:"plugin"`
}

// IgnoredDifference is an entry of ignoreDifferences.
type IgnoredDifference struct {
	Group             string   `json:"group"`
	Kind              string   `json:"kind"`
	Name              string   `json:"name"`
	Namespace         string   `json:"namespace"`
	JSONPointers      []string `json:"jsonPointers"`
	JQPathExpressions []string `json:"jqPathExpressions"`
}

// Picks reports whether the entry is about an object.
func (d IgnoredDifference) Picks(group, kind, namespace, name string) bool {
	return globMatches(d.Group, group) && globMatches(d.Kind, kind) &&
		cmp.Or(d.Namespace, namespace) == namespace && cmp.Or(d.Name, name) == name
}

func (d IgnoredDifference) coversReplicas() bool {
	return slices.Contains(d.JSONPointers, "/spec/replicas") || slices.Contains(d.JQPathExpressions, ".spec.replicas")
}

// decodeSpec decodes an object's spec. Its error names the field.
func decodeSpec(object []byte, spec any) error {
	whole := struct {
		Spec any `json:"spec"`
	}{spec}
	err := json.Unmarshal(object, &whole)
	if wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err); isWrongType {
		kind, _, _ := strings.Cut(wrong.Value, " ")
		return fmt.Errorf("%s: a %s is not what this field takes", wrong.Field, kind)
	}
	return err
}

// argoRenderer renders the sources of one Application.
type argoRenderer struct {
	*Workspace
	app     *App
	sources []argoSource
}

func (w *Workspace) renderApplication(app *App, object []byte) {
	var spec application
	if app.Err = decodeSpec(object, &spec); app.Err != nil {
		return
	}
	app.Destination = destinationName(cmp.Or(spec.Destination.Server, spec.Destination.Name))
	app.Namespace = spec.Destination.Namespace
	app.mayHoldApps = app.Destination == inCluster && slices.Contains([]string{"", app.Metadata.Namespace}, app.Namespace)
	spec.readSyncPolicy(app)

	r := argoRenderer{Workspace: w, app: app, sources: spec.Sources}
	if len(spec.Sources) == 0 && spec.Source != nil {
		r.sources = []argoSource{*spec.Source}
	}
	if len(r.sources) == 0 {
		app.fail(built.Unavailablef("it has neither source nor sources, and a sourceHydrator is not run"), spec)
	}
	for _, source := range r.sources {
		readBefore := len(app.Read)
		objects, err := r.objectsOf(source)
		app.Objects = withReplacements(app.Objects, objects)
		if err != nil {
			app.fail(err, source, w.ContentsOf(app.Read[readBefore:]))
		}
	}
}

func (spec *application) readSyncPolicy(app *App) {
	automated, options := spec.SyncPolicy.Automated, spec.SyncPolicy.SyncOptions
	isAutomated := automated.Enabled == nil || *automated.Enabled
	app.Prunes = isAutomated && automated.Prune && !slices.Contains(options, "Prune=false")
	app.Cascades = app.Cascades || slices.ContainsFunc(app.Metadata.Finalizers, func(name string) bool {
		return strings.HasPrefix(name, "resources-finalizer.argocd.argoproj.io")
	})
	app.KeepsIgnored = slices.Contains(options, "RespectIgnoreDifferences=true")
	for _, ignored := range spec.IgnoreDifferences {
		if ignored.coversReplicas() {
			app.IgnoredReplicas = append(app.IgnoredReplicas, ignored)
		}
	}
}

// withReplacements adds the objects of a later source, which replace those of the same name.
func withReplacements(earlier, later []built.Object) []built.Object {
	if earlier == nil {
		return later
	}
	replaced := map[string]bool{}
	for _, object := range later {
		replaced[nameOf(object.Head())] = true
	}
	earlier = slices.DeleteFunc(earlier, func(object built.Object) bool { return replaced[nameOf(object.Head())] })
	return append(earlier, later...)
}

// objectsOf renders one source, by the tool that it names or that its files call for.
func (r argoRenderer) objectsOf(source argoSource) ([]built.Object, error) {
	if source.Chart != "" {
		return r.renderRemoteChart(source)
	}
	if source.Ref != "" && source.Path == "" { // it only lends values files
		return nil, nil
	}
	top, err := r.repository(source.RepoURL)
	if err != nil {
		_, _ = r.valuesOf(source, "", "") // this notes the local files that the gap depends on
		return nil, err
	}
	r.app.noteRevision(source.TargetRevision)
	dir, err := existingPath(top, source.Path)
	if err != nil || r.Skips(dir) {
		return nil, err
	}
	if source, err = r.withOverrideFiles(source, dir); err != nil {
		return nil, err
	}
	isNamed := source.Helm != nil || source.Kustomize != nil || source.Directory != nil
	switch {
	case source.Plugin != nil:
		r.app.Read = append(r.app.Read, built.FilesBelow(dir)...)
		return nil, built.Unavailablef("it needs a plugin, and none is run. Render it, and give the result with -f")
	case source.Helm != nil, !isNamed && !kustomize.HasFile(dir) && exists(filepath.Join(dir, helm.ChartFile)):
		return r.renderChart(source, top, dir)
	case source.Kustomize != nil, !isNamed && kustomize.HasFile(dir):
		return r.buildKustomization(source, dir)
	}
	r.listDirectory(source, dir)
	return nil, nil
}

// withOverrideFiles applies the files by which a directory overrides the parameters of the Applications that deploy it.
func (r argoRenderer) withOverrideFiles(source argoSource, dir string) (argoSource, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.app.Metadata.Name + ".yaml"} {
		if !exists(filepath.Join(dir, name)) {
			continue
		}
		text, err := r.read(r.app, filepath.Join(dir, name))
		if err != nil {
			return source, err
		}
		if source, err = mergePatch(source, text); err != nil {
			return source, fmt.Errorf("%s is not a valid patch of the source", name)
		}
	}
	return source, nil
}

// mergePatch returns a value with a JSON merge patch, which is written in YAML, applied to it.
func mergePatch[T any](value T, patch []byte) (patched T, err error) {
	original, _ := json.Marshal(value) // it came from JSON
	if patch, err = yaml.YAMLToJSON(patch); err != nil || string(patch) == "null" {
		return value, err
	}
	merged, err := jsonpatch.MergePatch(original, patch)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(merged, &patched)
	return patched, err
}

// expand fills in the variables of Argo CD's build environment. Any other name gives no text, as it does there.
func (r argoRenderer) expand(source argoSource, text string) string {
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   r.app.Metadata.Name,
		"ARGOCD_APP_NAMESPACE":              r.app.Namespace,
		"ARGOCD_APP_SOURCE_PATH":            source.Path,
		"ARGOCD_APP_SOURCE_REPO_URL":        source.RepoURL,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
		// The commit is not known before the merge. A fixed one gives both sides the same text.
		"ARGOCD_APP_REVISION":         strings.Repeat("a", 40),
		"ARGOCD_APP_REVISION_SHORT":   strings.Repeat("a", 7),
		"ARGOCD_APP_REVISION_SHORT_8": strings.Repeat("a", 8),
	}
	return os.Expand(text, func(name string) string { return variables[name] })
}
