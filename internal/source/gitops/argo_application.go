package gitops

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/source/built"
)

// application is the fields of an Application's spec that say what it deploys.
type application struct {
	Project        string       `json:"project"`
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
	project string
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

	r := argoRenderer{Workspace: w, app: app, project: spec.Project, sources: spec.Sources}
	if len(spec.Sources) == 0 && spec.Source != nil {
		r.sources = []argoSource{*spec.Source}
	}
	if len(r.sources) == 0 {
		app.fail(built.Unavailablef("it has neither source nor sources, and a sourceHydrator is not run"), spec)
	}
	for _, source := range r.sources {
		readBefore := len(app.Read)
		earlierManifests := app.Manifests
		app.Manifests = nil
		objects, err := r.objectsOf(source)
		r.addSource(objects, earlierManifests)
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
	app.Cascades = app.Cascades && !slices.Contains(options, "Delete=false")
	app.KeepsIgnored = slices.Contains(options, "RespectIgnoreDifferences=true")
	for _, ignored := range spec.IgnoreDifferences {
		if ignored.coversReplicas() {
			app.IgnoredReplicas = append(app.IgnoredReplicas, ignored)
		}
	}
}
