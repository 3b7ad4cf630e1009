package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/source/built"
	"github.com/karmadapn/karmadapn/internal/source/gitops"
)

// App is an Argo CD Application, or a Flux Kustomization or HelmRelease.
type App = gitops.App

// Rendering is what rendering has found besides the objects.
type Rendering struct {
	// Apps has those that go to Karmada, or that may hold others which do.
	Apps         []RenderedApp
	Destinations gitops.Destinations
	// References has the Flux sources, ConfigMaps and Secrets that some app has used, as KIND/NAME.
	References map[string]bool
	// HasLooseChart is true if a chart was rendered that nothing is known to deploy.
	HasLooseChart bool
	// Gaps has those of the apps, charts and kustomizations.
	Gaps []Gap
}

// RenderedApp is an app, with every file that it depends on.
type RenderedApp struct {
	*App
	Inputs []*File
}

// Gap is something that could not be rendered.
type Gap struct {
	built.Gap
	// Object names the app, if it is in one. File and Line say where that, the chart or the kustomization is written.
	Object, File string
	Line         int
	Inputs       []*File
}

// followApps renders the apps, and marks the files that they read. It does so once.
func (t *Tree) followApps(ctx context.Context) {
	if t.rendering != nil {
		return
	}
	t.rendering = &Rendering{References: map[string]bool{}}
	starts := t.findStarts(ctx)
	if starts == nil {
		return
	}
	apps := gitops.Follow(ctx, t.workspace(ctx), starts)
	t.apps = apps
	var earlier []string
	if t.base != nil {
		t.base.followApps(ctx)
		earlier = t.base.rendering.Destinations.Karmada
		gitops.MarkHolders(apps, t.base.apps)
	}
	destinations, err := gitops.ChooseDestinations(apps, t.options.Render.Destinations, earlier)
	t.rendering.Destinations = destinations
	if t.head == nil { // the base of a change may be past choosing
		t.refusal = err
	}
	for _, app := range apps {
		for _, reference := range app.References {
			t.rendering.References[reference] = true
		}
		t.claimFiles(app, destinations.Concerns(app))
		if destinations.Concerns(app) {
			t.addApp(app)
		}
	}
}

// claimFiles keeps the files that an app deploys from being read on their own as well.
func (t *Tree) claimFiles(app *App, counts bool) {
	for _, f := range t.filesAt(app.Read) {
		f.isClaimed = true
		if f.Use == Excluded || f.Use == Reserved {
			continue
		}
		if counts {
			f.Use = BuildInput
		} else if f.Use != BuildInput {
			f.Use = NotDeployed
		}
	}
	for _, f := range t.filesAt(app.Passed) {
		if f.Use == Manifest && !gitops.MayBeIn(f.readAhead()) {
			f.Use = Unlisted
		}
	}
}

func (t *Tree) addApp(app *App) {
	// An app is made from its own files, and from those that say what it is.
	paths := slices.Concat(app.Read, app.Consulted, []string{app.Origin.File})
	for parent := app.Parent; parent != nil; parent = parent.Parent {
		if parent.Manifests == nil {
			paths = append(paths, parent.Read...)
		}
		paths = append(paths, parent.Origin.File)
	}
	app.WrittenIn = t.nameOf(app.Origin.File)
	rendered := RenderedApp{App: app, Inputs: t.filesAt(paths)}
	t.rendering.Apps = append(t.rendering.Apps, rendered)
	for _, gap := range app.Gaps {
		t.rendering.Gaps = append(t.rendering.Gaps, Gap{gap, app.String(), app.WrittenIn, app.Origin.Line, rendered.Inputs})
	}
}

// nameOf returns the name that a user knows for a path.
func (t *Tree) nameOf(path string) string {
	if path == "" {
		return StdinName
	}
	if f := t.fileAt(path); f != nil {
		return f.Name
	}
	return path
}

// appDocuments returns the documents of the apps that go to Karmada, and one for each distinct error.
func (t *Tree) appDocuments() (documents []Document) {
	failed := map[string][]RenderedApp{}
	var causes []string
	for _, app := range t.rendering.Apps {
		if app.Err != nil {
			cause := app.Err.Error()
			if failed[cause] == nil {
				causes = append(causes, cause)
			}
			failed[cause] = append(failed[cause], app)
		} else if t.rendering.Destinations.Includes(app.App) {
			documents = append(documents, t.documentsOf(app)...)
		}
	}
	for _, cause := range causes {
		documents = append(documents, t.failureOf(failed[cause]))
	}
	return documents
}

func (t *Tree) documentsOf(app RenderedApp) []Document {
	documents := t.builtDocuments(app.Objects, app.Inputs, app.WrittenIn)
	for _, name := range app.Manifests {
		d := Document{Path: Path{Name: t.nameOf(name)}, File: t.fileAt(name), Inputs: app.Inputs}
		d.Text = func() ([]byte, error) { return t.readFile(name) }
		documents = append(documents, d)
	}
	for i := range documents {
		documents[i].App = app.App
		documents[i].IsRendered = true
	}
	return documents
}

// builtDocuments returns a document for each object, unless the user excludes the file where it started out.
// fallback stands for a file that is not in the repository.
func (t *Tree) builtDocuments(objects []built.Object, inputs []*File, fallback string) (documents []Document) {
	for _, o := range objects {
		d := Document{Path: Path{Name: fallback}, Line: o.Line, File: t.fileAt(o.File), Inputs: inputs, IsRendered: true}
		if d.File != nil && (d.File.Use == Excluded || d.File.Use == Reserved) || d.File == nil && t.skips(o.File) {
			continue
		}
		if d.File != nil {
			d.Name = d.File.Name
		}
		d.Text = func() ([]byte, error) { return o.JSON, nil }
		documents = append(documents, d)
	}
	return documents
}

// failureOf returns one document for the apps that fail with the same error, such as those of one broken chart.
func (t *Tree) failureOf(apps []RenderedApp) Document {
	first := apps[0]
	subject := first.String()
	if len(apps) > 1 {
		subject += fmt.Sprintf(" and %d more", len(apps)-1)
	}
	d := Document{Path: Path{Name: first.WrittenIn}, App: first.App}
	for _, app := range apps {
		d.Inputs = append(d.Inputs, app.Inputs...)
	}
	cause := first.Err.Error()
	if t.repository.WorkingTree != "" {
		cause = strings.ReplaceAll(cause, t.repository.Root, t.repository.WorkingTree)
	}
	d.Text = func() ([]byte, error) { return nil, fmt.Errorf("%s: %s", subject, cause) }
	return d
}
